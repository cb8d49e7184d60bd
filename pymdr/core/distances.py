"""Exact distances between samples: from inner products, as a search for neighbours, or as the user gives them."""

from collections.abc import Iterator

import numpy as np
from scipy import sparse

from pymdr._support.progress import in_steps
from pymdr._support.wording import spelling
from pymdr.core import Array
from pymdr.core.samples import BLOCK_SIZE, PRECOMPUTED, Samples

# |a|² + |b|² − 2a·b loses as many digits as the norms exceed the distance.
TOLERABLE_OFFSET = 2e3  # mean norm² over mean distance²; beyond it, centre the genes first
_CLOSE_PAIR = 1e-6  # a pair this close, for its norms, is measured by subtraction
_ROUNDING = 1e-28  # a pair this close differs only by the rounding of its values

_HELD_VALUES = 2**24  # of the searched samples at a time
_QUERIES = 8192

_GIVEN_ROUNDING = 1e-6  # of the largest distance, as float32 or a file's six digits leave it


def pairwise_sq_distances(samples: Samples) -> Array:
    """Return the n x n squared distances. Identical samples are exactly 0 apart."""
    with np.errstate(invalid="ignore", over="ignore"):
        if (matrix := samples.direct) is not None:
            products = matrix @ matrix.T
            norms = raw_norms = products.diagonal().copy()
            samples.check_sums(norms)
        if matrix is None or norms.mean() > TOLERABLE_OFFSET * 2 * (norms.mean() - products.mean()):
            products = np.zeros((samples.n_samples,) * 2)
            centre_norm = 0.0
            for _, block in samples.column_blocks():
                centre = block.mean(axis=0)
                centre_norm += centre @ centre
                block -= centre
                products += block @ block.T
            norms = products.diagonal().copy()
            raw_norms = norms + centre_norm
            samples.check_sums(norms)
    sq, close = _from_products(products, norms, norms)
    rows, columns = np.nonzero(np.triu(close, 1))
    sq[rows, columns] = sq[columns, rows] = _by_subtraction(samples, samples, rows, columns, raw_norms)
    np.fill_diagonal(sq, 0.0)
    return sq


def cross_sq_distances(new: Samples, reference: Samples) -> Array:
    """Return the squared distances from each new sample (rows) to each reference sample."""
    products = np.zeros((new.n_samples, reference.n_samples))
    new_norms, norms, centre_norm = np.zeros(new.n_samples), np.zeros(reference.n_samples), 0.0
    with np.errstate(invalid="ignore", over="ignore"):
        for new_block, block in _paired_blocks(new, reference):
            centre = block.mean(axis=0)
            centre_norm += centre @ centre
            new_block, block = new_block - centre, block - centre
            products += new_block @ block.T
            new_norms += np.einsum("ij,ij->i", new_block, new_block)
            norms += np.einsum("ij,ij->i", block, block)
    new.check_sums(new_norms)
    sq, close = _from_products(products, new_norms, norms)
    rows, columns = np.nonzero(close)
    sq[rows, columns] = _by_subtraction(new, reference, rows, columns, new_norms + centre_norm)
    return sq


def _from_products(products: Array, row_norms: Array, column_norms: Array) -> tuple[Array, Array]:
    """Turn inner products into squared distances, in place, and flag those that lost their digits."""
    scale = np.add.outer(row_norms, column_norms)
    products *= -2.0
    products += scale
    scale *= _CLOSE_PAIR
    return products, products <= scale


def _paired_blocks(first: Samples, second: Samples) -> Iterator[tuple[Array, Array]]:
    width = min(first.block_width, second.block_width)
    for (_, left), (_, right) in zip(first.column_blocks(width), second.column_blocks(width), strict=True):
        yield left, right


def _by_subtraction(first: Samples, second: Samples, rows: Array, columns: Array, row_norms: Array) -> Array:
    sq = np.zeros(len(rows))
    if len(rows):
        for left, right in _paired_blocks(first, second):
            step = max(BLOCK_SIZE // left.shape[1], 1)
            for start in range(0, len(rows), step):
                part = slice(start, start + step)
                difference = left[rows[part]] - right[columns[part]]
                sq[part] += np.einsum("ij,ij->i", difference, difference)
    return np.where(sq > _ROUNDING * row_norms[rows], sq, 0.0)


def exact_search(queries: Samples, searched: Samples, k: int, farthest: bool = False) -> tuple[Array, Array]:
    """The k nearest (or farthest) of `searched` for each query: positions, and scores that are lowest for the best."""
    from sklearn.neighbors import NearestNeighbors  # here for the start-up time

    found, scores = np.empty((queries.n_samples, 0), dtype=np.intp), np.empty((queries.n_samples, 0))
    for held in in_steps(searched.n_samples, max(_HELD_VALUES // searched.n_genes, k), "Neighbours"):
        points = searched.take(held)
        points -= (centre := points.mean(axis=0))
        if farthest:
            # |x − y|² = 2|x|² + 2|y|² − |x + y|², so the farthest y is the nearest (−y, √(lift − 2|y|²)) to (x, 0).
            doubled = 2 * np.einsum("ij,ij->i", points, points)
            points = np.column_stack([-points, np.sqrt(doubled.max() - doubled)])
        index, parts = NearestNeighbors(n_neighbors=min(k, len(points))).fit(points), []
        for some in in_steps(queries.n_samples, min(_QUERIES, max(_HELD_VALUES // queries.n_genes, 1)), "Neighbours"):
            asked = queries.take(some) - centre
            distances, positions = index.kneighbors(np.pad(asked, ((0, 0), (0, int(farthest)))))
            offset = doubled.max() + 2 * np.einsum("ij,ij->i", asked, asked)[:, None] if farthest else 0
            parts.append((positions + held.start, distances**2 - offset))
        found, scores = (
            np.hstack([old, np.vstack(new)]) for old, new in zip((found, scores), zip(*parts, strict=True), strict=True)
        )
        best = np.argsort(scores, axis=1, kind="stable")[:, :k]
        found, scores = np.take_along_axis(found, best, 1), np.take_along_axis(scores, best, 1)
    return found, scores


def given_sq_distances(samples: Samples) -> Array:
    """The squared distances among the samples, which may be a part of those in the matrix."""
    n_rows = samples.matrix.shape[0]
    if samples.n_genes != n_rows:
        raise _refusal(f"a square matrix, and this one is {n_rows:,} x {samples.n_genes:,}")
    distances = _columns_of(samples, samples)
    slack = _GIVEN_ROUNDING * np.abs(distances).max()
    if (np.abs(distances.diagonal()) > slack).any():
        row = int(np.abs(distances.diagonal()).argmax())
        raise _refusal(
            f"zeros on the diagonal, and sample {samples.sample_name(row)} is {distances[row, row]:.3g} from itself. "
            "If these are correlations r, give sqrt(2 - 2 r); and list the samples in one order in rows and columns"
        )
    _require_not_negative(distances, samples, samples)
    asymmetry = np.abs(distances - distances.T)
    if asymmetry.max() > 10 * slack:
        row, column = divmod(int(asymmetry.argmax()), len(distances))
        raise _refusal(
            f"a symmetric matrix, and from sample {samples.sample_name(row)} to {samples.sample_name(column)} it has "
            f"{distances[row, column]:.6g}, but {distances[column, row]:.6g} back"
        )
    np.fill_diagonal(distances, 0)
    return np.square(np.maximum(distances + distances.T, 0) / 2)


def given_cross_sq_distances(new: Samples, reference: Samples) -> Array:
    """The squared distances from each new sample (rows) to each of the reference."""
    if new.n_genes != reference.n_genes:
        raise _refusal(f"each new sample's distances to the {reference.n_genes:,} fitted ones, not {new.n_genes:,}")
    distances = _columns_of(new, reference)
    _require_not_negative(distances, new, reference)
    return np.square(np.maximum(distances, 0))


def _columns_of(samples: Samples, reference: Samples) -> Array:
    """The values in the columns that stand for the reference's samples."""
    if sparse.issparse(samples.matrix) or hasattr(samples.matrix, "format"):
        raise _refusal("the distances of all pairs, and a sparse matrix such as a neighbour graph leaves most out")
    distances = samples.part(genes=reference.rows).dense()
    if not np.isfinite(distances).all():
        raise _refusal(f"a number for every pair, and {_first(~np.isfinite(distances), distances, samples, reference)}")
    return distances


def _require_not_negative(distances: Array, samples: Samples, reference: Samples) -> None:
    is_negative = distances < -_GIVEN_ROUNDING * np.abs(distances).max()
    if is_negative.any():
        raise _refusal(f"distances of at least 0, and {_first(is_negative, distances, samples, reference)}")


def _first(is_wrong: Array, distances: Array, samples: Samples, reference: Samples) -> str:
    row, column = divmod(int(is_wrong.argmax()), distances.shape[1])
    return (
        f"from sample {samples.sample_name(row)} to {reference.sample_name(column)} it has {distances[row, column]:.3g}"
    )


def _refusal(need: str) -> ValueError:
    return ValueError(f"This is no distance matrix: {spelling().setting('metric', PRECOMPUTED)} needs {need}.")
