"""The sentences, figures and page of a gene selection."""
