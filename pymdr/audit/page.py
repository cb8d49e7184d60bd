"""The report of an audit, and its chart."""

from collections.abc import Mapping
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure

from pymdr.audit.placement import CHANCE_LEVEL, NEARER_AT_HOME, TIMES_USUAL
from pymdr.audit.verdict import cluster_findings
from pymdr.core import Array
from pymdr.store.embeddings import plain_name
from pymdr.viewer import Chart, Column, Page, Picture, Pictures, Section, Table, cite, input_facts, software_sentence
from pymdr.viewer.citations import values_sentences
from pymdr.viewer.scatter import PointStyle, draw_points, name_on_data
from pymdr.viewer.style import MISSING_COLOR, STANDS_OUT, literal

if TYPE_CHECKING:
    from pymdr.audit.result import AuditedPicture, AuditResult


_SCORES = (
    Column("embedding", "Picture"),
    Column("rnx_auc", "Neighbourhoods of all sizes", ".2f"),
    Column("neighbors_kept", "Nearest neighbours kept", ".0%"),
    Column("trustworthiness", "Trustworthiness", ".3f"),
    Column("continuity", "Continuity", ".3f"),
    Column("distance_correlation", "Large distances", ".2f"),
    Column("n_misplaced", "Misplaced", ",d"),
)

_MOST_LINES = 200
_MOST_NAMED = 30


def audit_page(result: "AuditResult") -> Page:
    about, unit, k = result.about, result.unit, result.neighbors.shape[1]
    labels, palettes = None if result.labels is None else str(result.labels.name), result.palettes
    pictures = [
        Picture(
            key,
            picture.coordinates,
            axis_titles=[f"{plain_name(key)} {axis + 1}" for axis in range(picture.coordinates.shape[1])],
            caption=f"{picture.misplaced.sum():,} misplaced",
            values={"Quality of the place": picture.quality, "Misplaced": picture.misplaced},
        )
        for key, picture in result.pictures.items()
    ]
    viewer = Pictures(
        result.names,
        pictures,
        columns=result.columns,
        color=labels or "Quality of the place",
        palettes=palettes,
        neighbors=result.neighbors,
    )
    chart = draw_audit(Figure(layout="constrained"), result, palettes.get(labels or "", {}))
    sections = [
        Section(
            "The pictures",
            [viewer],
            f"Click a {unit}, or search for its name, to see its {k} nearest neighbours in the data.",
        ),
        Section(
            "Where they mislead",
            [Chart("Quality and misplacement", chart), *_cluster_table(result), *_misplaced_table(result)],
            f"A line leads from a misplaced {unit} to the middle of its true neighbours.",
        ),
        Section(
            "Scores",
            [Table("Scores", result.summary, _SCORES)],
            "Higher is better, and 1 is perfect. The first score is the area under the R_NX curve, which is 0 by "
            f"chance. Trustworthiness says that {unit}s drawn together are alike, and continuity that alike {unit}s "
            "are drawn together; both are about 0.5 by chance. Large distances is the distance correlation.",
        ),
    ]
    settings = {"Compared with": about["compared_with"], "Neighbours": str(k), "Clusters": labels or "none given"}
    return Page(
        title=f"pymdr audit: {about['name']}",
        answer=result.answer(),
        sections=sections,
        facts=input_facts(about, settings),
        methods=_methods(result),
    )


def _cluster_table(result: "AuditResult") -> list[Table]:
    rows = [
        {"Picture": key, "Finding": words.topic, "Clusters": words.subject, "Evidence": words.detail}
        for key in result.pictures
        for words in (found.words() for found in cluster_findings(result, key))
    ]
    return [Table("Clusters", pd.DataFrame(rows))] if rows else []


def _misplaced_table(result: "AuditResult") -> list[Table]:
    samples = result.samples
    shown = [
        Column("sample", result.unit.capitalize(), names_samples=True),
        Column("embedding", "Picture"),
        Column("quality", "Quality", ".2f"),
    ]
    if result.classes is not None:
        samples["cluster"] = result.classes.tolist() * len(result.pictures)
        shown.append(Column("cluster", "Cluster"))
    misplaced = samples[samples["misplaced"]].sort_values("quality", kind="stable")
    note = "The worst first. Click a name to find it in the pictures."
    return [Table("Misplaced", misplaced, shown, note, folded=len(misplaced) > 10)] if len(misplaced) else []


def _methods(result: "AuditResult") -> str:
    about, unit, k = result.about, result.unit, result.neighbors.shape[1]
    sentences = [
        *values_sentences(about),
        f"Each embedding was compared with {about['compared_with']} ({about['metric']} distance).",
        f"A {unit}'s quality is the mean of its trustworthiness and its continuity {cite('trustworthiness')} for {k} "
        "neighbours, rescaled so that a random place scores 0.",
        f"A {unit} was called misplaced if its true neighbours were drawn no nearer to it than to the best "
        f"{CHANCE_LEVEL:.0%} of randomly placed {unit}s, a permutation null in the manner of scDEED "
        f"{cite('scdeed')}, and either over {TIMES_USUAL} times as far, in rank, as is usual among those neighbours or "
        f"farther than for half of the randomly placed {unit}s. It also had to be {NEARER_AT_HOME} times as far, "
        f"in the data, from the {unit}s drawn beside it as from those beside its true neighbours.",
        f"Embeddings were scored by the area under the R_NX curve {cite('rnx')} and by the distance correlation "
        f"{cite('distance_correlation')}.",
    ]
    if about["n_measured"] < len(result.names):
        sentences.append(f"These two scores are of a random {about['n_measured']:,} {unit}s.")
    if not about["ranks_are_exact"]:
        sentences.append(f"Ranks were estimated from the distances to a random subsample of the {unit}s.")
    return " ".join([*sentences, software_sentence(about["versions"])])


def draw_audit(figure: Figure, result: "AuditResult", palette: Mapping[str, str]) -> Figure:
    """A row for each picture: its clusters, each sample's quality, and where the misplaced ones belong."""
    n_panels = 2 if result.labels is None else 3
    figure.set_size_inches(10, (9 / n_panels + 0.2) * len(result.pictures))
    rows = figure.subplots(len(result.pictures), n_panels, squeeze=False)
    for axes, (key, picture) in zip(rows, result.pictures.items(), strict=True):
        drawn = picture.coordinates[:, :2]
        if drawn.shape[1] == 1:
            drawn = np.column_stack([drawn, np.linspace(0, np.ptp(drawn), len(drawn))])
        if result.classes is not None:
            _draw_clusters(axes[0], drawn, result.classes, dict(palette))
        elif result.labels is not None:
            figure.colorbar(draw_points(axes[0], drawn, result.labels, continuous=True)[""], ax=axes[0], shrink=0.7)
            axes[0].set_title(literal(result.labels.name))
        _draw_quality(axes[-2], drawn, picture.quality)
        _draw_misplaced(axes[-1], drawn, picture, result.neighbors)
        axes[0].set_ylabel(literal(key), fontsize=12)
        for ax in axes:
            ax.set(xticks=[], yticks=[])
            ax.set_aspect("equal", adjustable="datalim")
    return figure


def _draw_clusters(ax: Axes, drawn: Array, labels: pd.Series, palette: dict[str, str]) -> None:
    entries = draw_points(ax, drawn, labels, style=PointStyle(palette))
    name_on_data(
        ax,
        {name: entries[name] for name in map(str, labels.value_counts().index[:_MOST_NAMED]) if name in entries},
        size=7,
    )
    ax.set_title(literal(labels.name))


def _draw_quality(ax: Axes, drawn: Array, quality: Array) -> None:
    worst_last = np.argsort(-quality)
    dots = draw_points(ax, drawn[worst_last], pd.Series(quality[worst_last]), continuous=True)[""]
    dots.set_clim(0, 1)
    ax.figure.colorbar(dots, ax=ax, shrink=0.7)
    ax.set_title("Quality (0 is a random place)")


def _draw_misplaced(ax: Axes, drawn: Array, picture: "AuditedPicture", neighbors: Array) -> None:
    draw_points(ax, drawn, None)
    ax.collections[0].set_facecolor(MISSING_COLOR)
    rows = np.flatnonzero(picture.misplaced)
    worst = rows[np.argsort(picture.quality[rows])[:_MOST_LINES]]
    homes = np.median(drawn[neighbors[worst]], axis=1)
    ax.add_collection(LineCollection(list(np.stack([drawn[worst], homes], axis=1)), colors=STANDS_OUT, linewidths=0.6))
    size = float(np.clip(3000 / max(len(rows), 1), 1, 14))
    ax.scatter(
        drawn[rows, 0], drawn[rows, 1], s=size, color=STANDS_OUT, linewidths=0, rasterized=len(rows) > _MOST_LINES
    )
    ax.set_title(f"Misplaced: {len(rows):,}")
