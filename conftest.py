"""The examples in the converter's docstrings need R. CI has it, and must never pass without."""

import os
from importlib.util import find_spec

collect_ignore = [] if find_spec("rpy2") or os.environ.get("CI") else ["pymdr/r/__init__.py"]
