"""Tables with several columns for each sample, such as "Intensity s1" and "Peptides s1". One family is chosen."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import TypeVar

from pymdr._support.wording import spelling
from pymdr.io.cells import is_number, is_word
from pymdr.io.messages import some, the_option
from pymdr.io.tables.column_names import (
    describes_genes,
    in_a_series,
    is_processing,
    is_qualifier,
    is_quantity,
    is_test_result,
    named_as_annotation,
    shape,
    squashed,
    words,
)

# What analyses start from, best first.
_USUAL = (
    "(max)?lfqintensity|pgmaxlfq|pgquantity|npx",
    "reporterintensitycorrected",
    "avg(signal|beta)",
    "(raw|read|expected|est)?(counts?|cnt)|numreads",
)
_AUXILIARY = re.compile(
    r"peptides|psms|coverage|calls?|detection|n?beads?|narrays|spectral|ms|stderr|stdev|sd|se|length|score|flags?|"
    r"conf|precursors|ions?"
)
_SUBSETS = {"unique", "total", "razor"}
_ROWS_TO_JUDGE = 10

Key = TypeVar("Key")
Names = Mapping[int, str]  # by column
Cells = Mapping[int, list[str]]  # the first cells of each column that are not missing
Affix = tuple[str, str]  # what stands before and after a sample's name


@dataclass(frozen=True)
class ChosenFamily:
    samples: dict[int, str]  # the columns that hold the values, with their samples' names
    left_out: frozenset[int]  # the columns of the other families
    note: str
    quantity: str = ""  # what the family's pattern calls the values


class SeveralFamiliesError(ValueError):
    def __init__(self, message: str, families: list[list[int]]) -> None:
        super().__init__(message)
        self.families = families  # the columns of each


def _pattern(affix: Affix) -> str:
    return "*".join(affix)


def _cuts(name: str) -> Iterator[tuple[Affix, str]]:
    """Every way to take a beginning or an end off the name at a separator."""
    yield ("", ""), name
    for cut in re.finditer(r"(?<=.)[\W_]+(?=[^\W_])", name):
        yield (name[: cut.end()], ""), name[cut.end() :]
        yield ("", name[cut.start() :]), name[: cut.start()]


def _kind(cells: list[str]) -> str | None:
    """None for a column that says nothing, as that of a failed sample."""
    numbers = [cell for cell in cells if is_number(cell) and cell.strip("0.,")]
    if sum(map(is_word, cells)) > len(numbers):
        return "text"
    if len(numbers) < _ROWS_TO_JUDGE:
        return None
    if all(re.fullmatch(r"-?\d+([.,]0*)?", cell) for cell in numbers):
        return "whole"
    return "share" if all(re.fullmatch(r"0?[.,]\d+|1([.,]0*)?|[\d.,]+[eE]-\d+", cell) for cell in numbers) else "real"


def _is_text(cells: list[str]) -> bool:
    return not all(map(is_number, cells[:2])) and _kind(cells[:20]) == "text"


def _are_quantities(columns: Mapping[Affix, list[int]], cells: Cells) -> bool:
    """Whether the affixes name what was measured. In "p1_tumour" and "p1_normal" they name the samples."""
    patterns = [_pattern(affix) for affix in columns]
    if any(in_a_series(patterns)):
        return False
    if any(map(is_quantity, patterns)) or all(map(is_processing, patterns)):
        return True
    unexplained = [
        found for found, is_named in zip(columns.values(), named_as_annotation(patterns), strict=True) if not is_named
    ]
    kinds = [{_kind(cells[column]) for column in found[:20]} - {None} for found in unexplained]
    return any(first and second and first.isdisjoint(second) for first in kinds for second in kinds)


def _samples_with_several_columns(names: Names, cells: Cells) -> list[str]:
    column_of: dict[str, dict[Affix, int]] = defaultdict(dict)
    for column, name in names.items():
        for affix, sample in _cuts(name):
            column_of[sample][affix] = column
    grids: dict[tuple[Affix, ...], list[str]] = defaultdict(list)
    uses = Counter(affix for found in column_of.values() for affix in found)
    for sample, found in column_of.items():
        if len(shared_affixes := sorted(affix for affix in found if uses[affix] > 1)) > 1 and not is_quantity(sample):
            grids[tuple(shared_affixes)].append(sample)

    def rank(grid: tuple[tuple[Affix, ...], list[str]]) -> tuple[int, bool, int, int]:
        affixes, samples = grid
        return -len(samples), not any(is_quantity(_pattern(affix)) for affix in affixes), -len(affixes), len(samples[0])

    ranked = sorted(grids.items(), key=rank)
    for affixes, samples in ranked[:20]:
        columns = {affix: [column_of[sample][affix] for sample in samples] for affix in affixes}
        if len(samples) > 1 and len(affixes) <= 50 and _are_quantities(columns, cells):
            # Some samples may have further columns, as "1" has with MaxQuant's "Fraction 1", or lack one.
            shapes = set(map(shape, samples))
            shared = {sample: len(found.keys() & affixes) for sample, found in column_of.items()}
            return _without_qualifiers(
                [s for s, n in shared.items() if n == len(affixes) or (n > 1 and shape(s) in shapes)]
            )
    return []


def _without_qualifiers(samples: list[str]) -> list[str]:
    """Before "Intensity", "s1 Unique" and "s1 Total" are the sample "s1" in two families."""
    plain = [next((rest for affix, rest in _cuts(name) if is_qualifier(_pattern(affix))), name) for name in samples]
    return list(dict.fromkeys(plain)) if len(set(plain)) <= 0.7 * len(samples) else samples


def _families(names: Names, samples: list[str]) -> dict[Affix, dict[int, str]]:
    """Every pattern that has a column for each sample, also those with text on both sides."""
    longest_first = sorted(samples, key=len, reverse=True)
    finder = re.compile(rf"(?<![^\W_])({'|'.join(map(re.escape, longest_first))})(?![^\W_])")
    found: dict[Affix, dict[int, str]] = defaultdict(dict)
    for column, name in names.items():
        for match in finder.finditer(name):
            found[name[: match.start()], name[match.end() :]][column] = match[0]
    families = {affix: members for affix, members in found.items() if len(set(members.values())) == len(samples)}
    # A sample that has a column in one family only belongs to that one.
    shapes = set(map(shape, samples))
    placed = {column for members in families.values() for column in members}
    for column in (column for column in names if column not in placed):
        for affix, sample in _cuts(names[column]):
            if affix in families and is_quantity(_pattern(affix)) and shape(sample) in shapes:
                families[affix][column] = sample
    return {affix: dict(sorted(members.items())) for affix, members in families.items()}


def _only_family(names: Names) -> dict[Affix, dict[int, str]]:
    """The columns that share the name of a quantity, if there is only one such name."""
    found: dict[Affix, dict[int, str]] = defaultdict(dict)
    for column, name in names.items():
        for affix, sample in _cuts(name):
            found[affix][column] = sample
    shared = [affix for affix, members in found.items() if len(members) >= max(2, len(names) / 2)]
    quantities = [affix for affix in shared if is_quantity(_pattern(affix))]
    if not quantities:
        return {}
    best = max(quantities, key=lambda affix: (len(found[affix]), len(_pattern(affix))))
    samples = found[best].values()
    return {} if any(map(is_quantity, samples)) or all(map(str.isdecimal, samples)) else {best: found[best]}


def _measures(affix: Affix, members: Mapping[int, str], cells: Cells) -> bool:
    pattern = _pattern(affix)
    kinds = Counter(_kind(cells[column]) for column in list(members)[:20])
    is_auxiliary = is_test_result(pattern) or describes_genes(pattern) or any(map(_AUXILIARY.fullmatch, words(pattern)))
    are_calls = all(cell in ("0", "1") for column in list(members)[:20] for cell in cells[column])
    return not is_auxiliary and not are_calls and kinds["text"] <= kinds.total() / 2


def _samples_lie_outside(names: Names, families: Mapping[Affix, Mapping[int, str]]) -> bool:
    """As beside a fold change and a p-value for each of two contrasts."""
    inside = {column for members in families.values() for column in members}
    outside = [name for column, name in names.items() if column not in inside]
    samples = list(next(iter(families.values())).values())
    unexplained = [name for name, is_named in zip(outside, named_as_annotation(outside), strict=True) if not is_named]
    unexplained = [name for name in unexplained if not any(map(_AUXILIARY.fullmatch, words(name)))]
    numbered_shapes = {shape(sample) for sample in samples if shape(sample) != sample.casefold()}
    patterns = [_pattern(affix) for affix in families]
    are_quantities = len(families) > 1 and any(is_quantity(p) and not re.search("(?i)ratio|val", p) for p in patterns)
    are_outnumbered = not are_quantities and sum(in_a_series(unexplained)) >= len(samples)
    return are_outnumbered or not numbered_shapes.isdisjoint(map(shape, unexplained))


def usual_quantities(names: Mapping[Key, str]) -> list[Key]:
    """Those that analyses start from, the best first; else one that the others only qualify as unique or total."""
    usual = [key for known in _USUAL for key, name in names.items() if re.fullmatch(known, squashed(name))]
    plain = {key: set(words(name)) - _SUBSETS for key, name in names.items()}
    are_alike = len(set(map(frozenset, plain.values()))) == 1
    # All of a protein's peptides but those that count for another, where no column is plain.
    by_subset = [
        key for subset in (set(), {"razor"}) for key, name in names.items() if _SUBSETS & set(words(name)) == subset
    ]
    return usual or by_subset * are_alike


def choose_family(names: Names, cells: Cells) -> ChosenFamily | None:
    """The family that holds the values, or None if the table has no families."""
    numeric = {column: name for column, name in names.items() if not _is_text(cells[column])}
    samples = _samples_with_several_columns(names, cells)
    families = _families(names, samples) if samples else _only_family(numeric)
    measured = [affix for affix, members in families.items() if _measures(affix, members, cells)]
    if not measured or _samples_lie_outside(numeric, families):
        return None
    usual = usual_quantities({affix: _pattern(affix) for affix in measured})
    if len(measured) > 1 and not usual:
        raise SeveralFamiliesError(
            f"It has several columns for each sample: {some(map(_pattern, families), 20)}. Choose one family, as with "
            f"{spelling().setting('columns', _pattern(measured[0]))}; or give a sample table that names the samples' "
            "columns.",
            [list(members) for members in families.values()],
        )
    chosen = (usual or measured)[0]
    others = [affix for affix in families if affix != chosen]
    note = f"Took the columns {_pattern(chosen)!r} as the samples."
    if others:
        note += f" Left out {some(map(_pattern, others))}; choose otherwise with {the_option('columns')}."
    return ChosenFamily(
        families[chosen],
        frozenset(c for affix in others for c in families[affix]) - set(families[chosen]),
        note,
        _pattern(chosen),
    )


def without_totals(family: ChosenFamily, names: Names) -> ChosenFamily:
    """With several plexes, MaxQuant writes each channel's sum as "... 1", beside "... 1 plexA" and "... 1 plexB"."""
    starts = Counter(name.split(" ")[0] for name in family.samples.values() if " " in name)
    totals = {column for column, name in family.samples.items() if name.isdecimal() and starts[name] > 1}
    if not totals:
        return family
    samples = {column: name for column, name in family.samples.items() if column not in totals}
    note = f"{family.note} Left out {some(names[column] for column in sorted(totals))}, which are totals."
    return replace(family, samples=samples, left_out=family.left_out | totals, note=note)


def matches(pattern: str, name: str) -> bool:
    """`*` stands for any text. Brackets, which are common in names, stand for themselves."""
    expression = ".*".join(map(re.escape, re.split(r"\*+", pattern)))
    return re.fullmatch(expression, name, re.IGNORECASE) is not None


def choose_columns(patterns: Sequence[str], names: Names, cells: Cells) -> ChosenFamily:
    """The columns that the reader asked for. A pattern passes over text, and over fields such as Length."""
    numeric = {c: name for c, name in names.items() if not _is_text(cells[c]) and not describes_genes(name)}
    samples = _samples_with_several_columns(names, cells)
    families = _families(names, samples) if samples else _only_family(numeric)
    by_pattern = {_pattern(affix).casefold(): members for affix, members in families.items()}
    chosen: dict[int, str] = {}
    for pattern in patterns:
        found = {c: name for c, name in (numeric if "*" in pattern else names).items() if matches(pattern, name)}
        if not found:
            offered = (
                f"Its families are {some(map(_pattern, families), 20)}"
                if families
                else f"It has {some(numeric.values())}"
            )
            raise ValueError(f"No column of numbers matches {spelling().setting('columns', pattern)}. {offered}.")
        # The samples are named by what `*` stands for, if the rest names a family and only one is asked for.
        is_family = len(patterns) == 1 and pattern.casefold() in by_pattern
        chosen |= by_pattern[pattern.casefold()] if is_family else found
    untouched = [members for members in families.values() if chosen.keys().isdisjoint(members)]
    note = f"Took the columns {some(patterns)}."
    return ChosenFamily(
        dict(sorted(chosen.items())),
        frozenset(column for members in untouched for column in members),
        note,
        patterns[0],
    )
