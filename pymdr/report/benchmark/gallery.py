"""The section of a benchmark's report that holds its pictures."""

import pandas as pd

from pymdr import viewer
from pymdr.benchmark.pictures import ChosenPicture
from pymdr.benchmark.result import BenchmarkResult, LabelledResult, QualityResult, Result
from pymdr.core.scale import Scale
from pymdr.report.benchmark.titles import describe_parameters, score_title, title_of
from pymdr.report.exploration.sections import marked_samples
from pymdr.viewer.genes import axis_lines

_KEPT = "Neighbourhood kept"
_MISPLACED = "misplaced in the first picture"


def pictures_section(result: Result) -> viewer.Section:
    summary = result.summary()
    cells = [result.recommended, *zip(summary["method"], summary["dim"], strict=True)]

    def place(picture: ChosenPicture) -> int:
        cell = picture.method, picture.dim
        return cells.index(cell) if cell in cells else len(cells)

    block = viewer.Pictures(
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
    return viewer.Section("The pictures", [block], _how_to_read(result))


def _how_to_read(result: Result) -> str:
    if not isinstance(result, LabelledResult):
        return (
            "Each point is a sample, and the most faithful picture comes first. Its score says how well samples keep "
            "their true neighbours, from 0 (a random picture) to 1. A dark sample is drawn among the wrong ones."
        )
    score = "balanced accuracy" if isinstance(result, BenchmarkResult) else "R²"
    note = (
        "Each point is a sample. The plainest of the best pictures comes first, and the rest follow by score "
        f"({score} on test samples, with its 95% interval). The labels had a say in each "
        "picture's parameters, so believe the score before the eye."
    )
    if result.about["select"]:
        note += " The genes are those that the first split's training samples chose; only the others are a fair test."
    return note


def _shown(picture: ChosenPicture, summary: pd.DataFrame, result: Result) -> viewer.Picture:
    caption, notes = f"{picture.sample_quality.mean():.2f}", [describe_parameters(picture.params)]
    if isinstance(result, LabelledResult):
        notes.append(f"Neighbourhoods kept: {caption}")
        rows = summary[(summary["method"] == picture.method) & (summary["dim"] == picture.dim)]
        scores = rows[[result.MEASURE, "ci_low", "ci_high"]].dropna().to_numpy()
        caption = (
            "{} ({} to {})".format(*(score_title(own, isinstance(result, BenchmarkResult)) for own in scores[0]))
            if len(scores)
            else ""
        )
    if picture.n_parts > 1:
        notes.append(f"Its neighbour graph fell into {picture.n_parts} parts, which were joined.")
    genes, lines = result.axis_genes, []
    if len(genes):
        lines = axis_lines(genes[(genes["method"] == picture.method) & (genes["dim"] == picture.dim)])
    return viewer.Picture(
        title=title_of(picture.method),
        coordinates=picture.embedding,
        caption=caption,
        axis_titles=_axis_titles(picture, result),
        notes=[note for note in notes if note],
        values={_KEPT: picture.sample_quality, "Misplaced": picture.is_misplaced},
        axis_genes=lines,
        only_in=picture.dim,
    )


def _axis_titles(picture: ChosenPicture, result: Result) -> list[str]:
    numbers, about = range(1, picture.dim + 1), result.about
    if picture.method != "pca":
        return [f"{title_of(picture.method)} {number}" for number in numbers]
    is_of_all_values = (
        len(result.samples) == about["n_samples"] and not about["select"] and Scale(about["scale"]).has_genes
    )
    if result.checks is None or not is_of_all_values:  # the checks' shares would not be this picture's
        return [f"PC {number}" for number in numbers]
    return [f"PC {number} ({share:.0%})" for number, share in zip(numbers, result.checks.variance_ratio, strict=False)]


def _columns(result: Result) -> pd.DataFrame:
    """The labels first, then the other sample columns."""
    samples, columns = result.samples, {}
    if isinstance(result, BenchmarkResult):
        columns[result.about["labels"]] = samples.get("label", samples["class"])
        if result.about["select"]:
            roles = pd.Categorical.from_codes(result.is_test[0].astype(int), ["chose the genes", "did not"])
            columns["role in the gene selection"] = pd.Series(roles).where(samples["class"].notna())
    elif isinstance(result, LabelledResult):
        columns[result.about["labels"]] = samples["value"]
    if result.checks is not None:
        for name, values in result.checks.columns.iloc[samples["row"]].reset_index(drop=True).items():
            columns.setdefault(str(name), values)
    return pd.DataFrame(columns, samples.index)


def _marked(result: Result) -> dict[int, str]:
    if result.checks is None:
        return {}
    kinds = {} if result.checks.are_cells else marked_samples(result.checks)
    flagged = {place: kinds[row] for place, row in enumerate(result.samples["row"]) if row in kinds}
    if not isinstance(result, QualityResult) or not result.has_faithful_picture:
        return flagged
    return dict.fromkeys(result.misplaced().index.tolist(), _MISPLACED) | flagged
