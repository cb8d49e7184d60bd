"""The report of an audit, and its chart."""

from dataclasses import replace
from typing import TYPE_CHECKING

import pandas as pd
from matplotlib.figure import Figure

from pymdr.audit.figures import draw_audit, draw_cluster_distances
from pymdr.audit.placement import TIMES_USUAL, VISIBLE
from pymdr.audit.verdict import cluster_findings
from pymdr.store.embeddings import plain_name
from pymdr.viewer import Chart, Column, Page, Picture, Pictures, Section, Table, cite, input_facts, software_sentence
from pymdr.viewer.citations import values_sentences

if TYPE_CHECKING:
    from pymdr.audit.result import AuditResult


_SCORES = (
    Column("embedding", "Picture"),
    Column("rnx_auc", "Neighbourhoods of all sizes", ".2f"),
    Column("neighbors_kept", "Nearest neighbours kept", ".0%"),
    Column("trustworthiness", "Trustworthiness", ".3f"),
    Column("continuity", "Continuity", ".3f"),
    Column("distance_correlation", "Large distances", ".2f"),
    Column("n_misplaced", "Misplaced", ",d"),
)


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
            [
                Chart("Quality and misplacement", chart),
                *_distance_chart(result),
                *_cluster_table(result),
                *_origins(result),
                *_misplaced_table(result),
            ],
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


def _distance_chart(result: "AuditResult") -> list[Chart]:
    if len(result.distances) < 3:
        return []
    note = "Each point is a pair of clusters. Above the band they are drawn too far apart, and below it too near."
    return [
        Chart(
            "Distances between the clusters",
            draw_cluster_distances(Figure(layout="constrained"), result.distances),
            note,
        )
    ]


def _origins(result: "AuditResult") -> list[Table]:
    columns = [
        Column("cluster", "Cluster"),
        Column("n_cells", "Cells", ",d"),
        Column("sample", "Main sample"),
        Column("sample_share", "Its share", ".0%"),
        Column("depth", "Depth, times the others'", ".2f"),
        Column("mitochondrial_share", "Mitochondrial share, likewise", ".2f"),
        Column("follows", "Set apart by"),
    ]
    shown = [column for column in columns if column.key in result.origins]
    return [Table("Where each cluster comes from", result.origins, shown)] if shown else []


def _cluster_table(result: "AuditResult") -> list[Table]:
    rows = [
        {"Picture": key, "Finding": words.topic, "Clusters": words.subject, "Evidence": words.detail}
        for key in result.pictures
        for words in (replace(found, is_said=True).words() for found in cluster_findings(result, key))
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
        f"A {unit} was called misplaced if most of its true neighbours were drawn over {VISIBLE:.0%} of the picture's "
        f"width away, and either {TIMES_USUAL} times as far as is usual among those neighbours, or farther than for "
        f"half of randomly placed {unit}s, a permutation null in the manner of scDEED {cite('scdeed')}.",
        f"Embeddings were scored by the area under the R_NX curve {cite('rnx')} and by the distance correlation "
        f"{cite('distance_correlation')}.",
    ]
    if about["n_measured"] < len(result.names):
        sentences.append(f"These two scores are of a random {about['n_measured']:,} {unit}s.")
    if not about["ranks_are_exact"]:
        sentences.append(f"Ranks were estimated from the distances to a random subsample of the {unit}s.")
    return " ".join([*sentences, software_sentence(about["versions"])])
