"""The HTML report of a study."""

from pathlib import Path

import pandas as pd
from matplotlib.figure import Figure

from pymdr._support.option_kinds import StrPath
from pymdr._support.wording import listing
from pymdr.benchmark.tables import BASELINES
from pymdr.benchmark.titles import dim_title, title_of
from pymdr.store.entries import library_versions
from pymdr.study.comparison import scored_reducers, study_findings
from pymdr.study.figures import draw_comparison, draw_noise, draw_scores, draw_simulation
from pymdr.viewer import Block, Chart, Column, Page, Section, Table, cite, p_value, software_sentence
from pymdr.viewer.answer import Answer
from pymdr.viewer.citations import cited_method

TABLES = ("benchmarks", "comparison", "noise", "simulation", "simulation_noise")
_BAND = "The line is the mean, and the band holds 95% of the simulated sets."
_SWEEPS = {
    "noise": (
        "Noise",
        draw_noise,
        "How the scores fall as random noise is added. The band is PCA's 95% interval, and the dashed line "
        "is guessing.",
    ),
    "simulation": ("Simulation: differential genes", draw_simulation, _BAND),
    "simulation_noise": ("Simulation: noise", draw_simulation, _BAND),
}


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
    return study_page(tables, facts or {}, Path(path).parent).write(path)


def study_page(tables: dict[str, pd.DataFrame], facts: dict[str, str], folder: Path) -> Page:
    """It links to those of the benchmarks' own reports that lie in the `folder`."""
    sections = []
    if "benchmarks" in tables:
        sections.append(_across_data(tables["benchmarks"], folder))
    if "comparison" in tables:
        sections.append(_tests(tables["comparison"]))
    for name, (title, draw, note) in _SWEEPS.items():
        if name in tables:
            sections.append(Section(title, [Chart(title, draw(Figure(layout="constrained"), tables[name]))], note))
    versions = library_versions()
    return Page(
        title="pymdr study",
        answer=Answer.of(study_findings(tables)),
        sections=sections,
        facts={**facts, "Versions": ", ".join(f"{name} {version}" for name, version in versions.items())},
        methods=" ".join([*_methods(tables), software_sentence(versions)]),
    )


def _across_data(benchmarks: pd.DataFrame, folder: Path) -> Section:
    scored, blocks = scored_reducers(benchmarks), list[Block]()
    if len(scored):
        note = "In the lowest dimension, with 95% intervals. The dashed line is guessing."
        blocks.append(Chart("Balanced accuracy", draw_scores(Figure(layout="constrained"), scored), note))
    data = benchmarks.reindex(columns=["data", "protocol", "chance", "p_value", "report"]).drop_duplicates(
        ["data", "protocol"]
    )
    data["report"] = [name if isinstance(name, str) and (folder / name).is_file() else "" for name in data["report"]]
    columns = [
        Column("data", "Data", link="report"),
        Column("protocol", "Protocol"),
        Column("chance", "Guessing", ".0%"),
        Column("p_value", "p, difference", p_value),
    ]
    blocks.append(Table("The data sets", data, columns))
    methods = set(benchmarks["method"]) - set(BASELINES)
    if "pca" in methods and len(methods) > 1:
        chart = draw_comparison(Figure(layout="constrained"), benchmarks)
        blocks.append(Chart("Gain over PCA", chart, "A dot is one data set; the bar is their mean."))
    for number, ((protocol, dim), cells) in enumerate(scored.groupby(["protocol", "dim"])):
        values = cells.pivot(index="method", columns="data", values="score").rename(title_of)
        values = values.assign(**{"(mean)": values.mean(axis=1)}).sort_values("(mean)", ascending=False)
        columns = [Column("(method)", "Method"), *(Column(name, str(name), ".1%") for name in values)]
        title = f"Balanced accuracy: {protocol}, {dim_title(dim)}"
        blocks.append(Table(title, values.rename_axis("(method)").reset_index(), columns, folded=number > 0))
    return Section("Across data sets", blocks)


def _tests(comparison: pd.DataFrame) -> Section:
    columns = [
        Column("protocol", "Protocol"),
        Column("measure", "Measure", lambda name: name.replace("_", " ")),
        Column("method", "Method", title_of),
        Column("n_better", "Better", "d"),
        Column("n_worse", "Worse", "d"),
        Column("median_difference", "Median difference", "+.3f"),
        Column("p", "p", p_value),
        Column("p_holm", "p, Holm", p_value),
    ]
    note = "On how many data sets each method is better and worse than PCA. Holm's p allows for the number of methods."
    return Section("Wilcoxon's test against PCA", [Table("Tests against PCA", comparison, columns)], note)


def _methods(tables: dict[str, pd.DataFrame]) -> list[str]:
    """All that the tables can tell; the number of splits and the grids are in each benchmark's own report."""
    names = dict.fromkeys(name for table in tables.values() for name in table["method"] if name not in BASELINES)
    protocols = [repr(name) for name in dict.fromkeys(p for table in tables.values() for p in table["protocol"])]
    sentences = [
        f"The embeddings of {listing([cited_method(name) for name in names])} were scored by the accuracy "
        f"of a Gaussian support vector machine {cite('bartenhagen')}, with the protocol set to {listing(protocols)}."
    ]
    if "comparison" in tables:
        sentences.append(
            f"Over {tables['comparison']['n_data'].max()} data sets, each method was compared with PCA by a two-sided "
            f"signed-rank test {cite('wilcoxon')}, adjusted for the number of methods {cite('holm')}."
        )
    if "noise" in tables:
        variances = _values(tables["noise"]["variance"])
        sentences.append(f"The values were scaled to [0, 1], and normal noise of variance {variances} was added.")
    for table in (tables[name] for name in ("simulation", "simulation_noise") if name in tables):
        noise = f", and noise of variance {_values(table['variance'])}" if table["variance"].any() else ""
        sentences.append(
            f"Data sets with {_values(table['n_diff_genes'])} differential genes{noise} were simulated, "
            f"{table['set'].nunique()} of each kind."
        )
    return sentences


def _values(column: pd.Series) -> str:
    return listing([f"{value:g}" for value in column.unique()])
