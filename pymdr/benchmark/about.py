"""What a benchmark records of its input, its settings and its findings. It is stored as JSON."""

from typing import NotRequired, TypedDict

from pymdr._support.input_records import InputDescription
from pymdr.benchmark.options import Dim


class DifferenceRecord(TypedDict):
    """The fields of a `Difference`."""

    share: float
    adjusted_share: float
    p_value: float
    least_p: float
    seen_in: str
    apart: bool


class About(InputDescription):
    """The input, the settings and the versions. A result stored by pymdr 0.1 lacks what is not required."""

    preparation: NotRequired[list[str]]
    sample_notes: NotRequired[list[str]]
    reading: NotRequired[list[str]]  # what was set aside, chosen or joined when the file was read

    labels: str
    groups: str
    methods: list[str]
    dims: list[Dim]
    protocol: str
    n_splits: int
    n_permutations: int
    rng: int | str
    grid: dict[str, list[float]]
    select: dict[str, object] | None  # the selector's parameters

    # With labels.
    permutation_splits: NotRequired[int]
    difference: NotRequired[DifferenceRecord]
    n_units: NotRequired[int]  # independent samples, or groups
    splits_divide_repeats: NotRequired[bool]
    # Without.
    looks_like_noise: NotRequired[bool]
