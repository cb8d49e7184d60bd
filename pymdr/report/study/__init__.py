"""The sentences, figures and page of a study."""
