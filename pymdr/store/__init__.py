"""Finding inputs in an AnnData, and the one way to write, check and reopen a result."""
