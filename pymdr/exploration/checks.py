"""All checks of a set of samples against its sample table."""

from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd
from scipy.spatial.distance import pdist, squareform

from pymdr.annotation.symbols import GeneNames
from pymdr.core import Array
from pymdr.core.libraries import Libraries
from pymdr.core.samples import Samples
from pymdr.design.adjustment import batch_removed_with
from pymdr.design.effects import Effect
from pymdr.design.model import SampleModel
from pymdr.design.roles import Role
from pymdr.design.search import FittedModel, find_technical_driver
from pymdr.design.table import SampleTable
from pymdr.design.terms import distinct
from pymdr.design.variables import Unusable, read_variable
from pymdr.exploration import flags as flagging
from pymdr.exploration import sex
from pymdr.exploration.axes import AxisLink, axis_links, axis_shares
from pymdr.exploration.flags import Flag, FlagKind
from pymdr.exploration.mixtures import can_show_mixtures, find_mixtures
from pymdr.exploration.quality import REPLICATE_DISTANCE, quality_table, replicate_cells, scatter_over_poisson
from pymdr.exploration.swaps import CHANGE_COLUMN, find_swaps, mended_table
from pymdr.scoring.uncertainty import LEVEL

N_AXES = 10
_MOST_IN_MAP = 150  # samples in the map of distances


@dataclass(frozen=True, eq=False)
class Genes:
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

    def is_mended(self, row: int) -> bool:
        return self.mended is not None and CHANGE_COLUMN in self.mended and bool(self.mended[CHANGE_COLUMN].iloc[row])

    @property
    def label_effect(self) -> Effect | None:
        labels = self.model.label_term
        return next((effect for effect in self.terms if labels and effect.column == labels.name), None)


def check_samples(fit: FittedModel, table: SampleTable, libraries: Libraries, genes: Genes | None) -> SampleChecks:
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
        flags=flagging.find_duplicates(model),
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
    checks: SampleChecks, fit: FittedModel, table: SampleTable, libraries: Libraries, genes: Genes | None
) -> SampleChecks:
    """Each sample gets the flag that explains the others: a shallow library is an outlier too, and a mixture
    atypical.
    """
    space, model = fit.tester.space, checks.model
    found = [] if table.are_cells else flagging.find_poor_libraries(libraries, model)
    found += _stains(fit, genes, in_classes=False)
    is_small = space.sq_distances is not None and not table.are_cells  # no cell is swapped
    mixtures = []
    if genes is not None and is_small:
        factors = [term.variables[0] for term in fit.all_terms if len(term.variables) == 1]
        factors = [factor for factor in factors if factor.role in (Role.LABELS, Role.COVARIATE)]
        values = space.samples.part(metric="euclidean")
        mixtures = [
            find_mixtures(values, factor, genes.log_base, genes.zero_is_off)
            for factor in filter(can_show_mixtures, factors)
        ]
    found += [flag for of_factor in mixtures for flag in of_factor or ()]
    from_replicates = np.asarray(checks.quality.get(REPLICATE_DISTANCE, np.full(space.n_samples, np.nan)))
    found = _first_of_each(found + flagging.find_outliers(space, model, fit.all_terms, from_replicates))
    checks = replace(checks, sought_mixtures=any(of_factor is not None for of_factor in mixtures))
    if is_small:
        usable = np.setdiff1d(np.arange(space.n_samples), [flag.row for flag in found])
        checks, of_labels = _with_wrong_labels(checks, fit, table, genes, usable)
        found += of_labels
    if not found:
        found = _stains(fit, genes, in_classes=True)
    of_failed = {flag.row for flag in found if flag.kind == FlagKind.SHALLOW and flag.size < flagging.FAILED}
    return replace(checks, flags=found + [flag for flag in checks.flags if flag.row not in of_failed])


def _stains(fit: FittedModel, genes: Genes | None, in_classes: bool) -> list[Flag]:
    if genes is None or not genes.is_panel:
        return []
    means = fit.tester.space.samples.dense()
    return flagging.find_failed_stains(means, genes.names.var.index.tolist(), fit.tester.model, in_classes)


def _with_wrong_labels(
    checks: SampleChecks, fit: FittedModel, table: SampleTable, genes: Genes | None, usable: Array
) -> tuple[SampleChecks, list[Flag]]:
    """`usable` are the samples that are not known to be bad."""
    space, model = fit.tester.space, checks.model
    wrong_sex, markers = [], None
    observed = (
        None if genes is None else sex.observed_sex(space.samples, genes.names, genes.log_base, genes.zero_is_off)
    )
    if observed is not None:
        constant = [
            read_variable(table.columns[name]) for name, why in model.left_out.items() if why == Unusable.CONSTANT
        ]
        checks = replace(checks, sex=observed)
        if recorded := sex.recorded_sex(model, constant, observed):
            column, meanings = recorded
            checks = replace(checks, sex_column=column.name)
            wrong_sex = sex.find_wrong_sex(column, meanings, observed)
            markers = column.name, sex.shown_codes(meanings, observed)
    swaps = find_swaps(fit, checks.effects, usable, markers)
    partners = {flag.row for flag in swaps.flags if checks.sex_column in flag.also}
    flags = swaps.flags + [flag for flag in wrong_sex if flag.row not in partners]
    searched = [name for name in swaps.searched if name != checks.sex_column]
    return replace(checks, searched=searched, mended=mended_table(table.columns, model, swaps.exchanges, flags)), flags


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
