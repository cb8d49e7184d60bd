"""The genes behind axes: those with the largest part in each, and the programs that they make up."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from pymdr.annotation.markers import PROGRAMS, SEX, XIST
from pymdr.annotation.symbols import GeneNames
from pymdr.core import Array
from pymdr.core.moments import gene_moments, standardized
from pymdr.core.samples import Samples

GENE_COLUMNS = ["axis", "rank", "gene", "label", "loading", "correlation"]
GENE_LENGTH = "gene length"
_FEWEST_MARKERS = 3
_FOLLOWS = 0.7  # the correlation of a program's mean with an axis
_STANDS_OUT = 1.5  # its mean loading, in standard deviations of all genes' loadings
_FOLLOWS_LENGTH = 0.45  # the rank correlation of all loadings with the genes' lengths
_MARKERS_NAMED = 3


@dataclass(frozen=True)
class NamedAxis:
    axis: str
    name: str
    correlation: float  # of the mean of its genes with the axis
    markers: tuple[str, ...] = ()  # the labels of those with the largest part in it
    p_value: float = np.nan  # for one of the user's sets, adjusted for their number


@dataclass(frozen=True, eq=False)
class GeneAxes:
    samples: Samples  # whose columns are the genes of `names`
    names: GeneNames
    axes: Array  # samples x axes

    @cached_property
    def _unit_axes(self) -> Array:
        """With these as weights, a gene's sum is its covariance with the standardised axis."""
        centred = self.axes - self.axes.mean(axis=0)
        return centred / (np.linalg.norm(centred, axis=0) * np.sqrt(len(centred) - 1))

    @cached_property
    def _values(self) -> Samples:
        return self.samples.part(metric="euclidean")

    @cached_property
    def loadings(self) -> Array:
        """Axes x genes: by how much each gene changes along one standard deviation of the axis."""
        with np.errstate(invalid="ignore", over="ignore"):
            loadings = self._values.weighted_sums(self._unit_axes.T)
        self._values.check_sums(loadings)
        return loadings

    @cached_property
    def _usual_level(self) -> float:
        return float(np.median(gene_moments(self._values)[0]))

    def best(self, n_genes: int) -> Array:
        """Axes x ranks: the positions of the genes of largest loading. Ties go to the earlier gene."""
        count, sizes = min(n_genes, self.samples.n_genes), np.abs(self.loadings)
        bounds = np.partition(sizes, -count, axis=1)[:, -count]
        places = [np.flatnonzero(row >= bound) for row, bound in zip(sizes, bounds, strict=True)]
        return np.array(
            [genes[np.argsort(-row[genes], kind="stable")[:count]] for row, genes in zip(sizes, places, strict=True)]
        )

    def table(self, n_genes: int, owners: pd.DataFrame | None = None) -> pd.DataFrame:
        """By loading: a correlation would put first any weak gene that happens to follow the axis.

        `owners` has a row for each axis, whose columns then stand in the place of its number.
        """
        best = self.best(n_genes)
        axes, ranks = np.indices(best.shape).reshape(2, -1)
        genes, places = np.unique(best.ravel(), return_inverse=True)
        correlations = standardized(self._values.part(genes=genes)).weighted_sums(self._unit_axes.T)
        columns = (
            axes + 1,
            ranks + 1,
            self.names.var.index[best.ravel()].tolist(),
            self.names.labels(best.ravel()),
            self.loadings[axes, best.ravel()],
            correlations[axes, places],
        )
        table = pd.DataFrame(dict(zip(GENE_COLUMNS, columns, strict=True)))
        return table if owners is None else owners.iloc[axes].reset_index(drop=True).join(table.drop(columns="axis"))

    def values(self, genes: Array) -> pd.DataFrame:
        """Samples by the genes' labels, to colour pictures by."""
        table = pd.DataFrame(
            self._values.part(genes=genes).dense().astype(np.float32), columns=self.names.labels(genes)
        )
        return table.loc[:, ~table.columns.duplicated()]

    def correlations(self, genes: Array, signs: Array | float = 1.0) -> Array:
        """Of each axis with the mean of these genes, standardised."""
        mean = standardized(self._values.part(genes=genes)).times(np.ones(len(genes)) * signs)
        return mean @ self._unit_axes / max(mean.std(ddof=1), np.finfo(float).tiny)

    def programs(self, titles: list[str]) -> tuple[list[NamedAxis], Array]:
        """The lists of markers that name the first axes, which have these titles; and their markers' positions."""
        found, named = [], []
        loadings = self.loadings[: len(titles)]
        deviations = (loadings - loadings.mean(axis=1, keepdims=True)) / loadings.std(axis=1, keepdims=True)
        for name, pattern in PROGRAMS.items():
            genes = np.flatnonzero(self.names.matching(pattern) & loadings.any(axis=0))
            if len(genes) < _FEWEST_MARKERS:
                continue
            # A few faint ones, as any cell line has, are no program.
            if (
                len(genes) < 2 * _FEWEST_MARKERS
                and name != SEX
                and np.median(self._values.part(genes=genes).dense().max(axis=0)) < self._usual_level
            ):
                continue
            signs = np.where(self.names.matching(XIST)[genes], -1, 1) if name == SEX else np.ones(len(genes))
            correlations = self.correlations(genes, signs)
            for axis, title in enumerate(titles):
                parts = deviations[axis, genes] * signs * np.sign(correlations[axis])
                if abs(correlations[axis]) > _FOLLOWS and np.median(parts) > _STANDS_OUT:
                    markers = genes[np.argsort(-parts, kind="stable")[:_MARKERS_NAMED]]
                    found.append(NamedAxis(title, name, float(correlations[axis]), tuple(self.names.labels(markers))))
                    named += markers.tolist()
        return found, np.array(named, dtype=int)

    def length_effects(self, titles: list[str], lengths: Array) -> list[NamedAxis]:
        """The axes along which long genes rise and short ones fall, as with degraded RNA."""
        known = np.isfinite(lengths) & (lengths > 0)
        if known.sum() < 500:
            return []
        ranks = pd.DataFrame(np.vstack([lengths, self.loadings[: len(titles)]]).T[known]).rank()
        correlations = np.corrcoef(ranks.T)[0, 1:]
        pairs = zip(titles, correlations.tolist(), strict=True)
        return [NamedAxis(title, GENE_LENGTH, found) for title, found in pairs if abs(found) > _FOLLOWS_LENGTH]
