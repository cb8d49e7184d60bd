"""The version of the package and of the results that it stores."""

__version__ = "0.4.0"

# Raise this, and add a migration, whenever the layout of a result in `uns` changes.
FORMAT_VERSION = 4
