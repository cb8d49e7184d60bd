"""The kinds of value that an option can take. Each checks a value, and reads one from the shell's text."""

import math
import numbers
import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from os import PathLike

from pymdr._support import checks
from pymdr._support.wording import spelling
from pymdr.errors import OptionError

StrPath = str | PathLike[str]


class Kind:
    """Any value: one that only the procedure can check, such as a mask or a scikit-learn object."""

    placeholder = "V"  # stands for the value in the shell's help

    def check(self, name: str, value: object) -> object:
        return value

    def parse(self, text: str) -> object:
        return text


class Number(Kind):
    def parse(self, text: str) -> object:
        """What is no number stays text, for `check` to accept as a word or to name."""
        for convert in (int, float):
            try:
                return convert(text)
            except ValueError:
                continue
        return text


@dataclass(frozen=True)
class Whole(Number):
    low: int
    high: float = math.inf
    word: str | None = None  # allowed besides the numbers, such as "auto"
    placeholder = "N"

    def check(self, name: str, value: object) -> object:
        if self.word is None:
            return checks.whole_number(name, value, self.low, self.high)
        if value == self.word:
            return value
        return checks.whole_number(name, value, self.low, self.high, f', or "{self.word}"')


@dataclass(frozen=True)
class Real(Number):
    low: float = -math.inf
    high: float = math.inf
    above: bool = False  # `low` itself is excluded

    def check(self, name: str, value: object) -> object:
        return checks.real_number(name, value, self.low, self.high, above=self.above)


class RandomSeed(Number):
    """A seed, a NumPy generator, or None for fresh entropy. R draws it from its own generator."""

    placeholder = "SEED"

    def check(self, name: str, value: object) -> object:
        checks.generator(value)
        return value


class Switch(Kind):
    """True or False. In the shell it is a flag that gives the opposite of the default; None gets --x and --no-x."""

    def check(self, name: str, value: object) -> object:
        return checks.flag(name, value)


@dataclass(frozen=True)
class Choice(Kind):
    choices: Collection[str]

    def check(self, name: str, value: object) -> object:
        return checks.one_of(name, value, self.choices)


@dataclass(frozen=True)
class Name(Kind):
    placeholder: str = "NAME"

    def check(self, name: str, value: object) -> object:
        return checks.text(name, value)


class ClassName(Name):
    """Classes may be numbers, as doses are."""

    def check(self, name: str, value: object) -> object:
        return str(value) if isinstance(value, numbers.Real) else super().check(name, value)


@dataclass(frozen=True)
class FilePath(Kind):
    placeholder: str = "FILE"

    def check(self, name: str, value: object) -> object:
        if not isinstance(value, str | PathLike) or value == "":
            raise OptionError(name, f"must be one file name; got {spelling().value(value)}.")
        return value


class ModelFormula(Kind):
    """Text such as "~ batch + treatment". R takes a formula too."""

    placeholder = "FORMULA"

    def check(self, name: str, value: object) -> object:
        return checks.text(name, value)


class GeneSetSource(Kind):
    placeholder = "FILE"

    def check(self, name: str, value: object) -> object:
        return value if isinstance(value, Mapping) else FilePath().check(name, value)


class PerSample(Kind):
    """The name of a sample column, or one value for each sample."""

    placeholder = "COLUMN"


@dataclass(frozen=True)
class Several(Kind):
    """One value or a list of them; either becomes a tuple."""

    each: Kind
    may_be_empty: bool = False

    def check(self, name: str, value: object) -> object:
        values = tuple(self.each.check(name, item) for item in checks.as_list(value))
        if not values and not self.may_be_empty:
            raise OptionError(name, "is empty; give one or more values.")
        return values

    def parse(self, text: str) -> object:
        return self.each.parse(text)


@dataclass(frozen=True)
class Expectations(Several):
    """Genes with the direction of their change, by name or as texts. They become texts such as "Chd8=down in het"."""

    each: Kind = field(default_factory=lambda: Name("GENE=up|down"))
    may_be_empty: bool = True

    def check(self, name: str, value: object) -> object:
        if hasattr(value, "items"):
            value = [f"{gene}={change}" for gene, changes in value.items() for change in checks.as_list(changes)]
        texts = []
        for text in checks.as_list(value):
            parts = re.fullmatch(r"\s*(.+?)\s*=\s*(up|down)( in .+?)?\s*", checks.text(name, text), re.IGNORECASE)
            if parts is None:
                raise OptionError(name, f'must give each gene "up" or "down", as Chd8=down does; got {text!r}.')
            texts.append(f"{parts[1]}={parts[2].lower()}{parts[3] or ''}")
        return tuple(texts)
