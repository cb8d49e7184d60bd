"""R's dates and times as ISO 8601 text, since h5ad has no type for them."""

import numpy as np

from pymdr.core import Array
from pymdr.io.r.values import NA_REAL

SECONDS_PER = {"Date": 86_400, "POSIXct": 1}


def times_to_text(values: Array, r_class: str) -> Array:
    def shown(value: float) -> str | None:
        if not np.isfinite(value):
            return None if np.isnan(value) else str(value)
        if r_class == "Date" and value.is_integer():
            return str(np.datetime64(int(value), "D"))
        seconds, fraction = divmod(value * SECONDS_PER[r_class], 1)
        decimals = f"{min(fraction, 0.999999999):.9f}"[1:].rstrip(".0")
        return f"{np.datetime64(int(seconds), 's')}{decimals}Z"

    return np.array([shown(value) for value in values.tolist()], dtype=object)


def text_to_times(texts: Array, r_class: str) -> Array:
    def parsed(text: str | None) -> float:
        if text is None or text.endswith("inf"):
            return float(text or NA_REAL)
        whole, _, fraction = text.removesuffix("Z").partition(".")
        return (int(np.datetime64(whole, "s").astype(np.int64)) + float(f"0.{fraction}")) / SECONDS_PER[r_class]

    return np.array([parsed(text) for text in texts], dtype=float)
