"""What a benchmark's HTML report says."""

from pathlib import Path

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from pymdr.benchmark.pictures import Picture
from pymdr.benchmark.result import BenchmarkResult, Result
from pymdr.benchmark.settings import PICTURE_DIMS
from pymdr.benchmark.summary import plainest_of_the_best
from pymdr.benchmark.tables import BASELINES, parameter_columns
from pymdr.files import StrPath
from pymdr.report.benchmark.caveats import REMOTE
from pymdr.report.benchmark.figures import draw_accuracy, draw_davies_bouldin
from pymdr.report.benchmark.titles import describe_parameters, dim_title, title_of
from pymdr.report.gallery import class_colouring, gallery, panel, scale_colouring
from pymdr.report.pages import input_facts, write_page

_PROTOCOLS = {
    "nested": "all samples are embedded without labels; each split's training part chooses the parameters",
    "inductive": "each split's training part is embedded and chooses the parameters; test samples are placed",
    "paper": "all samples are embedded and choose the parameters, as published; this flatters tuned methods",
}


def write_report(result: Result, verdict: list[str], path: StrPath) -> Path:
    summary, about, has_labels = result.summary(), result.about, "class" in result.samples
    figures, settings = (
        {},
        {"Grid": "; ".join(f"{name}: {values}" for name, values in about["grid"].items()) or "the default"},
    )
    if isinstance(result, BenchmarkResult):
        figures["accuracy_figure"] = draw_accuracy(Figure(layout="constrained"), result)
        figures["index_figure"] = draw_davies_bouldin(Figure(layout="constrained"), result)
        settings = _design_facts(result) | settings
    panels = [_panel(picture, summary, result) for picture in _in_order(result.pictures, summary)]
    return write_page(
        "benchmark.html" if has_labels else "quality.html",
        path,
        about=about,
        verdict=verdict,
        gallery=gallery(result.samples["name"].tolist(), panels, _colourings(result)),
        ranking=_titled_rows(summary.assign(dim_title=summary.apply(_dimension, axis=1))),
        failures=_titled_rows(result.failures),
        facts=input_facts(about, settings),
        **figures,
    )


def _in_order(pictures: list[Picture], summary: pd.DataFrame) -> list[Picture]:
    """The picture that the answer names, with which the page opens, and then the others by their scores."""
    cells = list(zip(summary["method"], summary["dim"], strict=True))
    if "accuracy" in summary:
        scored = summary[summary["dim"].isin(PICTURE_DIMS)].dropna(subset="accuracy")
        if len(scored):
            first = plainest_of_the_best(scored)
            cells.insert(0, (first["method"], first["dim"]))

    def place(picture: Picture) -> int:
        cell = picture.method, picture.dim
        return cells.index(cell) if cell in cells else len(cells)

    return sorted(pictures, key=place)


def _titled_rows(table: pd.DataFrame) -> list[dict[str, object]]:
    parameters = parameter_columns(table)
    return [
        {
            **row,
            "title": title_of(row["method"]),
            "is_baseline": row["method"] in BASELINES,
            "parameters": describe_parameters({name: row[name] for name in parameters}),
        }
        for row in table.to_dict("records")
    ]


def _dimension(row: pd.Series) -> str:
    is_chosen = row["dim"] == "auto" and not pd.isna(row["n_components"])
    return f"chosen: {row['n_components']:.0f}" if is_chosen else dim_title(row["dim"])


def _panel(picture: Picture, summary: pd.DataFrame, result: Result) -> dict[str, object]:
    score = f"{picture.sample_quality.mean():.2f}"
    notes = [describe_parameters(picture.params)]
    if "class" in result.samples:
        cell = summary[(summary["method"] == picture.method) & (summary["dim"] == picture.dim)].dropna(
            subset="accuracy"
        )
        notes.append(f"Neighbourhoods kept: {score}")
        score = "".join(
            f"{r.balanced_accuracy:.0%} ({100 * r.ci_low:.0f}–{100 * r.ci_high:.0f})" for r in cell.itertuples()
        )
    if picture.n_parts > 1:
        notes.append(f"Its neighbour graph fell into {picture.n_parts} parts, which were joined.")
    genes = result.axis_genes
    if len(genes):
        genes = genes[(genes["method"] == picture.method) & (genes["dim"] == picture.dim)]
    return {
        **panel(title_of(picture.method), score, notes, picture.embedding),
        "quality": picture.sample_quality.round(3).tolist(),
        "genes": [[f"{g.correlation:+.2f} {g.label}" for g in part.itertuples()] for _, part in genes.groupby("axis")],
    }


def _colourings(result: Result) -> list[dict[str, object]]:
    samples, colourings = result.samples, []
    if "class" in samples:
        colourings.append(class_colouring(result.about["labels"], samples.get("label", samples["class"])))
    if result.about["select"] and isinstance(result, BenchmarkResult):
        roles = pd.Series(pd.Categorical.from_codes(result.is_test[0].astype(int), ["chose the genes", "did not"]))
        colourings.append(class_colouring("role in the gene selection", roles.where(samples["class"].notna())))
    if result.pictures:
        colourings.append(scale_colouring("neighbourhood kept", "quality", [p.sample_quality for p in result.pictures]))
    flags = pd.Categorical.from_codes(np.where(samples["remoteness"] > REMOTE, 1, 0), ["ordinary", "outlier"])
    return [*colourings, class_colouring("outliers", pd.Series(flags))]


def _design_facts(result: BenchmarkResult) -> dict[str, str]:
    about, classes = result.about, result.samples["class"]
    counts = ", ".join(f"{name} ({count})" for name, count in classes.value_counts(sort=False).items())
    unlabelled = f"; drawn but not scored: {classes.isna().sum()}" if classes.hasnans else ""
    has_repeats = result.samples.dropna(subset="class")["group"].duplicated().any()
    groups = about["groups"] or "the repeats that were found"
    selector = ", ".join(f"{name} = {value}" for name, value in (about["select"] or {}).items())
    return {
        "Classes": f"{about['labels']}: {counts}{unlabelled}",
        "Groups": f"{groups}; no group is on both sides of a split" if has_repeats else "none",
        "Protocol": f"{about['protocol']}: {_PROTOCOLS[about['protocol']]}",
        "Splits": f"{about['n_splits']}, two thirds for training and one for testing; seed {about['rng']}",
        "Gene selection": f"afresh in each training part, with {selector}" if selector else "none",
    }
