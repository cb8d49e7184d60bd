"""A study's answer in plain words."""

import numpy as np
import pandas as pd

from pymdr.benchmark.tables import BASELINES
from pymdr.report.benchmark.caveats import PAPER, listing
from pymdr.report.benchmark.titles import dim_title, title_of
from pymdr.scoring.uncertainty import LEVEL

_PARTS = {
    "benchmarks": "Mean accuracy over the data sets",
    "noise": "Accuracy under the strongest noise",
    "simulation": "Mean accuracy over all simulated sets",
    "simulation_noise": "Mean accuracy over all noisy simulated sets",
}


def scored_reducers(table: pd.DataFrame) -> pd.DataFrame:
    return table[~table["method"].isin(list(BASELINES))].astype({"dim": str}).dropna(subset="accuracy")


def verdict(tables: dict[str, pd.DataFrame]) -> list[str]:
    lines = _against_pca(tables["comparison"]) if "comparison" in tables else ["How the methods compare."]
    if any("paper" in set(table["protocol"]) for table in tables.values()):
        lines.append(PAPER)
    lines += _notes(tables)
    for name, words in _PARTS.items():
        if name in tables:
            by_protocol = scored_reducers(tables[name]).groupby("protocol", sort=False)
            lines += [_scores(words, str(protocol), cells, name == "noise") for protocol, cells in by_protocol]
    return lines


def _against_pca(comparison: pd.DataFrame) -> list[str]:
    tests = comparison.query("measure == 'median_accuracy'")
    fair = tests[tests["protocol"] != "paper"]
    tests = tests if fair.empty else fair
    winners = tests[(tests["p_holm"] < LEVEL) & (tests["median_difference"] > 0)]["method"].unique()
    who = listing([title_of(method) for method in winners]) if len(winners) else "no method"
    verb = "classify" if len(winners) > 1 else "classifies"
    n_data = tests["n_data"].max()
    lines = [f"Across {n_data} data sets, {who} {verb} significantly better than PCA."]
    if 2.0 ** (1 - n_data) * tests["method"].nunique() >= LEVEL:
        lines.append(
            "With so few data sets no adjusted p-value can fall below 0.05, so that says little; see the differences."
        )
    return lines


def _notes(tables: dict[str, pd.DataFrame]) -> list[str]:
    """Each benchmark's caveats once, under the name of its data and, where it matters, of its protocol."""
    protocols: dict[tuple[str, str], list[str]] = {}
    for table in tables.values():
        rows = table.reindex(columns=["data", "protocol", "notes"]).fillna("").drop_duplicates()
        for data, protocol, notes in rows.itertuples(index=False):
            for note in notes.splitlines():
                protocols.setdefault((data, note), []).append(protocol)
    all_protocols = {protocol for table in tables.values() for protocol in table["protocol"]}
    lines = []
    for (data, note), holds_under in protocols.items():
        scope = [data] if data else []
        if set(holds_under) != all_protocols:
            scope += dict.fromkeys(holds_under)
        if note != PAPER:
            lines.append(f"{', '.join(scope)}: {note}" if scope else note)
    return lines


def _scores(words: str, protocol: str, cells: pd.DataFrame, at_strongest_noise: bool) -> str:
    """The two highest mean accuracies and PCA's, in the lowest dimension."""
    dim = min(cells["dim"], key=lambda dim: (len(dim), dim))
    cells = cells[cells["dim"] == dim]
    if at_strongest_noise:
        cells = cells[cells["variance"] == cells["variance"].max()]
    means = cells.groupby("method")["accuracy"].mean().sort_values(ascending=False)
    shown = means[(np.arange(len(means)) < 2) | (means.index == "pca")]
    leaders = listing([f"{title_of(method)} {accuracy:.0%}" for method, accuracy in shown.items()])
    line = f"{words} ({protocol}, {dim_title(dim)}): {leaders}."
    if "p_value" in cells and (cells["p_value"] >= LEVEL).any():
        names = cells.loc[cells["p_value"] >= LEVEL, "data"].unique().tolist() if "data" in cells else []
        where = f" in {listing(names)}" if names else ""
        line += f" No difference between the classes was found{where}, so the order there means nothing."
    return line
