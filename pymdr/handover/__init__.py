"""Handing the model that was tested to DESeq2, limma and PyDESeq2."""
