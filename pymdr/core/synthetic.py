"""Artificial data: block-correlated expression values and the Swiss roll."""

import numpy as np

from pymdr._support.checks import real_number, whole_number
from pymdr._support.memory import require_memory
from pymdr._support.wording import spelling
from pymdr.core import Array


def simulate_expression(
    n_samples: int,
    n_genes: int,
    n_diff_genes: int,
    block_size: int,
    cov_within: float,
    cov_between: float,
    shift: float,
    n_diff_samples: int | None,
    rng: np.random.Generator,
) -> tuple[Array, Array, Array]:
    """Return the matrix, and masks of the shifted samples and genes."""
    n_samples = whole_number("n_samples", n_samples, 1)
    n_genes = whole_number("n_genes", n_genes, 1)
    n_diff_genes = whole_number("n_diff_genes", n_diff_genes, 0, n_genes)
    n_diff_samples = n_samples // 2 if n_diff_samples is None else n_diff_samples
    n_diff_samples = whole_number("n_diff_samples", n_diff_samples, 0, n_samples)
    block_size = whole_number("block_size", block_size, 1)
    within, between = (
        real_number("cov_within", cov_within, -1, 1),
        real_number("cov_between", cov_between, -1, 1),
    )
    shift = real_number("shift", shift)
    require_memory(2 * n_samples * n_genes, f"A {n_samples:,} x {n_genes:,} matrix", "Ask for a smaller one.")

    matrix = _correlated_normals(n_samples, n_genes, block_size, within, between, rng)
    is_shifted_gene = np.zeros(n_genes, dtype=bool)
    is_shifted_gene[rng.choice(n_genes, n_diff_genes, replace=False)] = True
    matrix[:n_diff_samples, is_shifted_gene] += shift
    return matrix, np.arange(n_samples) < n_diff_samples, is_shifted_gene


def _correlated_normals(
    n_samples: int, n_genes: int, block_size: int, within: float, between: float, rng: np.random.Generator
) -> Array:
    """Multiply white noise by the square root of the covariance matrix, one eigenspace at a time.

    The eigenspaces are the contrasts inside blocks, those among blocks, those among the loose genes past the
    last whole block, and the plane of the two overall means. Unlike a sum of independent factors, this
    also serves negative covariances.
    """
    n_blocks, n_loose = divmod(n_genes, block_size)
    sizes = np.array([n_blocks * block_size, n_loose])

    def root(eigenvalue: float, multiplicity: int) -> float:
        if multiplicity > 0 and eigenvalue < -1e-9:
            name_within, name_between = spelling().option("cov_within"), spelling().option("cov_between")
            raise ValueError(
                f"{name_within} = {within:g} and {name_between} = {between:g} are no valid covariances for "
                f"{n_genes:,} genes in blocks of {block_size}. Any 0 <= {name_between} <= {name_within} <= 1 is."
            )
        return float(np.sqrt(max(eigenvalue, 0.0)))

    among_blocks = 1 - within + (within - between) * block_size
    of_means = np.diag(np.array([among_blocks, 1 - between]) * (sizes > 0))
    values, vectors = np.linalg.eigh(of_means + between * np.sqrt(np.outer(sizes, sizes)))
    root_of_means = vectors * [root(value, 1) for value in values] @ vectors.T
    inside_scale = root(1 - within, n_blocks * (block_size - 1))
    block_scale, loose_scale = root(among_blocks, n_blocks - 1), root(1 - between, n_loose - 1)

    matrix = rng.standard_normal((n_samples, n_genes))
    blocked, loose = matrix[:, : sizes[0]], matrix[:, sizes[0] :]
    counts = np.maximum(sizes, 1)
    means = np.column_stack([blocked.sum(axis=1), loose.sum(axis=1)]) / counts
    new_means = (means * np.sqrt(counts)) @ root_of_means / np.sqrt(counts)
    blocks = blocked.reshape(n_samples, n_blocks, block_size)  # a view: only the last axis is split
    block_means = blocks.mean(axis=2)
    blocks *= inside_scale
    blocks += (block_scale * (block_means - means[:, :1]) + new_means[:, :1] - inside_scale * block_means)[..., None]
    loose[:] = loose_scale * (loose - means[:, 1:]) + new_means[:, 1:]
    return matrix


def swiss_roll(n_samples: int, height: float, rng: np.random.Generator) -> tuple[Array, Array]:
    """Return the n x 3 points and each one's angle along the roll."""
    n_samples = whole_number("n_samples", n_samples, 1)
    height = real_number("height", height, 0)
    angle = 1.5 * np.pi * (1 + 2 * rng.random(n_samples))
    return np.column_stack([angle * np.cos(angle), height * rng.random(n_samples), angle * np.sin(angle)]), angle
