"""Are the samples fine, and what drives them? `checks.check_samples` answers; `pictures` draws on the same space."""
