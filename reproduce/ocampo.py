"""Tables 1 to 3 of Ocampo et al. 2014, as Markdown: python reproduce/ocampo.py FOLDER

FOLDER holds golub.h5ad and shipp.h5ad; docs/reproductions.md says where to get them. Nothing here is tuned.
"""

import sys
from pathlib import Path

import numpy as np
import pandas as pd
from anndata import AnnData

import pymdr
from pymdr.scoring.labels import encode
from pymdr.scoring.splits import make_splits
from pymdr.selection.training import CLASSIFIERS

N_REPEATS = 50
LEUKAEMIA = {"components": [3, 11, 26], "threshold": 0.01}
LYMPHOMA = {"n_components": 4, "threshold": 0.006}


def show(title: str, table: pd.DataFrame) -> None:
    rows = [[table.index.name or "", *map(str, table.columns)], ["---"] * (table.shape[1] + 1)]
    rows += [[str(name), *map(str, values)] for name, values in table.iterrows()]
    print(f"\n{title}\n", *(f"| {' | '.join(row)} |" for row in rows), sep="\n")


def spread(values: np.ndarray, spec: str) -> list[str]:
    low, median, high = np.quantile(values, [0.05, 0.5, 0.95], axis=0)
    return [f"{m:{spec}} ({a:{spec}} to {b:{spec}})" for a, m, b in zip(low, median, high, strict=True)]


def accuracies(title: str, adata: AnnData, **options: object) -> None:
    # The paper counts every sample as independent.
    result = pymdr.tl.evaluate_selection(adata, "class", n_splits=N_REPEATS, groups="none", **options)
    cells = result.summary().groupby(["n_components", "classifier"])["accuracy"]
    table = cells.agg(lambda values: " / ".join(f"{100 * value:.0f}" for value in values)).unstack()
    show(
        f"{title}: accuracy with all genes / PCA selection / F-test",
        table[list(CLASSIFIERS)].rename(columns=CLASSIFIERS),
    )
    print(f"\n{result}")


def published_tables(folder: Path) -> None:
    golub, shipp = (pymdr.read(folder / f"{name}.h5ad") for name in ("golub", "shipp"))
    training = golub[golub.obs["split"] == "train"]
    leukaemia = pymdr.PCAGeneSelector(**LEUKAEMIA).fit(training.X, training.obs["class"])
    order = np.argsort(-np.abs(leukaemia.coef_[0])) + 1
    print(f"Leukaemia: {len(order)} components, by falling coefficient {order.tolist()}")
    print(f"Genes passing in 0 to 3 components: {np.bincount(leukaemia.n_passed_).tolist()}")

    labels = encode(shipp.obs["class"], shipp.n_obs)
    splits = make_splits(labels, np.arange(shipp.n_obs), N_REPEATS, np.random.default_rng(0), train_size=11)
    fits = [pymdr.PCAGeneSelector(**LYMPHOMA).fit(shipp.X[s.train], labels.codes[s.train]) for s in splits]
    print(f"\nLymphoma, median (5% to 95%) of {N_REPEATS} splits")
    print("Components:", *spread(np.array([[fit.coef_.size] for fit in fits]), ".0f"))
    print("Four largest coefficients:", spread(np.array([np.sort(abs(f.coef_[0]))[:-5:-1] for f in fits]), ".2f"))
    print("Times kept:", pd.Series(np.concatenate([fit.components_ for fit in fits])).value_counts().to_dict())
    print("Genes passing in 0 to 4:", spread(np.array([np.bincount(fit.n_passed_) for fit in fits]), ".0f"))

    accuracies("Lymphoma", shipp, train_size=11, balanced=False, **LYMPHOMA)
    accuracies("Leukaemia, the paper's components", golub, split="split", balanced=False, **LEUKAEMIA)


def hard_case() -> None:
    """The default selection, where the classes differ in few genes."""
    hard = pymdr.datasets.all_leukemia()
    hard = hard[(hard.obs["class"] == "B") & hard.obs["mol.biol"].isin(["BCR/ABL", "NEG"])].copy()
    hard.obs["class"] = hard.obs["mol.biol"]
    accuracies(f"BCR/ABL against NEG, {hard.n_obs} samples", hard)
    columns = {}
    for name, select in {"All genes": None, "Default selection": True}.items():
        summary = pymdr.tl.benchmark(hard, "class", ["pca", "isomap", "lle"], 2, N_REPEATS, select=select).summary()
        columns[name] = {
            r.method: f"{r.balanced_accuracy:.0%} ({r.ci_low:.0%} to {r.ci_high:.0%})" for r in summary.itertuples()
        }
    show("BCR/ABL against NEG: balanced accuracy in 2-D", pd.DataFrame(columns))


if __name__ == "__main__":
    published_tables(Path(sys.argv[1]))
    hard_case()
