"""The sentences, figures and page of a benchmark."""
