"""The record of what `prepare=True` did to a copy of raw values."""

from dataclasses import dataclass
from typing import Literal

Kind = Literal["bulk counts", "sparse counts", "intensities"]


@dataclass(frozen=True)
class Preparation:
    """What was done to raw values."""

    kind: Kind
    n_genes_before: int
    n_genes: int
    offset: float = 1.0  # added before the logarithm
    floor: float | None = None
    failed_samples: tuple[str, ...] = ()  # with next to no counts
