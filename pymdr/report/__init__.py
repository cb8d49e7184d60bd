"""All that a person reads: sentences, figures and pages."""
