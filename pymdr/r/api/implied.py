"""Arguments that follow from the data argument: a list brings its labels, and a `dist` its metric."""

from pymdr.errors import OptionError
from pymdr.io.r.session import true_in_r
from pymdr.io.r.values import NULL, RValue, ask_r, text
from pymdr.r.api.named_vectors import DATA_ARGUMENTS


def implied_by_data(function: str, given: dict[str, RValue], takes_distances: bool) -> dict[str, RValue]:
    """The arguments of any R function, with what its data imply filled in."""
    argument = next((name for name in DATA_ARGUMENTS if name in given), None)
    if argument is None:
        return given
    data = given[argument]
    if (
        function in ("exploreDR", "handoverDR") and given["samples"].type == "NULL" and _is_table(given["labels"])
    ):  # exploreDR(x, table)
        given = {**given, "samples": given["labels"], "labels": NULL}
    if "samples" in given and given["samples"].type == "other":
        given = {**given, "samples": ask_r("as_plain_frame", given["samples"])}
    if data.type == "list" and "labels" in given and given["labels"].type == "NULL":
        return {**given, "labels": ask_r("default_labels", data, argument)}
    if "dist" not in data.attr("class"):
        return given
    if not takes_distances:
        raise ValueError(f"{argument} holds distances, but {function}() needs the values of the genes.")
    if "metric" not in given:
        return given
    if given["metric"].simple() not in ("euclidean", "precomputed", None):
        raise OptionError("metric", f"does not apply, since {argument} holds distances already.")
    return {**given, "metric": text("precomputed")}


def _is_table(value: RValue) -> bool:
    return true_in_r("is.data.frame", ask_r("as_plain_frame", value))
