"""Which names of classes or groups are one name, typed in two ways."""

import re
from collections import defaultdict
from collections.abc import Sequence
from difflib import SequenceMatcher
from unicodedata import normalize

from pymdr._support.listing import listed_in_quotes, listed_sets

_LETTERS = re.compile(r"([^\W\d_]+)(\d?)")  # a run of letters, and the digit after it
_GENOTYPE = re.compile(r"(?:(.)\1)+")  # aa, aabb
_LONGEST_SYMBOL = 3
_SHORTEST_WORD = 5  # letters; in shorter ones, a single letter can be the whole difference
_STRAY_MARKS = re.compile(r"^[\s.,;:_'\"]+|[\s.,;:_'\"]+$")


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
