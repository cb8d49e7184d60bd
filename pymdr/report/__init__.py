"""The import paths under which the manual shows three classes."""
