"""The cells behind the samples: their picture, and how their types differ in proportion and in the genes.

The units are the samples'.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from math import isnan

import numpy as np
import pandas as pd
from anndata import AnnData

from pymdr._support.wording import counted, listed, percent
from pymdr.core import Array
from pymdr.core.samples import Samples
from pymdr.design.caveats import CELLS_ARE_NO_REPLICATES, ask_for_samples
from pymdr.design.effects import Contrast
from pymdr.design.model import SampleModel
from pymdr.design.permanova import p_values
from pymdr.design.search import FittedModel, family_p_values
from pymdr.design.space import SampleSpace
from pymdr.design.terms import Term
from pymdr.errors import DegenerateError
from pymdr.exploration.checks import SampleChecks
from pymdr.findings import Check, ColumnName, ColumnNames, Finding, PValue, Size, Status, Words, finding
from pymdr.pp.preparation import prepared
from pymdr.reducers import get_method
from pymdr.reducers.embedder import Embedder
from pymdr.scoring.labels import encode
from pymdr.scoring.uncertainty import LEVEL, stated_p
from pymdr.store.embeddings import read_coordinates
from pymdr.store.inputs import read_input, repeated_names_allowed
from pymdr.store.pooling import POOL_SIZE, Pools

FEWEST_CELLS = 10  # of a type in a sample, for its genes to be used
COLUMNS = ["n_cells", "n_samples", "proportion_p", "share", "expression_p", "least_p"]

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


def with_tests(
    cells: Cells, profiles: Mapping[str, Array], model: SampleModel, term: Term, others: Sequence[Term], seed: int
) -> Cells:
    """`profiles` has each type's samples as points, with NaN for a sample that has too few of its cells."""
    counts = cells.counts.to_numpy()
    table = pd.DataFrame(np.nan, pd.Index(cells.counts.columns, dtype=object, name="cell_type"), COLUMNS)
    table["n_cells"], table["n_samples"] = counts.sum(axis=0), (counts >= FEWEST_CELLS).sum(axis=0)
    whole = Contrast.of(model, term, others)
    cells = replace(cells, term=term.name, tests=table)
    if whole.is_testable and counts.shape[1] > 1:
        # The arcsine of the root gives a rare type and a common one about the same noise (Phipson et al. 2022).
        residuals = whole.residuals(np.arcsin(np.sqrt(counts / counts.sum(axis=1, keepdims=True))))
        assignments = whole.assignments(np.random.default_rng(seed))
        table["proportion_p"] = family_p_values([(whole, column[:, None]) for column in residuals.T], seed)
        cells = replace(
            cells, proportions_p=float(p_values(assignments.mean_squares(residuals))[0]), least_p=assignments.least_p
        )
    tests = {}
    for name, scores in profiles.items():
        has_cells = pd.Series(~np.isnan(scores[:, 0]))
        in_type = Term(tuple(replace(variable, values=variable.values.where(has_cells)) for variable in term.variables))
        if len(in_type.rows) > 2 and (contrast := Contrast.of(model, in_type, others)).is_testable:
            tests[name] = contrast, contrast.residuals(np.nan_to_num(scores))
            total = np.square(replace(contrast, known=contrast.known[:, :0]).residuals(np.nan_to_num(scores))).sum()
            table.loc[name, "share"] = np.square(contrast.added.T @ tests[name][1]).sum() / total
            table.loc[name, "least_p"] = contrast.assignments(np.random.default_rng(seed)).least_p
    if tests:
        table.loc[list(tests), "expression_p"] = np.maximum(
            family_p_values(list(tests.values()), seed), table.loc[list(tests), "least_p"]
        )
    table["proportion_p"] = table["proportion_p"].clip(
        lower=cells.proportions_p
    )  # no type differs unless the whole does
    return cells


def describe_cells(
    pools: Pools, pooled: AnnData, sample: str, by: str | None, is_presumed: bool, fit: FittedModel
) -> Cells:
    adata = pools.cells
    stored = {str(key).lower().removeprefix("x_"): key for key in adata.obsm}
    key = next((stored[name] for name in _PICTURES if name in stored), None)
    drawn = np.random.default_rng(0).choice(
        adata.n_obs, min(_MOST_DRAWN if key else _MOST_EMBEDDED, adata.n_obs), replace=False
    )
    drawn.sort()
    coordinates = read_coordinates(adata, key)[drawn, :2] if key else _principal_components(pools, drawn)
    columns = adata.obs.iloc[drawn].filter(list(dict.fromkeys([by or sample, *pooled.obs]))).reset_index(drop=True)
    cells = Cells(
        sample, by or "", adata.n_obs, is_presumed, adata.obs_names[drawn].tolist(), coordinates, key or "PCA", columns
    )
    if by is None:
        return cells
    parts = pools.as_anndata([sample, by])
    types = encode(parts.obs[by], parts.n_obs, by)
    rows = pooled.obs_names.get_indexer(np.asarray(encode(parts.obs[sample], parts.n_obs).as_categorical()))
    counts = np.zeros((pooled.n_obs, len(types.classes)), dtype=int)
    counts[rows, types.codes] = parts.obs[POOL_SIZE]
    cells, term = replace(cells, counts=pd.DataFrame(counts, columns=types.classes)), _main_term(fit)
    if term is None:
        return cells
    profiles = {}
    for code, name in enumerate(types.classes):
        members = np.flatnonzero((types.codes == code) & (parts.obs[POOL_SIZE] >= FEWEST_CELLS).to_numpy())
        if (scores := _scores(parts, members)) is not None:
            profiles[name] = np.full((pooled.n_obs, scores.shape[1]), np.nan)
            profiles[name][rows[members]] = scores
    return with_tests(cells, profiles, fit.tester.model, term, fit.all_terms, fit.tester.seed)


def _main_term(fit: FittedModel) -> Term | None:
    """The labels; or else the first term that is not the donor."""
    model = fit.tester.model
    terms = [
        *model.formula_terms[-1:],
        *fit.drivers,
        *fit.terms,
        *(Term.of(variable) for variable in model.originals if not variable.is_technical),
    ]
    return (
        model.term(model.labels)
        if model.labels
        else next((term for term in terms if term.variables[0] not in model.sources), None)
    )


def _scores(parts: AnnData, members: Array) -> Array | None:
    if len(members) < 3:
        return None
    try:
        with repeated_names_allowed():
            return SampleSpace.of(Samples(prepared(parts[members].copy()).adata.X)).scores
    except DegenerateError:
        return None


def _principal_components(pools: Pools, rows: Array) -> Array:
    values = prepared(AnnData(read_input(pools.cells, pools.layer).samples.matrix[rows])).adata.X
    return Embedder(Samples(values)).fit_with_spare_axes(get_method("pca"), {"n_components": 1}, 2).embedding


def cells_alone(checks: SampleChecks) -> Iterator[Finding]:
    """Cells are no replicates, so their shares come without a p-value."""
    yield OnlyCells(len(checks.names))
    of_labels = [term for term in checks.terms if term.column == checks.model.labels]
    if shares := {effect.column: effect.share for effect in (*of_labels, *checks.drivers)}:
        yield AmongCells(tuple(shares), shares)


def cell_findings(cells: Cells, n_samples: int) -> Iterator[Finding]:
    yield Pooled(cells.sample, cells.n_cells, n_samples, cells.is_presumed)
    if not cells.term:
        return
    tests = cells.tests
    if len(tests) > 1:
        differing = tuple(tests["proportion_p"][lambda p: p < LEVEL].sort_values().index)
        status = Status.FINE if cells.least_p < LEVEL else Status.NOT_CHECKED
        yield Proportions(cells.term, cells.by, differing, cells.proportions_p, status=status)
    n_tested = int((tests["least_p"] < LEVEL).sum())
    by_share = tests.dropna(subset="share").sort_values("share", ascending=False)
    names = tuple(by_share.index[by_share["expression_p"] < LEVEL] if n_tested else by_share.index)
    low, high, status = tests["share"].min(), tests["share"].max(), Status.FINE if n_tested else Status.NOT_CHECKED
    yield ExpressionInTypes(cells.term, cells.by, names, n_tested, len(tests), low, high, status=status)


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
        return Words(f"Of the variance among the cells, {explained}.")


@finding("pooled", Check.VALUES)
class Pooled(Finding):
    column: ColumnName
    n_cells: Size
    n_samples: int
    is_presumed: bool

    def words(self) -> Words:
        sentence = f"{self.n_cells:,.0f} cells were pooled into {self.n_samples} samples by {self.column!r}."
        return Words(sentence, f"That column was chosen by its name. {ask_for_samples()}" if self.is_presumed else "")


@finding("proportions", Check.CELL_TYPES)
class Proportions(Finding):
    term: ColumnName
    by: ColumnName
    differing: tuple[str, ...]
    p: PValue

    def words(self) -> Words:
        if self.status == Status.NOT_CHECKED:
            return Words("Their proportions cannot be tested with so few samples.")
        if self.p >= LEVEL:
            return Words(f"Their proportions do not differ with {self.term!r} beyond chance ({stated_p(self.p)}).")
        which = f", most clearly of {listed(self.differing)}" if self.differing else ""
        sentence = f"Their proportions differ with {self.term!r} ({stated_p(self.p)}){which}."
        return Words(sentence, "If one type rises, all others fall.")


@finding("expression_in_types", Check.CELL_TYPES)
class ExpressionInTypes(Finding):
    term: ColumnName
    by: ColumnName
    differing: tuple[str, ...]
    n_tested: int
    n_types: int
    low: float  # of the shares of the types' variance
    high: float

    def words(self) -> Words:
        if not self.n_tested:
            sentence = "No type has enough samples for a test of its genes"
            if not isnan(self.low):
                sentence += f"; {self.term!r} explains {percent(self.low)} to {percent(self.high)} of their variance"
            return Words(f"{sentence}.")
        tested, detail = counted(self.n_tested, "type"), "The p-values allow for the number of types."
        if n_untested := self.n_types - self.n_tested:
            detail += f" Too few samples have enough cells of {counted(n_untested, 'other type')}."
        which = (
            f"{len(self.differing)} of {tested}: {listed(self.differing)}" if self.differing else f"none of {tested}"
        )
        return Words(f"The genes differ with {self.term!r} in {which}.", detail)
