"""Each sample's sex by its marker genes, against the recorded one (Toker et al. 2016)."""

import re
from collections.abc import Sequence

import numpy as np

from pymdr._support.wording import listed
from pymdr.annotation.markers import XIST, Y_GENES
from pymdr.annotation.symbols import GeneNames
from pymdr.core import Array
from pymdr.core.samples import Samples
from pymdr.design.model import SampleModel
from pymdr.design.variables import Variable
from pymdr.exploration.flags import Flag
from pymdr.findings import Check, ColumnName, Finding, SampleName, Status, Words, finding

FEMALE, UNCLEAR, MALE = -1, 0, 1
_WORDS = dict.fromkeys(("f", "female", "woman", "women", "w", "girl", "xx"), FEMALE)
_WORDS |= dict.fromkeys(("m", "male", "man", "men", "boy", "xy"), MALE)
_COLUMN_NAME = re.compile("(?i)sex|gender")
_ON_OR_OFF = 2.0  # doublings between the samples in which a marker is on and those in which it is off
_TELLING = 0.4  # of the markers that the data have
_FEWEST_TO_MATCH = 6  # samples
_CLEARLY_ON = 3.0  # of a logarithm of counts, which is 0 for a gene that is off
_BY_MARKERS = "That is by XIST and the genes of the Y chromosome."


def observed_sex(samples: Samples, names: GeneNames, base: float, zero_is_off: bool) -> Array | None:
    """MALE, FEMALE or UNCLEAR for each sample; None if the markers are missing or tell nothing.

    With `zero_is_off`, as for counts, a study of one sex is recognised too. Arrays have no such level.
    """
    is_xist = names.matching(XIST)
    genes = np.flatnonzero(names.matching(Y_GENES) | is_xist)
    if not len(genes):
        return None
    values, is_xist = samples.part(genes=genes, metric="euclidean").dense() * np.log2(base), is_xist[genes]
    signs = np.where(is_xist, FEMALE, MALE)
    own_votes = np.array([_on_or_off(marker, zero_is_off) for marker in values.T]) * signs[:, None]
    votes = _following_the_clearest(values * signs, own_votes, is_xist)
    telling = votes.any(axis=0)
    if telling.sum() < max(2, _TELLING * len(genes)):
        return None
    # The Y genes and XIST must agree: tumours lose either, and a mixture has both.
    sides = [votes[:, telling & part].mean(axis=1) for part in (is_xist, ~is_xist) if (telling & part).any()]
    calls = np.where(np.min(sides, axis=0) >= 0.5, MALE, np.where(np.max(sides, axis=0) <= -0.5, FEMALE, UNCLEAR))
    if zero_is_off and is_xist.any():  # a man's tumour may lose its Y
        calls[
            (calls == FEMALE) & (values[:, is_xist].max(axis=1) < _ON_OR_OFF / 2) & (values[:, is_xist].max() > 0)
        ] = UNCLEAR
    elif not (telling & is_xist).any() and not zero_is_off and min(np.sum(calls == FEMALE), np.sum(calls == MALE)) < 2:
        return None  # one low sample on an array proves nothing
    is_one_sex = len(set(calls) - {UNCLEAR}) < 2
    is_told = np.mean(calls != UNCLEAR) >= 0.8 and not (is_one_sex and values.max() < _CLEARLY_ON)
    return calls if is_told else None


def _following_the_clearest(values: Array, votes: Array, is_xist: Array) -> Array:
    """Samples x markers, from the markers' own `votes`. `values` are higher in males.

    Reads of X are often counted for its twin on Y, which is then never off. Such a gene is divided halfway between
    the sexes that the clear markers show, if it differs between them. One Y gene alone does not lead the others: a
    degraded library is low in most of them.
    """
    divides = (votes.max(axis=1) > 0) & (votes.min(axis=1) < 0)
    shown = votes[divides].sum(axis=0)
    if not (shown > 0).any() or not (shown < 0).any() or (divides.sum() < 2 and not divides[is_xist].any()):
        return votes.T
    in_females, in_males = np.median(values[shown < 0], axis=0), np.median(values[shown > 0], axis=0)
    follows = ~divides & (in_males - in_females >= _ON_OR_OFF / 2)
    if not follows.any():
        return votes.T
    return np.where(divides, votes.T, np.sign(values - (in_females + in_males) / 2) * follows)


def _on_or_off(values: Array, zero_is_off: bool) -> Array:
    """1 where the marker is on and −1 where it is off; all 0 if its values do not say."""
    ordered = np.sort(values)
    n_off = int(np.diff(ordered).argmax()) + 1
    off, on = ordered[:n_off], ordered[n_off:]
    is_divided = np.median(on) - np.median(off) >= _ON_OR_OFF and on[0] - off[-1] >= (ordered[-1] - ordered[0]) / 4
    if is_divided and not (zero_is_off and np.median(off) > _CLEARLY_ON):
        return np.where(values >= on[0], 1, -1)
    if zero_is_off and (ordered[0] > _ON_OR_OFF or ordered[-1] < _ON_OR_OFF / 4):
        return np.full(len(values), 1 if ordered[0] > _ON_OR_OFF else -1)
    return np.zeros(len(values))


def _meanings(variable: Variable) -> dict[str, int]:
    return {level: _WORDS.get(level.strip().lower(), UNCLEAR) for level in variable.levels}


def is_sex(variable: Variable) -> bool:
    """By the column's name or its classes' names, without the genes."""
    return _COLUMN_NAME.search(variable.name) is not None or {FEMALE, MALE} <= set(_meanings(variable).values())


def recorded_sex(
    model: SampleModel, constant: list[Variable], observed: Array
) -> tuple[Variable, dict[str, int]] | None:
    """The column that records the sex, and what each of its classes means. Codes mean what most samples show."""
    for variable in (*model.variables.values(), *constant):
        meanings, is_named = _meanings(variable), _COLUMN_NAME.search(variable.name) is not None
        known = [meaning for meaning in meanings.values() if meaning]
        if (is_named and known) or (len(set(known)) == 2 and len(meanings) <= len(known) + 1):
            return variable, meanings
        if is_named and len(meanings) == 2:
            agreement = np.mean(np.where(variable.codes == 1, observed, -observed)[variable.is_known])
            if abs(agreement) >= 0.5:
                return variable, dict(zip(meanings, np.sign([-agreement, agreement]).astype(int).tolist(), strict=True))
    return None


def column_like_sex(model: SampleModel, observed: Array) -> str:
    """A column of two classes that divides the samples just as their sex does; empty if there is none."""
    for variable in model.variables.values():
        rows = variable.is_known & (observed != UNCLEAR)
        can_match = variable.n_levels == 2 and rows.sum() >= _FEWEST_TO_MATCH and np.ptp(observed[rows])
        if can_match and not np.ptp(np.where(variable.codes == 1, observed, -observed)[rows]):
            return variable.name
    return ""


def shown_codes(meanings: dict[str, int], observed: Array) -> Array:
    """For each sample, the code of the recorded class that its genes point to, or −1."""
    code_of = {meaning: code for code, meaning in enumerate(meanings.values()) if meaning != UNCLEAR}
    return np.array([code_of.get(sex, -1) for sex in observed])


def find_wrong_sex(names: list[str], variable: Variable, meanings: dict[str, int], observed: Array) -> list["WrongSex"]:
    recorded = np.array([*meanings.values(), UNCLEAR])[variable.codes]
    class_of = {FEMALE: "female", MALE: "male"} | {meaning: level for level, meaning in meanings.items()}
    return [
        WrongSex(row, names[row], variable.name, variable.levels[variable.codes[row]], class_of[observed[row]])
        for row in np.flatnonzero(recorded * observed < 0).tolist()
    ]


def sex_findings(model: SampleModel, observed: Array | None, column: str, flags: Sequence[Flag]) -> list[Finding]:
    """`column` is the one that records the sex, if any does."""
    if column:
        return [] if any(column in flag.columns for flag in flags) else [SexAgrees(column)]
    if observed is None:
        return []
    return [SexShown(column_like_sex(model, observed), int(np.sum(observed == FEMALE)), int(np.sum(observed == MALE)))]


@finding("wrong_sex", Check.LABELS, Status.STOP)
class WrongSex(Flag):
    listed_as = "sex"

    sample: SampleName
    column: ColumnName
    recorded: str
    shown: str

    def words(self) -> Words:
        return Words(
            f"{self.sample} has the wrong sex: its genes say {self.shown}, and {self.column!r} says {self.recorded}.",
            f"{_BY_MARKERS} The sample may have been exchanged with another.",
            "Check your records: more than the sex may be wrong.",
            "Wrong sex",
            self.sample,
        )


@finding("sex_agrees", Check.LABELS)
class SexAgrees(Finding):
    column: ColumnName

    def words(self) -> Words:
        return Words("The recorded sex agrees with the genes.", _BY_MARKERS)


@finding("sex_shown", Check.LABELS)
class SexShown(Finding):
    alike_column: ColumnName  # that divides the samples just so; empty if there is none
    female: int
    male: int

    def words(self) -> Words:
        counts = listed([f"{count} {sex}" for sex, count in (("female", self.female), ("male", self.male)) if count])
        if self.alike_column:
            return Words(f"{self.alike_column!r} is the sex that the genes show: {counts}.")
        return Words(f"No sex is recorded; the genes show {counts}.")
