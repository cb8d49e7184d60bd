"""Labels, splits, classifiers, measures, tests and intervals: what the procedures score with."""
