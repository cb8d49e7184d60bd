"""The audit of an integration: each representation of the cells, beside the one that was not corrected."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd

from pymdr._support.wording import counted, listed, spelling
from pymdr.audit.mixing import (
    BATCH_COLUMNS,
    FEWEST_CELLS,
    MERGED_FROM,
    MIXED_FROM,
    MOST_DRAWN,
    MOST_FOR_SILHOUETTES,
    MOST_MEASURED,
    N_NEIGHBORS,
    PRESERVED_FROM,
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
    Chart,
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
    Column("worst_mixing", "The worst batch in a type", ".2f"),
    Column("preserved", "Conditions preserved", ".0%"),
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
    batches
        A row for each `embedding`, `cell_type` and `batch` that shares it: its `mixing`, and whether it lies `apart`.
        One that does fails the embedding. `summary` has the `worst_mixing`, and with `preserve` the share of the
        conditions' separation that is `preserved`.
    baseline
        The representation that was taken as uncorrected.
    """

    TABLES = (ResultTable("summary"), ResultTable("types"), ResultTable("batches"))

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
    batches: pd.DataFrame = field(default_factory=lambda: pd.DataFrame(columns=BATCH_COLUMNS))
    preserved: str = ""  # the column whose differences must stay
    is_presumed: bool = False  # nobody named it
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
        # Imported here for the start-up time.
        from matplotlib.figure import Figure

        from pymdr.audit.figures import draw_mixing

        pictures = [Picture(key, points) for key, points in self.pictures().items()]
        drawn = f"A t-SNE of {len(self.names):,} cells in each representation. The measures do not rest on it."
        measures = [
            column for column in _MEASURES if column.key in self.summary and self.summary[column.key].notna().any()
        ]
        sections = [
            Section("The batches", [Pictures(self.names, pictures, self.classes, color=self.batch)], drawn),
            Section("Measures", [Table("Measures", self.summary, measures)], "Higher is better, and 1 is the most."),
        ]
        if self.labels:
            table = Table("In each cell type", self.types.sort_values("cell_type", kind="stable"), _OF_TYPES)
            sections.insert(
                1, Section("The types", [Pictures(self.names, pictures, self.classes, color=self.labels), table])
            )
        if len(self.batches):
            chart = Chart("Each batch in each type", draw_mixing(Figure(layout="constrained"), self.batches))
            note = "From 0 for apart to 1 for shuffled. Red ones fail; a blank has too few cells, or no partner."
            sections.insert(0, Section("Each batch in each type", [replace(chart, note=note)]))
        settings = {
            "Batches": self.batch,
            "Preserved": self.preserved or "nothing",
            "Cell types": self.labels or "none given",
            "Uncorrected": self.baseline,
        }
        return Page(
            title=f"pymdr audit: {self.about['name']}",
            answer=self.answer(),
            sections=sections,
            facts=input_facts(self.about, settings),
            methods=(
                "The mixing of a batch in a type is the overlap between the other batches' shares of its cells' "
                f"{N_NEIGHBORS} nearest neighbours and their shares of the type; two standard errors below "
                f"{MIXED_FROM}, it counts as apart. "
                f"A type counts as merged if another has gained {100 * MERGED_FROM:.0f} points, and three "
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
    preserved: Labels | None,
    names: pd.Index,
    about: InputDescription,
    rng: np.random.Generator,
) -> IntegrationResult:
    """The first of `spaces` is the uncorrected one. Cells without a batch or a type are not measured."""
    types = np.zeros(len(names), dtype=int) if labels is None else labels.codes
    conditions = np.zeros(len(names), dtype=int) if preserved is None else preserved.codes
    rows = rng.permutation(np.flatnonzero((batches.codes >= 0) & (types >= 0) & (conditions >= 0)))[:MOST_MEASURED]
    if np.sum(np.bincount(batches.codes[rows]) >= FEWEST_CELLS) < 2:
        raise ValueError(f"{batches.name!r} needs two batches of at least {FEWEST_CELLS} cells each.")
    cells = TypedCells(
        batches.codes[rows],
        types[rows],
        conditions[rows],
        batches.classes,
        ["all"] if labels is None else labels.classes,
    )
    measured = {key: Measured.of(points[rows], cells) for key, points in spaces.items()}
    baseline = next(iter(spaces))
    by_batch = {key: space.by_batch() for key, space in measured.items()}
    by_type = {key: space.by_type(measured[baseline], by_batch[key]) for key, space in measured.items()}
    summary = pd.DataFrame(
        {"embedding": key, **space.overall(measured[baseline], by_type[key], by_batch[key])}
        for key, space in measured.items()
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
            {
                column.name: column.as_categorical()[drawn]
                for column in (batches, labels, preserved)
                if column is not None
            }
        ),
        about,
        pd.concat([table.assign(embedding=key) for key, table in by_batch.items()], ignore_index=True)[BATCH_COLUMNS],
        "" if preserved is None else preserved.name,
    )


def integration_findings(result: IntegrationResult) -> Iterator[Finding]:
    summary, batch, labels = result.summary, result.batch, result.labels
    if summary["mixing"].isna().all():
        yield NoSharedType(batch, labels)
    elif summary["passes"].iloc[0]:
        is_needless = summary.set_index("embedding").loc[result.baseline, "passes"]
        yield Integrated(result.preferred, result.baseline if is_needless else "", batch, labels)
    else:
        best = summary.iloc[0]
        yield NotIntegrated(
            tuple(summary["embedding"]), batch, labels, bool(best["overcorrected"]), _worst(result, best["embedding"])
        )
    if result.preserved:
        yield Preserving(result.preserved, batch, result.is_presumed)
    for _, row in summary.iterrows():
        yield from _of_representation(result, row)
    if not labels:
        yield TypesNotChecked()
    types = result.types[result.types["embedding"] == result.baseline]
    if len(alone := types.loc[types["mixing"].isna(), "cell_type"]):
        yield TypesOfOneBatch(tuple(alone))
    yield TakenAsUncorrected(result.baseline, result.n_measured, result.about["n_samples"], len(summary))


def _worst(result: IntegrationResult, key: str) -> str:
    """The batch that lies most apart, with its type; empty if none does."""
    apart = result.batches[(result.batches["embedding"] == key) & result.batches["apart"].astype(bool)]
    if apart.empty:
        return ""
    worst = apart.loc[apart["mixing"].idxmin()]
    return f"{worst['batch']} in {worst['cell_type']}" if result.labels else str(worst["batch"])


@finding("condition_erased", Check.DESIGN, Status.LOOK)
class ConditionErased(Finding):
    representation: ColumnName
    column: ColumnName
    preserved: Size

    def words(self) -> Words:
        return Words(
            f"{self.representation} erases {self.column!r}: {self.preserved:.0%} of its separation is left.",
            f"Cells of different {self.column!r} are then drawn and clustered together, whatever it does to them.",
        )


@finding("preserving", Check.DESIGN)
class Preserving(Finding):
    column: ColumnName
    batch: str
    is_presumed: bool

    def words(self) -> Words:
        if not self.is_presumed:
            return Words(f"The batches had to mix within each {self.column!r} only.")
        return Words(
            f"Each {self.batch!r} lies inside one {self.column!r}, so the batches had to mix within that only.",
            f"If {self.column!r} is technical too, set {spelling().setting('preserve', 'none')}.",
        )


def _of_representation(result: IntegrationResult, row: pd.Series) -> Iterator[Finding]:
    key, types = row["embedding"], result.types[result.types["embedding"] == row["embedding"]]
    # That the batches lay apart is why they were corrected, and no fault if a correction has mended it.
    fault = Status.FINE if key == result.baseline and result.summary["passes"].any() else Status.LOOK
    if not np.isnan(row["mixing"]):
        batches, worst = result.batches[result.batches["embedding"] == key], _worst(result, key)
        status = fault if worst or row["mixing"] < MIXED_FROM else Status.FINE
        yield BatchesMix(key, worst, row["mixing"], int(batches["apart"].sum()), len(batches), status=status)
    if row.get("preserved", np.nan) < PRESERVED_FROM:
        yield ConditionErased(key, result.preserved, row["preserved"])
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
        sentence += " within each cell type, and no types were merged." if self.labels else "."
        if self.mixed_already not in ("", self.best):
            sentence += f" They mix in {self.mixed_already} already."
        return Words(
            sentence,
            "Mixing shows that a difference was removed, not that it was a technical one.",
            f"Use {self.best} for neighbours, clusters and pictures; test genes on the uncorrected values.",
        )


@finding("not_integrated", Check.EFFECTS, Status.LOOK, is_answer=True)
class NotIntegrated(Finding):
    representations: ColumnNames  # the best first
    batch: str
    labels: str
    is_overcorrected: bool  # the best one
    worst: str

    def words(self) -> Words:
        best, faults = self.representations[0], []
        if self.worst or not self.is_overcorrected:
            faults.append(
                f"not all batches of {self.batch!r} mix" + (f", least of all {self.worst}" if self.worst else "")
            )
        if self.is_overcorrected:
            faults.append("the correction went too far")
        if len(self.representations) == 1:
            subject, which = f"{best} does not pass:", "an"
        else:
            subject, which = f"No representation passes. In the best, {best},", "another"
        advice = f"Try {which} integration, or analyse each batch by itself."
        if len(self.representations) > 1 and self.worst and not self.is_overcorrected:
            advice = (
                f"Of these, use {best}; but where a batch lies apart, take no cluster for a new type. Or try another "
                "integration."
            )
        return Words(
            f"{subject} {'; and '.join(faults)}.",
            "Cells that really differ between donors, as tumour cells do, should not mix.",
            advice,
        )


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
    worst: str
    mixing: Size
    n_apart: int
    n_judged: int  # batches in types

    def words(self) -> Words:
        subject = f"{self.representation} {self.mixing:.2f}"
        if self.worst:
            subject += f", with {self.n_apart} of {self.n_judged} apart, most of all {self.worst}"
        detail = "That is the mean over each batch in each type that it shares."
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
