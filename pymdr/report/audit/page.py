"""The report of an audit."""

from collections.abc import Mapping

import pandas as pd
from matplotlib.figure import Figure

from pymdr.audit.findings import cluster_findings
from pymdr.audit.placement import CHANCE_LEVEL, NEARER_AT_HOME, TIMES_USUAL
from pymdr.audit.result import AuditResult
from pymdr.report.audit.figures import draw_audit
from pymdr.report.words import words_for
from pymdr.store.audit_inputs import plain_name
from pymdr.viewer import Chart, Column, Page, Picture, Pictures, Section, Table, cite, input_facts, software_sentence
from pymdr.viewer.answer import Answer
from pymdr.viewer.citations import values_sentences

_SCORES = (
    Column("embedding", "Picture"),
    Column("rnx_auc", "Neighbourhoods of all sizes", ".2f"),
    Column("neighbors_kept", "Nearest neighbours kept", ".0%"),
    Column("trustworthiness", "Trustworthiness", ".3f"),
    Column("continuity", "Continuity", ".3f"),
    Column("distance_correlation", "Large distances", ".2f"),
    Column("n_misplaced", "Misplaced", ",d"),
)


def audit_page(
    result: AuditResult, answer: Answer, columns: pd.DataFrame, palettes: Mapping[str, Mapping[str, str]]
) -> Page:
    about, unit, k = result.about, result.unit, result.neighbors.shape[1]
    labels = None if result.labels is None else str(result.labels.name)
    pictures = [
        Picture(
            key,
            own.coordinates,
            axis_titles=[f"{plain_name(key)} {axis + 1}" for axis in range(own.coordinates.shape[1])],
            caption=f"{own.misplaced.sum():,} misplaced",
            values={"Quality of the place": own.quality, "Misplaced": own.misplaced},
        )
        for key, own in result.pictures.items()
    ]
    viewer = Pictures(
        result.names,
        pictures,
        columns=columns,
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
        answer=answer,
        sections=sections,
        facts=input_facts(about, settings),
        methods=_methods(result),
    )


def _cluster_table(result: AuditResult) -> list[Table]:
    rows = [
        {"Picture": key, "Finding": words.topic, "Clusters": words.subject, "Evidence": words.detail}
        for key in result.pictures
        for words in map(words_for, cluster_findings(result, key))
    ]
    return [Table("Clusters", pd.DataFrame(rows))] if rows else []


def _misplaced_table(result: AuditResult) -> list[Table]:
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


def _methods(result: AuditResult) -> str:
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
