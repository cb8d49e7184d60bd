"""Putting named labels, and whatever else has a value for each sample, in the order of the data's samples."""

import warnings

from pymdr.errors import PymdrWarning
from pymdr.io.r.values import RValue, ask_r

DATA_ARGUMENTS = ("x", "data", "new")
_CLASSES = ("labels", "groups", "split", "remove_batch", "keep")
_OTHERS = ("embedding", "text", "col", "pch")  # these may well be named after something else


def matched_by_name(given: dict[str, RValue]) -> dict[str, RValue]:
    """The arguments of any R function, with those that are named by sample in the samples' order."""
    # In projectDR, the labels are those of the reference.
    data = next((given[name] for name in ("reference", *DATA_ARGUMENTS) if name in given), None)
    by_sample = [name for name in (*_CLASSES, *_OTHERS) if name in given and given[name].attrs]
    if data is None or not by_sample:
        return given
    samples, matched = _names("data_sample_names", data), dict(given)
    for argument in by_sample:
        rows = _rows(samples, _names("sample_names", given[argument]), argument)
        if rows is not None:
            from_one = RValue("integer", [row + 1 for row in rows])
            matched[argument] = ask_r("take_samples", given[argument], from_one)
    return matched


def _names(r_function: str, value: RValue) -> list[str]:
    return [name or "" for name in ask_r(r_function, value).data]


def _rows(samples: list[str], names: list[str], argument: str) -> list[int] | None:
    """Each sample's position among the names, or None where the order is to stay."""
    # Indexing, as in c(a = "tumour", b = "normal")[code], leaves a few names many times over. They are no samples'.
    is_left_over = len(set(names)) <= len(names) / 2 and set(names) != set(samples)
    if not samples or len(names) < 2 or names == samples or is_left_over:
        return None
    from pymdr.io.sample_tables import match_names  # slow to load, and seldom needed

    rows = match_names(samples, names).tolist()
    missing = [sample for sample, row in zip(samples, rows, strict=True) if row < 0]
    is_unique = len(set(names)) == len(names) and len(set(samples)) == len(samples)
    if is_unique and not missing:
        return rows
    if argument not in _CLASSES:
        return None
    if len(missing) == len(samples):
        if is_unique and len(names) == len(samples):
            message = (
                f"The names of {argument} ({names[0]!r}, ...) are not the samples' ({samples[0]!r}, ...), "
                "so the values were taken in the order given."
            )
            warnings.warn(message, PymdrWarning, stacklevel=1)
        return None
    problem = f"it has no value for {missing[0]!r}" if missing else "some names occur twice"
    raise ValueError(
        f"{argument} is matched to the samples by name, but {problem}. "
        f"Correct the names, or pass unname({argument}) to go by position."
    )
