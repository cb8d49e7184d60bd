"""What a result remembers of its input, and what a reader must know of it. These are stored as JSON."""

from dataclasses import dataclass
from typing import NotRequired, TypedDict

from pymdr._support.wording import counted, listed, listed_in_quotes, spelling
from pymdr.core.scale import Scale
from pymdr.findings import Check, ColumnNames, Finding, Size, Status, Words, finding

_LOGARITHMS = {"log", "log_cpm", "arcsinh"}


class InputRecord(TypedDict):
    """Which values of an AnnData were used; only what was chosen is there."""

    metric: str
    layer: NotRequired[str]
    use_rep: NotRequired[str]
    mask_var: NotRequired[str]
    n_columns: NotRequired[int]  # only so many leading columns of `use_rep`


@dataclass(frozen=True)
class Gaps:
    """The missing values that were found."""

    share: float  # of all values
    were_zeros: bool
    n_genes_dropped: int  # for being mostly missing
    are_filled_low: bool  # otherwise with their gene's median


@dataclass(frozen=True)
class Preparation:
    """What `prepare=True` did to raw values."""

    scale: Scale  # of the values as they were found
    n_genes_before: int
    n_genes: int
    n_marked: int = 0  # rows that a search engine marked as no real proteins
    cpm_offset: float | None = None  # of bulk counts; other counts have none
    gene_factors: str = ""  # the layer of lengths or normalisation factors that was used
    floor: float | None = None
    cofactor: float | None = None  # of the arcsinh
    gaps: Gaps | None = None

    def findings(self, on_a_copy: bool = True) -> list[Finding]:
        found: list[Finding] = []
        if self.scale.is_unlogged:
            found.append(
                WerePrepared(
                    self.scale,
                    self.gene_factors,
                    self.n_genes_before,
                    self.n_genes,
                    on_a_copy,
                    self.cpm_offset,
                    self.floor,
                    self.cofactor,
                )
            )
        if gaps := self.gaps:
            found.append(HadGaps(gaps.share, gaps.were_zeros, gaps.n_genes_dropped, gaps.are_filled_low))
        if self.n_marked:
            found.append(MarkedRows(self.n_marked))
        return found


class InputDescription(TypedDict):
    """What a report says of the data. A procedure's `about` extends it."""

    name: str
    n_samples: int
    n_genes: int
    source: str
    metric: str
    preprocessing: list[str]  # the samples left out, if any, and the steps of `pp`, oldest first
    steps: list[str]  # the names of those steps
    scale: str  # a value of `Scale`, for the values used
    range: str  # of those, in words; empty for an embedding
    scale_found: str  # likewise before the steps
    range_found: str
    versions: dict[str, str]
    reading: list[str]  # what was set aside, chosen and joined when the data were read


def findings_on_values(about: InputDescription, preparation: Preparation | None) -> list[Finding]:
    """How the values were prepared; or that they are raw, since the preparation was off or came too late."""
    found = preparation.findings() if preparation else []
    used, original = Scale(about["scale"]), Scale(about["scale_found"])
    if original.is_unlogged and "standardize" in about["steps"] and _LOGARITHMS.isdisjoint(about["steps"]):
        found.append(AreRaw(original, standardized=True))
    elif used.is_unlogged:
        found.append(AreRaw(used, standardized=False))
    elif not (preparation and preparation.scale.is_unlogged):
        found.append(AsGiven(used))
    return found


@finding("prepared", Check.VALUES)
class WerePrepared(Finding):
    scale: str
    gene_factors: str
    n_genes_before: int
    n_genes: int
    on_a_copy: bool
    cpm_offset: float | None = None
    floor: float | None = None
    cofactor: float | None = None

    def words(self) -> Words:
        if self.cpm_offset is not None:
            what, offset = "Raw counts", float(format(self.cpm_offset, ".2g"))
            and_by = f" and by {self.gene_factors}" if self.gene_factors else ""
            steps = (
                f"The {self.n_genes:,} of {self.n_genes_before:,} genes with enough reads were scaled for "
                f"library size (TMM){and_by}, and taken as log2(CPM/{offset:g} + 1)."
            )
        elif self.scale == Scale.COUNTS:
            what, steps = "Low counts", "Each sample was scaled to the median library size, and taken as log2(x + 1)."
        elif self.scale == Scale.CYTOMETRY:
            what, steps = "Raw cytometry values", f"They were taken as arcsinh(x/{self.cofactor:g})."
        else:
            what, steps = "Unlogged intensities", "They may be TPM or FPKM too, and were taken as log2(x + 1)."
            if self.floor is not None:
                steps += f" Since some are negative, values below a floor of {self.floor:g} were raised to it."
        return Words(f"{what} were prepared on a copy." if self.on_a_copy else f"{what} were prepared.", steps)


@finding("as_given", Check.VALUES)
class AsGiven(Finding):
    scale: str

    def words(self) -> Words:
        return Words("", f"The values ({self.scale}) were used as they are.")


@finding("raw", Check.VALUES, Status.LOOK)
class AreRaw(Finding):
    scale: str
    standardized: bool

    def words(self) -> Words:
        if not self.standardized:
            return Words(f"The values are raw: they look like {self.scale}, so a few abundant genes decide.")
        return Words(
            f"The values are raw: they were {self.scale}, and were standardised without a logarithm.",
            "So each sample's total still moves all its genes.",
            f"Use {spelling().function('pp.prepare')} first.",
        )


@finding("gaps", Check.VALUES)
class HadGaps(Finding):
    share: Size
    were_zeros: bool
    n_genes_dropped: int
    are_filled_low: bool

    def words(self) -> Words:
        share = f"{self.share:.0%}" if self.share >= 0.01 else f"{100 * self.share:.1g}%"
        sentence = f"{share} of the values are missing"
        if self.were_zeros:
            sentence += ", counting zeros"
        if self.n_genes_dropped:
            sentence += f"; left out {counted(self.n_genes_dropped, 'feature')} that most samples lack"
        if self.are_filled_low:
            return Words(f"{sentence}.", "Gaps are commoner in weak features, so they were filled with low values.")
        return Words(f"{sentence}.", "Gaps do not follow abundance, so each was filled with its feature's median.")


@finding("marked_rows", Check.VALUES)
class MarkedRows(Finding):
    n_rows: Size

    def words(self) -> Words:
        return Words(f"Left out: {counted(self.n_rows, 'row')} marked as reverse, contaminant or site-only.")


@finding("batch_removed", Check.VALUES)
class BatchRemoved(Finding):
    batches: ColumnNames
    kept: tuple[str, ...]

    def words(self) -> Words:
        sentence = f"The effect of {listed_in_quotes(self.batches)} was removed"
        if not self.kept:
            return Words(f"{sentence}.")
        kept = listed_in_quotes(self.kept)
        detail = f"This can make the samples look more divided by {kept} than they are."
        return Words(f"{sentence}, keeping that of {kept}.", detail, "Use these values for pictures only.")


@finding("note", Check.NOTES)
class Note(Finding):
    """A caveat of which a table or an early format has kept only the sentence."""

    sentence: str

    def words(self) -> Words:
        return Words(self.sentence)


@dataclass(frozen=True)
class Freshness:
    """How the data differ now from those that made a stored result."""

    changes: tuple[str, ...] = ()
    is_checked: bool = True  # not if too little was recorded to tell

    def findings(self) -> list[Finding]:
        if self.changes:
            return [OutOfDate(self.changes)]
        return [] if self.is_checked else [Unverified()]


@finding("out_of_date", Check.FRESHNESS, Status.STOP)
class OutOfDate(Finding):
    changes: tuple[str, ...]

    def words(self) -> Words:
        sentence = f"This result is out of date: the {listed(self.changes)} changed after it was made."
        return Words(sentence, "What follows describes the earlier data.", "Run it again.")


@finding("unverified", Check.FRESHNESS, Status.NOT_CHECKED)
class Unverified(Finding):
    def words(self) -> Words:
        return Words("An earlier pymdr stored it, with too little record, so it cannot be checked against these data.")
