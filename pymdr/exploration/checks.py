"""All checks of a set of samples against its sample table. Every question's report has them."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd
from scipy.spatial.distance import pdist, squareform
from scipy.special import betaincc

from pymdr.annotation.symbols import GeneNames
from pymdr.core import Array
from pymdr.core.libraries import LIBRARY_SIZE, N_CELLS, Libraries
from pymdr.core.samples import Samples
from pymdr.core.scale import Scale
from pymdr.design.adjustment import batch_removed_with
from pymdr.design.confounding import confounded_pairs
from pymdr.design.effects import Effect
from pymdr.design.model import SampleModel
from pymdr.design.permanova import adjusted, orthonormal
from pymdr.design.roles import Role
from pymdr.design.search import FittedModel, find_technical_driver
from pymdr.design.table import SampleTable
from pymdr.design.terms import Term, design_matrix, distinct
from pymdr.design.variables import Unusable, Variable, read_variable
from pymdr.exploration.flags import Action, Flag, find_duplicates, find_outliers
from pymdr.exploration.mending import CHANGE_COLUMN, mended_table
from pymdr.exploration.mixtures import can_show_mixtures, find_mixtures
from pymdr.exploration.quality import (
    FAILED,
    REPLICATE_DISTANCE,
    Shallow,
    find_failed_stains,
    find_poor_libraries,
    quality_table,
    replicate_cells,
    scatter_over_poisson,
)
from pymdr.exploration.sex import FEMALE, MALE, find_wrong_sex, observed_sex, recorded_sex, shown_codes
from pymdr.exploration.swaps import Exchanged, all_clear, find_swaps
from pymdr.findings import Check, Finding, Words, finding
from pymdr.scoring.uncertainty import LEVEL

if TYPE_CHECKING:
    from pymdr.analysis import AnalysisInput


_MOST_IN_MAP = 150  # samples in the map of distances
_MOST_MARKERS = 100  # of a cytometry panel


N_NAMED_AXES = 5
_SHOWS = 0.3  # of an axis's variance, adjusted for the number of levels


N_AXES = 10


@dataclass(frozen=True)
class AxisLink:
    term: str
    axis: int  # from 1
    share: float
    p_value: float


@dataclass(frozen=True, eq=False)
class GeneScale:
    """What the checks that need single genes must know of the values."""

    names: GeneNames
    log_base: float
    zero_is_off: bool  # as for the logarithms of counts
    is_panel: bool  # the means of cells' markers
    counts: Samples | None = None  # the reads themselves, where the values were made from them


@dataclass(frozen=True, eq=False)
class SampleChecks:
    model: SampleModel
    effects: list[Effect]  # of each column alone, strongest first
    drivers: list[Effect]  # each after those before it
    terms: list[Effect]  # of the model, each after the others
    axes: pd.DataFrame  # R² of columns by principal components
    flags: list[Flag]
    searched: list[str]  # the columns whose classes were searched for wrong labels
    quality: pd.DataFrame  # samples by the measures of their libraries
    scores: Array  # on the first principal components
    variance_ratio: Array
    map_rows: Array  # the samples in the map of distances
    map_distances: Array
    links: list[AxisLink] = field(default_factory=list)
    p_if_independent: float | None = None  # of the main term, in case the repeats that were guessed are none
    leak: tuple[str, ...] = ()  # a kept column and its batch, if another tool's correction has seen the column
    are_cells: bool = False
    sought_mixtures: bool = False
    sex: Array | None = None  # as the markers show it
    sex_column: str = ""
    mended: pd.DataFrame | None = None  # the sample table with the plainly wrong labels put right
    mended_from: pd.DataFrame | None = None  # the row that each of its values comes from
    poisson_ratio: float = np.nan  # the replicates' scatter over that of counting alone

    @property
    def names(self) -> list[str]:
        return self.model.names

    @property
    def columns(self) -> pd.DataFrame:
        return self.model.table

    @property
    def term_names(self) -> list[str]:
        return [effect.column for effect in (*self.terms, *self.drivers)]

    @property
    def label_effect(self) -> Effect | None:
        labels = self.model.label_term
        return next((effect for effect in self.terms if labels and effect.column == labels.name), None)

    @property
    def to_leave_out(self) -> list[str]:
        """The samples that pymdr would drop itself."""
        return [self.names[row] for row in sorted({flag.row for flag in self.flags if flag.action == Action.DROP})]

    def findings(self) -> list[Finding]:
        """The flags, or the all-clears, which name what was checked."""
        found: list[Finding] = [flag for flag in self.flags if not flag.repeats_another]
        if not any(flag.check == Check.SAMPLES for flag in found):
            sought = ["outlier", "duplicate"]
            if LIBRARY_SIZE in self.quality:
                sought.append("shallow")
            if self.sought_mixtures:
                sought.append("mixed")
            found.append(SamplesFine(tuple(sought)))
        if not any(flag.check == Check.LABELS for flag in found):
            found += all_clear(self.searched, {link.term for link in self.links}, len(self.names))
        return found

    def side_findings(self) -> list[Finding]:
        """For a report on another question."""
        return [] if self.are_cells else [found.at_most_a_look() for found in self.findings()]

    def by_sample(self, table: pd.DataFrame) -> pd.DataFrame:
        return table.set_axis(pd.Index(self.names, dtype=object, name="sample"))

    def flags_table(self) -> pd.DataFrame:
        rows = [
            (self.names[flag.row], flag.listed_as, flag.words().sentence, flag.partner_name, flag.action.value)
            for flag in self.flags
        ]
        return pd.DataFrame(rows, columns=["sample", "kind", "reason", "partner", "action"], dtype=object)

    def quality_table(self) -> pd.DataFrame:
        table = self.by_sample(self.quality)
        if self.sex is not None:
            table["sex by the genes"] = np.select([self.sex == FEMALE, self.sex == MALE], ["female", "male"], "unclear")
        return table

    def annotations_table(self) -> pd.DataFrame:
        """One row for each sample column, strongest first. A measurement has no number of levels."""
        variables = [self.model.variables[effect.column] for effect in self.effects]
        return effects_table(self.effects, "column").assign(
            n_levels=np.array([variable.n_levels if variable.has_classes else np.nan for variable in variables], float),
            n_samples=np.array([variable.is_known.sum() for variable in variables], int),
        )

    def terms_table(self) -> pd.DataFrame:
        table = effects_table(self.terms, "term", "least_p", "n_units")
        return table.assign(after=pd.array([", ".join(effect.after) for effect in self.terms], dtype=object))

    def confounded_table(self) -> pd.DataFrame:
        main = self.model.labels or next((driver.column for driver in self.drivers), "")
        pairs = confounded_pairs(self.model, main, self.term_names)
        columns = {"first": str, "second": str, "strength": float}
        rows = [(pair.column, pair.others[0], pair.strength) for pair in pairs]
        return pd.DataFrame(rows, columns=list(columns)).astype(columns)


@finding("samples_fine", Check.SAMPLES)
class SamplesFine(Finding):
    sought: tuple[str, ...]

    def words(self) -> Words:
        nouns = [{"shallow": "shallow library", "mixed": "mixture"}.get(name, name) for name in self.sought]
        return Words(f"No {', '.join(nouns[:-1])} or {nouns[-1]}.")


def effects_table(effects: Sequence[Effect], index: str, *more_numbers: str) -> pd.DataFrame:
    numbers = ("share", "adjusted_share", "p_value", *more_numbers)
    rows = [[getattr(effect, name) for name in numbers] for effect in effects]
    names = pd.Index([effect.column for effect in effects], dtype=object, name=index)
    return pd.DataFrame(rows, names, numbers, dtype=float)


def _gene_scale(study: "AnalysisInput") -> GeneScale | None:
    """None unless the values are the logarithms of the genes of samples."""
    about, preparation = study.about, study.values.preparation
    scale = Scale(about["scale"])
    if not scale.has_genes or scale.is_unlogged or study.table.are_cells or "standardize" in about["steps"]:
        return None
    are_pooled_markers = N_CELLS in study.libraries and LIBRARY_SIZE not in study.libraries
    return GeneScale(
        names=study.gene_names,
        log_base=study.log_base,
        zero_is_off=about["scale_found"] == Scale.COUNTS and "remove_batch" not in about["steps"],
        is_panel=are_pooled_markers and study.adata.n_vars <= _MOST_MARKERS,
        counts=study.given.samples if preparation and preparation.scale == Scale.COUNTS else None,
    )


def check_samples(study: "AnalysisInput", fit: FittedModel) -> SampleChecks:
    table, libraries, genes = study.table, study.libraries, _gene_scale(study)
    leak = _leak(fit)
    if leak:
        fit = fit.without_test_of(leak[0])
    tester, space, model = fit.tester, fit.tester.space, fit.tester.model
    alone = [tester.alone(variable) for variable in model.variables.values()]
    alone.sort(key=lambda effect: -np.nan_to_num(effect.adjusted_share, nan=-np.inf))
    drivers = [tester.test(term, fit.drivers[:place]) for place, term in enumerate(fit.drivers)]
    drivers = [driver for driver in drivers if not (driver.can_be_tested and driver.p_value >= LEVEL)]
    if technical := find_technical_driver(tester, fit.all_terms):
        drivers.append(tester.test(technical, fit.all_terms))
    scores, labels = space.scores[:, :N_AXES], model.label_term
    of_labels = fit.test_labels(labels) if labels else None
    tested = {of_labels.effect.column: of_labels.effect} if of_labels else {}
    checks = SampleChecks(
        model=model,
        effects=alone,
        drivers=drivers,
        terms=[tested.get(term.name) or tester.test(term, fit.terms) for term in fit.terms],
        axes=axis_shares([model.variables[effect.column] for effect in alone], scores),
        flags=list(find_duplicates(model)),
        searched=[],
        quality=quality_table(space, libraries, fit.all_terms, model),
        scores=scores,
        variance_ratio=space.variance_ratio[: 2 * N_AXES],
        map_rows=np.zeros(0, dtype=int),
        map_distances=np.zeros((0, 0)),
        links=axis_links(fit.all_terms, fit.drivers, scores),
        p_if_independent=of_labels.p_if_independent if of_labels else None,
        leak=leak,
        are_cells=table.are_cells,
    )
    checks = _with_flags(checks, fit, table, libraries, genes)
    cells = replicate_cells(fit.all_terms, model)
    if genes is not None and genes.counts is not None and cells is not None and space.sq_distances is not None:
        checks = replace(checks, poisson_ratio=scatter_over_poisson(genes.counts, cells))
    map_rows = _map_rows(space.n_samples, checks.flags, tester.seed)
    return replace(checks, map_rows=map_rows, map_distances=squareform(pdist(space.scores[map_rows])))


def _leak(fit: FittedModel) -> tuple[str, ...]:
    for term in distinct([*fit.tester.model.formula_terms, *fit.drivers[:2]]):
        if term.name not in fit.tester.model.seen and (batch := batch_removed_with(fit.tester, term, fit.all_terms)):
            return term.name, batch
    return ()


def _with_flags(
    checks: SampleChecks, fit: FittedModel, table: SampleTable, libraries: Libraries, genes: GeneScale | None
) -> SampleChecks:
    """Each sample gets the flag that explains the others: a shallow library is an outlier too, and a mixture
    atypical.
    """
    space, model = fit.tester.space, checks.model
    found = [] if table.are_cells else find_poor_libraries(libraries, model)
    found += _stains(fit, genes, in_classes=False)
    is_small = space.sq_distances is not None and not table.are_cells  # no cell is swapped
    mixtures = []
    if genes is not None and is_small:
        factors = [term.variables[0] for term in fit.all_terms if len(term.variables) == 1]
        factors = [factor for factor in factors if factor.role in (Role.LABELS, Role.COVARIATE)]
        values = space.samples.part(metric="euclidean")
        mixtures = [
            find_mixtures(values, model.names, factor, genes.log_base, genes.zero_is_off)
            for factor in filter(can_show_mixtures, factors)
        ]
    found += [flag for of_factor in mixtures for flag in of_factor or ()]
    from_replicates = np.asarray(checks.quality.get(REPLICATE_DISTANCE, np.full(space.n_samples, np.nan)))
    found = _first_of_each(found + find_outliers(space, model, fit.all_terms, from_replicates))
    checks = replace(checks, sought_mixtures=any(of_factor is not None for of_factor in mixtures))
    if is_small:
        usable = np.setdiff1d(np.arange(space.n_samples), [flag.row for flag in found])
        checks, of_labels = _with_wrong_labels(checks, fit, table, genes, usable)
        found += of_labels
    if not found:
        found = _stains(fit, genes, in_classes=True)
    of_failed = {flag.row for flag in found if isinstance(flag, Shallow) and flag.ratio < FAILED}
    return replace(checks, flags=found + [flag for flag in checks.flags if flag.row not in of_failed])


def _stains(fit: FittedModel, genes: GeneScale | None, in_classes: bool) -> list[Flag]:
    if genes is None or not genes.is_panel:
        return []
    means = fit.tester.space.samples.dense()
    return find_failed_stains(means, genes.names.var.index.tolist(), fit.tester.model, in_classes)


def _with_wrong_labels(
    checks: SampleChecks, fit: FittedModel, table: SampleTable, genes: GeneScale | None, usable: Array
) -> tuple[SampleChecks, list[Flag]]:
    """`usable` are the samples that are not known to be bad."""
    space, model = fit.tester.space, checks.model
    wrong_sex, markers = [], None
    observed = None if genes is None else observed_sex(space.samples, genes.names, genes.log_base, genes.zero_is_off)
    if observed is not None:
        constant = [
            read_variable(table.columns[name]) for name, why in model.left_out.items() if why == Unusable.CONSTANT
        ]
        checks = replace(checks, sex=observed)
        if recorded := recorded_sex(model, constant, observed):
            column, meanings = recorded
            checks = replace(checks, sex_column=column.name)
            wrong_sex = find_wrong_sex(model.names, column, meanings, observed)
            markers = column.name, shown_codes(meanings, observed)
    swaps = find_swaps(fit, checks.effects, usable, markers)
    exchanged = [flag for flag in swaps.flags if isinstance(flag, Exchanged)]
    explained = {flag.row for flag in exchanged if checks.sex_column in flag.also}
    wrong_sex = [flag for flag in wrong_sex if flag.row not in explained]
    mended, mended_from = mended_table(table.columns, model, swaps.exchanges, wrong_sex)
    changed = np.flatnonzero([] if mended is None else mended[CHANGE_COLUMN])
    flags = [
        replace(flag, is_mended=flag.row in changed) if isinstance(flag, Exchanged) else flag for flag in swaps.flags
    ]
    searched = [name for name in swaps.searched if name != checks.sex_column]
    return replace(checks, searched=searched, mended=mended, mended_from=mended_from), [*flags, *wrong_sex]


def _first_of_each(flags: list[Flag]) -> list[Flag]:
    firsts: dict[int, Flag] = {}
    for flag in flags:
        firsts.setdefault(flag.row, flag)
    return list(firsts.values())


def _map_rows(n_samples: int, flags: list[Flag], seed: int) -> Array:
    """All samples if they fit; else some of the flagged ones, filled up at random."""
    flagged = [flag.row for flag in flags[: _MOST_IN_MAP // 5]]
    ranked = pd.unique(np.concatenate([flagged, np.random.default_rng(seed).permutation(n_samples)]).astype(int))
    return np.sort(ranked[:_MOST_IN_MAP])


def axis_shares(variables: list[Variable], scores: Array) -> pd.DataFrame:
    """R² of each principal component with each column."""
    table = np.zeros((len(variables), scores.shape[1]))
    for place, variable in enumerate(variables):
        rows = np.flatnonzero(variable.is_known)
        table[place] = _explained(orthonormal(variable.columns(rows)), scores[rows])
    axes = [f"PC{number}" for number in range(1, scores.shape[1] + 1)]
    return pd.DataFrame(table, pd.Index([variable.name for variable in variables], dtype=object, name="column"), axes)


def axis_links(terms: Sequence[Term], drivers: Sequence[Term], scores: Array) -> list[AxisLink]:
    """The axes along which each term shows, by an analysis of variance.

    A driver is known to show somewhere, so its first axis needs no allowance for the number of axes. All others do.
    """
    links, names = [], {driver.name for driver in drivers}
    for term in terms:
        rows, n_axes = term.rows, min(N_NAMED_AXES, scores.shape[1])
        basis = orthonormal(term.columns(rows), orthonormal(design_matrix(term.main_effects, rows)))
        rank, residual_df = basis.shape[1], len(rows) - 1 - basis.shape[1]
        if not rank or residual_df < 1:
            continue
        shares = _explained(basis, scores[rows, :n_axes])
        p_values = betaincc(rank / 2, residual_df / 2, np.minimum(shares, 1))
        is_free = term.name in names
        for axis, (share, p_value) in enumerate(zip(shares.tolist(), p_values.tolist(), strict=True), 1):
            level = LEVEL if is_free and axis == p_values.argmin() + 1 else LEVEL / (n_axes * len(terms))
            if p_value < level and adjusted(share, len(rows), rank) >= _SHOWS:
                links.append(AxisLink(term.name, axis, share, p_value))
    return links


def _explained(basis: Array, scores: Array) -> Array:
    centred = scores - scores.mean(axis=0)
    return np.square(basis.T @ centred).sum(axis=0) / np.maximum(np.square(centred).sum(axis=0), np.finfo(float).tiny)
