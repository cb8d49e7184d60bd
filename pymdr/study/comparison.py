"""Comparing methods across data sets, and what the tables of a study come to."""

from collections.abc import Iterator, Mapping
from itertools import product
from math import isnan

import numpy as np
import pandas as pd
from scipy import stats

from pymdr._support.wording import listing
from pymdr.benchmark.result import BenchmarkResult
from pymdr.benchmark.tables import BASELINES
from pymdr.benchmark.titles import place, title_of
from pymdr.benchmark.verdict import NothingScored, PaperProtocol
from pymdr.findings import Check, ColumnNames, Finding, Size, Status, Words, finding
from pymdr.findings.values import Note
from pymdr.scoring.uncertainty import LEVEL, holm

_MEASURES = {"median_accuracy": 1, "davies_bouldin": -1}  # and which way is better

_PARTS = {
    "benchmarks": "over the data sets",
    "noise": "under the strongest noise",
    "simulation": "over all simulated sets",
    "simulation_noise": "over all noisy simulated sets",
}


def tabulate(results: Mapping[str, BenchmarkResult]) -> pd.DataFrame:
    """The summaries of benchmarks, by the names of their data sets, as one table with `data` and `protocol`.

    Examples
    --------
    >>> import pymdr
    >>> adata = pymdr.datasets.simulate(12, 200, 50, shift=3)
    >>> result = pymdr.tl.benchmark(adata, "class", "pca", 2, n_splits=2, n_jobs=1, progress=False)
    >>> set(tabulate({"simulated": result})["data"])
    {'simulated'}
    """
    if not results or not all(isinstance(result, BenchmarkResult) for result in results.values()):
        raise ValueError("Give one or more results of benchmarks with classes, by name.")
    tables = {name: annotated_summary(result) for name, result in results.items()}
    return pd.concat(tables, names=["data", None]).reset_index("data").reset_index(drop=True)


def annotated_summary(result: BenchmarkResult) -> pd.DataFrame:
    """The summary with its `protocol`, the `chance` of guessing, its `p_value` and its caveats, one to a line of
    `notes`.
    """
    notes = [caveat.words().sentence for caveat in result.caveats() if caveat.check != Check.DETAIL]
    table = result.summary().assign(
        chance=result.evidence.chance, p_value=result.p_value, notes="\n".join(filter(None, notes))
    )
    table.insert(0, "protocol", result.about["protocol"])
    return table


def compare(results: Mapping[str, BenchmarkResult] | pd.DataFrame, dim: int = 2) -> pd.DataFrame:
    """Wilcoxon's signed-rank test of each method against PCA, on median accuracy and on the Davies-Bouldin index.

    Parameters
    ----------
    results
        Benchmarks of two or more data sets by name, or their table from `tabulate`.
    dim
        The dimension to compare in.

    Returns
    -------
    One row for each protocol, measure and method: on how many data sets it is better and worse than PCA, the median
    difference, and the two-sided `p` with its adjustment for the number of methods, `p_holm`.

    Examples
    --------
    >>> table = pd.DataFrame({"data": list("aabb"), "method": ["pca", "lle"] * 2, "median_accuracy": [0.7, 0.9] * 2})
    >>> compare(table.assign(protocol="nested", dim=2, davies_bouldin=1.0))["n_better"].tolist()
    [2, 0]
    """
    table = results if isinstance(results, pd.DataFrame) else tabulate(results)
    table = table[(table["dim"].astype(str) == str(dim)) & ~table["method"].isin(list(BASELINES))]
    if table["data"].nunique() < 2 or table["method"].nunique() < 2 or "pca" not in set(table["method"]):
        raise ValueError(f"A comparison needs two or more data sets, with PCA and another method in dimension {dim}.")
    parts = []
    for (protocol, cells), (measure, direction) in product(table.groupby("protocol", sort=False), _MEASURES.items()):
        values, rows = cells.pivot(index="data", columns="method", values=measure), []
        for method in (method for method in values if method != "pca"):
            differences = (values[method] - values["pca"]).round(12).dropna().to_numpy()
            gains = direction * np.nan_to_num(differences[differences != 0])
            rows.append(
                {
                    "protocol": protocol,
                    "measure": measure,
                    "method": method,
                    "n_data": len(differences),
                    "n_better": int((gains > 0).sum()),
                    "n_worse": int((gains < 0).sum()),
                    "median_difference": np.median(differences) if len(differences) else np.nan,
                    "p": stats.wilcoxon(gains).pvalue if len(gains) > 1 else 1.0,
                }
            )
        part = pd.DataFrame(rows)
        parts.append(part.assign(p_holm=holm(part["p"].to_numpy())))
    return pd.concat(parts, ignore_index=True)


def scored_reducers(table: pd.DataFrame) -> pd.DataFrame:
    """With the balanced accuracy as `score`. A simulation's two classes are equal, so its accuracy is that."""
    defaults = {"balanced_accuracy": table["accuracy"], "chance": np.nan if "balanced_accuracy" in table else 0.5}
    table = table.assign(**{name: values for name, values in defaults.items() if name not in table})
    table = table.assign(score=table["balanced_accuracy"]).astype({"dim": str})
    return table[~table["method"].isin(list(BASELINES))].dropna(subset="score")


def study_findings(tables: Mapping[str, pd.DataFrame]) -> list[Finding]:
    found = [_against_pca(tables["comparison"])] if "comparison" in tables else []
    for name in (name for name in _PARTS if name in tables):
        found += [
            _scores(name, str(protocol), cells)
            for protocol, cells in scored_reducers(tables[name]).groupby("protocol", sort=False)
        ]
    found = found or [NothingScored(status=Status.STOP)]
    if any("paper" in set(table["protocol"]) for table in tables.values()):
        found.append(PaperProtocol())
    return found + list(_notes(tables))


def _against_pca(comparison: pd.DataFrame) -> Finding:
    tests = comparison.query("measure == 'median_accuracy'")
    fair = tests[tests["protocol"] != "paper"]
    tests = tests if fair.empty else fair
    winners, n_data = (
        tests[(tests["p_holm"] < LEVEL) & (tests["median_difference"] > 0)]["method"].unique(),
        tests["n_data"].max(),
    )
    is_too_few = 2.0 ** (1 - n_data) * tests["method"].nunique() >= LEVEL
    return AcrossData(tuple(winners), n_data, status=Status.LOOK if is_too_few else Status.FINE)


def _scores(part: str, protocol: str, cells: pd.DataFrame) -> Finding:
    """The two highest means and PCA's, in the lowest dimension."""
    dim = min(cells["dim"], key=lambda dim: (len(dim), dim))
    cells = cells[cells["dim"] == dim]
    if part == "noise":
        cells = cells[cells["variance"] == cells["variance"].max()]
    means = cells.groupby("method")["score"].mean().sort_values(ascending=False)
    shown = means[(np.arange(len(means)) < 2) | (means.index == "pca")]
    without_difference = cells[cells.get("p_value", cells["score"] * 0) >= LEVEL]
    status, data = (
        Status.LOOK if len(without_difference) else Status.FINE,
        tuple(dict.fromkeys(without_difference.get("data", ()))),
    )
    scores, chance = shown.to_dict(), cells["chance"].mean()
    return MeanScores(data, dim, _PARTS[part], protocol, tuple(scores), scores, chance, status=status)


def _notes(tables: Mapping[str, pd.DataFrame]) -> Iterator[Finding]:
    """Each benchmark's caveats once, under the names of its data. That of the paper's protocol is said for all."""
    rows = pd.concat([table.reindex(columns=["data", "protocol", "notes"]) for table in tables.values()]).astype(object)
    rows = rows.where(rows.notna(), "")
    data_of: dict[str, dict[str, None]] = {}
    for data, protocol, notes in rows.drop_duplicates().itertuples(index=False):
        for note in notes.splitlines()[protocol == "paper" :]:
            data_of.setdefault(note, {})[data] = None
    for note, data in data_of.items():
        yield Note(f"{', '.join(data)}: {note}" if any(data) else note)


@finding("across_data", Check.METHODS, is_answer=True)
class AcrossData(Finding):
    winners: tuple[str, ...]
    n_data: Size

    def words(self) -> Words:
        who = listing([title_of(method) for method in self.winners]) if self.winners else "no method"
        verb = "classify" if len(self.winners) > 1 else "classifies"
        sentence = f"Across {self.n_data:.0f} data sets, {who} {verb} significantly better than PCA."
        return Words(f"{sentence} With so few, none could, so that says little." if self.is_urgent else sentence)


@finding("mean_scores", Check.METHODS, is_answer=True)
class MeanScores(Finding):
    without_difference: ColumnNames  # the data sets whose classes do not differ
    dim: str
    part: str
    protocol: str
    methods: tuple[str, ...]
    scores: dict[str, float]
    chance: float

    def words(self) -> Words:
        leaders = listing([f"{title_of(method)} {score:.0%}" for method, score in self.scores.items()])
        sentence = f"Balanced accuracy {self.part} ({self.protocol}, {place(self.dim)}): {leaders}"
        sentence += "." if isnan(self.chance) else f", where guessing gives {self.chance:.0%}."
        if self.is_urgent:
            where = f" in {listing(self.without_difference)}" if self.without_difference else ""
            sentence += f" No difference between the classes was found{where}, so the order there means nothing."
        return Words(sentence)
