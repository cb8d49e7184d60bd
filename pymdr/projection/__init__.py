"""Placing new samples in an embedding of reference samples."""
