"""Lists of genes for the reader to search and click: a volcano, an MA plot, a gene's values, and the whole table."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass

import numpy as np
import pandas as pd

from pymdr.core import Array
from pymdr.viewer.pictures import ByteValues, packed
from pymdr.viewer.style import COLORS, DOWN_COLOR, MISSING_COLOR, UP_COLOR


@dataclass(frozen=True, eq=False)
class BrowsedGenes:
    """The genes that were tested on one set of samples."""

    names: pd.DataFrame  # `gene` and `symbol`
    levels: Array
    samples: Sequence[str]
    classes: Sequence[str]
    class_order: Sequence[str]
    shown: Array  # the genes that have `values`
    values: Array  # samples x those genes


@dataclass(frozen=True, eq=False)
class BrowsedList:
    title: str
    part: int  # the place of its genes
    table: pd.DataFrame  # a row for each of them


@dataclass(frozen=True, eq=False)
class GeneBrowser:
    parts: Sequence[BrowsedGenes]
    lists: Sequence[BrowsedList]
    value_title: str

    def data(self) -> dict[str, object]:
        """For the page's script."""
        return {
            "parts": list(map(_part_data, self.parts)),
            "lists": list(map(_list_data, self.lists)),
            "valueTitle": self.value_title,
            "colors": {"classes": COLORS, "up": UP_COLOR, "down": DOWN_COLOR, "other": MISSING_COLOR},
        }


def _part_data(part: BrowsedGenes) -> dict[str, object]:
    return {
        "genes": part.names["gene"].tolist(),
        "symbols": part.names["symbol"].tolist(),
        "samples": list(part.samples),
        "classes": list(part.class_order),
        "codes": pd.Index(part.class_order).get_indexer(part.classes).tolist(),
        "values": ByteValues.of(part.values).data(),
        "packed": {"shown": asdict(packed(part.shown, "int32")), "levels": asdict(packed(part.levels, "float32"))},
    }


def _list_data(browsed: BrowsedList) -> dict[str, object]:
    table = browsed.table
    logs = -np.log10(table[["p_value", "fdr"]].clip(lower=1e-300))
    numbers = {
        "effects": table["log2_fold_change"],
        "lows": table["low"],
        "logP": logs["p_value"],
        "logFdr": logs["fdr"],
    }
    flags = {name: table[name] for name in ("listed", "holds", "survives")}
    arrays = {name: packed(values.to_numpy(), "float32") for name, values in numbers.items()}
    arrays |= {name: packed(values.to_numpy(), "uint8") for name, values in flags.items()}
    arrays["hangsOn"] = packed(table["hangs_on"].to_numpy(), "int32")
    return {
        "title": browsed.title,
        "part": browsed.part,
        "packed": {name: asdict(array) for name, array in arrays.items()},
    }
