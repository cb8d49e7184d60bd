"""What the numbers of an audit come to: which picture to prefer, and where each misleads."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from math import nan
from typing import TYPE_CHECKING, ClassVar

import numpy as np
import pandas as pd

from pymdr._support.wording import listed, listed_in_quotes, percent, spelling
from pymdr.audit.clusters import FEWEST_FOR_GAPS, FEWEST_MEMBERS
from pymdr.findings import Check, ColumnName, ColumnNames, Finding, SampleNames, Size, Status, Unlisted, Words, finding

if TYPE_CHECKING:
    from pymdr.audit.result import AuditResult

_GOOD, _POOR = 0.75, 0.35  # of the mean quality
_MANY_MISPLACED = 0.05
_NEXT_TO_NONE = 0.01
_NOTICEABLE = 0.01  # of the samples, misplaced
_MOST_NAMED = 5
N_SAID = 3  # findings on the clusters of a picture, on the first screen
_CLEARLY_BETTER = 0.03  # in distance correlation
FAITHFUL, ROUGH, UNRELIABLE = range(3)


def audit_findings(result: "AuditResult") -> Iterator[Finding]:
    yield from _preference(result)
    n_pictures, classes = len(result.pictures), result.classes
    for _, row in result.summary.iterrows():
        key = row["embedding"]
        on_clusters = cluster_findings(result, key)
        misleads = any(found.is_urgent for found in on_clusters)
        kind = (FaithfulPicture, RoughPicture, UnreliablePicture)[
            grade(row["quality"], row["n_misplaced"] / len(result.names))
        ]
        yield kind(key, result.unit, row["quality"], row["n_misplaced"], misleads and n_pictures == 1)
        yield _misplaced(result, row)
        yield from on_clusters
        yield NeighboursKept(key, result.unit, row["neighbors_kept"], result.neighbors.shape[1])
        if not misleads and classes is not None and classes.value_counts().max() >= FEWEST_MEMBERS:
            yield ClustersFine(key, n_pictures)
    if result.labels is None:
        yield ClustersNotChecked((), nan)
    elif classes is None:
        whole = tuple(key for key in result.pictures if key not in set(result.clusters["embedding"]))
        if whole and len(result.names) >= FEWEST_FOR_GAPS:
            yield NoGap(whole)
    elif small := tuple(str(name) for name, count in classes.value_counts().items() if count < FEWEST_MEMBERS):
        yield ClustersNotChecked(small, FEWEST_MEMBERS)


def _preference(result: "AuditResult") -> Iterator[Finding]:
    summary = result.summary
    if len(summary) > 1:
        best, scores = summary["embedding"][summary["rivals_best"]], summary["rnx_auc"]
        by_key = dict(zip(summary["embedding"], scores, strict=True))
        yield Preferred(tuple(best), result.unit, scores.max() - scores.iloc[0], by_key)
        layout = summary.loc[summary["distance_correlation"].idxmax()]
        if layout["distance_correlation"] > summary["distance_correlation"].iloc[0] + _CLEARLY_BETTER:
            yield BetterLayout(layout["embedding"])


def grade(quality: float, share_misplaced: float) -> int:
    if quality < _POOR:
        return UNRELIABLE
    return ROUGH if quality < _GOOD or share_misplaced >= _MANY_MISPLACED else FAITHFUL


def _misplaced(result: "AuditResult", row: pd.Series) -> Finding:
    """It names all of a few, and else those in a wrong cluster."""
    picture, count = result.pictures[row["embedding"]], int(row["n_misplaced"])
    named = picture.misplaced if count <= _MOST_NAMED else picture.in_wrong_cluster
    rows = np.zeros(0, dtype=int) if named is None else np.flatnonzero(named)
    by_cluster = {} if result.classes is None else result.classes[picture.misplaced].value_counts()
    return Misplaced(
        picture=row["embedding"],
        named=tuple(result.names[row] for row in rows[np.argsort(picture.quality[rows], kind="stable")]),
        unit=result.unit,
        by_cluster=tuple(f"{size:,} of {str(name)!r}" for name, size in by_cluster.items() if size),
        count=count,
        n_samples=len(result.names),
        n_pictures=len(result.pictures),
        n_in_wrong_cluster=None if result.classes is None else row["n_in_wrong_cluster"],
        status=Status.LOOK if count >= _NOTICEABLE * len(result.names) else Status.FINE,
    )


def cluster_findings(result: "AuditResult", key: str) -> list["OnClusters"]:
    """The most striking first."""
    found = []
    for row in result.clusters[result.clusters["embedding"] == key].itertuples():
        kind = _ON_CLUSTERS[row.kind]
        contrast = abs(np.log(max(row.in_picture, _NEXT_TO_NONE) / max(row.in_data, _NEXT_TO_NONE)))
        clusters = tuple(filter(None, (row.cluster, row.other)))
        found.append(kind(key, clusters, contrast, row.in_picture, row.in_data, len(result.pictures)))
    faults = [one for one in found if one.is_urgent]
    said = sorted(faults, key=lambda one: -one.weight * one.contrast)[:N_SAID] or found[:N_SAID]
    found = [replace(one, is_said=one in said) for one in found]
    return sorted(found, key=lambda one: (not one.is_said, list(_ON_CLUSTERS.values()).index(type(one)), -one.contrast))


def _name(name: str, kind: str = "cluster") -> str:
    """A bare number would pass for a count."""
    return f"{kind} {name}" if name.isdecimal() else name


def _in(picture: str, n_pictures: int) -> str:
    return f" in {picture}" if n_pictures > 1 else ""


@finding("preferred", Check.PICTURE, is_answer=True)
class Preferred(Finding):
    best: ColumnNames
    unit: str
    shortfall: Size  # of the first one's score from the highest
    scores: dict[str, float]

    def words(self) -> Words:
        if len(self.best) == 1 and self.shortfall:
            sentence = f"Prefer {self.best[0]}: it places the single {self.unit}s best."
        elif len(self.best) == 1:
            sentence = f"Prefer {self.best[0]}: it keeps the {self.unit}s' neighbourhoods best."
        elif len(self.best) == len(self.scores):
            sentence = f"{listed(self.best)} are about equally truthful."
        else:
            sentence = f"Prefer {' or '.join(self.best)}, which are about equally truthful."
        scores = ", ".join(f"{key} {score:.2f}" for key, score in self.scores.items())
        detail = f"Neighbourhoods of all sizes kept, from 0 for chance to 1: {scores}."
        return Words(sentence, detail, f"Use {self.best[0]}.")


@finding("better_layout", Check.PICTURE)
class BetterLayout(Finding):
    picture: ColumnName

    def words(self) -> Words:
        return Words(f"For large distances, such as those between clusters, {self.picture} is better.")


@finding("faithful_picture", Check.PICTURE, is_answer=True)
class FaithfulPicture(Finding):
    picture: ColumnName
    unit: str
    quality: Size
    n_misplaced: int
    misleads: bool

    def words(self) -> Words:
        caveat = ", but misleads about some clusters" if self.misleads else ""
        sentence = (
            f"{self.picture} draws {'most' if self.n_misplaced else 'the'} {self.unit}s among their like{caveat}."
        )
        return Words(sentence, advice=f"You can use {self.picture}.")


@finding("rough_picture", Check.PICTURE, Status.LOOK, is_answer=True)
class RoughPicture(FaithfulPicture):
    def words(self) -> Words:
        sentence = f"{self.picture} is only a rough guide to which {self.unit}s are alike."
        return Words(sentence, advice="Confirm in the data what the picture suggests.")


@finding("unreliable_picture", Check.PICTURE, Status.LOOK, is_answer=True)
class UnreliablePicture(FaithfulPicture):
    def words(self) -> Words:
        sentence = f"Do not rely on {self.picture}: {self.unit}s drawn together are little more alike than any two."
        return Words(sentence, advice=f"Draw another picture than {self.picture}.")


@finding("misplaced", Check.PLACES)
class Misplaced(Finding):
    picture: ColumnName
    named: SampleNames
    unit: str
    by_cluster: tuple[str, ...]
    count: Size
    n_samples: int
    n_pictures: int
    n_in_wrong_cluster: int | None

    def words(self) -> Words:
        unit, count, where = self.unit, self.count, _in(self.picture, self.n_pictures)
        if not count:
            return Words(f"No {unit} is misplaced{where}.")
        verb = "is" if count == 1 else "are"
        advice = f"Read nothing into the places of the misplaced {unit}s." if self.is_urgent else ""
        sentence = f"{count:,.0f} of {self.n_samples:,} ({percent(count / self.n_samples)}) {verb} misplaced{where}"
        named = listed([_name(name, unit) for name in self.named]) if self.named else ""
        if unit == "cell" and self.by_cluster:  # barcodes tell a reader nothing
            largest = [*self.by_cluster[:N_SAID], "others"] if len(self.by_cluster) > N_SAID else self.by_cluster
            detail = "Most of the true neighbours of such a cell are drawn elsewhere."
            return Words(
                f"{sentence}: {listed(largest)}.", f"{detail} In a wrong cluster: {self.n_in_wrong_cluster:,}.", advice
            )
        if count <= _MOST_NAMED and (unit != "cell" or self.is_urgent):
            sentence += f": {named}"
        elif self.named and count > _MOST_NAMED:
            sentence += f"; {len(self.named):,} in a wrong cluster: {named}"
        detail = f"A misplaced {unit} is drawn away from the {unit}s that it is most like"
        detail += f": {listed(self.by_cluster)}." if self.by_cluster else "."
        if self.n_in_wrong_cluster is not None:
            detail += f" In a wrong cluster: {self.n_in_wrong_cluster:,.0f}."
        return Words(f"{sentence}.", detail, advice)


@finding("neighbours_kept", Check.PLACES)
class NeighboursKept(Finding):
    picture: ColumnName
    unit: str
    share: Size
    k: int

    def words(self) -> Words:
        unit, n_kept = self.unit, self.share * self.k
        detail = f"Of a {unit}'s {self.k} nearest neighbours in the data, {self.picture} keeps {n_kept:.1f} on average"
        if self.share < 0.5:
            detail += f", so do not read much into a {unit}'s exact place"
        return Words("", f"{detail}.")


@dataclass(frozen=True, eq=False, repr=False)
class OnClusters(Finding):
    """A row of `AuditResult.clusters`."""

    topic: ClassVar[str]
    ratio: ClassVar[str] = ""  # what its numbers are multiples of, if they are no shares of neighbours
    weight: ClassVar[float] = 1.0  # of its contrast, in choosing the largest findings
    advice: ClassVar[str] = "Do not argue from the picture about the clusters named."

    picture: ColumnName
    clusters: tuple[str, ...]
    contrast: Size  # the logarithm of the factor between the next two
    in_picture: float
    in_data: float
    n_pictures: int
    is_said: Unlisted[bool] = True  # on the first screen

    @property
    def subject(self) -> str:
        return listed([_name(name) for name in self.clusters])

    def words(self) -> Words:
        numbers, subject = (self.in_picture, self.in_data), self.subject + _in(self.picture, self.n_pictures)
        if self.ratio:
            drawn, true = (f"{ratio:.1f}" if ratio >= 0.095 else f"{ratio:.1g}" for ratio in numbers)
            detail = f"{self.ratio.format(drawn)}, against {true} times in the data."
        else:
            drawn, true = (f"{share:.0%}" if share >= _NEXT_TO_NONE else "next to none" for share in numbers)
            detail = (
                f"At the border, the sides share {drawn} of their neighbours in the picture, and {true} in the data."
            )
        if not self.is_said:
            return Words("", f"{self.topic}: {subject}. {detail}")
        return Words(f"{self.topic}: {subject}.", detail, self.advice, self.topic, subject)


@finding("look_mixed", Check.CLUSTERS, Status.LOOK)
class LookMixed(OnClusters):
    topic = "Look mixed, but are separate"


@finding("look_near", Check.CLUSTERS, Status.LOOK)
class LookNear(OnClusters):
    topic = "Look near, but are far"
    ratio = "They are drawn at {} times the typical distance between clusters"


@finding("look_far", Check.CLUSTERS, Status.LOOK)
class LookFar(LookNear):
    topic = "Look far, but are near"


@finding("look_apart", Check.CLUSTERS, Status.LOOK)
class LookApart(OnClusters):
    topic = "Look apart, but touch"


@finding("gap", Check.CLUSTERS, Status.LOOK)
class FalseGap(OnClusters):
    """Its `clusters` are the two samples at its edges."""

    topic = "Torn between"
    advice = "Read no gap as a break in the data."

    @property
    def subject(self) -> str:
        return listed([_name(name, "cell") for name in self.clusters])


@finding("torn", Check.CLUSTERS, Status.LOOK)
class Torn(OnClusters):
    topic = "Torn"


@finding("wrong_size", Check.CLUSTERS, Status.LOOK)
class WrongSize(OnClusters):
    topic = "Size misleads"
    weight = 0.5  # readers take less from it than from a place
    ratio = "It has {} times the typical cluster's width"

    @property
    def subject(self) -> str:
        return f"{super().subject} is drawn too {'large' if self.in_picture > self.in_data else 'small'}"


@finding("wrong_density", Check.CLUSTERS, Status.LOOK)
class WrongDensity(OnClusters):
    topic = "Density misleads"
    weight = 0.5
    ratio = "It has {} times the typical distance between neighbours"

    @property
    def subject(self) -> str:
        return f"{super().subject} is drawn too {'loose' if self.in_picture > self.in_data else 'dense'}"


@finding("divided", Check.CLUSTERS)
class RightlyDivided(OnClusters):
    """After its cluster may come a column that tells the pieces apart."""

    topic = "Rightly drawn in pieces"

    @property
    def subject(self) -> str:
        cluster, *column = self.clusters
        return f"{_name(cluster)} (by {column[0]!r})" if column else _name(cluster)


_ON_CLUSTERS: dict[str, type[OnClusters]] = {
    "mixed": LookMixed,
    "near": LookNear,
    "far": LookFar,
    "apart": LookApart,
    "gap": FalseGap,
    "torn": Torn,
    "size": WrongSize,
    "density": WrongDensity,
    "divided": RightlyDivided,
}


@finding("no_gap", Check.CLUSTERS)
class NoGap(Finding):
    pictures: ColumnNames

    def words(self) -> Words:
        return Words(f"No gap in {listed(self.pictures)} parts what the data connect.")


@finding("clusters_fine", Check.CLUSTERS)
class ClustersFine(Finding):
    picture: ColumnName
    n_pictures: int

    def words(self) -> Words:
        return Words(f"No cluster's place, size or density was found to mislead{_in(self.picture, self.n_pictures)}.")


@finding("clusters_not_checked", Check.CLUSTERS, Status.NOT_CHECKED)
class ClustersNotChecked(Finding):
    too_small: tuple[str, ...]  # none if there are no labels
    fewest: Size

    def words(self) -> Words:
        if not self.too_small:
            return Words(f"Give {spelling().option('labels')} to learn which clusters mislead.")
        return Words(f"Not judged, with fewer than {self.fewest} members: {listed_in_quotes(self.too_small)}.")
