"""The selection in many subsets of the samples, as resamples and splits need it.

The default rule needs of a subset only its Gram matrix, and then one weighted sum of the samples. So two passes over
the genes serve a whole batch of subsets, and no subset is ever copied out.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import TypeVar

import joblib
import numpy as np

from pymdr._support.compiled import compiled
from pymdr._support.progress import bar, showing_progress
from pymdr._support.runner import Runner
from pymdr._support.threads import one_thread
from pymdr._support.wording import spelled_as, spelling
from pymdr.core import Array
from pymdr.core.geometry import Geometry
from pymdr.core.samples import Samples, is_in_memory
from pymdr.reducers import get_method
from pymdr.selection.components import default_length, label_directions
from pymdr.selection.f_test import FTest, class_contrasts, count_independent, highest, sums_of_units
from pymdr.selection.options import Rule

Item = TypeVar("Item")
Result = TypeVar("Result")

_BATCH = 10
_MOST_SAMPLES = 1500  # a batch holds a Gram matrix for each subset
_BLOCK_VALUES = 2**17  # a block and its standardised copy stay in the cache
_VERY_MANY_GENES = 100_000
_CONSTANT = 1e-13  # a variance this small, for the mean square, is rounding


@dataclass(frozen=True)
class SubsetSelection:
    support: Array
    # Only for a split:
    f_support: Array | None
    sq_distances: Array | None  # among all samples, with the genes scaled as in the subset


def shares_passes(samples: Samples, rule: Rule) -> bool:
    """Whether `select_in_subsets` serves these data and this rule."""
    return not rule.is_papers and samples.n_samples <= min(samples.n_genes, _MOST_SAMPLES)


def in_batches(
    work: Callable[[Sequence[Item]], list[Result]], items: Sequence[Item], n_jobs: int | None, description: str
) -> list[Result]:
    """The results for all items. Threads share the matrix, where processes would each get a copy."""
    front_end, n_threads = spelling(), Runner(n_jobs).n_cores

    def quietly(batch: Sequence[Item]) -> list[Result]:
        with spelled_as(front_end), showing_progress(False):
            return work(batch)

    batches = [items[start : start + _BATCH] for start in range(0, len(items), _BATCH)]
    with one_thread():
        parallel = joblib.Parallel(n_threads, require="sharedmem", return_as="generator", batch_size=1)
        finished = parallel(joblib.delayed(quietly)(batch) for batch in batches)
        return [result for results in bar(description, finished, len(batches)) for result in results]


def select_in_subsets(
    samples: Samples, codes: Array, subsets: Sequence[Array], rule: Rule, groups: Array | None = None
) -> list[SubsetSelection]:
    """What `select` gives on each subset of the rows. With `groups` they are the training parts of splits.

    Without, they are resamples, which only count how often a gene returns: the rule must fix the list's length, and
    the products have single precision.
    """
    is_split, everyone = groups is not None, np.arange(samples.n_samples)
    measured = [everyone if is_split else rows for rows in subsets]
    # Products in single precision take half the time, and over very many genes their rounding averages out.
    precision = np.float64 if is_split and samples.n_genes < _VERY_MANY_GENES else np.float32
    grams, inverse_variances = _grams(samples, subsets, measured, rule.standardize, precision)
    all_sq_distances = [np.maximum(gram.diagonal()[:, None] + gram.diagonal() - 2 * gram, 0) for gram in grams]

    n_classes = len(np.unique(codes[subsets[0]]))
    weights = np.zeros((2 if is_split else 1, len(subsets), n_classes, samples.n_samples))
    for place, (rows, sq_distances) in enumerate(zip(subsets, all_sq_distances, strict=True)):
        geometry = Geometry(sq_distances[np.ix_(rows, rows)] if is_split else sq_distances)
        pca = get_method("pca").fit_available(geometry, {"n_components": len(rows) - 1})
        contrasts = class_contrasts(codes[rows])
        weights[0, place][:, rows] = label_directions(pca, contrasts).directions.T
        if is_split:
            weights[1, place][:, rows] = contrasts.T
    squares = _squared_sums(samples, subsets, weights)
    squares[0 if rule.standardize else 1 :] *= inverse_variances  # the F-test always standardises

    if groups is None:
        assert rule.n_genes is not None
        return [SubsetSelection(highest(scores, rule.n_genes), None, None) for scores in squares[0]]
    selections = []
    for rows, sq_distances, scores, between in zip(subsets, all_sq_distances, *squares, strict=True):
        n_independent, total = count_independent(codes[rows], groups[rows]), np.full(len(between), len(rows) - 1.0)
        if n_independent < len(rows):
            between, total = sums_of_units(samples.part(rows), codes[rows], groups[rows])
        f_test = FTest(np.minimum(between / np.maximum(total, 1e-12), 1), n_classes, n_independent)
        length = rule.n_genes or default_length(f_test)
        selections.append(SubsetSelection(highest(scores, length), highest(f_test.shares, length), sq_distances))
    return selections


def _centred_blocks(samples: Samples, subsets: Sequence[Array]) -> Iterator[tuple[slice, Array]]:
    """The genes and their values, in blocks that stay in the cache."""
    # Centred on samples that some subset uses: an outlier that none uses must not cost their digits.
    centring = _averaging(samples.n_samples, subsets).mean(axis=0)
    in_cache = max(_BLOCK_VALUES // samples.n_samples, 512)
    for genes, block in samples.column_blocks(in_cache if is_in_memory(samples.matrix) else None):
        block -= centring @ block
        yield genes, block


def _averaging(n_samples: int, subsets: Sequence[Array]) -> Array:
    """Subsets x samples: the weights that give each subset's mean."""
    weights = np.zeros((len(subsets), n_samples))
    for place, rows in enumerate(subsets):
        weights[place, rows] = 1 / len(rows)
    return weights


def _grams(
    samples: Samples, subsets: Sequence[Array], measured: Sequence[Array], standardize: bool, precision: type
) -> tuple[list[Array], Array]:
    """For each subset, the Gram matrix of its `measured` rows, and one over the variance of each gene."""
    grams = [np.zeros((len(rows), len(rows))) for rows in measured]
    inverse_variances, averaging = np.empty((len(subsets), samples.n_genes)), _averaging(samples.n_samples, subsets)
    unbiased = np.array([[len(rows) / (len(rows) - 1)] for rows in subsets])
    for genes, block in _centred_blocks(samples, subsets):
        means, mean_squares = averaging @ block, averaging @ np.square(block)
        variances = mean_squares - np.square(means)
        variances[variances <= _CONSTANT * mean_squares] = np.inf
        inverse_variances[:, genes] = 1 / (unbiased * variances)
        factors = np.sqrt(inverse_variances[:, genes]) if standardize else np.ones_like(means)
        buffer: Array = np.empty((max(map(len, measured)), block.shape[1]), dtype=precision)
        for place, rows in enumerate(measured):
            scaled = buffer[: len(rows)]
            _scale_into(scaled, block, rows, means[place], factors[place])
            grams[place] += scaled @ scaled.T
    return grams, inverse_variances


@compiled
def _scale_into(scaled: Array, block: Array, rows: Array, means: Array, factors: Array) -> None:
    for place in range(len(rows)):
        source, target = block[rows[place]], scaled[place]
        for gene in range(len(source)):
            target[gene] = (source[gene] - means[gene]) * factors[gene]


def _squared_sums(samples: Samples, subsets: Sequence[Array], weights: Array) -> Array:
    """Kinds x subsets x genes: the squared weighted sums of the values, added over the classes.

    The weights sum to 0, so means drop out.
    """
    squares = np.empty((*weights.shape[:2], samples.n_genes))
    for genes, block in _centred_blocks(samples, subsets):
        sums = (weights.reshape(-1, samples.n_samples) @ block).reshape(*weights.shape[:3], -1)
        squares[:, :, genes] = np.einsum("kscg,kscg->ksg", sums, sums)
    return squares
