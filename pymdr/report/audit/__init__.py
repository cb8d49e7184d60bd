"""The sentences, figures and page of an audit."""
