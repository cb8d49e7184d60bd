"""The geometry of many samples: their neighbours, and their distances to a few landmarks."""

from functools import cached_property

import numpy as np
from scipy import sparse

from pymdr._support.memory import require_memory
from pymdr._support.progress import in_steps, slices
from pymdr._support.threads import in_threads
from pymdr._support.wording import spelling
from pymdr.core import Array, Sparse
from pymdr.core.distances import cross_sq_distances, exact_search
from pymdr.core.geometry import IDENTICAL_SAMPLES, BaseGeometry, Geometry
from pymdr.core.moments import gene_moments
from pymdr.core.samples import BLOCK_SIZE, Samples
from pymdr.errors import DegenerateError, OptionError

_EXACT_SEARCH_UP_TO = 20_000  # samples; beyond, an approximate search is several times faster
_NARROW = 256  # genes or components; up to here the samples are held dense
_SHORTLIST = 256
_SPARE = 3  # candidates beyond k, so that ties and rounding in the search are settled by true distances
_LANDMARKS_FOR_MEDIAN = 2000


class TallGeometry(BaseGeometry):
    """`stored` is a sparse matrix whose rows list each sample's neighbours, as scanpy keeps them."""

    def __init__(self, samples: Samples, seed: int, stored: Sparse | None = None) -> None:
        super().__init__(samples.n_samples, seed)
        self.source, self._stored = samples, stored
        self._is_large = self.n_samples > _EXACT_SEARCH_UP_TO and samples.n_genes <= _NARROW
        self.search = "approximate" if self._is_large else "exact"
        if stored is not None:
            self.search = "stored"
        self._nearest_tables: list[Array] = []  # a wider one serves every smaller k

    @cached_property
    def samples(self) -> Samples:
        require_memory(
            self.n_samples * (600 + 3 * min(self.source.n_genes, _NARROW)),
            f"Embedding {self.n_samples:,} samples",
            "Embed a subset.",
        )
        if not gene_moments(self.source)[1].any():
            raise DegenerateError(IDENTICAL_SAMPLES)
        return Samples(self.source.dense()) if self.source.n_genes <= _NARROW else self.source

    def require_spread(self) -> None:
        _ = self.samples

    def rng(self) -> np.random.Generator:
        return np.random.default_rng(self.seed)

    def landmarks(self, count: int) -> Array:
        return np.sort(self.rng().choice(self.n_samples, min(count, self.n_samples), replace=False))

    def landmark_geometry(self, landmarks: Array) -> Geometry:
        return Geometry(self.samples.part(landmarks))

    def sq_to(self, rows: slice, landmarks: Array) -> Array:
        return cross_sq_distances(Samples(self.samples.take(rows)), self.samples.part(landmarks))

    @cached_property
    def median_distance(self) -> float:
        return self.landmark_geometry(self.landmarks(_LANDMARKS_FOR_MEDIAN)).median_distance

    def sq_between(self, heads: Array, tails: Array) -> Array:
        sq = np.empty(len(heads))

        def measure(some: slice) -> None:
            difference = self.samples.take(heads[some]) - self.samples.take(tails[some])
            sq[some] = np.einsum("ij,ij->i", difference, difference)

        in_threads(measure, slices(len(heads), max(BLOCK_SIZE // 8 // self.samples.n_genes, 256)), "Distances")
        return sq

    def sq_among(self, groups: Array) -> Array:
        sq, size = np.empty((*groups.shape, groups.shape[1])), groups.shape[1]
        for some in in_steps(len(groups), max(BLOCK_SIZE // size // self.samples.n_genes, 16), "Distances"):
            points = self.samples.take(groups[some].ravel()).reshape(-1, size, self.samples.n_genes)
            points = points - points[:, :1]
            products = points @ points.transpose(0, 2, 1)
            norms = products.diagonal(axis1=1, axis2=2)
            sq[some] = norms[:, :, None] + norms[:, None, :] - 2 * products
        return sq

    def _best(self, candidates: Array, k: int, sign: float) -> Array:
        """The k best candidates of each sample by true distance, without itself; ties go to the lower index."""
        candidates, itself = np.sort(candidates, axis=1), np.arange(self.n_samples)[:, None]
        sq = self.sq_between(itself.repeat(candidates.shape[1]), candidates.ravel()).reshape(candidates.shape)
        order = np.argsort(np.where(candidates == itself, np.inf, sign * sq), axis=1, kind="stable")
        return np.take_along_axis(candidates, order[:, :k], axis=1)

    def _find_nearest(self, k: int) -> Array:
        for table in self._nearest_tables:
            if table.shape[1] > k:
                return table[:, :k]
        candidates = self._stored_candidates(k) if self.search == "stored" else self._search(k)
        self._nearest_tables.append(self._best(candidates, k, 1))
        return self._nearest_tables[-1]

    def _search(self, k: int, rows: Array | None = None) -> Array:
        """A few more than k candidates for all samples, or for some, nearest first."""
        count, asked = min(k + 1 + _SPARE, self.n_samples), slice(None) if rows is None else rows
        if self._is_large and (rows is None or len(rows) > _EXACT_SEARCH_UP_TO):
            from pymdr.core.cell_search import approximate_search  # here, for the start-up time: it loads numba

            return approximate_search(self.samples, count, self.rng())[asked]
        return exact_search(self.samples.part(rows), self.samples, count)[0]

    def _stored_candidates(self, k: int) -> Array:
        """Each sample's stored neighbours, completed by a search where they are too few.

        scanpy counts a cell among its own neighbours, so it stores one fewer than it was asked for. It also leaves
        out neighbours at distance 0, so a short list lacks its very nearest.
        """
        typical = stored_neighbor_count(self._stored)
        if k > typical + 1:
            raise OptionError(
                "n_neighbors",
                f"is {k}, but most samples have only {typical} neighbours stored. Find them again with "
                f"a larger n_neighbors, also after subsetting, or leave out {spelling().option('neighbors_key')}.",
            )
        table = _stored_table(self._stored, max(k, typical))
        short = np.flatnonzero(table[:, -1] < 0)
        if len(short):
            found = self._search(table.shape[1], short)
            is_known = (found[:, :, None] == table[short, None, :]).any(axis=2) | (found == short[:, None])
            pool = np.hstack([table[short], np.where(is_known, -1, found)])
            first = np.argsort(pool < 0, axis=1, kind="stable")[:, : table.shape[1]]
            table[short] = np.take_along_axis(pool, first, axis=1)
        return table

    def _find_farthest(self, k: int) -> Array:
        count, extremes = min(k + 1, self.n_samples), np.arange(self.n_samples)
        if self.n_samples > _EXACT_SEARCH_UP_TO:  # the same few samples are farthest from nearly all
            probes = self.samples.part(self.landmarks(_LANDMARKS_FOR_MEDIAN))
            extremes = np.unique(exact_search(probes, self.samples, 4 * count, farthest=True)[0])
        return self._best(
            extremes[exact_search(self.samples, self.samples.part(extremes), count, farthest=True)[0]], k, -1
        )

    def nearest_among(self, members: Array, others: Array) -> tuple[Array, Array]:
        def search(some_others: Array, some_members: Array) -> tuple[Array, Array]:
            found, sq = exact_search(self.samples.part(some_others), self.samples.part(some_members), 1)
            return some_members[found[:, 0]], sq[:, 0]

        if self.n_samples <= _EXACT_SEARCH_UP_TO or len(members) <= _SHORTLIST:
            return search(others, members)
        # A few members shortlist the samples nearest to the part; only those are compared with all of it.
        nearest, sq = search(others, self.rng().choice(members, _SHORTLIST, replace=False))
        shortlist = np.argsort(sq)[: 8 * _SHORTLIST]
        nearest[shortlist], sq[shortlist] = search(others[shortlist], members)
        return nearest, sq

    @cached_property
    def _to_nearest(self) -> Array:
        return self.sq_to_nearest(1)[:, 0]

    @cached_property
    def typical_nearest(self) -> float:
        apart = self._to_nearest[self._to_nearest > 0]
        return float(np.median(apart)) if len(apart) else 0.0

    @cached_property
    def distinct(self) -> Array:
        copies, first = np.flatnonzero(self._to_nearest == 0), np.arange(self.n_samples)
        if len(copies):
            _, leader, group = np.unique(self.samples.take(copies), axis=0, return_index=True, return_inverse=True)
            first[copies] = copies[leader[group.ravel()]]
        return np.unique(first, return_inverse=True)[1]


def stored_neighbor_count(stored: Sparse) -> int:
    """How many neighbours besides itself the typical sample has."""
    return max(int(np.median(np.diff(_without_diagonal(stored).indptr))), 1)


def _without_diagonal(stored: Sparse) -> sparse.csr_array:
    entries = sparse.coo_array(stored)
    keep = entries.row != entries.col
    return sparse.csr_array((entries.data[keep], (entries.row[keep], entries.col[keep])), entries.shape)


def _stored_table(stored: Sparse, width: int) -> Array:
    """Each sample's stored neighbours, nearest first; -1 fills a short row."""
    matrix = _without_diagonal(stored)
    rows = np.arange(matrix.shape[0]).repeat(np.diff(matrix.indptr))
    neighbors, ranks = matrix.indices[np.lexsort((matrix.data, rows))], np.arange(len(rows)) - matrix.indptr[rows]
    table, fits = np.full((matrix.shape[0], width), -1, dtype=np.intp), ranks < width
    table[rows[fits], ranks[fits]] = neighbors[fits]
    return table
