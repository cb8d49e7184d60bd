"""What a stored gene selection comes to: its list, and whether to believe it."""

from collections.abc import Iterator

import pandas as pd
from anndata import AnnData

from pymdr._support.wording import counted, listed, listed_in_quotes, spelling
from pymdr.design.answers import DependsOnRepeats
from pymdr.design.caveats import ask_for_groups
from pymdr.design.genes.moderation import FALSE_DISCOVERY_RATE
from pymdr.findings import Check, ColumnName, Finding, Size, Status, Words, finding
from pymdr.scoring.uncertainty import LEVEL
from pymdr.selection.gene_list import (
    GeneList,
    f_test_table,
    gene_table,
    matching_evaluation,
    read_selection,
    selection_freshness,
)
from pymdr.selection.result import CANDIDATES, NotEvaluated
from pymdr.store.leak_guard import COLUMNS, F_COLUMNS
from pymdr.viewer import Page, Reportable
from pymdr.viewer.page import ResultTable

_NEARLY_ALL = 0.9
_MOST_COMPONENTS_NAMED = 6
_F_TEST = "an F-test at a false discovery rate of 5%"


class SelectionResult(Reportable):
    """The selection that `adata` holds under `key`, with its evaluation if there is one of the same."""

    TABLES = (
        ResultTable("genes"),
        ResultTable("f_test_genes", "_f_test_genes"),
        ResultTable("gene_set_tests", file="gene_sets", is_optional=True),
        ResultTable("scores", "_scores"),
    )

    def __init__(self, adata: AnnData, key: str) -> None:
        self.adata, self.stored = adata, read_selection(adata, key)
        self.freshness = selection_freshness(adata, self.stored)
        self.evaluation = None if self.freshness.changes else matching_evaluation(adata, self.stored)

    @property
    def gene_set_tests(self) -> pd.DataFrame:
        """With `gene_sets`: for each `gene_set`, the `direction` in the second class, `p_value` and `fdr`."""
        return self.stored.gene_set_tests

    @property
    def genes(self) -> pd.DataFrame:
        """As `pymdr.tl.selected_genes`."""
        return gene_table(self.adata, self.stored)

    @property
    def f_test_genes(self) -> pd.DataFrame:
        """As `pymdr.tl.f_test_genes`."""
        return f_test_table(self.adata, self.stored)

    def _f_test_genes(self) -> pd.DataFrame | None:
        return None if self.stored.f_test is None else self.f_test_genes

    def _scores(self) -> pd.DataFrame | None:
        return None if self.evaluation is None else self.evaluation.scores

    def found(self) -> list[Finding]:
        stored, evaluation, prefix = self.stored, self.evaluation, f"{self.stored.prefix}_"
        columns = self.adata.var.filter([prefix + name for name in COLUMNS + F_COLUMNS])
        columns = columns.rename(columns=lambda name: name.removeprefix(prefix))
        genes = columns[columns["selected"].to_numpy(dtype=bool)]
        found = [*self.freshness.findings(), GenesSelected(stored.labels, stored.n_selected, stored.n_considered)]
        found.append(FromComponents(tuple(map(str, stored.components)), stored.rule.is_papers))
        if len(genes) == stored.n_selected:  # in a subset of the genes, the columns no longer tell about the whole list
            found += _on_genes(stored, genes)
        if len(tests := stored.gene_set_tests):
            found.append(EnrichedSets(tuple(tests.loc[tests["fdr"] < LEVEL, "gene_set"]), len(tests)))
        if evaluation is None:
            return [*found, NotEvaluated(), *stored.notes]
        found += evaluation.found()
        # A few genes that differ clearly are worth having, even if they are too few to set the samples apart.
        is_mostly_significant = "f_fdr" in genes and (genes["f_fdr"] <= FALSE_DISCOVERY_RATE).mean() >= 0.5
        is_open = any(isinstance(earlier, DependsOnRepeats | GenesDependOnRepeats) for earlier in found)
        if evaluation.finds_nothing and not is_mostly_significant and not is_open:
            found.append(ListRefused(stored.labels))
        return found

    def page(self) -> Page:
        from pymdr.selection.page import selection_page  # here for the start-up time: it loads matplotlib

        return selection_page(self)


def _on_genes(stored: GeneList, genes: pd.DataFrame) -> Iterator[Finding]:
    """`genes` has the selection's columns of `var` without their prefix, for the selected genes."""
    test, is_cut = stored.f_test, False
    if test is not None:
        n_held = int((genes["f_fdr"] <= FALSE_DISCOVERY_RATE).sum())
        is_cut = test.n_significant > len(genes) and n_held >= _NEARLY_ALL * len(genes)
        if test.n_if_independent and test.n_if_independent > 10 * test.n_significant:
            yield GenesDependOnRepeats(test.n_if_independent)
        if test.n_significant:
            yield SignificantGenes(test.n_significant, n_held, len(genes), int(genes["f_selected"].sum()))
        else:
            yield NoSignificantGene()
    if stored.n_resamples:
        n_stable = int((genes["frequency"] >= 0.5).sum())
        # Where more genes differ than the list holds, other samples are bound to put others first.
        kind = StableList if n_stable >= len(genes) / 2 or is_cut else UnstableList
        yield kind(n_stable, len(genes), stored.n_resamples)


@finding("gene_list", Check.GENES, is_answer=True)
class GenesSelected(Finding):
    labels: ColumnName
    n_selected: Size
    n_considered: int

    def words(self) -> Words:
        verb = "is" if self.n_selected == 1 else "are"
        return Words(f"{self.n_selected:,.0f} of {self.n_considered:,} genes {verb} selected.")


@finding("list_refused", Check.GENES, Status.STOP)
class ListRefused(Finding):
    labels: ColumnName

    def words(self) -> Words:
        sentence = f"Do not use this list: nothing shows that the classes of {self.labels!r} differ."
        return Words(sentence, advice=f"See with {spelling().function('tl.explore')} what drives the samples instead.")


@finding("genes_depend_on_repeats", Check.GENES, Status.LOOK, is_answer=True)
class GenesDependOnRepeats(Finding):
    n_if_independent: Size

    def words(self) -> Words:
        return Words(
            "The answer depends on whether close samples are repeats of one source: hardly any gene differs if they "
            f"are, and {self.n_if_independent:,.0f} if not.",
            advice=ask_for_groups(),
        )


@finding("significant_genes", Check.GENES)
class SignificantGenes(Finding):
    n_significant: Size
    n_held: int
    n_selected: int
    n_shared: int

    def words(self) -> Words:
        verb = "passes" if self.n_significant == 1 else "pass"
        return Words(
            f"{counted(self.n_significant, 'gene')} {verb} {_F_TEST}; the list holds {self.n_held:,} of them.",
            f"{spelling().option('n_genes')} sets its length. The F-test's own list of this length shares "
            f"{counted(self.n_shared, 'gene')} with it.",
        )


@finding("no_significant_gene", Check.GENES, Status.LOOK, is_answer=True)
class NoSignificantGene(Finding):
    def words(self) -> Words:
        return Words(f"No gene passes {_F_TEST}, so the list only names the likeliest candidates.", advice=CANDIDATES)


@finding("stability", Check.GENES)
class StableList(Finding):
    n_stable: Size
    n_selected: int
    n_resamples: int

    def words(self) -> Words:
        return Words(
            f"{self.n_stable:,.0f} of the {self.n_selected:,} came back in at least half of {self.n_resamples} "
            "resamples."
        )


@finding("unstable_list", Check.GENES, Status.LOOK)
class UnstableList(StableList):
    def words(self) -> Words:
        count = super().words().sentence
        return Words(f"The list is unstable: {count}", "Other samples would give other genes.", CANDIDATES)


@finding("enriched_sets", Check.GENES)
class EnrichedSets(Finding):
    sets: tuple[str, ...]
    n_tested: Size

    def words(self) -> Words:
        if not self.sets:
            return Words(f"None of your {counted(self.n_tested, 'set')} stands out.")
        return Words(f"Of your {counted(self.n_tested, 'set')}, these stand out: {listed_in_quotes(self.sets)}.")


@finding("components", Check.DETAIL)
class FromComponents(Finding):
    components: tuple[str, ...]
    is_papers: bool

    def words(self) -> Words:
        are_several = len(self.components) > 1
        named = f"principal {'components' if are_several else 'component'} {listed(self.components)}"
        if len(self.components) > _MOST_COMPONENTS_NAMED:
            named = f"{len(self.components)} principal components"
        if not self.is_papers:
            return Words(f"The genes are those that load most on the classes' direction in {named}.")
        flaw = "It asks a gene to load on all of them, and so misses genes that follow the classes alone."
        return Words(f"The genes come from {named}, by the rule of Ocampo et al. 2014.", flaw if are_several else "")
