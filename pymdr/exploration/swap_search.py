"""Which change of the sample table the genes ask for: one search, over whole rows.

**The statistic.** With G the samples' Gram matrix and P = (G + λI)⁻¹, ridge regression predicts each sample's label
from all other samples. Let U be the r contrasts of a column's classes beyond the other columns, orthonormal. The
column's *signal* is by how much UᵀPU lies below the mean of P in the d dimensions that the columns leave, and its
*noise* is the length of PU in those dimensions. Its *fit* is

    r·d/2 · log(1 + signal² / (2·noise²)),

the log likelihood of predictions that scatter normally about their class's mean, against that of labels without any
meaning. A change of the table *gains* what it adds to the columns' fits.

**Its null.** A likelihood ratio has a mean of about 1 if the table is right, and also if it is meaningless. So the best
of m changes gains more than log(m) + t with a chance of about exp(−t). The *evidence* of a change is its gain less
log(m). The noise is the column's own: where the classes overlap, no single sample gains much.
"""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import combinations
from math import log

import numpy as np
from scipy import sparse

from pymdr.core import Array
from pymdr.design.permanova import orthonormal

_RIDGE = 0.1  # of the mean eigenvalue of G
_MOST_SUPPORT = 3  # what batches and unchanged terms may add, as a multiple of the changed biology's own gain
_BY_MARKERS = 10.0  # what a sample gains if its recorded sex comes to agree with its marker genes
_SHORTLIST = 4  # exchanges, and moves, of each column: those that lower the ridge loss most
_MOST_AT_ONCE = 12  # classes; of more, only those that a change concerns are fitted
_FEWEST_FREE = 3  # dimensions
_BALANCED = 0.1
NOTICEABLE = 1.5  # a gain or a loss


@dataclass(frozen=True, eq=False)
class Factor:
    """A column of classes, as the search sees it."""

    codes: Array  # −1 where a sample has no value
    is_batch: bool = False  # it may support an exchange, and never accuses
    is_term: bool = False  # of the model, so the others are judged beyond it
    markers: Array | None = None  # for the sex: the code that each sample's marker genes show, or −1


@dataclass(frozen=True)
class Change:
    """Two rows exchange their values in some columns; or a row *moves* to the class of another."""

    row: int
    other: int
    columns: tuple[int, ...]
    is_exchange: bool

    @property
    def rows(self) -> tuple[int, ...]:
        return (self.row, self.other) if self.is_exchange else (self.row,)

    def applied_to(self, table: Array) -> Array:
        changed, columns = table.copy(), list(self.columns)
        changed[self.row, columns] = table[self.other, columns]
        if self.is_exchange:
            changed[self.other, columns] = table[self.row, columns]
        return changed


@dataclass(frozen=True)
class ColumnFit:
    per_axis: float = 0.0  # the fit over r
    rank: int = 1  # r
    sq_signal: float = 0.0  # in the mean of its contrasts


@dataclass(frozen=True)
class Weighed:
    change: Change
    gains: dict[int, float]  # of the changed columns
    evidence: float


@dataclass(frozen=True, eq=False)
class SwapSearch:
    """A *table* holds the factors' codes, as samples by columns."""

    precision: Array  # P
    factors: Sequence[Factor]
    _fits: dict[tuple[bytes, ...], ColumnFit] = field(default_factory=dict, init=False)

    @classmethod
    def of(cls, scores: Array, factors: Sequence[Factor]) -> "SwapSearch":
        n, centred = len(scores), scores - scores.mean(axis=0)
        gram = centred @ centred.T
        precision = np.linalg.inv(gram + _RIDGE * gram.trace() / (n - 1) * np.eye(n))
        sums = precision.sum(axis=1)
        precision -= np.outer(sums, sums) / sums.sum()  # the intercept
        lengths = np.sqrt(precision.diagonal())  # with a diagonal of 1, a noisy sample weighs as much as any other
        return cls(precision / np.outer(lengths, lengths), factors)

    @cached_property
    def given(self) -> Array:
        return np.column_stack([factor.codes for factor in self.factors])

    def fit(self, table: Array, column: int, classes: Array, beyond: Sequence[int]) -> ColumnFit:
        """Of these classes of a column, beyond its other classes and some other columns."""
        key = (table[:, [column, *beyond]].tobytes(), classes.tobytes())
        if key not in self._fits:
            self._fits[key] = self._fit(table[:, column], classes[classes >= 0], list(table.T[list(beyond)]))
        return self._fits[key]

    def _fit(self, codes: Array, classes: Array, others: list[Array]) -> ColumnFit:
        if len(classes) < 2:
            return ColumnFit()
        rest = _Residuals.of([np.where(np.isin(codes, classes), classes[0], codes), *others])
        contrasts = rest.basis_left_of(1.0 * (codes[:, None] == classes))
        rank, n_free = contrasts.shape[1], rest.n_free - contrasts.shape[1]
        if not rank or n_free < _FEWEST_FREE - 1:
            return ColumnFit()
        pulled = rest.left_of(self.precision @ contrasts)
        losses = np.linalg.eigvalsh(contrasts.T @ pulled)
        usual = (rest.trace_left_of(self.precision) - losses.sum()) / n_free
        sq_signals = np.square(np.maximum(usual - losses, 0))
        sq_noise = max(np.square(pulled).sum() - np.square(losses).sum(), 1e-9)
        return ColumnFit(n_free / 2 * log(1 + sq_signals.sum() / (2 * sq_noise)), rank, sq_signals.mean())

    @cached_property
    def nested(self) -> list[set[int]]:
        """For each column, those that it lies in or holds."""
        nested = [{column} for column in range(len(self.factors))]
        for first, second in combinations(range(len(self.factors)), 2):
            if _are_nested(self.given[:, first], self.given[:, second]):
                nested[first].add(second)
                nested[second].add(first)
        return nested

    @cached_property
    def beyond(self) -> list[list[int]]:
        """For each column, the terms that it is judged beyond. A nested one would leave nothing."""
        lists = []
        for column, nested in enumerate(self.nested):
            others: list[int] = []
            for other, term in enumerate(self.factors):
                if term.is_term and other not in nested:
                    has_room = _Residuals.of(self.given.T[[column, other, *others]]).n_free >= _FEWEST_FREE
                    others += [other] if has_room else []
            lists.append(others)
        return lists

    def gain(self, before: Array, after: Array, column: int, change: Change) -> float:
        if (markers := self.factors[column].markers) is not None:
            return _BY_MARKERS * float(np.sum(after[:, column] == markers) - np.sum(before[:, column] == markers))
        codes = before[:, column]
        classes = np.unique(codes if codes.max() < _MOST_AT_ONCE else codes[[change.row, change.other]])
        # Where a batch moves along, the design stays as it is, and the batch cannot be what the change finds; unless
        # the column thereby comes to follow the batch as it was given.
        batches = [other for other in change.columns if self.factors[other].is_batch]
        moved = [other for other in batches if not _comes_to_follow(before[:, other], codes, after[:, column])]
        beyond = [other for other in self.beyond[column] if other not in moved]
        given, changed = (self.fit(table, column, classes, beyond) for table in (before, after))
        # The other contrasts speak for a change only as far as its own two classes differ as theirs do.
        weight, pair = 1.0, np.unique(codes[[change.row, change.other]])
        if column in change.columns and len(classes) > 2 and changed.per_axis > given.per_axis:
            weight = min(self.fit(after, column, pair, beyond).sq_signal / changed.sq_signal, 1)
        return (1 + weight * (min(given.rank, changed.rank) - 1)) * (changed.per_axis - given.per_axis)

    def weighed(self, table: Array, change: Change) -> Weighed:
        after = change.applied_to(table)
        # A term that stays fits better too, if the change restores a balanced design.
        judged = [
            column
            for column, factor in enumerate(self.factors)
            if column in change.columns
            or (
                factor.is_term and all(_are_balanced(after[:, changed], after[:, column]) for changed in change.columns)
            )
        ]
        gains = {column: self.gain(table, after, column, change) for column in judged}
        # Columns that lie inside each other tell the same story, and it counts once.
        counted: list[int] = []
        for column in sorted(judged, key=lambda place: (self.factors[place].is_batch, -abs(gains[place]))):
            if column not in change.columns or self.nested[column].isdisjoint(set(counted) & set(change.columns)):
                counted.append(column)
        biology = [column for column in counted if column in change.columns and not self.factors[column].is_batch]
        own_gain = sum(gains[column] for column in biology)
        support = min(sum(gains[column] for column in counted) - own_gain, _MOST_SUPPORT * max(own_gain, 0))
        evidence = own_gain + support - log(self._count_alike(table, change))
        of_sex = sum(gains[column] for column in biology if self.factors[column].markers is not None)
        if self._breaks_a_nesting(table, after, change) or self._empties_a_combination(table, after, change):
            evidence = -np.inf
        if of_sex > 0 and own_gain - of_sex < NOTICEABLE:  # the check of the sex has said all there is
            evidence = -np.inf
        return Weighed(change, {column: gains[column] for column in change.columns}, evidence)

    def _breaks_a_nesting(self, before: Array, after: Array, change: Change) -> bool:
        """As a change of the arm would in just one of a patient's samples."""
        pairs = [
            (changed, other)
            for changed in change.columns
            for other in self.nested[changed]
            if other not in change.columns
        ]
        return any(
            count_departures(after[:, finer], after[:, coarser])
            > count_departures(before[:, finer], before[:, coarser])
            == 0
            for pair in pairs
            if not any(self.factors[column].is_batch or self.factors[column].markers is not None for column in pair)
            for finer, coarser in (pair, pair[::-1])
        )

    def _empties_a_combination(self, before: Array, after: Array, change: Change) -> bool:
        """As a move would of a sample that has lost its replicates, in a factorial design.

        Nothing shows what its combination should look like, so under an interaction it may well resemble another.
        """
        if change.is_exchange:
            return False
        column = change.columns[0]
        for other, factor in enumerate(self.factors):
            if factor.is_term and not factor.is_batch and other not in self.nested[column]:
                given, changed = (_cross_table(table[:, column], table[:, other]) for table in (before, after))
                if given.min() == 1 and np.median(given) >= 2 and changed.min() == 0:
                    return True
        return False

    def _count_alike(self, table: Array, change: Change) -> float:
        """About how many changes of this kind there are."""
        biology = {column for column, factor in enumerate(self.factors) if not factor.is_batch}
        n, n_columns = len(table), sum(1 / len(self.nested[column] & biology) for column in biology)
        if not change.is_exchange:
            return n * n_columns * max(table[:, change.columns[0]].max(), 1)
        n_terms = max(sum(self.factors[column].is_term for column in biology), 1)
        is_of_rows = set(self.whole_rows(table, change.row, change.other, []).columns) == set(change.columns)
        return n * (n - 1) / 4 * (max(n_columns / n_terms, 1) if is_of_rows else n_columns)

    def whole_rows(self, table: Array, row: int, other: int, columns: Collection[int]) -> Change:
        """Their exchange, as far as it shows: in the terms, the sex, these columns, and those nested with them."""
        shown = {column for column, factor in enumerate(self.factors) if factor.is_term or factor.markers is not None}
        shown = {related for column in (*shown, *columns) for related in self.nested[column]}
        return Change(
            row, other, tuple(place for place in sorted(shown) if table[row, place] != table[other, place]), True
        )

    def move_costs(self, codes: Array, fewest: int) -> Array:
        """Samples x classes: by how much a move raises the ridge loss. It leaves no class of `fewest` or fewer."""
        is_member = codes[:, None] == np.arange(codes.max() + 1)
        pulls = self.precision @ (is_member - is_member.mean(axis=0))
        costs = pulls - pulls[np.arange(len(codes)), codes][:, None] + 1
        sizes = is_member.sum(axis=0)
        costs[is_member | (sizes < 2) | ((codes < 0) | (sizes[codes] <= fewest))[:, None]] = np.inf
        return costs

    def ranked_changes(self, table: Array, settled: Collection[int]) -> list[Weighed]:
        """The likeliest changes of the rows that are not `settled`, the best first."""
        found: dict[Change, Weighed] = {}
        for column, factor in enumerate(self.factors):
            for change in () if factor.is_batch else self._shortlist(table, column, list(settled)):
                found[change] = found.get(change) or self.weighed(table, change)
                gaining = tuple(place for place, gain in found[change].gains.items() if gain > NOTICEABLE)
                if change.is_exchange and len(gaining) > 1:
                    part = Change(change.row, change.other, gaining, True)
                    found[part] = found.get(part) or self.weighed(table, part)
        return sorted(found.values(), key=lambda weighed: -round(weighed.evidence, 6))

    def _shortlist(self, table: Array, column: int, settled: list[int]) -> Iterator[Change]:
        codes, markers = table[:, column], self.factors[column].markers
        if markers is not None:
            is_wrong = (codes != markers) & (codes >= 0) & (markers >= 0) & ~np.isin(np.arange(len(codes)), settled)
            wrong = np.flatnonzero(is_wrong)[: 2 * _SHORTLIST].tolist()
            for row, other in combinations(wrong, 2):
                if codes[row] != codes[other]:
                    yield self.whole_rows(table, row, other, [])
            return
        costs = self.move_costs(codes, fewest=0)
        costs[settled] = np.inf
        to_class_of = np.where(codes < 0, np.inf, costs[:, codes])
        of_exchanges = to_class_of + to_class_of.T - 2 * self.precision
        of_exchanges[np.tril_indices(len(codes))] = np.inf
        for row, other in _lowest(of_exchanges):
            yield self.whole_rows(table, row, other, [column])
            yield Change(row, other, (column,), True)
        costs[np.bincount(codes + 1)[codes + 1] <= 2] = np.inf
        for row, code in _lowest(costs):
            yield Change(row, int(np.argmax((codes == code) & (self.given[:, column] == code))), (column,), False)


def _lowest(costs: Array) -> list[tuple[int, int]]:
    count = min(_SHORTLIST, costs.size)
    places = np.sort(np.argpartition(costs, count - 1, axis=None)[:count])
    return [divmod(int(place), costs.shape[1]) for place in places if np.isfinite(costs.flat[place])]


def _are_balanced(first: Array, second: Array) -> bool:
    """Whether the two columns tell next to nothing of each other: Cramér's V² is small."""
    counts = _cross_table(first, second)
    sq_correlations = np.sum(counts**2 / np.outer(counts.sum(axis=1), counts.sum(axis=0))) - 1
    return bool(sq_correlations < _BALANCED * (min(counts.shape) - 1))


def _comes_to_follow(batch: Array, given: Array, changed: Array) -> bool:
    """Whether a column that is confounded with a batch is more so after a change."""
    return not _are_balanced(batch, given) and count_departures(batch, changed) < count_departures(batch, given)


def count_departures(finer: Array, coarser: Array) -> int:
    """How many samples keep the classes of one column from lying inside those of another."""
    return int(len(finer) - _cross_table(finer, coarser).max(axis=1).sum())


def _cross_table(first: Array, second: Array) -> Array:
    rows, columns = (np.unique(codes, return_inverse=True)[1] for codes in (first, second))
    width = columns.max() + 1
    return np.bincount(rows * width + columns, minlength=(rows.max() + 1) * width).reshape(-1, width)


def _are_nested(first: Array, second: Array) -> bool:
    """Either way round; also but for one or two samples, if far too many agree for that to be chance."""
    for finer, coarser in ((first, second), (second, first)):
        n_departures = count_departures(finer, coarser)
        n_agreeing = len(finer) - len(np.unique(finer)) - n_departures
        if n_departures <= 2 and n_agreeing >= 5 * n_departures:
            return True
    return False


@dataclass(frozen=True, eq=False)
class _Residuals:
    """Takes columns of classes out of vectors. The one with most classes, such as the patient, goes by its means."""

    groups: sparse.csr_array  # its classes' indicators, of length 1
    basis: Array  # of what the others add

    @classmethod
    def of(cls, columns: Sequence[Array] | Array) -> "_Residuals":
        *others, finest = sorted((np.unique(codes, return_inverse=True)[1] for codes in columns), key=np.max)
        groups = sparse.csr_array((np.bincount(finest)[finest] ** -0.5, finest, np.arange(len(finest) + 1)))
        of_groups = cls(groups, np.empty((len(finest), 0)))
        if not others:
            return of_groups
        return cls(groups, of_groups.basis_left_of(np.hstack([np.eye(codes.max() + 1)[codes] for codes in others])))

    @property
    def n_free(self) -> int:
        return self.groups.shape[0] - self.groups.shape[1] - self.basis.shape[1]

    def left_of(self, values: Array) -> Array:
        return values - self.groups @ (self.groups.T @ values) - self.basis @ (self.basis.T @ values)

    def basis_left_of(self, indicators: Array) -> Array:
        left = self.left_of(indicators)
        return orthonormal(left[:, np.linalg.norm(left, axis=0) > 1e-6])

    def trace_left_of(self, matrix: Array) -> float:
        in_groups = (self.groups.T @ matrix @ self.groups).trace()
        return float(matrix.trace() - in_groups - np.sum(self.basis * (matrix @ self.basis)))
