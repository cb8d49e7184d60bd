"""Preprocessing. No step changes your data unless you call it; reports prepare raw values on a copy.

A step that changes values replaces `X` (or the layer) by a new matrix, and is recorded in `uns`: reports
list the steps, and `like` repeats them on new samples.
"""

from pymdr.pp.counts import log_cpm
from pymdr.pp.filters import drop_incomplete_genes, most_variable_genes
from pymdr.pp.new_samples import like
from pymdr.pp.transforms import impute, log, normalize_library_size, standardize

__all__ = [
    "drop_incomplete_genes",
    "impute",
    "like",
    "log",
    "log_cpm",
    "most_variable_genes",
    "normalize_library_size",
    "standardize",
]
