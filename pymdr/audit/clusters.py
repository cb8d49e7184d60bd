"""What a picture suggests of the clusters, and the data do not show.

Each finding sets one measure in the picture against the same measure on the same samples in the data, so a picture
that keeps all distances has none. Every cluster gives at most a few hundred samples: then a large one does not drown a
small one, and the share of neighbours across a border does not fall as a study grows.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import combinations, product
from typing import Literal

import numpy as np
import pandas as pd
from scipy.sparse import csr_array
from scipy.sparse.csgraph import connected_components
from scipy.spatial import KDTree
from scipy.spatial.distance import pdist, squareform

from pymdr.audit.placement import nearest_in_picture, picture_width
from pymdr.core import Array
from pymdr.core.samples import Samples
from pymdr.core.tall import TallGeometry
from pymdr.scoring.labels import Labels

FEWEST_MEMBERS = 10
FEWEST_FOR_GAPS = 100  # samples
_MEMBERS_COMPARED = (30, 300)  # of each cluster
_ALL_COMPARED = 4000
_N_NEIGHBORS = 8

_TOUCHING = 0.03  # of the smaller side's neighbours lie on the other side
_FEWEST_LINKS = 5
_BRIDGED = 0.15  # of the neighbours of the samples at a border; a cut through a continuum parts up to half
_AT_BORDER = 3  # samples on each side
_MIXED = 0.1
_CLEARLY_LESS = 1 / 5  # of a share of neighbours
_VISIBLE_GAP = 0.03  # of the picture's width
_SMALLEST_PIECE = 0.15  # of its cluster
_SMALLEST_ISLAND = 0.02  # of all samples, where there are no clusters
_DIVIDES = 0.9  # of each piece lies in classes of its own
_FAR = 0.85  # of the distance between a typical pair of clusters
MISLEADING = 2.0  # the factor between picture and data

ClusterKind = Literal["near", "far", "mixed", "apart", "torn", "gap", "divided", "size", "density", "distance"]


@dataclass(frozen=True)
class ClusterRow:
    """A row of `AuditResult.clusters`, whose docstring explains the numbers."""

    kind: ClusterKind
    cluster: str
    other: str
    in_picture: float
    in_data: float


class Clusters:
    """The clusters in the data, to be compared with any number of pictures."""

    def __init__(self, points: Array, labels: Labels, columns: pd.DataFrame, rng: np.random.Generator) -> None:
        codes = np.flatnonzero(labels.counts >= FEWEST_MEMBERS)
        most = int(np.clip(_ALL_COMPARED // len(codes), *_MEMBERS_COMPARED))
        drawn = [rng.permutation(np.flatnonzero(labels.codes == code))[:most] for code in codes]
        self.names = [labels.classes[code] for code in codes]
        self.rows = np.concatenate(drawn)
        self.cluster_of = np.repeat(np.arange(len(codes)), [len(rows) for rows in drawn])
        self.members = [np.flatnonzero(self.cluster_of == cluster) for cluster in range(len(codes))]
        self.columns = columns.select_dtypes(["category", "object", "string", "bool"]).iloc[self.rows]
        self.points = points[self.rows]
        self.neighbors = TallGeometry(Samples(self.points), seed=0).nearest(_N_NEIGHBORS)

    def findings(self, picture: Array) -> list[ClusterRow]:
        """With a row of the kind "distance" for every pair, which is the evidence and no finding."""
        width, drawn = picture_width(picture), picture[self.rows]
        drawn_beside = nearest_in_picture(drawn, _N_NEIGHBORS)
        pieces = [_pieces(drawn, members, width, _SMALLEST_PIECE) for members in self.members]
        found = list(self._of_pieces(pieces, drawn_beside))
        if len(self.names) > 1:
            found += self._of_pairs(drawn, drawn_beside, pieces, width)
            found += self._of_shapes(drawn, [of_cluster[0] for of_cluster in pieces])
        return found

    def _of_pieces(self, pieces: list[list[Array]], drawn_beside: Array) -> Iterator[ClusterRow]:
        for name, of_cluster in zip(self.names, pieces, strict=True):
            if len(of_cluster) == 1:
                continue
            piece_of = _sides(of_cluster, len(self.rows))
            is_joined, in_data, in_picture = _joints(self.neighbors, drawn_beside, piece_of)
            is_torn = is_joined & (in_picture <= _CLEARLY_LESS * in_data)
            if is_torn.any():
                worst = np.argmax(np.where(is_torn, in_data, 0))
                yield ClusterRow("torn", name, "", in_picture.flat[worst], in_data.flat[worst])
            elif not is_joined.any():
                yield ClusterRow("divided", name, self._dividing_column(piece_of), in_picture.max(), in_data.max())

    def _dividing_column(self, piece_of: Array) -> str:
        """The one with the fewest classes that tells the pieces apart."""
        pieces, found = piece_of[piece_of >= 0], {}
        for name, values in self.columns[piece_of >= 0].items():
            counts = pd.crosstab(values.astype(str).to_numpy(), pieces).to_numpy()
            told = np.bincount(counts.argmax(axis=1), counts.max(axis=1), counts.shape[1]) / counts.sum(axis=0)
            if len(counts) <= len(pieces) / 5 and told.min() >= _DIVIDES:
                found[str(name)] = len(counts)
        return min(found, key=found.__getitem__, default="")

    def _of_pairs(
        self, drawn: Array, drawn_beside: Array, pieces: list[list[Array]], width: float
    ) -> Iterator[ClusterRow]:
        is_joined, contact, drawn_contact = _joints(self.neighbors, drawn_beside, self.cluster_of)
        leaning = _leanings(self.neighbors, self.cluster_of)
        bodies = [piece for of_cluster in pieces for piece in of_cluster]
        owners = np.repeat(np.arange(len(pieces)), list(map(len, pieces)))
        distance, _ = _centre_distances(self.points, bodies)
        drawn_distance, typical_drawn = _centre_distances(drawn, bodies)
        radii = [_radius(drawn[body]) for body in bodies]
        for a, b in combinations(range(len(pieces)), 2):
            names, first, second = (self.names[a], self.names[b]), drawn[self.members[a]], drawn[self.members[b]]
            # Each piece counts for itself: the largest of two clusters may be from different conditions.
            nearest = min(product(np.flatnonzero(owners == a), np.flatnonzero(owners == b)), key=drawn_distance.item)
            in_data = distance[np.ix_(owners == a, owners == b)].min()
            yield ClusterRow("distance", *names, drawn_distance[nearest], in_data)
            is_parted = is_joined[a, b] and drawn_contact[a, b] <= _CLEARLY_LESS * contact[a, b]
            if is_parted and _gap(first, second) >= 2 * _VISIBLE_GAP * width:
                yield ClusterRow("apart", *names, drawn_contact[a, b], contact[a, b])
            elif drawn_distance[nearest] >= max(1, MISLEADING * in_data) and in_data <= 1:
                yield ClusterRow("far", *names, drawn_distance[nearest], in_data)
            elif is_joined[a, b]:
                continue
            elif drawn_contact[a, b] >= max(_MIXED, leaning[a, b] / _CLEARLY_LESS):
                yield ClusterRow("mixed", *names, drawn_contact[a, b], leaning[a, b])
            elif in_data >= max(_FAR, MISLEADING * drawn_distance[nearest]):
                beside = max((radii[nearest[0]] + radii[nearest[1]]) / 2, typical_drawn / 6)
                if _gap(drawn[bodies[nearest[0]]], drawn[bodies[nearest[1]]]) <= beside:
                    yield ClusterRow("near", *names, drawn_distance[nearest], in_data)

    def _of_shapes(self, drawn: Array, bodies: list[Array]) -> Iterator[ClusterRow]:
        # Of two clusters, the typical one lies halfway between them.
        limit = np.log(MISLEADING) / (2 if len(bodies) == 2 else 1)
        size, drawn_size = (_relative([_radius(space[body]) for body in bodies]) for space in (self.points, drawn))
        spacing, drawn_spacing = (
            _relative([_spacing(space[body]) for body in bodies]) for space in (self.points, drawn)
        )
        for cluster, name in enumerate(self.names):
            # Among many dimensions all spacings are alike, so only a picture that points the wrong way misleads.
            is_reversed = (drawn_spacing[cluster] - 1) * (spacing[cluster] - 1) <= 0
            if abs(np.log(drawn_size[cluster] / size[cluster])) >= limit:
                yield ClusterRow("size", name, "", drawn_size[cluster], size[cluster])
            elif is_reversed and abs(np.log(drawn_spacing[cluster] / spacing[cluster])) >= limit:
                yield ClusterRow("density", name, "", drawn_spacing[cluster], spacing[cluster])


class Continuum:
    """All samples as one, to find where a picture tears them without any clusters."""

    def __init__(self, points: Array, places: Sequence[str], rng: np.random.Generator) -> None:
        """`places` has what to call each sample at the edge of a gap."""
        self.rows, self.places = np.sort(rng.permutation(len(points))[:_ALL_COMPARED]), places
        self.neighbors = TallGeometry(Samples(points[self.rows]), seed=0).nearest(_N_NEIGHBORS)

    def findings(self, picture: Array, is_reported: Array) -> list[ClusterRow]:
        """Without the gaps beside samples whose cluster `is_reported` as torn or apart already."""
        drawn, width, found = picture[self.rows], picture_width(picture), []
        pieces = _pieces(drawn, np.arange(len(drawn)), width, _SMALLEST_ISLAND)
        piece_of = _sides(pieces, len(drawn))
        is_joined, in_data, in_picture = _joints(self.neighbors, nearest_in_picture(drawn, _N_NEIGHBORS), piece_of)

        def edge(piece: int, other: int) -> int:
            n_across = (piece_of[self.neighbors[pieces[piece]]] == other).sum(axis=1)
            return int(self.rows[pieces[piece][n_across.argmax()]])

        for a, b in np.argwhere(np.triu(is_joined & (in_picture <= _CLEARLY_LESS * in_data))):
            first, second = edge(a, b), edge(b, a)
            is_visible = KDTree(drawn[pieces[a]]).query(drawn[pieces[b]])[0].min() >= 2 * _VISIBLE_GAP * width
            if is_visible and not (is_reported[first] and is_reported[second]):
                found.append(
                    ClusterRow("gap", self.places[first], self.places[second], in_picture[a, b], in_data[a, b])
                )
        return found


def _pieces(drawn: Array, members: Array, width: float, smallest: float) -> list[Array]:
    """The islands that a reader sees of one cluster, the largest first. Strays belong to none."""
    tree = KDTree(drawn[members])
    reach = max(3 * np.median(tree.query(tree.data, [5])[0]), _VISIBLE_GAP * width)
    pairs = tree.query_pairs(reach, output_type="ndarray")
    # Only samples with company join an island, so that a thin trail between two does not make them one.
    is_core = np.bincount(pairs.ravel(), minlength=len(members)) >= 3
    pairs = pairs[is_core[pairs].all(axis=1)]
    island_of = connected_components(csr_array((np.ones(len(pairs)), tuple(pairs.T)), (len(members),) * 2))[1]
    sizes = np.bincount(island_of)
    large = np.flatnonzero(sizes >= max(FEWEST_MEMBERS, smallest * len(members)))
    return [members[island_of == island] for island in large[np.argsort(-sizes[large], kind="stable")]] or [members]


def _sides(pieces: list[Array], n_samples: int) -> Array:
    side_of = np.full(n_samples, -1)
    for side, members in enumerate(pieces):
        side_of[members] = side
    return side_of


def _joints(neighbors: Array, drawn_beside: Array, side_of: Array) -> tuple[Array, Array, Array]:
    """For each pair of sides: whether the data join them, and their shared neighbours in the data and the picture.

    Broad sides share many of all their neighbours. A thin trajectory shares few of those, but as many as any other of
    the neighbours of the samples at its border; then the shares are of those.
    """
    contact, bridge = _contacts(neighbors, side_of), _bridges(neighbors, side_of)
    is_thin = (contact < _TOUCHING) & (bridge >= _BRIDGED)
    in_picture = np.where(is_thin, _bridges(drawn_beside, side_of), _contacts(drawn_beside, side_of))
    return is_thin | (contact >= _TOUCHING), np.where(is_thin, bridge, contact), in_picture


def _bridges(neighbors: Array, side_of: Array) -> Array:
    """The share of mutual neighbours across, for the few samples that have most of them, on the poorer side."""
    n, n_sides = len(side_of), side_of.max() + 1
    is_mutual = (neighbors[neighbors] == np.arange(n)[:, None, None]).any(axis=2) & (side_of[neighbors] >= 0)
    across = np.zeros((n, n_sides))
    np.add.at(across, (np.nonzero(is_mutual)[0], side_of[neighbors[is_mutual]]), 1 / neighbors.shape[1])
    shares = np.array([np.sort(across[side_of == side], axis=0)[-_AT_BORDER:].mean(axis=0) for side in range(n_sides)])
    return np.minimum(shares, shares.T) * ~np.eye(n_sides, dtype=bool)


def _links(neighbors: Array, side_of: Array) -> tuple[Array, Array]:
    """How many neighbours of each side lie on each other side, and how many each side has in all."""
    n_sides = side_of.max() + 1
    heads, tails = side_of.repeat(neighbors.shape[1]), side_of[neighbors].ravel()
    crosses = (heads >= 0) & (tails >= 0) & (heads != tails)
    links = np.zeros((n_sides, n_sides))
    np.add.at(links, (heads[crosses], tails[crosses]), 1)
    return links, neighbors.shape[1] * np.bincount(side_of[side_of >= 0])


def _contacts(neighbors: Array, side_of: Array) -> Array:
    """For each pair of sides, the links between them as a share of the smaller side's neighbours.

    Links count in the direction that has fewer: a few outliers all point to the nearest large cluster, in vain.
    """
    links, totals = _links(neighbors, side_of)
    links = np.minimum(links, links.T)
    return np.where(links >= _FEWEST_LINKS, links, 0) / np.minimum.outer(totals, totals)


def _leanings(neighbors: Array, side_of: Array) -> Array:
    """The same in the direction that has more. A loose cloud around a tight one is not separate from it."""
    links, totals = _links(neighbors, side_of)
    shares = links / totals[:, None]
    return np.maximum(shares, shares.T)


def _centre_distances(space: Array, bodies: list[Array]) -> tuple[Array, float]:
    """As multiples of the distance between a typical pair, and that distance."""
    distances = pdist([space[body].mean(axis=0) for body in bodies])
    return squareform(_relative(distances)), float(np.median(distances))


def _gap(first: Array, second: Array) -> float:
    """The empty space between two clouds, whatever a few strays do."""
    reaches = (KDTree(second).query(first)[0], KDTree(first).query(second)[0])
    return float(max(np.quantile(reach, 0.05) for reach in reaches))


def _radius(cloud: Array) -> float:
    return float(np.quantile(np.linalg.norm(cloud - cloud.mean(axis=0), axis=1), 0.9))


def _spacing(cloud: Array) -> float:
    """The typical distance to the fourth neighbour."""
    return float(np.median(np.partition(squareform(pdist(cloud)), 4, axis=1)[:, 4]))


def _relative(lengths: Array | list[float]) -> Array:
    """As multiples of the median. Clusters of copies have no extent, and count as very small."""
    logs = np.log(np.maximum(lengths, 1e-3 * (np.max(lengths) or 1.0)))
    return np.exp(logs - np.median(logs))
