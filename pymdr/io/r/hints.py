"""What a conversion must remember so that the way back gives an equal object.

A value becomes its natural counterpart in the other language. What that cannot express, such as an R vector's
attributes or a NumPy dtype, travels beside the data as a hint under the value's path: in `uns` for R's
types, in the R object's metadata for Python's. Hints are JSON, and one that no longer fits its value is ignored.
"""

import json
import warnings
from typing import TypedDict, Unpack

from pymdr.errors import ConversionWarning
from pymdr.io.r.values import Encoded

R_TYPES_KEY = "pymdr_r_types"
PYTHON_TYPES_KEY = "pymdr_python_types"

Path = tuple[str, ...]


class Hint(TypedDict, total=False):
    # What a value was in R:
    type: str
    attrs: dict[str, Encoded]
    dim: list[int]
    keys: list[str]  # a list's entries in Python, and
    names: list[str | None] | None  # what they were called
    row_names: str  # "automatic" or "integer"
    time: str  # "Date" or "POSIXct"
    is_text: bool
    has_na_level: bool
    # What it was in Python:
    kind: str  # "list" or "array"
    dtype: str
    categories_dtype: str
    index_dtype: str
    index_name: str
    records: dict[str, str]  # the dtype of each field
    storage: str  # "dense", or a class of scipy.sparse
    is_absent: bool


class Hints:
    def __init__(self, brought: str | None = None) -> None:
        self.is_homecoming = brought is not None
        self._brought: dict[str, Hint] = json.loads(brought or "{}")
        self._learned: dict[str, Hint] = {}
        self.losses: list[str] = []

    def get(self, path: Path) -> Hint:
        return self._brought.get(json.dumps(path), {})

    def learn(self, path: Path, **hint: Unpack[Hint]) -> None:
        self._learned.setdefault(json.dumps(path), {}).update(hint)

    def learn_abroad(self, path: Path, **hint: Unpack[Hint]) -> None:
        """A hint, such as an order, that is not worth leaving in an object that returns to its own language."""
        if not self.is_homecoming:
            self.learn(path, **hint)

    def lose(self, path: Path, what: str) -> None:
        self.losses.append(f"{'$'.join(path)} ({what})")

    def to_carry(self) -> str | None:
        return json.dumps(self._learned) if self._learned or not self.is_homecoming else None

    def warn_of_losses(self) -> None:
        if self.losses:
            warnings.warn(f"Not carried over unchanged: {'; '.join(self.losses)}.", ConversionWarning, stacklevel=4)
