"""What an exploration found: its findings, its tables and its page."""

from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

import pandas as pd

from pymdr._support.option_kinds import StrPath
from pymdr.annotation.axes import NamedAxis
from pymdr.core.scale import Scale
from pymdr.design.caveats import LeftOut, column_findings
from pymdr.design.effects import Effect
from pymdr.design.gene_model import GeneModel, gene_model
from pymdr.design.hidden import HiddenFactors
from pymdr.design.model import SampleModel
from pymdr.design.recommendation import Recommendation, with_requests
from pymdr.errors import OptionError
from pymdr.exploration.advice import next_steps, on_the_design
from pymdr.exploration.cells import Cells, OnlyProportions, cell_findings, cells_alone
from pymdr.exploration.checks import SampleChecks, effects_table
from pymdr.exploration.drivers import axis_findings, driver_findings
from pymdr.exploration.handover import ScriptPlan, scripts
from pymdr.exploration.meaning import hidden_findings, program_findings
from pymdr.exploration.multiqc import multiqc_files
from pymdr.exploration.pictures import AfterTerms, Drawing, Uncorrected, with_shares
from pymdr.exploration.quality import dominant_genes
from pymdr.exploration.sex import sex_findings
from pymdr.files import write_text
from pymdr.findings import Finding, ranked
from pymdr.findings.values import Freshness, InputDescription, WerePrepared
from pymdr.reducers import get_method
from pymdr.viewer import Page, Reportable
from pymdr.viewer.page import ResultTable
from pymdr.viewer.pictures import GeneBytes


@dataclass(eq=False, repr=False)
class ExplorationResult(Reportable):
    """What `pymdr.tl.explore` found. Printing it gives the answer in words, and `report` writes the page.

    Attributes
    ----------
    pictures
        PCA and the most faithful nonlinear picture, each with its `method`, `coordinates` and `faithfulness`.
    axis_genes
        The genes with the largest part in each axis of each picture, and in each hidden factor.
    gene_set_tests
        With `gene_sets`: for each `axis` and `gene_set`, the `direction`, `p_value` and `fdr`.

    Examples
    --------
    >>> import pymdr
    >>> result = pymdr.tl.explore(pymdr.datasets.simulate(12, 300, 100, shift=2))
    >>> result.drivers["column"].tolist(), len(result.flags), result.design
    (['class'], 0, '~ class')
    """

    TABLES = (
        ResultTable("flags"),
        ResultTable("annotations"),
        ResultTable("terms"),
        ResultTable("drivers", file=None),
        ResultTable("axes"),
        ResultTable("confounded"),
        ResultTable("embeddings", "embedding_table"),
        ResultTable("axis_genes"),
        ResultTable("quality"),
        ResultTable("roles"),
        ResultTable("hidden_factors", is_optional=True),
        ResultTable("programs", is_optional=True),
        ResultTable("gene_set_tests", file="gene_sets", is_optional=True),
        ResultTable("mended", file="samples_mended", is_optional=True),
        ResultTable("cell_types", is_optional=True),
        ResultTable("composition", is_optional=True),
        ResultTable("proportions", is_optional=True),
    )

    checks: SampleChecks
    pictures: list[Drawing]
    axis_genes: pd.DataFrame
    gene_values: pd.DataFrame  # samples x the first genes of each axis and the markers named, to colour the pictures by
    about: InputDescription
    notes: list[Finding]  # what was done to the values before anything was measured
    before: Uncorrected | None = None
    hidden: HiddenFactors | None = None  # None if they were not sought
    named_axes: list[NamedAxis] = field(default_factory=list)
    gene_set_tests: pd.DataFrame = field(default_factory=pd.DataFrame)
    recommendation: Recommendation = field(default_factory=Recommendation)
    cells: Cells | None = None  # if the samples were pooled from cells
    after_terms: AfterTerms | None = None  # where other terms hide the labels
    all_genes: GeneBytes | None = None  # to colour the pictures by
    flag_genes: dict[int, str] = field(default_factory=dict)  # by flagged sample, the genes that show why
    freshness: Freshness = field(default_factory=Freshness)

    def found(self) -> list[Finding]:
        checks, model = self.checks, self.checks.model
        found = [*self.freshness.findings(), *column_findings(model), *axis_findings(checks)]
        found += [*program_findings(self.named_axes), *self.notes]
        if checks.are_cells:
            return [*found, *cells_alone(checks)]
        if self.cells is not None and not self.cells.has_genes:
            design = on_the_design(checks, self.cells.term)
            return [
                *self.freshness.findings(),
                *column_findings(model),
                *design,
                *cell_findings(self.cells, len(checks.names)),
                OnlyProportions(),
            ]
        effects = list(driver_findings(checks))
        found += [*effects, *checks.findings(), *dominant_genes(checks.quality)]
        found += sex_findings(model, checks.sex, checks.sex_column, checks.flags)
        found += on_the_design(checks, main=next(iter(effects[0].columns), ""))
        if self.hidden is not None:
            found += hidden_findings(self.hidden, checks, self.named_axes)
        if self.cells is not None:
            found += cell_findings(self.cells, len(checks.names))
        return [*found, *next_steps(found, checks, self.recommendation, self.cells.sample if self.cells else "")]

    @property
    def model(self) -> SampleModel:
        """How each column was read, and how the columns depend on each other. It prints as a line for each."""
        return self.checks.model

    @property
    def terms(self) -> pd.DataFrame:
        """By term of the model, each after the others: its `share` of all variance, `adjusted_share` and `p_value`."""
        return self.checks.terms_table()

    @property
    def design(self) -> str:
        """The whole model, as a formula for people to read. `pymdr.tl.handover` writes it as numbers."""
        return self.recommendation.formula

    @cached_property
    def gene_model(self) -> GeneModel | None:
        """The model's `design` matrix and `contrasts`; None if there is no question, or nothing is left of it."""
        if self.checks.are_cells or (self.cells is not None and not self.cells.has_genes):
            return None
        try:
            return gene_model(self.model, with_requests(self.recommendation, self.model, (), ()))
        except OptionError:
            return None

    @property
    def design_code(self) -> dict[str, str]:
        """By tool, the script that `pymdr.tl.handover` writes. It reads the tables of that folder."""
        if self.gene_model is None:
            return {}
        has_lengths = any(isinstance(note, WerePrepared) and note.gene_factors for note in self.notes)
        are_counts, has_types = self.about["scale_found"] == Scale.COUNTS, bool(self.cells and self.cells.by)
        return scripts(ScriptPlan(are_counts, has_lengths, self.gene_model.subjects is not None, has_types))

    @property
    def roles(self) -> pd.Series:
        """By sample column: "labels", "covariate", "batch", "subject" or "ignored"."""
        roles = {name: role.value for name, role in self.model.roles.items()}
        return pd.Series(roles, dtype=object, name="role").rename_axis("column")

    @property
    def annotations(self) -> pd.DataFrame:
        """By sample column, strongest first: its `share` of all variance, `adjusted_share` and `p_value`."""
        return self.checks.annotations_table()

    @property
    def drivers(self) -> pd.DataFrame:
        """The terms that drive the samples, each with what it adds to those before it."""
        return effects_table(self.checks.drivers, "column").reset_index().astype({"column": str})

    @property
    def label_effect(self) -> Effect | None:
        """The labels' `share`, `adjusted_share` and `p_value` after the columns named in `after`."""
        return self.checks.label_effect

    @property
    def axes(self) -> pd.DataFrame:
        """R² of the sample columns (rows) with the principal components."""
        return self.checks.axes

    @property
    def confounded(self) -> pd.DataFrame:
        """Columns `first` and `second` that the design cannot tell apart; `strength` is 1 if one fixes the other."""
        return self.checks.confounded_table()

    @property
    def flags(self) -> pd.DataFrame:
        """`sample`, `kind`, `reason`, the `partner` that it duplicates or was exchanged with, and the `action`.

        The kinds are shallow, quality, outlier, duplicate, mixed, mislabelled, sex and atypical. The action is what
        pymdr would do: drop, check or keep. `genes` are those in which the sample departs most from its like.
        """
        genes = [self.flag_genes.get(flag.row, "") for flag in self.checks.flags]
        return self.checks.flags_table().assign(genes=pd.array(genes, dtype=object))

    @property
    def mended(self) -> pd.DataFrame | None:
        """The sample table with the sure exchanges made and wrong sexes corrected, if any. It is never applied."""
        return None if self.checks.mended is None else self.checks.by_sample(self.checks.mended)

    @property
    def quality(self) -> pd.DataFrame:
        """By sample, the measures of its library, as far as the data have them."""
        return self.checks.quality_table()

    @property
    def hidden_factors(self) -> pd.DataFrame:
        """Samples by the factors that the table does not record, standardised; no column if there is none."""
        hidden = self.hidden or HiddenFactors.none(len(self.checks.names))
        return self.checks.by_sample(pd.DataFrame(hidden.values, columns=hidden.names))

    @property
    def programs(self) -> pd.DataFrame:
        """The `program` of genes, or your gene set, that names an `axis` or a hidden factor; with its `correlation`."""
        rows = [
            (program.axis, program.name, program.correlation, ", ".join(program.markers)) for program in self.named_axes
        ]
        columns = {"axis": str, "program": str, "correlation": float, "markers": str}
        return pd.DataFrame(rows, columns=list(columns)).astype(columns)

    @property
    def main_columns(self) -> list[str]:
        """The columns and hidden factors that the findings are about, those of the verdict first."""
        known = {*self.checks.columns, *self.hidden_factors}
        names = (name for found in ranked(self.found()) if not isinstance(found, LeftOut) for name in found.columns)
        return list(
            dict.fromkeys(
                part for name in names for part in ([name] if name in known else name.split(":")) if part in known
            )
        )

    @property
    def cell_types(self) -> pd.DataFrame:
        """With `by`: for each type, `proportion_p`; and of the term in its genes, `share`, `n_genes` and
        `expression_p`.

        The p-values allow for the number of types.
        """
        return pd.DataFrame() if self.cells is None else self.cells.tests

    @property
    def composition(self) -> pd.DataFrame:
        """With `by`: for each `cell_type` and `contrast`, the `log2_fold_change` of its share, `p_value` and `fdr`.

        Its 95% interval runs from `low` to `high`.
        """
        return pd.DataFrame() if self.cells is None else self.cells.composition

    @property
    def proportions(self) -> pd.DataFrame:
        """With `by`: samples by cell types."""
        if self.cells is None or self.cells.counts.empty:
            return pd.DataFrame()
        return self.checks.by_sample(self.cells.counts.div(self.cells.counts.sum(axis=1), axis=0))

    def embedding_table(self) -> pd.DataFrame:
        """The samples, with a column for each axis of each picture."""
        axes = {
            f"{picture.method}_{number}": axis
            for picture in self.pictures
            for number, axis in enumerate(picture.coordinates.T, 1)
        }
        return pd.DataFrame({"sample": self.checks.names, **axes})

    def write_multiqc(self, folder: StrPath) -> None:
        """Write the checks, the samples' quality and the PCA into this folder, as files that MultiQC finds.

        Cells that were not pooled are no samples to MultiQC, and get only the checks.
        """
        pca, n_listed = self.pictures[0], 0 if self.checks.are_cells else None
        files = multiqc_files(
            self.about["name"],
            self.answer(),
            self.quality[:n_listed],
            self.flags,
            pca.coordinates[:n_listed],
            self.axis_titles(pca),
        )
        for name, text in files.items():
            write_text(text, Path(folder) / name)

    def axis_titles(self, picture: Drawing) -> list[str]:
        numbers = range(1, picture.coordinates.shape[1] + 1)
        if picture.method != "pca":
            return [f"{get_method(picture.method).title} {number}" for number in numbers]
        if not Scale(self.about["scale"]).has_genes:  # of an embedding, whose variance is not the genes'
            return [f"PC {number}" for number in numbers]
        return with_shares(self.checks.variance_ratio[: len(numbers)])

    def page(self) -> Page:
        from pymdr.exploration.page import exploration_page  # here for the start-up time: it loads matplotlib

        return exploration_page(self)
