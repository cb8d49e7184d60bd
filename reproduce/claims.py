"""How often the benchmark claims a difference, on noise and on planted effects: python reproduce/claims.py

Prints the table of docs/benchmark.md. Only PCA competes, which keeps the run short. The permutation test does not
depend on the methods, and the test of accuracies is adjusted for their number.
"""

from collections.abc import Callable

import numpy as np
from anndata import AnnData
from joblib import Parallel, delayed

import pymdr
from pymdr.core import Array

N_NOISE_SETS = 1000
N_PLANTED_SETS = 100
N_GENES = 500
SIZES = [(4, 4), (8, 8), (30, 6), (100, 20)]

Effect = Callable[[Array, Array, np.random.Generator], None]


def shift(n_genes: int, size: float) -> Effect:
    def plant(X: Array, is_case: Array, rng: np.random.Generator) -> None:
        X[is_case, :n_genes] += size

    return plant


def ring(X: Array, is_case: Array, rng: np.random.Generator) -> None:
    """The cases lie on a circle around the controls, in the plane of two groups of 50 genes."""
    angles = rng.uniform(0, 2 * np.pi, is_case.sum())
    X[is_case, :100] += 1.5 * np.repeat(np.column_stack([np.cos(angles), np.sin(angles)]), 50, axis=1)


EFFECTS = {
    "50 genes shifted by 0.5": shift(50, 0.5),
    "50 genes shifted by 1": shift(50, 1.0),
    "2 genes shifted by 3": shift(2, 3.0),
    "A ring around the other class": ring,
}


def share_claimed(sizes: tuple[int, int], effect: Effect, n_sets: int) -> float:
    is_case, n_claims = np.repeat([False, True], sizes), 0
    for number in range(n_sets):
        rng = np.random.default_rng([*sizes, number])
        X = rng.standard_normal((len(is_case), N_GENES))
        effect(X, is_case, rng)
        result = pymdr.tl.benchmark(AnnData(X), is_case, "pca", 2, n_splits=5, rng=number, n_jobs=1, progress=False)
        n_claims += result.p_value < 0.05
    return n_claims / n_sets


def print_row(cells: list[str]) -> None:
    print("| " + " | ".join(cells) + " |", flush=True)


if __name__ == "__main__":
    print_row(["Classes", "Noise", *EFFECTS])
    print_row(["---"] * (2 + len(EFFECTS)))
    cells = [(shift(0, 0.0), N_NOISE_SETS), *((effect, N_PLANTED_SETS) for effect in EFFECTS.values())]
    jobs = (delayed(share_claimed)(sizes, effect, n_sets) for sizes in SIZES for effect, n_sets in cells)
    shares = Parallel(-1, return_as="generator")(jobs)
    for sizes in SIZES:
        false_claims, *powers = (next(shares) for _ in cells)
        print_row([f"{sizes[0]} against {sizes[1]}", f"{false_claims:.1%}", *(f"{power:.0%}" for power in powers)])
