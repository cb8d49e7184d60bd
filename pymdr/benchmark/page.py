"""What a benchmark's report shows."""

from typing import TYPE_CHECKING

import pandas as pd
from matplotlib.figure import Figure

from pymdr.benchmark.candidates import ChosenPicture
from pymdr.benchmark.figures import (
    draw_davies_bouldin,
    draw_predictions,
    draw_scores,
    has_labels,
    lacks_labels,
    scores_classes,
    scores_values,
)
from pymdr.benchmark.methods_paragraph import methods_paragraph
from pymdr.benchmark.tables import BASELINES, parameter_columns
from pymdr.benchmark.titles import cell_title, describe_parameters, dim_title, score_title, title_of
from pymdr.core.scale import Scale
from pymdr.exploration.page import marked_samples, sample_sections
from pymdr.viewer import Block, Chart, Column, Page, Paragraph, Picture, Pictures, Section, Table, input_facts, p_value
from pymdr.viewer.answer import Answer
from pymdr.viewer.genes import axis_genes_section, axis_lines

if TYPE_CHECKING:
    from pymdr.benchmark.result import BenchmarkResult, LabelledResult, QualityResult, RegressionResult, Result


_PROTOCOLS = {
    "nested": "all samples are embedded without labels; each split's training part chooses the parameters",
    "inductive": "each split's training part is embedded and chooses the parameters; test samples are placed",
    "paper": "all samples are embedded and choose the parameters, as published; this flatters tuned methods",
}
_METHOD, _DIMENSION = Column("title", "Method"), Column("dimension", "Dimension")
_PARAMETERS, _SAMPLE = Column("parameters", "Parameters"), Column("name", "Sample", names_samples=True)
_BOXES = "Each box covers the middle half of the {} splits, with the median marked; the dashed line is guessing."

_KEPT = "Neighbourhood kept"
_MISPLACED = "misplaced in the first picture"


def benchmark_page(result: "Result", answer: Answer) -> Page:
    about, genes = result.about, result.axis_genes
    sections = [pictures_section(result)] if result.pictures else []
    if scores_classes(result):
        sections += [*_confusion(result), _accuracy(result), _ranking(result)]
    elif scores_values(result):
        sections += [_regression(result), _ranking(result)]
    elif lacks_labels(result):
        sections += [*_misplaced(result), _faithfulness(result)]
    if len(genes):
        sections += axis_genes_section(genes, list(map(cell_title, genes["method"], genes["dim"])))
    if result.checks is not None and not result.checks.are_cells:
        sections += sample_sections(result.checks)
    settings = _design_facts(result) if has_labels(result) else {}
    settings["Grid"] = "; ".join(f"{name}: {values}" for name, values in about["grid"].items()) or "the default"
    scope = f"by {about['labels']}" if has_labels(result) else "without labels"
    return Page(
        title=f"pymdr benchmark of {about['name']}, {scope}",
        answer=answer,
        sections=[*sections, _failures(result)],
        facts=input_facts(about, settings),
        methods=methods_paragraph(result),
    )


def _confusion(result: "BenchmarkResult") -> list[Section]:
    if result.recommended is None or result.predictions.empty:
        return []
    shares, missed = result.confusion(), result.missed()
    columns = [
        Column("class", "True class"),
        *(Column(f"taken for {name}", f"Taken for {name}", ".0%") for name in shares),
    ]
    blocks: list[Block] = [Table("Confusion table", shares.add_prefix("taken for ").reset_index(), columns)]
    if missed.empty:
        blocks.append(Paragraph("No sample that was tested three times or more is nearly always missed."))
    else:
        columns = [
            _SAMPLE,
            Column("class", "Class"),
            Column("taken_for", "Taken for"),
            Column("n_tests", "Tests", "d"),
            Column("missed", "Missed", ".0%"),
            Column("missed_without_reduction", "Missed without reduction", ".0%"),
        ]
        note = (
            "If a sample is also missed without reduction, its genes look like the other class: check its label. "
            "If not, only this picture puts it on the wrong side."
        )
        blocks.append(Table("Samples that are nearly always missed", missed, columns, note))
    note = f"Where the classifier put the test samples of each class, for {cell_title(*result.recommended)}."
    return [Section("Which classes are confused", blocks, note)]


def _accuracy(result: "BenchmarkResult") -> Section:
    boxes = "Balanced accuracy is the share of a class that is recognised, averaged over the classes. " + _BOXES.format(
        result.about["n_splits"]
    )
    blocks = [Chart("Accuracy on test samples", draw_scores(_figure(), result, result.MEASURE), boxes)]
    if result.davies_bouldin["davies_bouldin"].notna().any():
        measured = "all labelled samples" if result.about["protocol"] == "paper" else "each split's test samples"
        note = (
            f"The spread of the classes over their distance, measured on {measured}: lower is better. An infinite "
            "index, from classes with one centre, is not drawn."
        )
        blocks.append(Chart("Davies-Bouldin index", draw_davies_bouldin(_figure(), result), note))
    return Section("Scores on test samples", blocks)


def _regression(result: "RegressionResult") -> Section:
    boxes = (
        f"R² is the share of the variance of {result.about['labels']!r} that a picture predicts in samples whose "
        "value was hidden: 1 is perfect, 0 no better than the mean, and below 0 worse. "
        + _BOXES.format(result.about["n_splits"])
    )
    blocks = [Chart("R² on test samples", draw_scores(_figure(), result, result.MEASURE), boxes)]
    if result.recommended is not None:
        note = "Each sample's mean prediction when it was tested. On the dashed line it would be right."
        blocks.append(Chart("Predicted against true values", draw_predictions(_figure(), result), note))
    return Section("Prediction of test samples", blocks)


def _figure() -> Figure:
    return Figure(layout="constrained")


def _ranking(result: "LabelledResult") -> Section:
    summary, has_classes = result.summary(), scores_classes(result)
    spec = ".0%" if has_classes else "z.2f"
    columns = [
        _METHOD,
        _DIMENSION,
        Column(result.MEASURE, "Balanced accuracy", ".1%") if has_classes else Column(result.MEASURE, "R²", spec),
        Column("ci_low", "95% from", spec),
        Column("ci_high", "to", spec),
        Column("accuracy", "Accuracy", ".1%"),
        Column("mean_absolute_error", "Mean error", ".3g"),
        Column("p_vs_chance", "p, chance", p_value),
        Column("p_permutation", "p, shuffles", p_value),
        Column("p_vs_pca", "p, PCA", p_value),
        Column("davies_bouldin", "Index", ".2f"),
        _PARAMETERS,
    ]
    table = _titled(summary)
    is_partial = table["n_splits"].between(1, result.about["n_splits"] - 1)
    in_fewer = table["parameters"] + " (scored in only " + table["n_splits"].astype(str) + " splits)"
    table["parameters"] = table["parameters"].mask(is_partial, in_fewer)
    table["parameters"] = table["parameters"].mask(table["n_splits"] == 0, "Failed. " + table["error"])
    note = (
        "Means over the splits. Methods whose intervals overlap widely are tied, whatever their order. The p-values "
        "ask whether a row is better than guessing, and better than PCA; they allow for the overlap of the splits and "
        "for the number of rows, and none against chance is below the headline's. Parameters are the commonest choice."
    )
    shown = [column for column in columns if column.key in table]
    return Section("Ranking", [Table("Ranking", table, shown, muted=summary["method"].isin(BASELINES).tolist())], note)


def _misplaced(result: "QualityResult") -> list[Section]:
    if not result.has_faithful_picture:
        return []
    misplaced = result.misplaced()
    table = Table("Misplaced samples", misplaced, [_SAMPLE, Column("quality", "Neighbourhood kept", ".2f")])
    note = (
        f"{cell_title(*result.cell())} draws these samples among the wrong neighbours: it keeps under a quarter "
        "as much of their neighbourhood as of a typical sample's. That is a fault of the picture, not of the sample."
    )
    return [Section("Misplaced samples", [table], note)] if len(misplaced) else []


def _faithfulness(result: "Result") -> Section:
    table = _titled(result.summary())
    table["parameters"] = table["parameters"].mask(table["error"] != "", "Failed. " + table["error"])
    titles = {
        "rnx_auc": "Neighbourhoods kept",
        "trustworthiness": "Trustworthiness",
        "continuity": "Continuity",
        "distance_correlation": "Distance correlation",
        "residual_variance": "Residual variance",
    }
    columns = [_METHOD, _DIMENSION, *(Column(key, title, ".3f") for key, title in titles.items()), _PARAMETERS]
    note = (
        "The first score, the area under the R_NX curve, decides the order and the parameters. Trustworthiness asks "
        "whether neighbours in the picture are true ones, and continuity whether true neighbours stay close. The last "
        "two compare all distances, far ones included; only for the residual variance is lower better."
    )
    return Section("Ranking", [Table("Ranking", table, columns)], note)


def _failures(result: "Result") -> Section:
    if result.failures.empty:
        return Section("Failed settings", [Paragraph("None: every parameter setting gave an embedding.")])
    columns = [
        _METHOD,
        _PARAMETERS,
        Column("from_dim", "From dimension", "d"),
        Column("n_splits", "Splits", "d"),
        Column("reason", "Reason"),
    ]
    note = (
        "These parameter values gave no usable embedding, or none in the higher dimensions, and were not scored there."
    )
    return Section("Failed settings", [Table("Failed settings", _titled(result.failures), columns, folded=True)], note)


def _titled(table: pd.DataFrame) -> pd.DataFrame:
    names = parameter_columns(table)
    rows = table.to_dict("records")
    return table.assign(
        title=[title_of(row["method"]) for row in rows],
        parameters=[describe_parameters({name: row[name] for name in names}) for row in rows],
        dimension=[_dimension(row["dim"], row["n_components"]) if "dim" in row else "" for row in rows],
    )


def _dimension(dim: int | str, n_components: float) -> str:
    return f"chosen: {n_components:.0f}" if dim == "auto" and not pd.isna(n_components) else dim_title(dim)


def _design_facts(result: "LabelledResult") -> dict[str, str]:
    about = result.about
    if scores_classes(result):
        labels, kind = result.samples["class"], "Classes"
        found = ", ".join(f"{name} ({count})" for name, count in labels.value_counts(sort=False).items())
    else:
        labels, kind = result.samples["value"], "Measurement"
        found = f"{labels.count():,} values from {labels.min():g} to {labels.max():g}"
    unlabelled = f"; drawn but not scored: {labels.isna().sum()}" if labels.hasnans else ""
    has_repeats = result.samples.loc[labels.notna(), "group"].duplicated().any()
    groups = about["groups"] or "the repeats that were found"
    selector = ", ".join(f"{name} = {value}" for name, value in (about["select"] or {}).items())
    return {
        kind: f"{about['labels']}: {found}{unlabelled}",
        "Groups": f"{groups}; no group is on both sides of a split" if has_repeats else "none",
        "Protocol": f"{about['protocol']}: {_PROTOCOLS[about['protocol']]}",
        "Splits": f"{about['n_splits']}, two thirds for training and one for testing; seed {about['rng']}",
        "Gene selection": f"afresh in each training part, with {selector}" if selector else "none",
    }


def pictures_section(result: "Result") -> Section:
    summary = result.summary()
    cells = [result.recommended, *zip(summary["method"], summary["dim"], strict=True)]

    def place(picture: ChosenPicture) -> int:
        cell = picture.method, picture.dim
        return cells.index(cell) if cell in cells else len(cells)

    block = Pictures(
        result.samples["name"].tolist(),
        [_shown(picture, summary, result) for picture in sorted(result.pictures, key=place)],
        columns=_columns(result),
        genes=result.gene_values if result.gene_values.size else None,
        color=result.about["labels"] or _KEPT,
        marked=_marked(result),
        marked_title=" or ".join(
            sorted({"misplaced" if why == _MISPLACED else "flagged" for why in _marked(result).values()})
        ),
    )
    return Section("The pictures", [block], _how_to_read(result))


def _how_to_read(result: "Result") -> str:
    if not has_labels(result):
        return (
            "Each point is a sample, and the most faithful picture comes first. Its score says how well samples keep "
            "their true neighbours, from 0 (a random picture) to 1. A dark sample is drawn among the wrong ones."
        )
    score = "balanced accuracy" if scores_classes(result) else "R²"
    note = (
        "Each point is a sample. The plainest of the best pictures comes first, and the rest follow by score "
        f"({score} on test samples, with its 95% interval). The labels had a say in each "
        "picture's parameters, so believe the score before the eye."
    )
    if result.about["select"]:
        note += " The genes are those that the first split's training samples chose; only the others are a fair test."
    return note


def _shown(picture: ChosenPicture, summary: pd.DataFrame, result: "Result") -> Picture:
    caption, notes = f"{picture.sample_quality.mean():.2f}", [describe_parameters(picture.params)]
    if has_labels(result):
        notes.append(f"Neighbourhoods kept: {caption}")
        rows = summary[(summary["method"] == picture.method) & (summary["dim"] == picture.dim)]
        scores = rows[[result.MEASURE, "ci_low", "ci_high"]].dropna().to_numpy()
        caption = (
            "{} ({} to {})".format(*(score_title(score, scores_classes(result)) for score in scores[0]))
            if len(scores)
            else ""
        )
    if picture.n_parts > 1:
        notes.append(f"Its neighbour graph fell into {picture.n_parts} parts, which were joined.")
    genes, lines = result.axis_genes, []
    if len(genes):
        lines = axis_lines(genes[(genes["method"] == picture.method) & (genes["dim"] == picture.dim)])
    return Picture(
        title=title_of(picture.method),
        coordinates=picture.embedding,
        caption=caption,
        axis_titles=_axis_titles(picture, result),
        notes=[note for note in notes if note],
        values={_KEPT: picture.sample_quality, "Misplaced": picture.is_misplaced},
        axis_genes=lines,
        only_in=picture.dim,
    )


def _axis_titles(picture: ChosenPicture, result: "Result") -> list[str]:
    numbers, about = range(1, picture.dim + 1), result.about
    if picture.method != "pca":
        return [f"{title_of(picture.method)} {number}" for number in numbers]
    is_of_all_values = (
        len(result.samples) == about["n_samples"] and not about["select"] and Scale(about["scale"]).has_genes
    )
    if result.checks is None or not is_of_all_values:  # the checks' shares would not be this picture's
        return [f"PC {number}" for number in numbers]
    return [f"PC {number} ({share:.0%})" for number, share in zip(numbers, result.checks.variance_ratio, strict=False)]


def _columns(result: "Result") -> pd.DataFrame:
    """The labels first, then the other sample columns."""
    samples, columns = result.samples, {}
    if scores_classes(result):
        columns[result.about["labels"]] = samples.get("label", samples["class"])
        if result.about["select"]:
            roles = pd.Categorical.from_codes(result.is_test[0].astype(int), ["chose the genes", "did not"])
            columns["role in the gene selection"] = pd.Series(roles).where(samples["class"].notna())
    elif has_labels(result):
        columns[result.about["labels"]] = samples["value"]
    if result.checks is not None:
        for name, values in result.checks.columns.iloc[samples["row"]].reset_index(drop=True).items():
            columns.setdefault(str(name), values)
    return pd.DataFrame(columns, samples.index)


def _marked(result: "Result") -> dict[int, str]:
    if result.checks is None:
        return {}
    kinds = {} if result.checks.are_cells else marked_samples(result.checks)
    flagged = {place: kinds[row] for place, row in enumerate(result.samples["row"]) if row in kinds}
    if not lacks_labels(result) or not result.has_faithful_picture:
        return flagged
    return dict.fromkeys(result.misplaced().index.tolist(), _MISPLACED) | flagged
