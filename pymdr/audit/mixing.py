"""The measures of an integration: whether batches mix, and whether cell types stay apart."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.sparse import csr_array
from scipy.sparse.csgraph import connected_components

from pymdr.audit.placement import share_in_common
from pymdr.core import Array
from pymdr.core.perplexity import Affinities
from pymdr.core.samples import Samples
from pymdr.core.tall import TallGeometry
from pymdr.design.terms import crossed

FEWEST_CELLS = 10  # of a batch in a type
N_NEIGHBORS = 14  # scanpy's 15 without the cell itself
N_FOR_LISI = 89


MIXED_FROM = 0.5  # halfway from batches that lie apart to shuffled ones
MERGED_FROM = 0.05  # of a type's neighbours, gained by another type
STRUCTURE_LOST = 0.05
PRESERVED_FROM = 0.5  # of the conditions' separation before the correction
_SEPARATED_FROM = 0.1  # less is nothing to preserve
BATCH_COLUMNS = ["embedding", "cell_type", "batch", "n_cells", "mixing", "apart"]
MOST_MEASURED, MOST_FOR_SILHOUETTES, MOST_DRAWN = 30_000, 4000, 2000
TYPE_COLUMNS = [
    "embedding",
    "cell_type",
    "n_cells",
    "mixing",
    "purity",
    "merged_with",
    "merged_share",
    "merged_before",
]


def nearest(points: Array, k: int) -> tuple[Array, Array]:
    """Each cell's nearest others, the nearest first, and their distances."""
    geometry, k = TallGeometry(Samples(points), seed=0), min(k, len(points) - 1)
    sq = geometry.sq_to_nearest(k)
    order = np.argsort(sq, axis=1, kind="stable")
    return np.take_along_axis(geometry.nearest(k), order, axis=1), np.sqrt(np.take_along_axis(sq, order, axis=1))


def batch_mixing(points: Array, batches: Array) -> pd.DataFrame:
    """By `batch` that has enough cells: `n_cells`, its `mixing` with the others, and that figure's standard `error`.

    The mixing is the share of the neighbours that each other batch would get if all were shuffled, and does get. It is
    0 for a batch that lies apart and 1 for a shuffled one, and no partner can make up for the batches that it avoids.
    """
    sizes = np.bincount(batches)
    is_kept, present = sizes[batches] >= FEWEST_CELLS, np.flatnonzero(sizes >= FEWEST_CELLS)
    if len(present) < 2:
        return pd.DataFrame(columns=["batch", "n_cells", "mixing", "error"], dtype=float)
    points, codes, sizes = points[is_kept], np.searchsorted(present, batches[is_kept]), sizes[present]
    # More neighbours than a batch has cells would have to come from others.
    seen = neighbour_shares(nearest(points, min(N_NEIGHBORS, sizes.min() // 2))[0], codes)
    expected = np.where(np.eye(len(sizes), dtype=bool), 0, sizes / (len(points) - 1))
    shared, most = np.minimum(seen, expected).sum(axis=1), expected.sum(axis=1)
    # A cell's neighbours tend to agree, so the error of a share is taken as that of one draw for each cell.
    errors = np.sqrt(shared * (1 - shared) / sizes) / most
    return pd.DataFrame({"batch": present, "n_cells": sizes, "mixing": shared / most, "error": errors})


def neighbour_shares(neighbors: Array, codes: Array) -> Array:
    """Classes by classes: the share of the first one's neighbours that are of the second."""
    n_classes = codes.max() + 1
    counts = np.bincount((codes[:, None] * n_classes + codes[neighbors]).ravel(), minlength=n_classes**2)
    counts = counts.reshape(n_classes, n_classes)
    return counts / np.maximum(counts.sum(axis=1, keepdims=True), 1)


def median_lisi(neighbors: Array, distances: Array, codes: Array) -> float:
    """The effective number of classes around the median cell: the local inverse Simpson index (Korsunsky et al.

    2019).
    """
    affinities = Affinities(distances)  # not squared, as in LISI's definition
    affinities.add_scale(max((neighbors.shape[1] + 1) // 3, 1), tolerance=1e-6)
    weights, n = affinities.mean, len(codes)
    shares = csr_array((weights.ravel(), (np.arange(n).repeat(neighbors.shape[1]), codes[neighbors].ravel())))
    return float(np.median(1 / shares.power(2).sum(axis=1)))


def graph_connectivity(neighbors: Array, types: Array) -> float:
    """The mean share of a type's cells that its largest connected part holds."""
    heads, tails = np.arange(len(types)).repeat(neighbors.shape[1]), neighbors.ravel()
    inside = types[heads] == types[tails]
    graph = csr_array((np.ones(inside.sum()), (heads[inside], tails[inside])), (len(types), len(types)))
    parts = connected_components(graph, connection="strong")[1]
    return float(
        np.mean([np.bincount(parts[types == code]).max() / np.sum(types == code) for code in np.unique(types)])
    )


def silhouettes(points: Array, batches: Array, types: Array) -> tuple[float, float]:
    """Of the batches within each type, and of the types. Both run from 0 to the best, 1 (Luecken et al. 2022)."""
    from sklearn.metrics import silhouette_samples  # here, for the start-up time

    def widths(rows: Array, codes: Array) -> Array:
        is_defined = 1 < len(np.unique(codes[rows])) < len(rows)
        return silhouette_samples(points[rows], codes[rows]) if is_defined else np.full(1, np.nan)

    within = np.array([1 - np.abs(widths(np.flatnonzero(types == code), batches)).mean() for code in np.unique(types)])
    of_batches = np.nan if np.isnan(within).all() else float(np.nanmean(within))
    return of_batches, float(widths(np.arange(len(types)), types).mean() + 1) / 2


@dataclass(frozen=True, eq=False)
class TypedCells:
    batches: Array
    types: Array
    conditions: Array  # whose differences must stay; all 0 if there are none
    batch_names: list[str]
    type_names: list[str]

    def strata(self) -> list[Array]:
        """The cells of each type in each batch, where they are many more than one cell's neighbours."""
        groups = pd.DataFrame({"batch": self.batches, "type": self.types}).groupby(["batch", "type"]).indices
        return [rows for rows in groups.values() if len(rows) > 4 * N_NEIGHBORS]


@dataclass(frozen=True, eq=False)
class Measured:
    points: Array
    cells: TypedCells
    neighbors: Array
    distances: Array
    in_strata: list[Array]  # each cell's neighbours among those of its batch and type

    @classmethod
    def of(cls, points: Array, cells: TypedCells) -> "Measured":
        in_strata = [nearest(points[rows], N_NEIGHBORS)[0] for rows in cells.strata()]
        return cls(points, cells, *nearest(points, N_FOR_LISI), in_strata)

    @property
    def shares(self) -> Array:
        return neighbour_shares(self.neighbors[:, :N_NEIGHBORS], self.cells.types)

    def by_batch(self) -> pd.DataFrame:
        """Each batch in each type, among the batches of its own condition. One that is there alone has no row."""
        cells, tables = self.cells, []
        for (code, _), rows in pd.DataFrame({0: cells.types, 1: cells.conditions}).groupby([0, 1]).indices.items():
            if len(table := batch_mixing(self.points[rows], cells.batches[rows])):
                tables.append(
                    table.assign(cell_type=cells.type_names[code], batch=np.take(cells.batch_names, table["batch"]))
                )
        if not tables:
            return pd.DataFrame(columns=BATCH_COLUMNS[1:])
        # Of a batch that holds several conditions, the one in which it mixes least.
        table = (
            pd.concat(tables, ignore_index=True).eval("best = mixing + 2 * error").sort_values("best", kind="stable")
        )
        table = table.drop_duplicates(["cell_type", "batch"]).sort_index(ignore_index=True)
        return table.assign(apart=table["best"] < MIXED_FROM)[BATCH_COLUMNS[1:]]

    def separation(self) -> float:
        """Of the conditions within the types: 0 if a cell's neighbours are of its own by chance, 1 if all are."""
        cells, neighbors = self.cells, self.neighbors[:, :N_NEIGHBORS]
        is_of_type = cells.types[neighbors] == cells.types[:, None]
        n_alike = np.sum(is_of_type & (cells.conditions[neighbors] == cells.conditions[:, None]))
        both = crossed(cells.types, cells.conditions)
        by_chance = is_of_type.sum(axis=1) @ (np.bincount(both)[both] / np.bincount(cells.types)[cells.types])
        return float((n_alike - by_chance) / max(is_of_type.sum() - by_chance, 1))

    def by_type(self, before: "Measured", by_batch: pd.DataFrame) -> pd.DataFrame:
        cells, shares, earlier, found = self.cells, self.shares, before.shares, []
        sizes = np.bincount(cells.types)
        gains = np.where(np.eye(len(shares), dtype=bool), -1, shares - earlier)
        for code in np.flatnonzero(sizes >= FEWEST_CELLS):
            other = gains[code].argmax()
            # A cell's neighbours tend to agree, so the error of a share is taken as that of one draw for each cell.
            error = np.sqrt(shares[code, other] * (1 - shares[code, other]) / sizes[code])
            is_merged = gains[code, other] >= max(MERGED_FROM, 3 * error)
            found.append(
                {
                    "cell_type": cells.type_names[code],
                    "n_cells": sizes[code],
                    "mixing": by_batch["mixing"][by_batch["cell_type"] == cells.type_names[code]].astype(float).mean(),
                    "purity": shares[code, code],
                    "merged_with": cells.type_names[other] if is_merged else "",
                    "merged_share": shares[code, other] if is_merged else np.nan,
                    "merged_before": earlier[code, other] if is_merged else np.nan,
                }
            )
        return pd.DataFrame(found, columns=TYPE_COLUMNS[1:])

    def structure_kept(self, before: "Measured") -> float:
        kept = []
        for now, earlier in zip(self.in_strata, before.in_strata, strict=True):
            chance = N_NEIGHBORS / (len(now) - 1)
            kept += ((share_in_common(now, earlier) - chance) / (1 - chance)).tolist()
        return float(np.mean(kept)) if kept else np.nan

    def overall(self, before: "Measured", by_type: pd.DataFrame, by_batch: pd.DataFrame) -> dict[str, float]:
        batches, types, some = self.cells.batches, self.cells.types, slice(MOST_FOR_SILHOUETTES)
        n_batches, n_types = len(np.unique(batches)), len(np.unique(types))
        shared, kept = by_type.dropna(subset="mixing"), self.structure_kept(before)
        mixed = np.average(shared["mixing"], weights=shared["n_cells"]) if len(shared) else np.nan
        at_first = before.separation()
        preserved = float(np.clip(self.separation() / at_first, 0, 1)) if at_first >= _SEPARATED_FROM else np.nan
        is_overcorrected = bool(by_type["merged_with"].any() or kept < STRUCTURE_LOST or preserved < PRESERVED_FROM)
        of_types = (n_types - median_lisi(self.neighbors, self.distances, types)) / max(n_types - 1, 1)
        of_batches, between_types = silhouettes(self.points[some], batches[some], types[some])
        return {
            "passes": len(by_batch) > 0 and not by_batch["apart"].any() and not is_overcorrected,
            "overcorrected": is_overcorrected,
            "mixing": mixed,
            "worst_mixing": by_batch["mixing"].astype(float).min(),
            "preserved": preserved,
            "purity": by_type["purity"].mean() if n_types > 1 else np.nan,
            "structure_kept": kept,
            "ilisi": (median_lisi(self.neighbors, self.distances, batches) - 1) / (n_batches - 1),
            "clisi": of_types if n_types > 1 else np.nan,
            "silhouette_batch": of_batches,
            "silhouette_label": between_types,
            "graph_connectivity": graph_connectivity(self.neighbors[:, :N_NEIGHBORS], types),
        }
