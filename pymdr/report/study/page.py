"""The HTML report of a study."""

from pathlib import Path

import pandas as pd
from matplotlib.figure import Figure

from pymdr.benchmark.tables import BASELINES
from pymdr.files import StrPath
from pymdr.report.benchmark.titles import dim_title, title_of
from pymdr.report.pages import write_page
from pymdr.report.study.figures import draw_comparison, draw_noise, draw_simulation
from pymdr.report.study.verdict import scored_reducers, verdict
from pymdr.store.entries import library_versions

TABLES = ("benchmarks", "comparison", "noise", "simulation", "simulation_noise")


def report(path: StrPath, facts: dict[str, str] | None = None, **tables: pd.DataFrame) -> Path:
    """Write one page with a section for each table given.

    Parameters
    ----------
    path
        The HTML file.
    facts
        Rows for the closing table of inputs and settings.
    tables
        Any of `benchmarks` (from `tabulate`), `comparison` (from `compare`), `noise`, `simulation` and
        `simulation_noise` (both from `simulation`).

    Examples
    --------
    >>> import pymdr, tempfile
    >>> table = pymdr.study.simulation(50, 0, 1, methods="pca", n_genes=100, n_splits=1, n_jobs=1, progress=False)
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     pymdr.study.report(f"{folder}/study.html", simulation=table).name
    'study.html'
    """
    if not tables or not set(tables) <= set(TABLES):
        raise ValueError(f"Give one or more of the tables {', '.join(TABLES)}.")
    draw = {"noise": draw_noise, "simulation": draw_simulation, "simulation_noise": draw_simulation}
    content: dict[str, list[object]] = {name: [] for name in ("accuracies", "tests")}
    if "benchmarks" in tables:
        benchmarks = tables["benchmarks"]
        if "pca" in set(benchmarks["method"]) and benchmarks["method"].nunique() > 1 + len(BASELINES):
            draw["benchmarks"] = draw_comparison
        for (protocol, dim), cells in scored_reducers(benchmarks).groupby(["protocol", "dim"]):
            values = cells.pivot(index="method", columns="data", values="accuracy").rename(title_of)
            content["accuracies"].append(
                (
                    f"{protocol}, {dim_title(dim)}",
                    values.assign(**{"(mean)": values.mean(axis=1)}).sort_values("(mean)", ascending=False),
                )
            )
    if "comparison" in tables:
        content["tests"] = tables["comparison"].assign(title=lambda t: t["method"].map(title_of)).to_dict("records")
    figures = {name: draw[name](Figure(layout="constrained"), table) for name, table in tables.items() if name in draw}
    versions = ", ".join(f"{name} {version}" for name, version in library_versions().items())
    return write_page(
        "study.html",
        path,
        verdict=verdict(tables),
        figures=figures,
        facts={**(facts or {}), "Versions": versions},
        **content,
    )
