"""The test of each gene: a weighted linear model with moderated variances."""
