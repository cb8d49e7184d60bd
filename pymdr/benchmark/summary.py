"""A benchmark's scores, condensed into its ranking."""

import numpy as np
import pandas as pd

from pymdr.benchmark.pictures import Picture
from pymdr.benchmark.tables import BASELINES, parameter_columns
from pymdr.scoring.uncertainty import LEVEL, Evidence, holm

_NEARLY_BEST = 0.05


def summarise(
    scores: pd.DataFrame,
    indices: pd.DataFrame,
    evidence: Evidence,
    null: pd.DataFrame,
    n_null_splits: int,
    pictures: list[Picture],
) -> pd.DataFrame:
    """One row for each method and dimension, best first."""
    parameters = parameter_columns(scores)
    median_index = indices.groupby(["method", "dim"])["davies_bouldin"].quantile(0.5, interpolation="lower")
    cells = dict(iter(scores.groupby(["method", "dim"], sort=False)))
    drawn = {(picture.method, picture.dim): picture.params for picture in pictures}
    luckiest, rows = null.groupby("permutation")["balanced_accuracy"].max().to_numpy(), []
    for (method, dim), cell in cells.items():
        row = {"method": method, "dim": dim, "error": cell["error"].max()}
        scored = cell.dropna(subset="accuracy").set_index("split")
        row["n_splits"] = len(scored)
        if len(scored):
            balanced = scored["balanced_accuracy"]
            row["accuracy"], row["median_accuracy"] = scored["accuracy"].mean(), scored["accuracy"].median()
            row["balanced_accuracy"] = balanced.mean()
            row["ci_low"], row["ci_high"] = evidence.interval(balanced.to_numpy())
            row["p_vs_chance"] = evidence.p_above_chance(balanced.to_numpy())
            if len(null) and method not in BASELINES:
                # Against the best row of each permutation, which adjusts for their number (Westfall and Young).
                observed = balanced[balanced.index < n_null_splits].mean()
                row["p_permutation"] = (1 + np.sum(~(luckiest < observed - 1e-12))) / (1 + len(luckiest))
            if method != "pca" and method not in BASELINES and ("pca", dim) in cells:
                gains = (balanced - cells["pca", dim].set_index("split")["balanced_accuracy"]).dropna()
                if len(gains):
                    row["gain_over_pca"] = gains.mean()
                    row["p_vs_pca"] = evidence.p_gain(gains.to_numpy())
            row["davies_bouldin"] = median_index.to_dict().get((method, dim), np.nan)
            row["n_components"] = scored["n_components"].quantile(0.5, interpolation="lower")
            row.update(drawn.get((method, dim)) or _most_frequent(scored[parameters]))
        rows.append(row)
    columns = ["method", "dim", "balanced_accuracy", "ci_low", "ci_high", "accuracy", "median_accuracy"]
    columns += [
        "p_vs_chance",
        *(["p_permutation"] if len(null) else []),
        "gain_over_pca",
        "p_vs_pca",
        "davies_bouldin",
        "n_components",
        *parameters,
        "n_splits",
        "error",
    ]
    table = pd.DataFrame(rows).reindex(columns=columns)
    for column in ("p_vs_chance", "p_vs_pca"):
        table[column] = holm(table[column].to_numpy(dtype=float))
    # Of equal scores, the fewest dimensions come first: they are the easiest to look at.
    ranking = table[["balanced_accuracy", "accuracy", "n_components", "davies_bouldin"]].round(12)
    order = ranking.sort_values(list(ranking), ascending=[False, False, True, True], kind="stable").index
    return table.loc[order].reset_index(drop=True)


def plainest_of_the_best(rows: pd.DataFrame) -> pd.Series:
    """Of scored rows in their ranking's order, the one to show first: 2-D, and PCA, unless that costs accuracy."""
    best = rows.iloc[0]
    close = rows[rows["balanced_accuracy"] >= best["balanced_accuracy"] - _NEARLY_BEST]
    if best["p_vs_chance"] < LEVEL:
        close = close[close["p_vs_chance"] < LEVEL]
    lowest = close[close["n_components"] == close["n_components"].min()]
    return lowest.iloc[int((lowest["method"] == "pca").argmax())]


def _most_frequent(choices: pd.DataFrame) -> dict[str, float]:
    """The commonest combination. Of equally common values, as when σ follows each training part, the middle one."""
    for column in choices.dropna(axis=1, how="all"):
        commonest = choices[column].mode().quantile(0.5, interpolation="lower")
        choices = choices[choices[column] == commonest]
    return {name: values.iloc[0] for name, values in choices.items()}
