"""The options of the simulator."""

from dataclasses import dataclass

from pymdr._support.checks import Seed
from pymdr._support.option_kinds import Real, Whole
from pymdr._support.options import Options, option
from pymdr._support.shared_options import seed_option


@dataclass(frozen=True)
class SimulatorOptions(Options):
    n_samples: int = option(50, Whole(1), "Number of samples.")
    n_genes: int = option(10_000, Whole(1), "Number of genes.")
    n_diff_genes: int = option(200, Whole(0), "Number of genes, chosen at random, that differ between the classes.")
    block_size: int = option(50, Whole(1), "Genes in a block. Those past the last whole block belong to none.")
    cov_within: float = option(0.2, Real(-1, 1), "Covariance of two genes of one block.")
    cov_between: float = option(0.0, Real(-1, 1), "Covariance of any other two genes.")
    shift: float = option(0.6, Real(), "What is added to the differential genes in the cases.")
    n_diff_samples: int | None = option(
        None, Whole(0), "Number of cases, which come first; half of the samples by default."
    )
    rng: Seed = seed_option("the values")
