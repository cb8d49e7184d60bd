"""Sample annotation from a table, joined by name."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import takewhile, zip_longest
from unicodedata import normalize

import numpy as np
import pandas as pd
from anndata import AnnData

from pymdr.core import Array
from pymdr.design.relations import FEWEST_CELLS
from pymdr.design.roles import heads_sample_names
from pymdr.files import without_guard
from pymdr.io.cells import Row, annotation_table
from pymdr.io.grids import Grid, columns_of, rows_in_memory, split_header
from pymdr.io.messages import some, warn_and_record
from pymdr.store.history import add_reading_notes
from pymdr.store.sample_table import ROWS_ARE_SAMPLES

_MOST_TURNED = 100  # rows
_MOST_SEARCHED = 5000  # names
_ROW_NAMES = "row names"
_OF_LANES = re.compile(r"(?i)lane|run|fastq|file|flow.?cell|srr|read|uri|url|path")


def _as_r_writes(name: str) -> str:
    """R's make.names: 1-a becomes X1.a."""
    return re.sub(r"[^\w.]", ".", name if re.match(r"[^\W\d_]|\.(?!\d)", name) else f"X{name}")


def _without_path(name: str) -> str:
    return re.sub(r"(?i)(_?\.?aligned\.\w+\.out|[._]sorted)?\.(bam|sam|cel|cel\.gz)$", "", re.split(r"[/\\]", name)[-1])


# From strict to lenient. A spreadsheet drops leading zeros; featureCounts names samples by their files.
_SPELLINGS: list[Callable[[str], str]] = [
    str.strip,
    lambda name: without_guard(name.strip()),
    lambda name: _as_r_writes(normalize("NFC", name)),
    lambda name: _as_r_writes(_without_path(name.strip()).lstrip("0")).casefold(),
    lambda name: re.sub(r"^(GSM\d+)[_.-].*", r"\1", name.strip()),  # GEO's files start with the sample's accession
]


@lru_cache(maxsize=256)
def _spelled(spell: Callable[[str], str], names: tuple[str, ...]) -> list[str]:
    """One list of names is held against every column of a table."""
    return list(map(spell, names))


def _match_spellings(names: Sequence[str], keys: Sequence[str]) -> Array:
    """For each name, the position of its key or −1. A lenient spelling counts only if it leaves no doubt."""
    found = np.full(len(names), -1)
    for spell in _SPELLINGS:
        of_names, of_keys = _spelled(spell, tuple(names)), _spelled(spell, tuple(keys))
        taken = set(found[found >= 0].tolist())
        if set(of_keys).isdisjoint(of_names):
            continue
        free = [(of_keys[place], place) for place, key in enumerate(keys) if key and place not in taken]
        wanted = [(of_names[place], place) for place in np.flatnonzero(found < 0).tolist() if names[place]]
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
    # Where a table is read as one without a header, a counter starts with its title.
    usable = [(sought, other) for sought, other in attempts if not (is_row_counter(other) or is_row_counter(other[1:]))]
    matches = [_match_spellings(*attempt) for attempt in usable]
    return max([found, *matches, _match_parts(names, keys)], key=lambda rows: int((rows >= 0).sum()))


def _match_parts(names: Sequence[str], keys: Sequence[str]) -> Array:
    """Where a key is a whole part of exactly one name, as "s1" is of "bam/s1_S3_L001.bam". The longest key counts."""
    found, uses = np.full(len(names), -1), Counter(keys)
    usable = {key: place for place, key in enumerate(keys) if uses[key] == 1 and re.search(r"[^\W\d_]", key)}
    if not 1 < len(usable) <= _MOST_SEARCHED or len(names) > _MOST_SEARCHED:
        return found
    all_names = "\n".join(names)
    if not any(key in all_names for key in usable):
        return found
    lengths = sorted(set(map(len, usable)), reverse=True)
    for place, name in enumerate(names):
        starts = [cut.start() for cut in re.finditer(r"(?<![^\W_])", name[:200])]
        for length in lengths:
            parts = {name[at : at + length] for at in starts if not name[at + length : at + length + 1].isalnum()}
            if inside := [usable[part] for part in parts if len(part) == length and part in usable]:
                found[place] = inside[0] if len(inside) == 1 else -1
                break
    found[np.bincount(found + 1)[found + 1] > 1] = -1
    return found if (found >= 0).sum() > min(len(names), len(usable)) / 2 else np.full(len(names), -1)


def as_text(values: pd.Series | pd.Index) -> list[str]:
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
        return _ROW_NAMES if self.column is None else str(self.column)


def _is_luck(match: _Match) -> bool:
    """Numbered samples match a few of a column's days or doses, which recur."""
    used = {match.keys[row] for row in match.rows if row >= 0}
    return (
        all(map(str.isdecimal, used)) and match.count < len(match.rows) / 2 and len(set(match.keys)) < len(match.keys)
    )


@dataclass(frozen=True)
class SampleSheet:
    table: pd.DataFrame
    keys: list[tuple[str | None, list[str]]]  # each column that might name the samples, as written
    sheet: str = ""
    how: str = ""  # it was read, if not as usual

    @classmethod
    def from_frame(cls, frame: pd.DataFrame) -> "SampleSheet":
        frame = frame.loc[:, ~frame.columns.duplicated()]
        index = [] if isinstance(frame.index, pd.RangeIndex) else [(None, as_text(frame.index))]
        return cls(frame.reset_index(drop=True), [*index, *((name, as_text(frame[name])) for name in frame)])

    @classmethod
    def readings_of(cls, grid: Grid) -> list["SampleSheet"]:
        """As a table is usually written; then as one without a header; then with a column for each sample."""
        (first, names), _ = split_header(grid)
        rows = rows_in_memory(grid, first)
        readings = [cls._of(names, rows, grid.name)]
        if names[0]:
            headers = ["sample", "group"] if len(names) == 2 else [""] * len(names)
            readings.append(cls._of(headers, [(first, names), *rows], grid.name, "without a header"))
        if len(rows) <= _MOST_TURNED:
            turned = [list(cells) for cells in zip_longest(names, *(cells for _, cells in rows), fillvalue="")]
            readings.append(cls._of(turned[0], list(enumerate(turned[1:])), grid.name, "with a column for each sample"))
        return readings

    @classmethod
    def _of(cls, names: list[str], rows: list[Row], sheet: str, how: str = "") -> "SampleSheet":
        columns = columns_of(names, rows)
        table = annotation_table(columns, [str(number) for number, _ in rows], as_category=True)
        return cls(table, [(key, cells) for key, (_, cells) in zip(table, columns, strict=True)], sheet, how)

    @property
    def is_of_samples(self) -> bool:
        """By the name of its worksheet, or of its first column."""
        is_named = re.search("(?i)sample|pheno|clinical|design", self.sheet) is not None
        return is_named or any(heads_sample_names(str(name)) for name in self.table.columns[:1])

    def count_matches(self, names: Sequence[str]) -> int:
        return max((int((match_names(names, keys) >= 0).sum()) for _, keys in self.keys), default=0)

    def names(self, names: Sequence[str]) -> Array:
        """Which of these the table has in its column that names most of them. One alone may match by luck."""
        found = max((match_names(names, keys) >= 0 for _, keys in self.keys), key=np.sum, default=np.zeros(0))
        return found if found.sum() > 1 else np.zeros(len(names), bool)

    def prefers_rows(self, column_names: list[str], row_names: list[str]) -> bool:
        """Whether the table names the rows. Numbers can match by luck, so on a tie or with few it is the columns."""
        in_columns, in_rows = self.count_matches(column_names), self.count_matches(row_names)
        n_named = max(len(set(keys)) for _, keys in self.keys)
        is_most = in_rows > min(len(row_names), n_named) / 2 or not all(map(str.isdecimal, row_names))
        return is_most and in_rows > in_columns and in_columns < 0.5 * min(len(column_names), len(self.table))

    def _best_match(self, obs: pd.DataFrame) -> _Match:
        spellings = [as_text(obs.index), *([as_text(obs["title"])] if "title" in obs else [])]
        matches = [_Match(column, keys, match_names(names, keys)) for names in spellings for column, keys in self.keys]
        matches = [match for match in matches if match.count and not _is_luck(match)]
        if not matches:
            first, cells = self.keys[0]
            raise ValueError(
                f"No column of the sample table names the samples. The data have {some(spellings[0][:3])}, ...; its "
                f"{_ROW_NAMES if first is None else f'column {first!r}'} has {some(cells[:3])}, ...; and its "
                f"columns are {some(list(self.table))}. Add a column with the names that the data have."
            )
        # A row counter matches any numbered samples, by position, so it yields to a column that can name them.
        # Doses and replicate numbers, which match a few by luck, cannot.
        most = max(match.count for match in matches)
        naming = [
            match
            for match in matches
            if match.is_headed_sample or (match.count > most / 2 and not is_row_counter(match.keys))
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

    def join_to(self, adata: AnnData) -> None:
        """Add this table's columns to `obs`. Every sample stays; those that the table lacks get missing values."""
        obs, match = adata.obs, self._best_match(adata.obs)
        rows, column, keys = match.rows, match.column, match.keys
        through = _ROW_NAMES if column is None else f"column {match.title!r}"
        which = f" (the worksheet {self.sheet!r})" if self.sheet else ""
        if self.how:
            which += f", read {self.how},"
        add_reading_notes(adata, f"Joined the sample table{which} through its {through}.")
        if match.is_headed_sample and adata.n_obs >= FEWEST_CELLS:
            adata.uns[ROWS_ARE_SAMPLES] = True
        used = {keys[row] for row in rows if row >= 0}
        table = self.table.drop(columns=[] if column is None else [column]).reset_index(drop=True)
        is_used = np.array([key in used for key in keys])
        table = _one_row_each(table[is_used], np.array(keys, dtype=object)[is_used], adata)
        added = table.reindex(rows).set_axis(obs.index)
        for name in added.select_dtypes("category"):
            added[name] = added[name].cat.remove_unused_categories()
        obs = obs.drop(columns=[name for name in added if name in obs and as_text(obs[name]) == as_text(added[name])])
        adata.obs = pd.concat([obs.rename(columns={name: f"{name}_in_data" for name in added}), added], axis=1)

        unmatched = []
        if (rows < 0).any():
            unmatched.append(f"The sample table lacks {some(obs.index[rows < 0])}; they are kept without annotation.")
        if unused := sorted(set(keys) - used - {""}):
            unmatched.append(f"The data lack {some(unused)} of the sample table.")
        if unmatched:
            warn_and_record(adata, " ".join(unmatched))


def _one_row_each(table: pd.DataFrame, samples: Array, adata: AnnData) -> pd.DataFrame:
    """Where a sample has a row for each lane or run, make all its rows say what they agree on."""
    if len(set(samples)) == len(samples) or table.shape[1] == 0:
        return table
    groups = table.groupby(samples)
    differs = (groups.nunique() > 1)[groups.size() > 1]
    conflicting = [name for name in table if differs[name].any()]
    has_differing_rows = differs.any(axis=1)

    def tells_lanes(name: str) -> bool:
        always_differs = differs[name][has_differing_rows].all() and has_differing_rows.sum() > 1
        return bool(always_differs or _OF_LANES.search(str(name)))

    of_lanes = list(filter(tells_lanes, conflicting))
    if conflicting and (not of_lanes or len(of_lanes) == table.shape[1]):
        sample = differs.index[differs[conflicting[0]]][0]
        raise ValueError(f"The sample table has differing rows for {sample!r}, in its column {conflicting[0]!r}.")
    agreed = groups.first().reindex(samples).set_axis(table.index).drop(columns=of_lanes)
    if of_lanes:
        add_reading_notes(adata, f"It has several rows for a sample. Left out {some(of_lanes)}, in which they differ.")
    for name in (name for name in conflicting if name not in of_lanes):
        doubtful = differs.index[differs[name]]
        agreed[name] = agreed[name].mask(np.isin(samples, doubtful))
        warn_and_record(
            adata, f"The sample table's rows for {some(doubtful)} differ in {name!r}, which is left missing."
        )
    return agreed


def is_row_counter(keys: Sequence[str]) -> bool:
    return any(list(keys) == [str(start + row) for row in range(len(keys))] for start in (0, 1))
