"""How the types of cell differ in proportion and in their genes. The units are the samples, and the test is that of
genes.
"""

import warnings
from collections.abc import Mapping

import numpy as np
import pandas as pd
from scipy.special import ndtri

from pymdr._support.wording import counted, fold, listed
from pymdr.analysis import gene_values
from pymdr.annotation.symbols import GeneNames
from pymdr.core import Array
from pymdr.design.gene_model import GeneModel, model_without
from pymdr.design.genes.fit import LinearModel
from pymdr.design.genes.moderation import FALSE_DISCOVERY_RATE, ModeratedTest, VariancePrior, levels_of
from pymdr.design.genes.testing import GeneTester
from pymdr.design.genes.values import GeneValues
from pymdr.design.model import SampleModel
from pymdr.design.permanova import orthonormal
from pymdr.design.recommendation import Recommendation
from pymdr.errors import PymdrWarning
from pymdr.findings import Check, ColumnName, Finding, PValue, Status, Unlisted, Words, finding
from pymdr.scoring.uncertainty import LEVEL, false_discovery_rates, stated_p
from pymdr.store.pooling import Pools, log_shares

FEWEST_OF_A_TYPE = 10  # of a type in a sample, for its genes to be used
COMPOSITION = ["cell_type", "contrast", "log2_fold_change", "p_value", "fdr", "low", "high"]
_N_FIRST = 3  # genes of a type, or types, that are named


def compare_proportions(counts: pd.DataFrame, samples: SampleModel, advice: Recommendation) -> pd.DataFrame:
    """By type and contrast. The false discovery rate is that among the types of one contrast."""
    model = model_without(samples, advice, counts.sum(axis=1).to_numpy() == 0)
    tables = []
    # A dozen types could not measure a correlation within the subjects.
    for part in model.independent_parts if model is not None and counts.shape[1] > 1 else ():
        cells = GeneValues(counts.to_numpy(float), pd.DataFrame(index=counts.columns), True).pooled(part.pools).matrix
        linear = LinearModel(part.design.to_numpy(), part.contrasts.to_numpy())
        for row, name in enumerate(part.contrasts):
            effects, p_values, margins = _test_of_shares(linear, row, cells)
            values = (
                counts.columns,
                name,
                effects,
                p_values,
                false_discovery_rates(p_values),
                effects - margins,
                effects + margins,
            )
            tables.append(pd.DataFrame(dict(zip(COMPOSITION, values, strict=True))))
    return pd.concat(tables, ignore_index=True) if tables else pd.DataFrame(columns=COMPOSITION)


def _test_of_shares(model: LinearModel, contrast: int, cells: Array) -> tuple[Array, Array, Array]:
    """Each type's log2 fold change, its p-value, and half its 95% interval.

    Logarithms show best a rare type that multiplies, and arcsine roots a common one that gains (Phipson et al. 2022).
    So both are tested, and the smaller p-value is doubled.
    """
    of_logs, p_of_logs = _moderated(model, contrast, log_shares(cells))
    of_roots, p_of_roots = _moderated(model, contrast, np.arcsin(np.sqrt(cells / cells.sum(axis=1, keepdims=True))))
    effects = of_logs.effects[contrast]
    p_values = np.minimum(2 * np.fmin(p_of_logs, np.where(effects * of_roots.effects[contrast] > 0, p_of_roots, 1)), 1)
    # The interval is the one that this p-value implies; for a p-value near 1, that of the logarithms.
    implied = np.abs(effects) * ndtri(LEVEL / 2) / ndtri(np.clip(p_values, 1e-300, 0.99) / 2)
    widest = np.fmax(of_logs.critical(LEVEL) * of_logs.errors[contrast], 2 * np.abs(effects))
    return effects, p_values, np.where(p_values < 0.99, np.minimum(implied, widest), widest)


def _moderated(model: LinearModel, contrast: int, values: Array) -> tuple[ModeratedTest, Array]:
    """With p-values that do not rest on one odd sample: none is below the square of what it is without any one."""
    fit = model.fit(values)
    prior = VariancePrior.of(fit.variances, fit.df)
    test, without_each = (
        ModeratedTest.of(fit, prior),
        ModeratedTest.of(model.fit_without_each(values, None, contrast), prior),
    )
    return test, np.fmax(test.p_values[contrast], np.square(np.fmax.reduce(without_each.p_values)))


def composition_changes(composition: pd.DataFrame) -> tuple[str, ...]:
    """In words, the surest first."""
    if composition.empty:
        return ()
    has_several = composition["contrast"].nunique() > 1
    changed = composition[composition["fdr"] <= LEVEL].sort_values("p_value")
    return tuple(
        f"{change.cell_type} {'rises' if change.log2_fold_change > 0 else 'falls'} {fold(abs(change.log2_fold_change))}"
        + (f" in {change.contrast}" if has_several or not place else "")
        for place, change in enumerate(changed.itertuples())
    )


def values_by_type(pools: Pools, samples: SampleModel, prepare: bool = True) -> dict[str, GeneValues]:
    """Each with a row for every sample. One that has too few cells of the type has no values."""
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", PymdrWarning)  # a finding names the samples without types
        values = gene_values(pools.as_anndata(list(pools.keys)), None, samples, prepare)
    counts = pools.counts
    rows = (counts.to_numpy() > 0).cumsum().reshape(counts.shape) - 1
    rows[counts.to_numpy() < FEWEST_OF_A_TYPE] = -1
    return {name: values.of_samples(of_type) for name, of_type in zip(counts.columns, rows.T, strict=True)}


def compare_genes(
    counts: pd.DataFrame, by_type: Mapping[str, GeneValues], samples: SampleModel, advice: Recommendation
) -> tuple[pd.DataFrame, dict[str, list[str]]]:
    """A table by type, and the first genes of each."""
    table = pd.DataFrame({"n_cells": counts.sum(), "n_samples": (counts >= FEWEST_OF_A_TYPE).sum()}).rename_axis(
        "cell_type"
    )
    table[["share", "expression_p", "least_p", "n_genes"]] = np.nan
    first_genes, n_lists = {}, 0
    for name, values in by_type.items():
        model = model_without(samples, advice, values.absent)
        if model is None or len((tester := GeneTester.of(values, model)).genes) < 2:
            continue
        factors = tester.factors(model)
        test = tester.test(model, None if factors.follow_labels or samples.given_terms else factors)
        main = [row for row, comparison in enumerate(model.comparisons) if comparison.is_main] or [0]
        fdr, p_values = (np.fmin.reduce(part[main]) for part in (test.moderated.fdr, test.moderated.p_values))
        n_genes, n_lists = int(np.sum(fdr <= FALSE_DISCOVERY_RATE)), n_lists + len(main)
        table.loc[name, ["share", "expression_p", "least_p", "n_genes"]] = (
            _share(model, test.logs),
            np.fmin.reduce(fdr),
            0,
            n_genes,
        )
        first_genes[name] = GeneNames(values.var).short(tester.genes[np.argsort(p_values)[: min(n_genes, _N_FIRST)]])
    # The least false discovery rate is Simes's p-value for any gene of a list, and there are so many lists.
    table["expression_p"] = (n_lists * table["expression_p"]).clip(upper=1)
    return table, first_genes


def _share(model: GeneModel, logs: Array) -> float:
    """Of the genes' variance, what the contrasts add to the other terms."""
    design, centred = model.design.to_numpy(), np.nan_to_num(logs - levels_of(logs))
    tested = orthonormal(design @ np.linalg.solve(design.T @ design, model.contrasts.to_numpy()))
    return float(np.square(tested.T @ centred).sum() / np.square(centred).sum())


def genes_in_types(term: str, by: str, tests: pd.DataFrame, first_genes: Mapping[str, list[str]]) -> Finding:
    n_tested = int((tests["least_p"] < LEVEL).sum())
    by_size = tests.dropna(subset="share").sort_values("n_genes" if first_genes else "share", ascending=False)
    names = tuple(by_size.index[by_size["expression_p"] < LEVEL] if n_tested else by_size.index)
    counts = {name: float(by_size["n_genes"][name]) for name in names if name in first_genes}
    genes = tuple(first_genes.get(names[0], ())) if names else ()
    status = Status.FINE if n_tested else Status.NOT_CHECKED
    return ExpressionInTypes(term, by, names, n_tested, len(tests), counts, genes, status=status)


@finding("proportions", Check.CELL_TYPES)
class Proportions(Finding):
    term: ColumnName
    by: ColumnName
    differing: tuple[str, ...]
    p: PValue
    changes: Unlisted[tuple[str, ...]]
    is_all_there_is: Unlisted[bool]  # the cells have no values

    @property
    def is_answer(self) -> bool:
        return self.is_all_there_is or self.p < LEVEL

    def words(self) -> Words:
        if self.status == Status.NOT_CHECKED:
            return Words("The types' proportions cannot be tested with so few samples.")
        if self.p >= LEVEL:
            sentence = f"No type's proportion is shown to differ with {self.term!r} ({stated_p(self.p)})."
            return Words(sentence, "The report's intervals say how large a change may still be.")
        which = "; ".join(self.changes[:_N_FIRST]) or listed(self.differing)
        more = f"; and {len(self.changes) - _N_FIRST} more" if len(self.changes) > _N_FIRST else ""
        return Words(
            f"The types' proportions differ with {self.term!r} ({stated_p(self.p)}): {which}{more}. "
            "One type's rise lowers all others."
        )


@finding("expression_in_types", Check.CELL_TYPES)
class ExpressionInTypes(Finding):
    term: ColumnName
    by: ColumnName
    differing: tuple[str, ...]
    n_tested: int
    n_types: int
    n_genes: dict[str, float]  # by type
    first_genes: tuple[str, ...]  # of the first type

    @property
    def is_answer(self) -> bool:
        return bool(self.n_tested and self.differing)

    def words(self) -> Words:
        if not self.n_tested:
            return Words("No type has enough samples for a test of its genes.")
        tested, detail = counted(self.n_tested, "type"), "The p-values allow for the number of types."
        if n_untested := self.n_types - self.n_tested:
            detail += f" Too few samples have enough cells of {counted(n_untested, 'other type')}."
        if not self.differing:
            return Words(f"No gene is shown to differ with {self.term!r} in any of {tested}.", detail)
        named = [f"{name} ({counted(self.n_genes[name], 'gene')})" if self.n_genes else name for name in self.differing]
        if self.first_genes:
            named[0] = f"{named[0][:-1]}, led by {listed(self.first_genes)})"
        if len(named) > _N_FIRST + 1:
            named[_N_FIRST:] = [f"{len(named) - _N_FIRST} more"]
        return Words(
            f"The genes differ with {self.term!r} in {len(self.differing)} of {tested}: {listed(named)}.", detail
        )
