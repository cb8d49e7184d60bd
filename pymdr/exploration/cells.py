"""The cells behind the samples: their picture, and what is said of them."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd
from anndata import AnnData

from pymdr._support.wording import listed, percent
from pymdr.core import Array
from pymdr.core.samples import Samples
from pymdr.design.caveats import CELLS_ARE_NO_REPLICATES, ask_for_samples
from pymdr.design.recommendation import Recommendation, recommend
from pymdr.design.roles import Role
from pymdr.design.search import FittedModel
from pymdr.exploration.cell_types import (
    Proportions,
    compare_genes,
    compare_proportions,
    composition_changes,
    genes_in_types,
    values_by_type,
)
from pymdr.exploration.checks import SampleChecks
from pymdr.findings import Check, ColumnName, ColumnNames, Finding, SampleNames, Size, Status, Words, finding
from pymdr.pp.preparation import prepared
from pymdr.reducers import get_method
from pymdr.reducers.embedder import Embedder
from pymdr.scoring.uncertainty import LEVEL
from pymdr.store.embeddings import read_coordinates
from pymdr.store.inputs import read_input
from pymdr.store.pooling import Pools

_MOST_DRAWN, _MOST_EMBEDDED = 10_000, 1000  # cells of a stored picture, and of one that must be made
_PICTURES = ("umap", "tsne", "pca")


@dataclass(frozen=True, eq=False)
class Cells:
    """What is known of the cells behind the samples."""

    sample: str  # the columns that name the samples and the types
    by: str
    n_cells: int
    is_presumed: bool  # nobody named the samples' column
    names: list[str]  # of the cells that are drawn
    coordinates: Array
    picture: str
    columns: pd.DataFrame
    counts: pd.DataFrame = field(default_factory=pd.DataFrame)  # samples x types
    term: str = ""  # that was tested
    tests: pd.DataFrame = field(default_factory=pd.DataFrame)  # by type; the p-values allow for their number
    proportions_p: float = np.nan  # of all types together
    least_p: float = 1.0
    composition: pd.DataFrame = field(default_factory=pd.DataFrame)  # by type and contrast
    first_genes: dict[str, list[str]] = field(default_factory=dict)  # by type
    has_genes: bool = True
    samples_without_types: list[str] = field(default_factory=list)


def describe_cells(pools: Pools, is_presumed: bool, fit: FittedModel, advice: Recommendation) -> Cells:
    adata, model, (sample, by, *_) = pools.cells, fit.tester.model, (*pools.keys, "")
    stored = {str(key).lower().removeprefix("x_"): key for key in adata.obsm}
    key = next((stored[name] for name in _PICTURES if name in stored), None)
    n_drawn = _MOST_DRAWN if key else 0 if pools.sums is None else _MOST_EMBEDDED
    drawn = np.sort(np.random.default_rng(0).choice(adata.n_obs, min(n_drawn, adata.n_obs), replace=False))
    coordinates = np.zeros((0, 2))
    if n_drawn:
        coordinates = read_coordinates(adata, key)[drawn, :2] if key else _principal_components(pools, drawn)
    shown = dict.fromkeys([by or sample, sample, *(variable.origin for variable in model.all_variables.values())])
    columns = adata.obs.iloc[drawn].filter(list(shown)).reset_index(drop=True)
    names = adata.obs_names[drawn].tolist()
    cells = Cells(
        sample,
        by,
        adata.n_obs,
        is_presumed,
        names,
        coordinates,
        key or "PCA",
        columns,
        has_genes=pools.sums is not None,
    )
    if not by:
        return cells
    counts = pools.counts.reset_index(drop=True)
    untyped = [model.names[row] for row in np.flatnonzero(counts.sum(axis=1) == 0)]
    cells, advice = (
        replace(cells, counts=counts, samples_without_types=untyped),
        advice if advice.question else _for_first_column(fit),
    )
    if not advice.question:
        return cells
    composition = compare_proportions(counts, model, advice)
    tests, first_genes = compare_genes(counts, values_by_type(pools, model) if cells.has_genes else {}, model, advice)
    # Simes's p-value of each type, over all contrasts and types.
    of_types = composition.groupby("cell_type")["fdr"].min() * composition["contrast"].nunique()
    tests.insert(2, "proportion_p", of_types.clip(upper=1).astype(float))
    return replace(
        cells,
        term=advice.question,
        tests=tests,
        proportions_p=float(tests["proportion_p"].min()),
        least_p=0.0 if len(composition) else 1.0,
        composition=composition,
        first_genes=first_genes,
    )


def _principal_components(pools: Pools, rows: Array) -> Array:
    values = prepared(AnnData(read_input(pools.cells, pools.layer).samples.matrix[rows])).adata.X
    return Embedder(Samples(values)).fit_with_spare_axes(get_method("pca"), {"n_components": 1}, 2).embedding


def cells_alone(checks: SampleChecks) -> Iterator[Finding]:
    """Cells are no replicates, so their shares come without a p-value."""
    yield OnlyCells(len(checks.names))
    of_labels = [term for term in checks.terms if term.column == checks.model.labels]
    if shares := {effect.column: max(effect.adjusted_share, 0) for effect in (*of_labels, *checks.drivers)}:
        yield AmongCells(tuple(shares), shares)


def cell_findings(cells: Cells, n_samples: int) -> Iterator[Finding]:
    yield Pooled(cells.sample, cells.n_cells, n_samples, cells.is_presumed)
    if untyped := tuple(cells.samples_without_types):
        yield WithoutTypes(cells.by, untyped)
    if not cells.term:
        return
    if len(cells.tests) > 1:
        status = Status.FINE if cells.least_p < LEVEL else Status.NOT_CHECKED
        differing = tuple(cells.tests["proportion_p"][lambda p: p < LEVEL].sort_values().index)
        changes = composition_changes(cells.composition)
        yield Proportions(
            cells.term, cells.by, differing, cells.proportions_p, changes, not cells.has_genes, status=status
        )
    if cells.has_genes:
        yield genes_in_types(cells.term, cells.by, cells.tests, cells.first_genes)


@finding("only_cells", Check.SAMPLES, Status.NOT_CHECKED, is_answer=True)
class OnlyCells(Finding):
    n_rows: Size

    def words(self) -> Words:
        sentence = (
            f"These {self.n_rows:,.0f} rows were taken as cells and not pooled, so nothing can be claimed about "
            "samples."
        )
        return Words(sentence, CELLS_ARE_NO_REPLICATES, ask_for_samples())


@finding("among_cells", Check.EFFECTS)
class AmongCells(Finding):
    drivers: ColumnNames
    shares: dict[str, float]

    def words(self) -> Words:
        explained = listed([f"{name!r} explains {percent(share)}" for name, share in self.shares.items()])
        return Words(f"Of the variance among the cells, beyond what chance gives, {explained}.")


@finding("pooled", Check.VALUES)
class Pooled(Finding):
    column: ColumnName
    n_cells: Size
    n_samples: int
    is_presumed: bool

    def words(self) -> Words:
        sentence = f"{self.n_cells:,.0f} cells were pooled into {self.n_samples} samples by {self.column!r}."
        return Words(sentence, f"That column was chosen by its name. {ask_for_samples()}" if self.is_presumed else "")


def _for_first_column(fit: FittedModel) -> Recommendation:
    """A column that does not drive the whole samples may still act in one type."""
    model = fit.tester.model
    first = next(
        (variable for variable in model.originals if variable.role == Role.COVARIATE and not variable.is_technical),
        None,
    )
    if first is None:
        return Recommendation()
    return recommend(replace(fit, tester=replace(fit.tester, model=replace(model, labels=first.name))), [])


@finding("without_types", Check.CELL_TYPES, Status.LOOK)
class WithoutTypes(Finding):
    by: ColumnName
    untyped: SampleNames

    def words(self) -> Words:
        return Words(f"No cell of {listed(self.untyped)} has a {self.by!r}, so the types were tested without that.")


@finding("only_proportions", Check.SAMPLES, Status.NOT_CHECKED)
class OnlyProportions(Finding):
    def words(self) -> Words:
        return Words("The cells have no values, so the samples are known by their proportions alone.")
