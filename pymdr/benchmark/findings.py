"""From the numbers of a benchmark to its findings."""

from collections.abc import Iterator

import pandas as pd

from pymdr.benchmark.options import AUTO, Dim
from pymdr.benchmark.result import BenchmarkResult, LabelledResult, QualityResult, Result
from pymdr.benchmark.settings import PICTURE_DIMS
from pymdr.benchmark.tables import BASELINES, NO_REDUCTION
from pymdr.design.findings import difference_finding
from pymdr.findings import Finding, Kind, Status
from pymdr.reducers import all_methods
from pymdr.scoring.uncertainty import LEVEL

_TIE = 0.005  # scores are printed to two places
_SHOWS_FROM = {"balanced_accuracy": 0.8, "r2": 0.5}  # a picture with this score shows the labels, however uncertain


def benchmark_findings(result: Result) -> list[Finding]:
    """Without those of the sample checks. A finding on a method has its dimension and its name first in `names`."""
    found = [*result.freshness.findings(), *caveats(result)]
    if isinstance(result, LabelledResult):
        return found + list(_with_labels(result))
    return found + list(_without_labels(result)) if isinstance(result, QualityResult) else found


def caveats(result: Result) -> list[Finding]:
    """All that a reader must know before believing the scores."""
    found, n_used, n_all = list(result.notes), len(result.samples), result.about["n_samples"]
    if result.about["protocol"] == "paper" and isinstance(result, LabelledResult):
        found.insert(0, Finding(Kind.PAPER_PROTOCOL, Status.LOOK))
    return found + [Finding(Kind.SUBSAMPLE, size=n_used, numbers={"n_samples": n_all})] * (n_used < n_all)


def _with_labels(result: LabelledResult) -> Iterator[Finding]:
    labels, test = result.about["labels"], result.label_test
    levels = result.samples["class"].cat.categories.astype(str).tolist() if isinstance(result, BenchmarkResult) else []
    if test is None:
        kind = Kind.DIFFERENCE if result.p_value < LEVEL else Kind.NO_DIFFERENCE
        answer = Finding(kind, columns=(labels,), names=("", *levels), p_value=result.p_value)
    else:
        answer = difference_finding(test, levels)
        seen_in = test.effect.seen_in if test.effect.p_value < LEVEL else ""
        yield Finding(Kind.SHARE, columns=answer.columns, names=(seen_in,), size=answer.size, numbers=answer.numbers)
    yield answer
    summary = result.summary()
    summary = summary.assign(score=summary[result.MEASURE], p=summary[result.deciding_column])
    yield _on_row(Kind.BASELINE, result, summary[summary["method"] == NO_REDUCTION].iloc[0])
    reducers = summary[~summary["method"].isin(BASELINES)]
    scored = reducers.dropna(subset="score")
    for method, reason in (
        reducers[~reducers["method"].isin(scored["method"])].groupby("method")["error"].first().items()
    ):
        yield Finding(Kind.METHOD_FAILED, names=("", str(method), reason))
    if scored.empty:
        yield Finding(Kind.NOTHING_SCORED, Status.LOOK)
        return
    if result.about["n_permutations"]:
        numbers: dict[str, float] = {"decides": result.deciding_column == "p_permutation"}
        yield Finding(
            Kind.SHUFFLES, size=result.about["n_permutations"], p_value=scored["p_permutation"].min(), numbers=numbers
        )
    is_open = answer.kind == Kind.DEPENDS_ON_REPEATS or (answer.kind == Kind.UNTESTABLE and answer.numbers["apart"])
    if result.p_value < LEVEL or is_open:
        yield from _which_picture(result, scored)
        yield from _comparisons(result, scored)
    else:
        numbers = {**_scale(result), "low": scored["score"].min(), "high": scored["score"].max()}
        yield Finding(Kind.NO_WINNER, columns=(labels,), numbers=numbers)


def _scale(result: LabelledResult) -> dict[str, float]:
    return {"is_accuracy": isinstance(result, BenchmarkResult), "chance": result.evidence.chance}


def _on_row(kind: Kind, result: LabelledResult, row: pd.Series, *others: str, status: Status = Status.FINE) -> Finding:
    numbers = {**_scale(result), "low": row["ci_low"], "high": row["ci_high"]}
    names = (str(row["dim"]), row["method"], *others)
    return Finding(
        kind, status, (result.about["labels"],), names=names, size=row["score"], p_value=row["p"], numbers=numbers
    )


def _which_picture(result: LabelledResult, scored: pd.DataFrame) -> Iterator[Finding]:
    pictures = scored[scored["dim"].isin(PICTURE_DIMS)]
    if pictures.empty:
        yield _on_row(Kind.NO_CLEAR_PICTURE, result, scored.iloc[0], status=Status.NOT_CHECKED)
        return
    best = pictures.iloc[0]
    if best["p"] >= LEVEL and best["score"] < _SHOWS_FROM[result.MEASURE]:
        yield _on_row(Kind.NO_CLEAR_PICTURE, result, best, status=Status.LOOK)
        return
    shown = next(row for _, row in pictures.iterrows() if (row["method"], row["dim"]) == result.recommended)
    rivals = result.p_vs_rivals(shown["method"], shown["dim"])
    yield _on_row(Kind.BEST_PICTURE, result, shown, *rivals.index[rivals >= LEVEL])
    yield from _not_to_scale(shown["method"])
    yield from _settings(result)
    if best["score"] > shown["score"] + _TIE:
        yield _on_row(Kind.HIGHER_SCORE, result, best)
    if isinstance(result, BenchmarkResult) and len(result.predictions) and len(missed := result.missed()):
        yield Finding(Kind.MISSED, samples=tuple(missed["name"]), names=tuple(missed["class"].astype(str)))


def _comparisons(result: LabelledResult, scored: pd.DataFrame) -> Iterator[Finding]:
    above = scored[scored["p"] < LEVEL]
    if above.empty:
        return
    for dim, cells in _by_dim(above, result.about["dims"]):
        numbers = {**dict(zip(cells["method"], cells["score"], strict=True)), **_scale(result)}
        yield Finding(Kind.ABOVE_CHANCE, names=(str(dim), *cells["method"]), numbers=numbers)
    for dim, cells in _by_dim(above[above["p_vs_pca"] < LEVEL], result.about["dims"]):
        gains = dict(zip(cells["method"], cells["gain_over_pca"], strict=True))
        yield Finding(Kind.AGAINST_PCA, names=(str(dim), *gains), numbers=gains)
    if scored["p_vs_pca"].notna().any() and not (above["p_vs_pca"] < LEVEL).any():
        yield Finding(Kind.AGAINST_PCA)


def _without_labels(result: QualityResult) -> Iterator[Finding]:
    ranked = _by_dim(result.summary().dropna(subset="rnx_auc"), result.about["dims"])
    if not ranked:
        yield Finding(Kind.NOTHING_SCORED, Status.STOP)
        return
    dim, cells = ranked[0]
    best = cells["rnx_auc"].max()
    if result.about.get("looks_like_noise"):
        yield Finding(Kind.NO_STRUCTURE, Status.LOOK, names=(str(dim),), size=best)
        return
    leaders = cells.loc[cells["rnx_auc"] > best - _TIE, "method"]
    yield Finding(Kind.MOST_FAITHFUL, names=(str(dim), *leaders), size=best, numbers={"n_methods": len(cells)})
    for dim, cells in ranked:
        first = cells.head(3)
        numbers = dict(zip(first["method"], first["rnx_auc"], strict=True))
        sizes = {f"{row.method} axes": row.n_components for row in first.itertuples() if dim == AUTO}
        yield Finding(Kind.LEADERS, names=(str(dim), *numbers), numbers=numbers | sizes)
    yield from _settings(result)
    if result.has_faithful_picture:
        method, dim = result.cell()
        names = tuple(result.misplaced()["name"])
        yield Finding(
            Kind.MISPLACED_SAMPLES, Status.LOOK if names else Status.FINE, samples=names, names=(str(dim), method)
        )
        yield from _not_to_scale(method)


def _settings(result: Result) -> Iterator[Finding]:
    """Those of the recommended picture, and of UMAP, which its users will draw elsewhere."""
    method, dim = result.cell()
    for picture in result.pictures:
        if picture.method in (method, "umap") and picture.dim == (dim if dim in PICTURE_DIMS else 2):
            numbers = {name: value for name, value in picture.params.items() if isinstance(value, int | float)}
            if numbers:
                yield Finding(Kind.SETTINGS, names=(str(picture.dim), picture.method), numbers=numbers)


def _not_to_scale(method: str) -> list[Finding]:
    """The methods that are fitted for one dimension at a time, t-SNE and UMAP, care for near neighbours only."""
    return [Finding(Kind.NOT_TO_SCALE, names=("", method))] * (
        method in all_methods() and not all_methods()[method].is_nested
    )


def _by_dim(rows: pd.DataFrame, dims: list[Dim]) -> list[tuple[Dim, pd.DataFrame]]:
    return [(dim, rows[rows["dim"] == dim]) for dim in dims if (rows["dim"] == dim).any()]
