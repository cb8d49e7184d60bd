"""How many planted genes the default selection finds, beside an F-test: python reproduce/planted_genes.py"""

from dataclasses import dataclass

import numpy as np
from sklearn.feature_selection import f_classif

import pymdr

N_SETS = 30


@dataclass(frozen=True)
class Design:
    title: str
    sizes: tuple[int, ...]
    n_genes: int
    n_planted: int
    shift: float
    n_factors: int = 0  # of variation that has nothing to do with the classes
    factor_size: float = 0.0

    def draw(self, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
        """Standard normal genes; each of the first `n_planted` is shifted in one class."""
        codes = np.repeat(np.arange(len(self.sizes)), self.sizes)
        X = rng.normal(size=(len(codes), self.n_genes))
        X[:, : self.n_planted] += self.shift * (codes[:, None] == np.arange(self.n_planted) % len(self.sizes))
        batches = rng.integers(2, size=(len(codes), self.n_factors))
        return X + self.factor_size * batches @ rng.normal(size=(self.n_factors, self.n_genes)), codes


DESIGNS = [
    Design("20 of 200 shifted by 3, 8 against 8", (8, 8), 200, 20, 3),
    Design("50 of 5,000 by 1, 20 against 20", (20, 20), 5000, 50, 1),
    Design("50 of 2,000 by 2, 15 against 15, ten other factors", (15, 15), 2000, 50, 2, 10, 0.5),
    Design("50 of 2,000 by 2, 15 against 15, a strong batch", (15, 15), 2000, 50, 2, 1, 3),
    Design("40 of 2,000 by 2, four classes of 10", (10, 10, 10, 10), 2000, 40, 2),
    Design("30 of 1,000 by 1.5, 90 against 10", (90, 10), 1000, 30, 1.5),
    Design("20 of 2,000 by 4, 4 against 4", (4, 4), 2000, 20, 4),
    Design("None of 2,000, 10 against 10", (10, 10), 2000, 20, 0),
]


def found(design: Design, rng: np.random.Generator) -> list[int]:
    X, codes = design.draw(rng)
    selector = pymdr.PCAGeneSelector().fit(X, codes)
    f_ranks = np.argsort(np.argsort(-f_classif(X, codes)[0])) + 1
    planted, length = design.n_planted, selector.get_support().sum()
    ours, theirs = selector.ranking_[:planted], f_ranks[:planted]
    return [sum(ours <= planted), sum(theirs <= planted), length, sum(ours <= length), sum(theirs <= length)]


if __name__ == "__main__":
    print("| Planted genes | Found with `n_genes` | by the F-test | Default length | Found | by the F-test |")
    print("|---|---|---|---|---|---|")
    for design in DESIGNS:
        rng = np.random.default_rng(0)
        means = np.mean([found(design, rng) for _ in range(N_SETS)], axis=0)
        print(f"| {design.title} |", " | ".join(f"{mean:.1f}" for mean in means), "|")
