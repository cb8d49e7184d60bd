"""The answer of a benchmark without labels, in plain words."""

import pandas as pd

from pymdr._support.listing import listed
from pymdr.benchmark.options import AUTO, Dim
from pymdr.benchmark.result import QualityResult
from pymdr.report.benchmark.caveats import about_samples, by_dim, caveats, listing, not_to_scale, with_changes
from pymdr.report.benchmark.titles import cell_title, place, title_of

_TIE = 0.005  # areas are printed with two decimals


def quality_verdict(result: QualityResult) -> list[str]:
    about = result.about
    ranked = by_dim(result.summary().dropna(subset="rnx_auc"), about["dims"])
    if not ranked:
        headline, lines = "No method gave an embedding that could be measured.", []
    elif about.get("looks_like_noise"):
        headline = "No structure was found: the genes vary together no more than in independent noise."
        areas = ranked[0][1]["rnx_auc"]
        lines = [
            f"So no method is named. In {place(ranked[0][0])} the scores reach {areas.max():.2f}, where 1 is perfect; "
            "any method keeps that much of noise."
        ]
    else:
        headline = _headline(*ranked[0])
        lines = [*_misplaced(result), *(_leaders(dim, cells) for dim, cells in ranked)]
        lines.append("On this scale 1 is perfect and 0 a random picture. More dimensions nearly always keep more.")
    return [with_changes(headline, result.changes), *caveats(result), *lines, *about_samples(result)]


def _misplaced(result: QualityResult) -> list[str]:
    if not result.has_faithful_picture:
        return []
    names, picture = result.misplaced()["name"].tolist(), cell_title(*result.cell())
    if names:
        count = "one sample" if len(names) == 1 else f"{len(names):,} samples"
        line = f"{picture} misplaces {count}, so read nothing into where it draws {listed(names)}."
    else:
        line = f"{picture} misplaces no sample: none is drawn far worse than the rest."
    return [line, *not_to_scale(result.cell()[0])]


def _headline(dim: Dim, cells: pd.DataFrame) -> str:
    best = cells["rnx_auc"].max()
    leaders = [title_of(method) for method in cells.loc[cells["rnx_auc"] > best - _TIE, "method"]]
    if len(cells) == 1:
        return f"In {place(dim)}, {leaders[0]} keeps the samples' neighbourhoods with a score of {best:.2f}."
    if len(leaders) > 1:
        return f"In {place(dim)}, {listing(leaders)} keep the samples' neighbourhoods best, and equally well."
    return f"In {place(dim)}, {leaders[0]} keeps the samples' neighbourhoods best."


def _leaders(dim: Dim, cells: pd.DataFrame) -> str:
    names = []
    for row in cells.head(3).itertuples():
        size = f" in {row.n_components:.0f}-D" if dim == AUTO else ""
        names.append(f"{title_of(row.method)} ({row.rnx_auc:.2f}{size})")
    return f"Best in {place(dim)}: {listing(names)}."
