"""A new AnnData with a row for each sample, from one with a row for each cell or technical replicate."""

import warnings
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from anndata import AnnData

from pymdr.core import Array
from pymdr.core.scale import Scale, ValueSummary
from pymdr.design.terms import crossed
from pymdr.errors import PymdrWarning
from pymdr.scoring.labels import encode
from pymdr.store import batches
from pymdr.store.columns import find_name
from pymdr.store.entries import is_ours, stamp
from pymdr.store.history import (
    GENE_FACTORS,
    READING_KEY,
    Step,
    add_reading_notes,
    applied_steps,
    declare_scale,
    record_steps,
    scale_of,
)
from pymdr.store.inputs import read_input, repeated_names_allowed

POOL_SIZE = "n_cells"
KEY = "pymdr_pseudobulk"
_INHERITED = ("title", "log1p", "design", READING_KEY, batches.KEY)


@dataclass(frozen=True, eq=False)
class Pools:
    """Sums of the cells of each combination of some columns. Coarser pools follow from them without another pass."""

    cells: AnnData
    layer: str | None
    codes: Array  # each cell's pool, or −1
    sums: Array
    is_mean: bool
    scale: Scale
    steps: list[Step]  # that made the values which were summed

    @classmethod
    def of(cls, cells: AnnData, columns: Sequence[str], layer: str | None, func: str | None = None) -> "Pools":
        """By default counts are summed, and other values averaged; raw cytometry after its arcsinh."""
        data = read_input(cells, layer)
        if data.samples.holds_distances:
            raise ValueError("The data are distances between samples, which cannot be pooled.")
        summary, layer = ValueSummary.of(data.samples), data.record.get("layer")
        scale, steps, transform = scale_of(cells, layer, summary), applied_steps(cells, layer), None
        if scale == Scale.CYTOMETRY and func is None:
            steps = [*steps, {"name": "arcsinh", "params": {"cofactor": summary.cofactor}, "scale_before": scale.value}]
            transform = lambda values: np.arcsinh(values / summary.cofactor)  # noqa: E731
        codes = pool_codes(cells, columns)
        if n_left := int(np.sum(codes < 0)):
            warnings.warn(
                f"{n_left:,} rows lack a value of {' or '.join(map(repr, columns))}, and are in no pool.",
                PymdrWarning,
                stacklevel=3,
            )
        from pymdr.core.group_sums import group_sums  # here, for the start-up time: it loads numba

        is_mean = func == "mean" or (func is None and scale != Scale.COUNTS)
        return cls(cells, layer, codes, group_sums(data.samples.matrix, codes, transform), is_mean, scale, steps)

    def as_anndata(self, columns: Sequence[str]) -> AnnData:
        """With a row for each combination of `columns`, which are some of those that made the pools."""
        from pymdr.core.group_sums import group_sums  # here, for the start-up time: it loads numba

        cells, codes = self.cells, np.where(self.codes < 0, -1, pool_codes(self.cells, columns))
        is_pooled = codes >= 0
        codes[is_pooled] = crossed(codes[is_pooled])
        firsts, sizes = _first_rows(codes), np.bincount(codes[is_pooled])
        values = group_sums(self.sums, codes[_first_rows(self.codes)])
        keys = [cells.obs[find_name(name, cells.obs, "sample column")] for name in columns]
        names = zip(*(np.asarray(encode(key, cells.n_obs).as_categorical()[firsts]) for key in keys), strict=True)
        constant = [
            name
            for name, column in cells.obs.items()
            if name in {key.name for key in keys} or _is_constant(column, codes, firsts)
        ]
        obs = cells.obs[constant].iloc[firsts].set_axis(list(map("_".join, names))).assign(**{POOL_SIZE: sizes})
        obs = obs.apply(lambda column: column.cat.remove_unused_categories() if column.dtype == "category" else column)
        uns = {key: entry for key, entry in cells.uns.items() if key in _INHERITED or is_ours(entry, "selection")}
        with repeated_names_allowed():
            pooled = AnnData(values / sizes[:, None] if self.is_mean else values, obs, cells.var.copy(), uns)
        for name in set(GENE_FACTORS) & set(cells.layers):
            pooled.layers[name] = group_sums(cells.layers[name], codes) / sizes[:, None]
        func = "mean" if self.is_mean else "sum"
        record = {
            "by": np.array(columns, dtype=object),
            "func": func,
            "layer": self.layer or "X",
            "columns": np.array([POOL_SIZE], dtype=object),
        }
        pooled.uns[KEY] = {**stamp("pseudobulk"), **record}
        add_reading_notes(
            pooled, f"Each row is the {func} of its {' and '.join(map(repr, columns))} among {cells.n_obs:,} rows."
        )
        if self.steps:
            record_steps(pooled, None, self.steps)
        if self.scale == Scale.COUNTS and not self.is_mean:
            declare_scale(pooled, Scale.COUNTS)
        return pooled


def pool_codes(cells: AnnData, columns: Sequence[str]) -> Array:
    """From 0, in the order of the columns' classes; −1 where one has no value."""
    parts = [
        encode(cells.obs[find_name(name, cells.obs, "sample column")], cells.n_obs, name).codes for name in columns
    ]
    is_known, codes = np.min(parts, axis=0) >= 0, np.full(cells.n_obs, -1)
    if not is_known.any():
        raise ValueError(f"No row has a value of {' and '.join(map(repr, columns))}.")
    codes[is_known] = crossed(*(part[is_known] for part in parts))
    return codes


def _first_rows(codes: Array) -> Array:
    firsts = np.empty(codes.max() + 2, dtype=np.intp)
    firsts[codes[::-1]] = np.arange(len(codes))[::-1]
    return firsts[:-1]


def _is_constant(column: pd.Series, codes: Array, firsts: Array) -> bool:
    values = column.cat.codes.to_numpy() if column.dtype == "category" else column.to_numpy()
    if values.dtype.kind == "O":
        values = pd.factorize(column.astype(str))[0]
    return np.array_equal(values[codes >= 0], values[firsts][codes[codes >= 0]], equal_nan=True)
