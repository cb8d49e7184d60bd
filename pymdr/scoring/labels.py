"""Class labels of any type as codes, and which of their names are one name typed in two ways."""

import re
import warnings
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from difflib import SequenceMatcher
from typing import TypeVar
from unicodedata import normalize

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from pymdr._support.wording import listed_in_quotes, listed_sets, spelling
from pymdr.core import Array
from pymdr.errors import PymdrWarning

UNLABELLED = -1
FEWEST_TO_SPLIT = 3  # one to test, and two to train on, so that leaving one out leaves the class represented

_LETTERS = re.compile(r"([^\W\d_]+)(\d?)")  # a run of letters, and the digit after it
_GENOTYPE = re.compile(r"(?:(.)\1)+")  # aa, aabb
_LONGEST_SYMBOL = 3
_SHORTEST_WORD = 5  # letters; in shorter ones, a single letter can be the whole difference
_STRAY_MARKS = re.compile(r"^[\s.,;:_'\"]+|[\s.,;:_'\"]+$")

Values = TypeVar("Values")


@dataclass(frozen=True)
class Labels:
    name: str
    classes: list[str]
    codes: Array  # the index into `classes`, or UNLABELLED
    merged: tuple[tuple[str, ...], ...] = ()  # spellings taken as one class; the first is its name
    alike: tuple[tuple[str, ...], ...] = ()  # classes that differ only in case
    set_aside: tuple[str, ...] = ()  # classes too small to split, whose samples now count as unlabelled

    @property
    def labelled(self) -> Array:
        return np.flatnonzero(self.codes != UNLABELLED)

    def as_categorical(self) -> pd.Categorical:
        return pd.Categorical.from_codes(self.codes, self.classes)

    @property
    def counts(self) -> Array:
        return np.bincount(self.codes[self.labelled], minlength=len(self.classes))

    def without_small_classes(self, groups: Array | None = None) -> "Labels":
        """Set aside the classes with too few samples, or groups, to split, provided that two classes remain."""
        is_kept = count_groups(self.codes, groups, len(self.classes)) >= FEWEST_TO_SPLIT
        if is_kept.all() or is_kept.sum() < 2:
            return self
        kept = [self.classes[code] for code in np.flatnonzero(is_kept)]
        small = [self.classes[code] for code in np.flatnonzero(~is_kept)]
        codes = self.as_categorical().set_categories(kept).codes.astype(np.int64)
        return replace(self, classes=kept, codes=codes, set_aside=(*self.set_aside, *small))


def count_groups(codes: Array, groups: Array | None, n_classes: int) -> Array:
    """For each class, the number of groups that hold a sample of it. Without groups, each sample is one."""
    rows = np.flatnonzero(codes != UNLABELLED)
    pairs = np.unique([codes[rows], rows if groups is None else groups[rows]], axis=1)
    return np.bincount(pairs[0], minlength=n_classes)


def encode(values: ArrayLike, n_samples: int, name: str = "labels", *, ignore_case: bool = False) -> Labels:
    """Code the values that occur, in the order of their levels or else sorted. A blank is a missing value.

    Spellings of one name become one class, named by the commonest, with a warning. `ignore_case` is for identifiers,
    whose case never carries meaning.
    """
    if np.shape(values) != (n_samples,):
        raise ValueError(f"{name} must have one value for each of {n_samples} samples; got shape {np.shape(values)}.")
    categories = pd.Categorical(values).remove_unused_categories()
    categories = categories.remove_categories([c for c in categories.categories if not str(c).strip()])
    classes = [str(int(c) if isinstance(c, float) and c.is_integer() else c) for c in categories.categories]
    labels = _with_spellings_merged(Labels(name, classes, categories.codes.astype(np.int64)), ignore_case)
    for note in spelling_warnings(name, labels.merged, labels.alike):
        warnings.warn(note, PymdrWarning, stacklevel=2)
    return labels


def _with_spellings_merged(written: Labels, ignore_case: bool) -> Labels:
    counts = written.counts
    new_code = np.full(len(written.classes) + 1, UNLABELLED)  # the last entry is where UNLABELLED itself points
    classes, merged = [], []
    commonest_first = [
        sorted(twins, key=lambda twin: (-counts[twin], len(written.classes[twin])))
        for twins in same_names(written.classes, ignore_case=ignore_case)
    ]
    for code, twins in enumerate(sorted(commonest_first)):
        new_code[twins] = code
        spellings = tuple(dict.fromkeys(written.classes[twin] for twin in twins))
        classes.append(spellings[0])
        if len(spellings) > 1:
            merged.append(spellings)
    return Labels(written.name, classes, new_code[written.codes], tuple(merged), tuple(names_alike(classes)))


def in_order_of(names: pd.Index, values: pd.Series, role: str) -> pd.Series:
    """The values in the order of the samples' `names`, if their index names samples too."""
    wanted, given = names.astype(str), values.index.astype(str)
    is_named = given.is_unique and wanted.isin(given).all()
    is_unnamed = pd.api.types.is_integer_dtype(values.index) and (
        not is_named or _counts_rows(given) or _counts_rows(wanted)
    )
    if is_unnamed or given.equals(wanted):
        return values
    if not is_named:
        raise ValueError(f"The index of {spelling().option(role)} does not match the samples' names.")
    return values.iloc[given.get_indexer(wanted)]


def aligned_with(data: object, values: Values, role: str = "labels") -> Values | pd.Series:
    """A Series in the order of a DataFrame's named rows. Anything else goes by position."""
    if not isinstance(data, pd.DataFrame | pd.Series) or not isinstance(values, pd.Series):
        return values
    if pd.api.types.is_integer_dtype(data.index) and _counts_rows(data.index.astype(str)):
        return values
    return in_order_of(data.index, values, role)


def _counts_rows(index: pd.Index) -> bool:
    """Whether it is the 0, 1, 2, ... of a table without names."""
    return index.equals(pd.RangeIndex(len(index)).astype(str))


def same_names(names: Sequence[str], *, ignore_case: bool = False) -> list[list[int]]:
    """The positions of the names, gathered where they differ only in spaces, or in case that carries no meaning."""
    gathered = []
    for twins in _gathered(names, range(len(names)), fold_case=True):
        if len(twins) > 1 and not ignore_case and _case_may_matter([names[place] for place in twins]):
            gathered += _gathered(names, twins, fold_case=False)
        else:
            gathered.append(twins)
    return sorted(gathered)


def names_alike(names: Sequence[str]) -> list[tuple[str, ...]]:
    """The sets of names that differ only in spaces or case."""
    gathered = _gathered(names, range(len(names)), fold_case=True)
    return [tuple(names[place] for place in twins) for twins in gathered if len(twins) > 1]


def likely_misspellings(names: Sequence[str], sizes: Sequence[int]) -> list[tuple[str, str]]:
    """Each class that looks like a slip in typing a commoner one, with that one.

    Examples
    --------
    >>> likely_misspellings(["ctl", "ctl.", "treated", "traeted", "untreated"], [3, 1, 3, 1, 1])
    [('ctl.', 'ctl'), ('traeted', 'treated')]
    """
    classes = list(zip(names, sizes, strict=True))
    common = [(name, size) for name, size in classes if size > 1]
    return [
        (name, other)
        for name, size in classes
        for other, other_size in common
        if name != other
        and (_STRAY_MARKS.sub("", name) == other or (size == 1 and other_size > 1 and _is_one_slip(name, other)))
    ]


def _is_one_slip(typed: str, meant: str) -> bool:
    """One letter inside a word is missing, added, wrong or moved. A last letter often tells classes apart."""
    if min(len(typed), len(meant)) < _SHORTEST_WORD or not (typed.isalpha() and meant.isalpha()):
        return False
    n_shared = sum(block.size for block in SequenceMatcher(None, typed, meant).get_matching_blocks())
    is_a_suffix = typed[:-1] == meant[:-1]
    return n_shared == max(len(typed), len(meant)) - 1 and typed[0] == meant[0] and not is_a_suffix


def spelling_warnings(column: str, merged: Sequence[Sequence[str]], alike: Sequence[Sequence[str]]) -> list[str]:
    """What the user is warned of: the names taken as one, and those kept apart although they are alike."""
    notes = []
    if merged:
        merges = listed_sets([f"{listed_in_quotes(names[1:])} as {names[0]!r}" for names in merged])
        notes.append(f"In {column!r}, names that differ only in spaces or case were taken as one: {merges}.")
    if alike:
        twins = listed_sets([listed_in_quotes(names) for names in alike])
        notes.append(
            f"In {column!r}, {twins} differ only in case. They were kept apart, since case can carry meaning, "
            "as in genotypes. If one is mistyped, correct it."
        )
    return notes


def _gathered(names: Sequence[str], places: Sequence[int], fold_case: bool) -> list[list[int]]:
    by_key = defaultdict(list)
    for place in places:
        key = _without_spaces(normalize("NFC", names[place]))  # macOS writes é as two characters
        by_key[key.casefold() if fold_case else key].append(place)
    return list(by_key.values())


def _without_spaces(name: str) -> str:
    """One space stays between digits, since "1 11" is not "11 1"."""
    return re.sub(r"(?<!\d) | (?!\d)", "", " ".join(name.split()))


def _case_may_matter(twins: list[str]) -> bool:
    """True of genotypes (Aa), lone letters (A) and short symbols (aB, mM); false of words and of P1."""
    words = [_LETTERS.findall(name) for name in twins]
    if len({len(found) for found in words}) > 1:  # the spaces fall differently
        words = [_LETTERS.findall(_without_spaces(name)) for name in twins]
    for versions in zip(*words, strict=False):
        spellings = {letters for letters, _ in versions}
        if len(spellings) == 1:
            continue
        letters, digit = versions[0]
        is_lone_letter = len(letters) == 1 and not digit
        is_irregular = any(not (word.islower() or word.isupper() or word.istitle()) for word in spellings)
        if is_lone_letter or _GENOTYPE.fullmatch(letters.casefold()):
            return True
        if is_irregular and len(letters) <= _LONGEST_SYMBOL:
            return True
    return False
