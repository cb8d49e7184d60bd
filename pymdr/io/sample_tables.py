"""Sample annotation from a table, joined by name."""

import re
import warnings
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import takewhile

import numpy as np
import pandas as pd
from anndata import AnnData

from pymdr.core import Array
from pymdr.errors import PymdrWarning
from pymdr.io.cells import annotation_table
from pymdr.io.grids import Grid, split_header, trimmed

_MOST_NAMED = 8
JOIN_KEY = "sample_table"  # the entry of uns that names the column through which a sample table was joined
ROW_NAMES = "row names"


def _as_r_writes(name: str) -> str:
    """R's make.names: 1-a becomes X1.a."""
    return re.sub(r"[^\w.]", ".", name if re.match(r"[^\W\d_]|\.(?!\d)", name) else f"X{name}")


def _without_path(name: str) -> str:
    return re.sub(r"(?i)(_?\.?aligned\.\w+\.out|[._]sorted)?\.(bam|sam|cel|cel\.gz)$", "", re.split(r"[/\\]", name)[-1])


# From strict to lenient. A spreadsheet drops leading zeros; featureCounts names samples by their files.
_SPELLINGS: list[Callable[[str], str]] = [
    str.strip,
    _as_r_writes,
    lambda name: _as_r_writes(_without_path(name.strip()).lstrip("0")).casefold(),
]


def _match_spellings(names: Sequence[str], keys: Sequence[str]) -> Array:
    """For each name, the position of its key or −1. A lenient spelling counts only if it leaves no doubt."""
    found = np.full(len(names), -1)
    for spell in _SPELLINGS:
        taken = set(found.tolist())
        free = [(spell(key), place) for place, key in enumerate(keys) if key and place not in taken]
        wanted = [(spell(names[place]), place) for place in np.flatnonzero(found < 0).tolist() if names[place]]
        rivals, n_wanted, position = Counter(key for key, _ in free), Counter(name for name, _ in wanted), dict(free)
        for name, place in wanted:
            if name in position and (spell is str.strip or rivals[name] == n_wanted[name] == 1):
                found[place] = position[name]
    return found


def _shared_start(names: list[str]) -> str:
    agreeing = takewhile(lambda letters: len(set(letters)) == 1, zip(*names, strict=False))
    return "".join(letters[0] for letters in agreeing)


def _wrappings(names: Sequence[str]) -> list[tuple[str, str]]:
    """The beginnings and ends that all names share and that may be a pipeline's, from none to the longest."""
    distinct = sorted(set(names) - {""})
    if len(distinct) < 2:
        return [("", "")]
    start = _shared_start(distinct)
    end = _shared_start([name[len(start) :][::-1] for name in distinct])[::-1]
    # A number is never cut, and a beginning goes only up to a separator: "ctl1" is not the "1" of "trt1".
    start = re.sub(r"[^\W_]*$", "", start)
    end = end.lstrip("0123456789")
    starts = ["", *(start[: cut.end()] for cut in re.finditer(r"[\W_]+", start))]
    ends = ["", *(end[cut.start() :] for cut in reversed(list(re.finditer(r"[\W_]+|^.", end))))]
    return [(start, end) for start in starts for end in ends]


def _unwrapped(names: Sequence[str]) -> list[list[str]]:
    return [[name.removeprefix(start).removesuffix(end) for name in names] for start, end in _wrappings(names)]


def match_names(names: Sequence[str], keys: Sequence[str]) -> Array:
    """For each name, the position of its key or −1.

    If no name matches, what all names or all keys share is removed, such as a folder or a suffix. Only one side is
    shortened, since "p1_liver" is not "p1_lung", and never to be joined to a row counter.
    """
    found = _match_spellings(names, keys)
    if (found >= 0).any():
        return found
    attempts = [(short, keys) for short in _unwrapped(names)[1:]] + [(names, short) for short in _unwrapped(keys)[1:]]
    matches = [_match_spellings(*attempt) for attempt in attempts if not _is_row_counter(attempt[1])]
    return max([found, *matches], key=lambda rows: int((rows >= 0).sum()))


def _as_text(values: pd.Series | pd.Index) -> list[str]:
    """A missing value becomes "", which names no sample."""
    return ["" if missing else str(value) for value, missing in zip(values, values.isna(), strict=True)]


@dataclass(frozen=True)
class _Match:
    column: str | None  # None for a DataFrame's index
    keys: list[str]
    rows: Array  # each sample's row, or −1

    @property
    def count(self) -> int:
        return len(np.unique(self.rows[self.rows >= 0]))

    @property
    def is_headed_sample(self) -> bool:
        return bool(re.fullmatch(r"(?i)samples?[\W_]*(id|name)?s?", self.title))

    @property
    def title(self) -> str:
        return ROW_NAMES if self.column is None else str(self.column)


@dataclass(frozen=True)
class SampleTable:
    table: pd.DataFrame
    keys: list[tuple[str | None, list[str]]]  # each column that might name the samples, as written

    @classmethod
    def from_frame(cls, frame: pd.DataFrame) -> "SampleTable":
        index = [] if isinstance(frame.index, pd.RangeIndex) else [(None, _as_text(frame.index))]
        return cls(frame.reset_index(drop=True), [*index, *((name, _as_text(frame[name])) for name in frame)])

    @classmethod
    def from_grid(cls, grid: Grid) -> "SampleTable":
        (first, names), _ = split_header(grid)
        with grid.all_rows() as all_rows:
            rows = [
                row for row in all_rows if row[0] > first and not (row[1][0].startswith("#") and not any(row[1][1:]))
            ]
        for number, cells in rows:
            if len(trimmed(cells)) > len(names):
                raise ValueError(
                    f"Row {number} has {len(trimmed(cells))} cells, but there are {len(names)} column names."
                )
        columns = [(name, [cells[c] if c < len(cells) else "" for _, cells in rows]) for c, name in enumerate(names)]
        columns = [(name, cells) for name, cells in columns if name or any(cells)]
        table = annotation_table(columns, [str(number) for number, _ in rows], as_category=True)
        return cls(table, [(key, cells) for key, (_, cells) in zip(table, columns, strict=True)])

    def count_matches(self, names: Sequence[str]) -> int:
        return max((int((match_names(names, keys) >= 0).sum()) for _, keys in self.keys), default=0)

    def prefers_rows(self, column_names: list[str], row_names: list[str]) -> bool:
        """Whether the table names the rows. Numbers can match by luck, so on a tie or with few it is the columns."""
        in_columns, in_rows = self.count_matches(column_names[1:]), self.count_matches(row_names)
        return in_rows > in_columns and in_columns < 0.5 * min(len(column_names) - 1, len(self.table))

    def _best_match(self, obs: pd.DataFrame) -> _Match:
        spellings = [_as_text(obs.index), *([_as_text(obs["title"])] if "title" in obs else [])]
        matches = [_Match(column, keys, match_names(names, keys)) for names in spellings for column, keys in self.keys]
        matches = [match for match in matches if match.count]
        if not matches:
            raise ValueError(
                f"No column of the sample table names the samples ({_some(spellings[0][:3])}, ...). "
                f"Its columns are {_some(list(self.table))}."
            )
        # A row counter matches any numbered samples, by position, so it yields to a column that can name them.
        # Doses and replicate numbers, which match a few by luck, cannot.
        most = max(match.count for match in matches)
        naming = [
            match
            for match in matches
            if match.is_headed_sample or (match.count > most / 2 and not _is_row_counter(match.keys))
        ]
        matches = naming or matches
        best = max(matches, key=lambda match: match.count)
        for rival in matches:
            if rival.count == best.count and not self._rows_of(rival).equals(self._rows_of(best)):
                raise ValueError(
                    f"The columns {best.title!r} and {rival.title!r} of the sample table both match {best.count} "
                    "of the samples' names, but in different rows. Remove the one that does not name the samples."
                )
        return best

    def _rows_of(self, match: _Match) -> pd.DataFrame:
        return self.table.reset_index(drop=True).reindex(match.rows).reset_index(drop=True)

    def joined_to(self, obs: pd.DataFrame) -> tuple[pd.DataFrame, str]:
        """`obs` with this table's columns, and the column that named the samples.

        Every sample stays; those that the table lacks get missing values.
        """
        match = self._best_match(obs)
        rows, column, keys = match.rows, match.column, match.keys
        table = self.table.drop(columns=[] if column is None else [column]).reset_index(drop=True)
        distinct = table.assign(**{"\0key": keys}).drop_duplicates()["\0key"]
        if conflicts := sorted(set(distinct[distinct.duplicated()]) & {keys[row] for row in rows if row >= 0}):
            raise ValueError(f"The sample table has differing rows for {conflicts[0]!r}.")
        _warn_of_unmatched(
            obs.index[rows < 0].tolist(), sorted(set(keys) - {keys[row] for row in rows if row >= 0} - {""})
        )
        added = table.reindex(rows).set_axis(obs.index)
        for name in added.select_dtypes("category"):
            added[name] = added[name].cat.remove_unused_categories()
        return pd.concat([obs.rename(columns={name: f"{name}_in_data" for name in added}), added], axis=1), match.title


def _is_row_counter(keys: Sequence[str]) -> bool:
    return any(list(keys) == [str(start + row) for row in range(len(keys))] for start in (0, 1))


def _some(names: list[str]) -> str:
    more = f" and {len(names) - _MOST_NAMED} more" if len(names) > _MOST_NAMED else ""
    return ", ".join(map(repr, names[:_MOST_NAMED])) + more


def _warn_of_unmatched(samples: list[str], rows: list[str]) -> None:
    parts = []
    if samples:
        parts.append(f"The sample table lacks {_some(samples)}; they are kept without annotation.")
    if rows:
        parts.append(f"The data lack {_some(rows)} of the sample table.")
    if parts:
        warnings.warn(" ".join(parts), PymdrWarning, stacklevel=4)


def join_note(adata: AnnData) -> str | None:
    """The line that says through which column the sample table was joined, if one was."""
    if JOIN_KEY not in adata.uns:
        return None
    column = adata.uns[JOIN_KEY]["joined_by"]
    through = ROW_NAMES if column == ROW_NAMES else f"column {column!r}"
    return f"Joined the sample table through its {through}."
