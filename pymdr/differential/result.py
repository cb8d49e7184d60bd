"""What a test of each gene found: its findings, its tables and its page."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from itertools import groupby

import numpy as np
import pandas as pd

from pymdr._support.wording import listed_in_quotes
from pymdr.core import Array
from pymdr.differential.expected import Observed, expected_finding
from pymdr.differential.lists import (
    ContrastList,
    FactorsFollowLabels,
    FirstGenes,
    GeneLists,
    GenesDiffer,
    NoGeneDiffers,
    OnOrOff,
    TestedModel,
    Untested,
    UseTheGenes,
)
from pymdr.errors import OptionError
from pymdr.findings import Finding
from pymdr.findings.values import Freshness, InputDescription
from pymdr.viewer import Page, Reportable
from pymdr.viewer.page import ResultTable

_N_FIRST = 5  # genes, on the first screen


@dataclass(eq=False, repr=False)
class DifferentialResult(Reportable):
    """What `pymdr.tl.differential_genes` found. Printing it gives the answer in words, and `report` writes the page.

    With `by`, each table also has the column `cell_type`.

    Attributes
    ----------
    formula
        The model that was tested, without any hidden factors.
    gene_set_tests
        With `gene_sets`: for each `contrast` and `gene_set`, the `direction`, `p_value` and `fdr`.

    Examples
    --------
    >>> import pymdr
    >>> result = pymdr.tl.differential_genes(pymdr.datasets.simulate(12, 300, 30, shift=4), "class")
    >>> result.genes.columns[:5].tolist()
    ['gene', 'contrast', 'log2_fold_change', 'p_value', 'fdr']
    """

    TABLES = (
        ResultTable("genes"),
        ResultTable("summary"),
        ResultTable("choices"),
        ResultTable("on_off", is_optional=True),
        ResultTable("expected", is_optional=True),
        ResultTable("hidden_factors", is_optional=True),
        ResultTable("gene_set_tests", file="gene_sets", is_optional=True),
    )

    lists: list[GeneLists]
    names: pd.DataFrame  # `gene` and `symbol`, of all genes
    column: str
    formula: str
    rate: float
    are_counts: bool
    has_lengths: bool
    about: InputDescription
    notes: list[Finding]  # what the checks of the samples and the design have against the list
    untested: list[str]  # contrasts and types of cell
    gene_set_tests: pd.DataFrame = field(default_factory=pd.DataFrame)
    freshness: Freshness = field(default_factory=Freshness)

    @cached_property
    def pairs(self) -> list[tuple[GeneLists, ContrastList]]:
        """Every list. The first is the one that the answer is mostly about: the longest of a main contrast."""
        pairs = [(part, contrast) for part in self.lists for contrast in part.contrasts]
        return sorted(pairs, key=lambda pair: (not (pair[1].is_main and pair[1].n_listed), -pair[1].n_listed))

    def title(self, part: GeneLists, contrast: str) -> str:
        if not part.cell_type:
            return contrast
        is_only = len({other.name for _, other in self.pairs}) == 1
        return part.cell_type if is_only else f"{part.cell_type}, {contrast}"

    def chosen(self, contrast: str | None = None, cell_type: str | None = None) -> tuple[GeneLists, ContrastList]:
        """The list with this contrast and type of cell; by default the first of `pairs`."""
        pairs = [pair for pair in self.pairs if cell_type in (None, pair[0].cell_type)]
        if not pairs:
            raise OptionError(
                "cell_type", f"must be one of {listed_in_quotes([part.cell_type for part in self.lists])}."
            )
        for pair in pairs:
            if contrast in (None, pair[1].name):
                return pair
        raise OptionError("contrast", f"must be one of {listed_in_quotes([pair[1].name for pair in pairs])}.")

    def short_names(self, genes: Array) -> list[str]:
        """Of these positions among all genes: the symbol, or else the identifier."""
        names = self.names.iloc[genes]
        return names["symbol"].where(names["symbol"] != "", names["gene"]).tolist()

    def found(self) -> list[Finding]:
        part, first = self.pairs[0]
        found = [*self.freshness.findings(), self._answer(), *self.notes, *self._on_expected()]
        if first.n_listed:
            best = first.best_first[: min(_N_FIRST, first.n_listed)]
            arrows = np.where(first.table["log2_fold_change"].to_numpy()[best] > 0, "up", "down")
            genes = tuple(
                f"{name} {arrow}" for name, arrow in zip(self.short_names(part.genes[best]), arrows, strict=True)
            )
            found.append(FirstGenes(self._which(part, first.name), genes))
        found += first.stability(self._which(part, first.name), part.samples)
        for part, contrast in self.pairs:
            if contrast.is_main:
                found += contrast.doubts(self._which(part, contrast.name))
            if len(sides := contrast.on_off[:, 1]):
                found.append(OnOrOff(self.title(part, contrast.name), int(np.sum(sides > 0)), int(np.sum(sides < 0))))
        part = self.pairs[0][0]
        widening = max(contrast.widening for contrast in part.contrasts)
        found.append(TestedModel(self.formula, part.factors.shape[1], part.correlation, widening))
        if part.factors_follow_labels:
            found.append(FactorsFollowLabels(self.column))
        if self.untested:
            found.append(Untested(tuple(self.untested)))
        return [*found, UseTheGenes()] if first.n_listed and not any(earlier.is_urgent for earlier in found) else found

    def _which(self, part: GeneLists, contrast: str) -> str:
        return self.title(part, contrast) if len(self.pairs) > 1 or part.cell_type else ""

    def _answer(self) -> Finding:
        first = self.pairs[0][1]
        if not first.n_listed:
            return NoGeneDiffers(self.column, first.detectable, first.name.startswith("per "), self.rate)
        counts = {self.title(part, contrast.name): float(contrast.n_listed) for part, contrast in self.pairs}
        contrast = first.name if self.lists[0].cell_type and len({pair[1].name for pair in self.pairs}) == 1 else ""
        return GenesDiffer(
            self.column, tuple(counts), counts, first.n_listed, first.n_up, first.n_tested, self.rate, contrast
        )

    def _on_expected(self) -> Iterator[Finding]:
        """An expectation that names no class holds if any contrast or type shows it. One that shows the opposite is
        named beside it.
        """
        observed = sorted(
            ((seen, part) for part in self.lists for seen in part.expected), key=lambda pair: pair[0].expectation
        )
        for _, group in groupby(observed, lambda pair: pair[0].expectation):
            pairs = sorted(group, key=lambda pair: np.nan_to_num(pair[0].p_value, nan=2))
            seen, part = next((pair for pair in pairs if pair[0].is_met), pairs[0])
            opposite = tuple(self.title(where, other.contrast) for other, where in pairs if other.is_opposite)
            yield expected_finding(seen, self._which(part, seen.contrast), part.samples, part.classes, opposite)

    def _stacked(self, table_of: Callable[[GeneLists], list[pd.DataFrame]], columns: list[str]) -> pd.DataFrame:
        tables = [
            table.assign(cell_type=part.cell_type) if part.cell_type else table
            for part in self.lists
            for table in table_of(part)
            if len(table)
        ]
        return pd.concat(tables, ignore_index=True) if tables else pd.DataFrame(columns=columns)

    @cached_property
    def genes(self) -> pd.DataFrame:
        """For each `gene` and `contrast`, the surest first: `log2_fold_change`, `p_value` and `fdr`.

        Also its `symbol`; the 95% interval from `low` to `high`; `t`; the `mean` log2 value; whether it is `listed`,
        `holds` under every other choice, and `survives` the loss of any one sample; and the sample that it `hangs_on`.
        """

        def of_contrast(part: GeneLists, contrast: ContrastList) -> pd.DataFrame:
            names, table = self.names.iloc[part.genes].reset_index(drop=True), contrast.table.copy()
            table["hangs_on"] = np.array([*part.samples, ""], dtype=object)[table["hangs_on"]]
            table.insert(0, "contrast", contrast.name)
            table.insert(0, "gene", names["gene"])
            table.insert(5, "symbol", names["symbol"])
            table.insert(9, "mean", part.levels)
            return table.iloc[contrast.best_first]

        return self._stacked(lambda part: [of_contrast(part, contrast) for contrast in part.contrasts], [])

    @property
    def summary(self) -> pd.DataFrame:
        """By `contrast`: `n_tested`, `n_genes`, `n_up`, `n_down`, `n_hold`, `n_survive`, and the `detectable` log2
        change.
        """

        def row(contrast: ContrastList) -> dict[str, object]:
            return {
                "contrast": contrast.name,
                "n_tested": contrast.n_tested,
                "n_genes": contrast.n_listed,
                "n_up": contrast.n_up,
                "n_down": contrast.n_listed - contrast.n_up,
                "n_hold": contrast.table["holds"].sum(),
                "n_survive": contrast.table["survives"].sum(),
                "detectable": contrast.detectable,
            }

        return self._stacked(lambda part: [pd.DataFrame(map(row, part.contrasts))], [])

    @property
    def choices(self) -> pd.DataFrame:
        """For each other reasonable analysis, its `choice`: `n_genes`, and how many of the `n_listed` genes `stay`."""
        columns = ["choice", "contrast", "n_genes", "n_listed", "stay"]

        def rows(contrast: ContrastList) -> pd.DataFrame:
            found = [
                (choice.name, contrast.name, choice.n_genes, contrast.n_listed, choice.n_stay)
                for choice in contrast.choices
            ]
            return pd.DataFrame(found, columns=columns)

        return self._stacked(lambda part: list(map(rows, part.contrasts)), columns)

    @property
    def on_off(self) -> pd.DataFrame:
        """Features that all samples of one class have and none of the other; "on" is in the class before "vs"."""

        def rows(contrast: ContrastList) -> pd.DataFrame:
            genes, sides = contrast.on_off.T
            return self.names.iloc[genes].assign(contrast=contrast.name, state=np.where(sides > 0, "on", "off"))

        return self._stacked(lambda part: list(map(rows, part.contrasts)), ["gene", "symbol", "contrast", "state"])

    @property
    def expected(self) -> pd.DataFrame:
        """With `expect`: each `sample`'s log2 `value` of each such gene, and whether it `contradicts` its `class`."""
        columns = ["gene", "contrast", "sample", "class", "value", "contradicts"]

        def rows(part: GeneLists, seen: Observed) -> pd.DataFrame:
            values = seen.name, seen.contrast, part.samples, part.classes, seen.values, seen.contradicts
            table = pd.DataFrame(dict(zip(columns, values, strict=True)))
            return table[seen.sides != 0] if seen.sides.any() else table

        return self._stacked(lambda part: [rows(part, seen) for seen in part.expected], columns)

    @property
    def hidden_factors(self) -> pd.DataFrame:
        """Those that were allowed for, with a row for each `sample`."""

        def rows(part: GeneLists) -> list[pd.DataFrame]:
            factors = {f"hidden_{number}": values for number, values in enumerate(part.factors.T, 1)}
            return [pd.DataFrame({"sample": part.samples, **factors})] if factors else []

        return self._stacked(rows, ["sample"])

    def page(self) -> Page:
        from pymdr.differential.page import differential_page  # here for the start-up time: it loads matplotlib

        return differential_page(self)
