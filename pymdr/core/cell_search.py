"""Approximate neighbours of very many samples, from the nearest cells of a k-means partition.

The samples of one cell ask for nearly the same cells. So their distances come from matrix products, which is several
times faster than an index that answers one query at a time.
"""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from pymdr._support.compiled import compiled
from pymdr._support.threads import in_threads
from pymdr.core import Array
from pymdr.core.distances import exact_search
from pymdr.core.samples import Samples

TARGET_RECALL = 0.99
_AFFORDABLE = 25_000  # candidates for each sample
_AS_NEAR = 1.01  # times the distance of the last true neighbour
_TRIAL_QUERIES = 1000
_SAMPLES_PER_CENTRE = 50
_KMEANS_ROUNDS = 8
_QUERIES = 2048  # in one piece of work
_PRODUCTS = 2**18  # at a time: they stay in the cache
_RUN = 64  # candidates that are first compared as one vector


def approximate_search(samples: Samples, k: int, rng: np.random.Generator) -> Array:
    """Each sample's k nearest, itself included.

    As many cells are searched as hold TARGET_RECALL of the true neighbours of a random part of the samples. In
    noise the true ones lie in ever more cells, and are no nearer than many others. So beyond `_AFFORDABLE` candidates,
    one that is at most 1% farther than the last true neighbour counts as well.
    """
    points = samples.dense()
    points -= points.mean(axis=0)
    points /= np.abs(points).max()  # single precision has little range
    cells = _Cells.of(points, rng)
    n_probes = cells.probes_needed(points, rng.choice(len(points), min(_TRIAL_QUERIES, len(points)), replace=False), k)

    found = np.empty((len(points), k), dtype=np.intp)

    def search(rows: Array) -> None:
        found[rows] = cells.members_nearest_to(points[rows], k, n_probes)

    of_one_cell = np.split(cells.members, cells.starts[1:-1])
    pieces = [rows[start : start + _QUERIES] for rows in of_one_cell for start in range(0, len(rows), _QUERIES)]
    in_threads(search, pieces, "Neighbours")
    short = np.flatnonzero((found < 0).any(axis=1))  # their cells held too few samples
    if len(short):
        found[short] = exact_search(samples.part(short), samples, k)[0]
    return found


@dataclass(frozen=True)
class _Cells:
    centres: Array
    cell_of: Array
    members: Array  # the samples, cell after cell
    starts: Array  # where each cell begins in `members`, and the end
    offsets: Array  # of the members from their centres, which keeps their digits; in the form of `_searchable`

    @classmethod
    def of(cls, points: Array, rng: np.random.Generator) -> "_Cells":
        n_cells = int(np.sqrt(len(points)))
        some = points[rng.choice(len(points), min(_SAMPLES_PER_CENTRE * n_cells, len(points)), replace=False)]
        centres = some[:n_cells]
        for _ in range(_KMEANS_ROUNDS):
            cell_of = np.unique(_nearest_centre(some, centres), return_inverse=True)[1]  # without the empty cells
            membership = sparse.csr_array((np.ones(len(some)), (cell_of, np.arange(len(some)))))
            centres = membership @ some / np.bincount(cell_of)[:, None]
        cell_of = _nearest_centre(points, centres)
        members = np.argsort(cell_of, kind="stable")
        starts = np.append(0, np.bincount(cell_of, minlength=len(centres)).cumsum())
        offsets = [
            _searchable(points[rows] - centres[cell]) for cell, rows in enumerate(np.split(members, starts[1:-1]))
        ]
        return cls(centres, cell_of, members, starts, np.vstack(offsets))

    def probes_needed(self, points: Array, trial: Array, k: int) -> int:
        n_cells, queries = len(self.centres), points[trial]
        true = self.members_nearest_to(queries, k, n_cells)
        ranks = np.argsort(_nearest_centres(queries, self.centres, n_cells), axis=1)
        needed = np.take_along_axis(ranks, self.cell_of[true], axis=1) + 1
        for_true = min(max(int(np.quantile(needed, TARGET_RECALL, method="higher")), 2), n_cells)

        def distances(found: Array) -> Array:
            return np.linalg.norm(points[found] - queries[:, None], axis=2)

        n_probes, reach = max(_AFFORDABLE * n_cells // len(points), 4), _AS_NEAR * distances(true)[:, -1:]
        while n_probes < for_true:
            if np.mean(distances(self.members_nearest_to(queries, k, n_probes)) <= reach) >= TARGET_RECALL:
                return n_probes
            n_probes += n_probes // 4
        return for_true

    def members_nearest_to(self, queries: Array, k: int, n_probes: int) -> Array:
        """For each query the k nearest samples in its `n_probes` nearest cells; −1 where they hold fewer."""
        probes = _nearest_centres(queries, self.centres, n_probes)
        asks = np.zeros((len(self.centres), len(queries)), dtype=bool)
        asks[probes, np.arange(len(queries))[:, None]] = True
        nearest = _Nearest(len(queries), k)
        # The nearest cells go first, so that the others seldom have a better candidate.
        cells, first_asked = np.unique(probes.T, return_index=True)
        for cell in cells[np.argsort(first_asked)]:
            rows, start, end = np.flatnonzero(asks[cell]), self.starts[cell], self.starts[cell + 1]
            nearest.compare(rows, queries[rows] - self.centres[cell], self.offsets[start:end], start)
        return np.where(nearest.places < 0, -1, self.members[nearest.places])


def _nearest_centre(points: Array, centres: Array) -> Array:
    pieces = [points[start : start + _QUERIES] for start in range(0, len(points), _QUERIES)]
    return np.concatenate(in_threads(lambda piece: _nearest_centres(piece, centres, 1)[:, 0], pieces, "Partitioning"))


def _nearest_centres(queries: Array, centres: Array, count: int) -> Array:
    origin, nearest = queries.mean(axis=0), _Nearest(len(queries), count)
    nearest.compare(np.arange(len(queries)), queries - origin, _searchable(centres - origin), 0)
    return nearest.places


def _searchable(points: Array) -> Array:
    """Rows (−2y, |y|²), whose product with (x, 1) is |x − y|² less |x|²."""
    return np.column_stack([-2 * points, np.einsum("ij,ij->i", points, points)]).astype(np.float32)


class _Nearest:
    """Each query's best candidates so far, the nearest first."""

    def __init__(self, n_queries: int, k: int) -> None:
        self.places = np.full((n_queries, k), -1)
        self._sq_distances = np.full((n_queries, k), np.inf, dtype=np.float32)

    def compare(self, rows: Array, queries: Array, candidates: Array, first_place: int) -> None:
        """`queries` are those of `rows`, from the same origin as the searchable `candidates`."""
        extended = np.ones((len(queries), queries.shape[1] + 1), dtype=np.float32)
        extended[:, :-1] = queries
        norms = np.einsum("ij,ij->i", extended[:, :-1], extended[:, :-1])
        step = max(_PRODUCTS // len(queries), _RUN) // _RUN * _RUN
        for start in range(0, len(candidates), step):
            products = extended @ candidates[start : start + step].T
            _keep_nearest(products, norms, rows, first_place + start, self._sq_distances, self.places)


@compiled
def _keep_nearest(products: Array, norms: Array, rows: Array, first_place: int, best: Array, places: Array) -> None:
    """Insert each candidate that is nearer than the last of its query's list."""
    last = best.shape[1] - 1
    for query in range(len(rows)):
        row, norm = rows[query], norms[query]
        for start in range(0, products.shape[1], _RUN):
            run, limit, any_nearer = products[query, start : start + _RUN], best[row, last] - norm, False
            for column in range(len(run)):
                any_nearer |= run[column] < limit
            for column in range(len(run) if any_nearer else 0):
                sq_distance, slot = run[column] + norm, last
                if sq_distance < best[row, last]:
                    while slot > 0 and best[row, slot - 1] > sq_distance:
                        best[row, slot], places[row, slot] = best[row, slot - 1], places[row, slot - 1]
                        slot -= 1
                    best[row, slot], places[row, slot] = sq_distance, first_place + start + column
