"""A new AnnData with a row for each sample, from one with a row for each cell or technical replicate."""

import warnings
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from anndata import AnnData

from pymdr._support.wording import listed, spelling
from pymdr.core import Array
from pymdr.core.scale import Scale, ValueSummary
from pymdr.design.terms import crossed
from pymdr.errors import PymdrWarning
from pymdr.scoring.labels import Labels, encode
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
from pymdr.store.inputs import has_x, read_input, repeated_names_allowed

POOL_SIZE = "n_cells"
KEY = "pymdr_pseudobulk"
_INHERITED = ("title", "log1p", "design", READING_KEY, batches.KEY)


@dataclass(frozen=True, eq=False)
class Pools:
    """Sums of the cells of each combination of some columns. Coarser pools follow from them without another pass."""

    cells: AnnData
    layer: str | None
    keys: dict[str, Labels]  # those columns
    codes: Array  # each cell's pool; −1 if the first column has no value
    sums: Array | None = None  # None if the cells have no values
    n_values: Array | None = None  # that each sum holds, if some are missing
    is_mean: bool = False
    scale: Scale = Scale.OTHER
    steps: Sequence[Step] = ()  # that made the values which were summed

    @classmethod
    def of(cls, cells: AnnData, columns: Sequence[str], layer: str | None, func: str | None = None) -> "Pools":
        """By default counts are summed, and other values averaged; raw cytometry after its arcsinh."""
        keys = {name: pooling_key(cells, name, is_sample=not place) for place, name in enumerate(columns)}
        parts = [key.codes for key in keys.values()]
        codes = _combined(parts, parts[0] >= 0, columns[:1])
        if layer is None and not (cells.n_vars and has_x(cells)):
            if len(columns) > 1:
                return cls(cells, None, keys, codes)
            raise ValueError(
                f"The cells have no X to pool. With {spelling().option('by')}, the types' proportions can be tested "
                "without."
            )
        data = read_input(cells, layer)
        if data.samples.holds_distances:
            raise ValueError("The data are distances between samples, which cannot be pooled.")
        summary, layer = ValueSummary.of(data.samples), data.record.get("layer")
        scale, steps, transform = scale_of(cells, layer, summary), applied_steps(cells, layer), None
        if scale == Scale.CYTOMETRY and func is None:
            steps = [*steps, {"name": "arcsinh", "params": {"cofactor": summary.cofactor}, "scale_before": scale.value}]
            transform = lambda values: np.arcsinh(values / summary.cofactor)  # noqa: E731
        from pymdr.core.group_sums import group_sums  # here, for the start-up time: it loads numba

        matrix, is_mean = data.samples.matrix, func == "mean" or (func is None and scale != Scale.COUNTS)
        sums, n_values = group_sums(matrix, codes, transform), None
        if is_mean and scale == Scale.INTENSITIES and summary.zeros_are_missing:
            n_values = group_sums(matrix, codes, lambda values: (values > 0).astype(float))
        elif is_mean and np.isnan(sums).any():
            n_gaps = group_sums(matrix, codes, lambda values: np.isnan(values).astype(float))
            n_values = np.bincount(codes[codes >= 0])[:, None] - n_gaps
        if n_values is not None and np.isnan(sums).any():
            sums = group_sums(matrix, codes, lambda values: (transform or np.asarray)(np.nan_to_num(values)))
        return cls(cells, layer, keys, codes, sums, n_values, is_mean, scale, steps)

    @property
    def counts(self) -> pd.DataFrame:
        """The cells of each class of the first column, the rows, in each class of the last."""
        samples, *_, types = self.keys.values()
        is_known, shape = (samples.codes >= 0) & (types.codes >= 0), (len(samples.classes), len(types.classes))
        cells = np.ravel_multi_index((samples.codes[is_known], types.codes[is_known]), shape)
        return pd.DataFrame(np.bincount(cells, minlength=np.prod(shape)).reshape(shape), samples.classes, types.classes)

    def samples(self) -> AnnData:
        """With a row for each class of the first column. Without values, its columns are the types' log2 shares."""
        pooled = self.as_anndata(list(self.keys)[:1])
        if self.sums is not None:
            return pooled
        counts = self.counts
        return AnnData(log_shares(counts.to_numpy()), pooled.obs, pd.DataFrame(index=counts.columns), pooled.uns)

    def as_anndata(self, columns: Sequence[str]) -> AnnData:
        """With a row for each combination of `columns`, which are some of those that made the pools."""
        cells, keys = self.cells, [self.keys[name] for name in columns]
        parts = [key.codes for key in keys]
        codes = _combined(parts, (self.codes >= 0) & (np.min(parts, axis=0) >= 0), columns)
        _warn_of_rows_left(codes, keys)
        firsts, sizes = _first_rows(codes), np.bincount(codes[codes >= 0])
        names = zip(*(np.asarray(key.as_categorical()[firsts]) for key in keys), strict=True)
        kept = {}
        for name, column in cells.obs.items():
            rows = firsts if name in {key.name for key in keys} else _rows_of_one_value(column, codes)
            if rows is not None:
                values = column.array.take(rows)
                kept[name] = values.remove_unused_categories() if column.dtype == "category" else values
        obs = pd.DataFrame({**kept, POOL_SIZE: sizes}, list(map("_".join, names)))
        uns = {key: entry for key, entry in cells.uns.items() if key in _INHERITED or is_ours(entry, "selection")}
        with repeated_names_allowed():
            pooled = AnnData(None, obs, cells.var.copy(), uns)
        if self.sums is not None:
            self._add_values(pooled, self.sums, codes, columns)
        return pooled

    def _add_values(self, pooled: AnnData, sums: Array, codes: Array, columns: Sequence[str]) -> None:
        from pymdr.core.group_sums import group_sums  # here, for the start-up time: it loads numba

        cells, coarser, sizes = self.cells, codes[_first_rows(self.codes)], pooled.obs[[POOL_SIZE]].to_numpy()
        values, n_values = group_sums(sums, coarser), sizes
        if self.n_values is not None:
            n_values = group_sums(self.n_values, coarser)
        pooled.X = values / np.where(n_values > 0, n_values, np.nan) if self.is_mean else values
        for name in set(GENE_FACTORS) & set(cells.layers):
            pooled.layers[name] = group_sums(cells.layers[name], codes) / sizes
        func = "mean" if self.is_mean else "sum"
        record = {
            "by": np.array(columns, dtype=object),
            "func": func,
            "layer": self.layer or "X",
            "columns": np.array([POOL_SIZE], dtype=object),
        }
        pooled.uns[KEY] = {**stamp("pseudobulk"), **record}
        source = f", from {spelling().slot('layers', self.layer)}" if self.layer else ""
        add_reading_notes(
            pooled,
            f"Each row is the {func} of its {' and '.join(map(repr, columns))} among {cells.n_obs:,} rows{source}.",
        )
        if self.steps:
            record_steps(pooled, None, list(self.steps))
        if self.scale == Scale.COUNTS and not self.is_mean:
            pooled.uns.pop("log1p", None)  # scanpy's note is on X
            declare_scale(pooled, Scale.COUNTS)


def layer_to_pool(cells: AnnData, layer: str | None) -> str | None:
    """The counts, where they lie in a layer "counts" beside their logarithms, as scanpy's tutorials leave them."""
    if layer is None and "counts" in cells.layers:
        summary = ValueSummary.of(read_input(cells, "counts").samples)
        return "counts" if scale_of(cells, "counts", summary) == Scale.COUNTS else None
    return layer


def log_shares(counts: Array) -> Array:
    """Of samples by types. Each share gets that of half a cell in the median sample, the same whatever its own size."""
    totals = counts.sum(axis=1, keepdims=True)
    return np.log2(counts / np.maximum(totals, 1) + 0.5 / np.median(totals[totals > 0]))


def pooling_key(cells: AnnData, name: str, is_sample: bool) -> Labels:
    """Spellings of one name are one class. Two samples, such as a1 and A1, stay two if another column says so."""
    column = cells.obs[find_name(name, cells.obs, "sample column")]
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", PymdrWarning)
        merged = encode(column, cells.n_obs, str(column.name))
    if not merged.merged and not merged.alike:
        return merged
    written = pd.Categorical(column.where(merged.codes >= 0)).remove_unused_categories()
    codes = written.codes.astype(np.int64)
    for _, other in cells.obs.drop(columns=column.name).items() if is_sample else ():
        if _rows_of_one_value(other, codes) is not None and _rows_of_one_value(other, merged.codes) is None:
            return Labels(merged.name, list(map(str, written.categories)), codes)
    return encode(column, cells.n_obs, merged.name)  # with its warning


def _combined(parts: Sequence[Array], is_pooled: Array, columns: Sequence[str]) -> Array:
    """Codes from 0, in the order of the columns' classes; −1 for the rows that are not pooled."""
    if not is_pooled.any():
        raise ValueError(f"No row has a value of {' and '.join(map(repr, columns))}.")
    codes = np.full(len(is_pooled), -1)
    codes[is_pooled] = crossed(*(part[is_pooled] for part in parts))
    return codes


def _warn_of_rows_left(codes: Array, keys: Sequence[Labels]) -> None:
    if not (n_left := int(np.sum(codes < 0))):
        return
    message = f"{n_left:,} rows lack a value of {' or '.join(repr(key.name) for key in keys)}, and are in no pool."
    n_pooled = np.bincount(keys[0].codes[codes >= 0], minlength=len(keys[0].classes))
    if lost := [keys[0].classes[code] for code in np.flatnonzero(n_pooled == 0)]:
        message += f" They are all the rows of {listed(lost)}."
    warnings.warn(message, PymdrWarning, stacklevel=4)


def _first_rows(codes: Array) -> Array:
    firsts = np.empty(codes.max() + 2, dtype=np.intp)
    firsts[codes[::-1]] = np.arange(len(codes))[::-1]
    return firsts[:-1]


def _rows_of_one_value(column: pd.Series, codes: Array) -> Array | None:
    """For each pool, a row with its value; None if a pool has two. A missing value is no second one."""
    values = column.cat.codes.to_numpy() if column.dtype == "category" else column.to_numpy()
    if values.dtype.kind == "O":
        values = pd.factorize(column.astype(str))[0]
    rows, known = _first_rows(codes), np.flatnonzero(column.notna().to_numpy() & (codes >= 0))
    rows[codes[known[::-1]]] = known[::-1]
    return rows if np.array_equal(values[known], values[rows][codes[known]]) else None
