"""The audit of an integration: each representation of the cells, beside the one that was not corrected."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from pymdr._support.wording import counted, listed, spelling
from pymdr.audit.mixing import (
    FEWEST_CELLS,
    MERGED_FROM,
    MIXED_FROM,
    MOST_DRAWN,
    MOST_FOR_SILHOUETTES,
    MOST_MEASURED,
    N_NEIGHBORS,
    STRUCTURE_LOST,
    TYPE_COLUMNS,
    Measured,
    TypedCells,
)
from pymdr.core import Array
from pymdr.core.samples import Samples
from pymdr.findings import Check, ColumnName, ColumnNames, Finding, Size, Status, Words, finding
from pymdr.findings.values import Freshness, InputDescription
from pymdr.reducers import get_method
from pymdr.reducers.embedder import Embedder
from pymdr.scoring.labels import Labels
from pymdr.viewer import (
    Column,
    Page,
    Picture,
    Pictures,
    Reportable,
    Section,
    Table,
    cite,
    input_facts,
    software_sentence,
)
from pymdr.viewer.page import ResultTable

_APART_FROM = 0.5  # of a type's neighbours, of its own type

_MEASURES = (
    Column("embedding", "Representation"),
    Column("mixing", "Batches mix", ".2f"),
    Column("purity", "Neighbours of own type", ".0%"),
    Column("structure_kept", "Structure kept", ".2f"),
    Column("ilisi", "iLISI", ".2f"),
    Column("clisi", "cLISI", ".2f"),
    Column("silhouette_batch", "Batch silhouette", ".2f"),
    Column("silhouette_label", "Type silhouette", ".2f"),
    Column("graph_connectivity", "Graph connectivity", ".2f"),
)
_OF_TYPES = (
    Column("cell_type", "Type"),
    Column("n_cells", "Cells", ",d"),
    *_MEASURES[:3],
    Column("merged_with", "Merged with"),
)


@dataclass(frozen=True, eq=False, repr=False)
class IntegrationResult(Reportable):
    """What `pymdr.tl.audit` found with `batch`. Printing it gives the answer in words, and `report` writes the page.

    Attributes
    ----------
    summary
        A row for each `embedding`, the best first: whether it `passes`, and whether it is `overcorrected`; the mean
        `mixing` and `purity` of the types; `structure_kept`, the share of a cell's neighbours within its own batch and
        type that are those before the correction, beyond chance; and scIB's `ilisi`, `clisi`, `silhouette_batch`,
        `silhouette_label` and `graph_connectivity`.
    types
        A row for each `embedding` and `cell_type`: `mixing`, from 0 for batches that lie apart to 1 for shuffled ones,
        and NaN for a type of one batch; `purity`, the share of its neighbours that are of its type; and, if it was
        overcorrected, the type that it is `merged_with`, with that type's share of its neighbours now and before.
    baseline
        The representation that was taken as uncorrected.
    """

    TABLES = (ResultTable("summary"), ResultTable("types"))

    summary: pd.DataFrame
    types: pd.DataFrame
    baseline: str
    batch: str
    labels: str  # empty without them
    n_measured: int
    points: dict[str, Array]  # of the cells that are drawn
    names: list[str]
    classes: pd.DataFrame  # their batches and types
    about: InputDescription
    freshness: Freshness = field(default_factory=Freshness)

    def found(self) -> list[Finding]:
        return [*self.freshness.findings(), *integration_findings(self)]

    def pictures(self) -> dict[str, Array]:
        """A t-SNE of each representation, of the cells `names`. One that has only two or three axes stays as it is."""
        tsne = get_method("tsne")
        return {
            key: points
            if points.shape[1] <= 3
            else Embedder(Samples(points.astype(np.float64))).fit(tsne, {}).embedding
            for key, points in self.points.items()
        }

    def page(self) -> Page:
        pictures = [Picture(key, points) for key, points in self.pictures().items()]
        drawn = f"A t-SNE of {len(self.names):,} cells in each representation. The measures do not rest on it."
        sections = [
            Section("The batches", [Pictures(self.names, pictures, self.classes, color=self.batch)], drawn),
            Section("Measures", [Table("Measures", self.summary, _MEASURES)], "Higher is better, and 1 is the most."),
        ]
        if self.labels:
            table = Table("In each cell type", self.types.sort_values("cell_type", kind="stable"), _OF_TYPES)
            sections.insert(
                1, Section("The types", [Pictures(self.names, pictures, self.classes, color=self.labels), table])
            )
        settings = {"Batches": self.batch, "Cell types": self.labels or "none given", "Uncorrected": self.baseline}
        return Page(
            title=f"pymdr audit: {self.about['name']}",
            answer=self.answer(),
            sections=sections,
            facts=input_facts(self.about, settings),
            methods=(
                f"The mixing of the batches is the share of a cell's {N_NEIGHBORS} nearest neighbours within its type "
                f"that come from other batches, over that share for shuffled batches; from {MIXED_FROM} they count as "
                f"mixed. A type counts as merged if another has gained {100 * MERGED_FROM:.0f} points, and three "
                f"standard errors, of its neighbours since {self.baseline}. LISI {cite('lisi')}, the silhouettes (of "
                f"up to {MOST_FOR_SILHOUETTES:,} cells) and the graph connectivity were scaled as in scIB "
                f"{cite('scib')}. {software_sentence(self.about['versions'])}"
            ),
        )

    @property
    def preferred(self) -> str:
        """The best of the representations, whether or not it passes."""
        return str(self.summary["embedding"].iloc[0])


def audit_integration(
    spaces: Mapping[str, Array],
    batches: Labels,
    labels: Labels | None,
    names: pd.Index,
    about: InputDescription,
    rng: np.random.Generator,
) -> IntegrationResult:
    """The first of `spaces` is the uncorrected one. Cells without a batch or a type are not measured."""
    types = np.zeros(len(names), dtype=int) if labels is None else labels.codes
    rows = rng.permutation(np.flatnonzero((batches.codes >= 0) & (types >= 0)))[:MOST_MEASURED]
    if np.sum(np.bincount(batches.codes[rows]) >= FEWEST_CELLS) < 2:
        raise ValueError(f"{batches.name!r} needs two batches of at least {FEWEST_CELLS} cells each.")
    cells = TypedCells(batches.codes[rows], types[rows], ["all"] if labels is None else labels.classes)
    measured = {key: Measured.of(points[rows], cells) for key, points in spaces.items()}
    baseline = next(iter(spaces))
    by_type = {key: space.by_type(measured[baseline]) for key, space in measured.items()}
    summary = pd.DataFrame(
        {"embedding": key, **space.overall(measured[baseline], by_type[key])} for key, space in measured.items()
    )
    order = {"passes": False, "overcorrected": True, "mixing": False}
    drawn = np.sort(rows[:MOST_DRAWN])
    return IntegrationResult(
        summary.sort_values(list(order), ascending=list(order.values()), kind="stable", ignore_index=True),
        pd.concat([table.assign(embedding=key) for key, table in by_type.items()], ignore_index=True)[TYPE_COLUMNS],
        baseline,
        batches.name,
        "" if labels is None else labels.name,
        len(rows),
        {key: points[drawn].astype(np.float32) for key, points in spaces.items()},
        names[drawn].tolist(),
        pd.DataFrame(
            {column.name: column.as_categorical()[drawn] for column in (batches, labels) if column is not None}
        ),
        about,
    )


def integration_findings(result: IntegrationResult) -> Iterator[Finding]:
    summary, batch, labels = result.summary, result.batch, result.labels
    if summary["mixing"].isna().all():
        yield NoSharedType(batch, labels)
    elif summary["passes"].iloc[0]:
        is_needless = summary.set_index("embedding").loc[result.baseline, "passes"]
        yield Integrated(result.preferred, result.baseline if is_needless else "", batch, labels)
    else:
        yield NotIntegrated(tuple(summary["embedding"]), batch, labels, bool(summary["overcorrected"].any()))
    for _, row in summary.iterrows():
        yield from _of_representation(result, row)
    if not labels:
        yield TypesNotChecked()
    types = result.types[result.types["embedding"] == result.baseline]
    if len(alone := types.loc[types["mixing"].isna(), "cell_type"]):
        yield TypesOfOneBatch(tuple(alone))
    yield TakenAsUncorrected(result.baseline, result.n_measured, result.about["n_samples"], len(summary))


def _of_representation(result: IntegrationResult, row: pd.Series) -> Iterator[Finding]:
    key, types = row["embedding"], result.types[result.types["embedding"] == row["embedding"]]
    # That the batches lay apart is why they were corrected, and no fault if a correction has mended it.
    fault = Status.FINE if key == result.baseline and result.summary["passes"].any() else Status.LOOK
    if not np.isnan(row["mixing"]):
        apart = tuple(types[types["mixing"] < MIXED_FROM].sort_values("mixing")["cell_type"])
        n_types = types["mixing"].count() if result.labels else 0
        yield BatchesMix(key, apart, row["mixing"], n_types, status=fault if apart else Status.FINE)
    merged = types[types["merged_with"] != ""].sort_values("merged_share", ascending=False)
    pairs = merged[~merged[["cell_type", "merged_with"]].apply(frozenset, axis=1, result_type="reduce").duplicated()]
    for pair in pairs.itertuples():
        yield TypesMerged(key, pair.cell_type, pair.merged_with, pair.merged_share, pair.merged_before)
    if row["structure_kept"] < STRUCTURE_LOST:
        yield StructureLost(key, row["structure_kept"])
    if result.labels and merged.empty and (key != result.baseline or len(result.summary) == 1):
        yield TypesApart(key, tuple(types.loc[types["purity"] < _APART_FROM, "cell_type"]), row["purity"])


@finding("integrated", Check.EFFECTS, is_answer=True)
class Integrated(Finding):
    best: ColumnName
    mixed_already: ColumnName  # the uncorrected representation, if it passes too
    batch: str
    labels: str

    def words(self) -> Words:
        sentence = f"{self.best} passes: the batches of {self.batch!r} mix"
        sentence += " within the cell types, and no types were merged." if self.labels else "."
        if self.mixed_already not in ("", self.best):
            sentence += f" They mix in {self.mixed_already} already."
        return Words(
            sentence,
            "Mixing shows that a difference was removed, not that it was a technical one.",
            f"Use {self.best} for neighbours, clusters and pictures; test genes on the uncorrected values.",
        )


@finding("not_integrated", Check.EFFECTS, Status.LOOK, is_answer=True)
class NotIntegrated(Finding):
    representations: ColumnNames
    batch: str
    labels: str
    is_overcorrected: bool

    def words(self) -> Words:
        subject, which = f"{self.representations[0]} does not pass", "an"
        if len(self.representations) > 1:
            subject, which = "No representation passes", "another"
        or_else = ", or the correction went too far" if self.is_overcorrected else ""
        sentence = f"{subject}: the batches of {self.batch!r} do not mix{or_else}."
        return Words(sentence, advice=f"Try {which} integration, or analyse each batch by itself.")


@finding("no_shared_type", Check.EFFECTS, Status.LOOK, is_answer=True)
class NoSharedType(Finding):
    batch: str
    labels: str

    def words(self) -> Words:
        sentence = (
            f"The integration cannot be judged: no type of {self.labels!r} occurs in two batches of {self.batch!r}."
        )
        return Words(sentence, advice="Name the types alike in all batches.")


@finding("mixing", Check.MIXING)
class BatchesMix(Finding):
    representation: ColumnName
    apart_in: tuple[str, ...]
    mixing: Size
    n_types: int

    def words(self) -> Words:
        subject = f"{self.representation} {self.mixing:.2f}"
        if self.apart_in and self.n_types:
            subject += f", apart in {'every type' if len(self.apart_in) == self.n_types else listed(self.apart_in)}"
        detail = "Neighbours from other batches run from 0, for batches that lie apart, to 1, for shuffled ones."
        return Words(f"{subject}.", detail, topic="From 0 for apart to 1 for shuffled", subject=subject)


@finding("types_merged", Check.CELL_TYPES, Status.LOOK)
class TypesMerged(Finding):
    representation: ColumnName
    cell_type: str
    other: str
    share: Size
    before: float

    def words(self) -> Words:
        pair = f"{self.cell_type} with {self.other}"
        return Words(
            f"{self.representation} overcorrects: it merges {pair}.",
            f"{self.share:.0%} of the neighbours of {self.cell_type} are {self.other}, against {self.before:.0%} "
            "before.",
            topic=f"{self.representation} overcorrects, and merges",
            subject=pair,
        )


@finding("structure_lost", Check.CELL_TYPES, Status.LOOK)
class StructureLost(Finding):
    representation: ColumnName
    kept: Size

    def words(self) -> Words:
        return Words(
            f"{self.representation} overcorrects: within one batch and type, it has lost which cells are alike.",
            f"Seek no subtypes or trajectories in {self.representation}.",
        )


@finding("types_apart", Check.CELL_TYPES)
class TypesApart(Finding):
    representation: ColumnName
    blurred: tuple[str, ...]
    purity: Size

    def words(self) -> Words:
        but = f", but for {listed(self.blurred)}" if self.blurred else ""
        detail = f"{self.purity:.0%} of the neighbours of a type are of that type."
        return Words(f"In {self.representation} they stay apart{but}.", detail)


@finding("types_not_checked", Check.CELL_TYPES, Status.NOT_CHECKED)
class TypesNotChecked(Finding):
    def words(self) -> Words:
        labels = spelling().option("labels")
        return Words(f"Give {labels}: batches that hold different types should not mix, and may have been forced to.")


@finding("types_of_one_batch", Check.MIXING)
class TypesOfOneBatch(Finding):
    types: tuple[str, ...]

    def words(self) -> Words:
        return Words(f"Only one batch has enough of {listed(self.types)}.")


@finding("uncorrected", Check.VALUES)
class TakenAsUncorrected(Finding):
    representation: ColumnName
    n_measured: Size
    n_cells: int
    n_compared: int

    def words(self) -> Words:
        measured = ""
        if self.n_measured < self.n_cells:
            measured = f" {self.n_measured:,.0f} of the {counted(self.n_cells, 'cell')} were measured."
        if self.n_compared == 1:
            return Words(f"Only beside the uncorrected representation can an overcorrection show.{measured}")
        sentence = f"{self.representation} was taken as uncorrected.{measured}"
        return Words(sentence, f"Name another with {spelling().option('use_rep')}.")
