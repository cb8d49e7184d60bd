"""The data behind a page's interactive pictures (templates/pictures.js)."""

import numpy as np
import pandas as pd
from matplotlib import colormaps, colors

from pymdr.core import Array
from pymdr.report.style import MISSING_COLOR, MISSING_LABEL, look


def panel(title: str, score: str, notes: list[str], embedding: Array) -> dict[str, object]:
    """One picture, centred and scaled alike along all axes so that distances stay true."""
    points = embedding - (embedding.max(axis=0) + embedding.min(axis=0)) / 2
    points /= np.abs(points).max() if embedding.shape[1] == 2 else np.linalg.norm(points, axis=1).max()
    notes = [note for note in notes if note]
    return {
        "title": title,
        "score": score,
        "notes": notes,
        "dim": points.shape[1],
        "points": points.round(4).tolist(),
    }


def class_colouring(name: str, classes: pd.Series) -> dict[str, object]:
    entries = [
        {"name": str(label), "color": look(code)["color"], "shape": code}
        for code, label in enumerate(classes.cat.categories)
    ]
    return {"name": name, "classes": entries, "codes": classes.cat.codes.tolist()}


def gallery(
    names: list[str], panels: list[dict[str, object]], colourings: list[dict[str, object]]
) -> dict[str, object]:
    return {
        "names": names,
        "panels": panels,
        "dims": list(dict.fromkeys(entry["dim"] for entry in panels)),  # the page opens with the first
        "colourings": colourings,
        "unlabelled": {"name": MISSING_LABEL, "color": MISSING_COLOR, "shape": 0},
        "ramp": [colors.to_hex(color) for color in colormaps["viridis"](np.linspace(0, 0.95, 32))],
    }


def scale_colouring(name: str, key: str, values: list[Array]) -> dict[str, object]:
    """Colour by the numbers that each panel holds under `key`, on one scale for all."""
    low, high = np.quantile(np.concatenate(values), [0.01, 0.99])
    return {"name": name, "key": key, "low": float(low), "high": float(high)}
