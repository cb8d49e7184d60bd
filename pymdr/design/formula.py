"""R's model formulas. They are parsed, and their few functions are looked up: no part of one is ever run as code."""

import json
import re
from collections.abc import Collection, Iterable
from dataclasses import dataclass, replace

from pymdr.errors import OptionError

_TOKEN = re.compile(
    r"""\s*(?:
        (?P<number>(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?L?(?![\w.]))
      | (?:\w+::)?(?P<name>[\w.]+)
      | `(?P<quoted>(?:[^`\\]|\\.)*)`
      | (?P<text>"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*')
      | (?P<sign>%in%|\*\*|\S)
    )""",
    re.VERBOSE,
)
_PRECEDENCE = {"|": 1, "+": 2, "-": 2, "*": 3, "/": 3, "%in%": 4, ":": 5, "^": 7}
_OF_MINUS = 6
_MOST_TOKENS = 400
_MOST_TERMS = 200
_RESERVED = {
    *("if", "else", "repeat", "while", "function", "for", "in", "next", "break", "TRUE", "FALSE", "NULL", "Inf", "NaN"),
    *("NA", "NA_integer_", "NA_real_", "NA_character_", "NA_complex_"),
}

# The kinds of an expression that has no parts.
COLUMN, NUMBER, TEXT = "column", "number", "text"
CALL, OPERATOR, BRACKETS = "call", "operator", "brackets"


@dataclass(frozen=True)
class Expression:
    kind: str
    value: str  # the name, number, text, function or operator
    parts: tuple["Expression", ...] = ()
    keyword: str = ""  # as an argument of a call, such as "df"

    @property
    def columns(self) -> list[str]:
        """The sample columns that it reads."""
        if self.kind == COLUMN:
            return [self.value]
        return list(dict.fromkeys(column for part in self.parts for column in part.columns))

    def written(self, as_classes: Collection[str] = ()) -> str:
        """As R reads it. The columns `as_classes` get `factor()` around them, unless they are inside a call."""
        if self.kind == COLUMN:
            return f"factor({quoted(self.value)})" if self.value in as_classes else quoted(self.value)
        if self.kind == CALL:
            arguments = (
                f"{part.keyword} = {part.written()}" if part.keyword else part.written() for part in self.parts
            )
            return f"{self.value}({', '.join(arguments)})"
        if self.kind == BRACKETS:
            return f"({self.parts[0].written(as_classes)})"
        if self.kind != OPERATOR:
            return json.dumps(self.value, ensure_ascii=False) if self.kind == TEXT else self.value
        parts = [part.written(() if self.value == "|" else as_classes) for part in self.parts]
        if len(parts) == 1:
            return self.value + parts[0]
        return (self.value if self.value in ":^" else f" {self.value} ").join(parts)


TermFactors = tuple[Expression, ...]  # of one term


def quoted(column: str) -> str:
    is_plain = re.fullmatch(r"[^\W\d_][\w.]*", column) and column not in _RESERVED
    return column if is_plain else "`" + re.sub(r"([`\\])", r"\\\1", column) + "`"


@dataclass(frozen=True)
class Formula:
    """A formula, and the terms that it stands for, in R's order.

    Examples
    --------
    >>> formula = Formula.parse("~ strain/minute + log10(dose) + (1 | cage/mouse)")
    >>> [":".join(factor.written() for factor in term) for term in formula.terms]
    ['strain', 'log10(dose)', 'strain:minute']
    >>> formula.units
    (('cage',), ('cage', 'mouse'))
    """

    expression: Expression
    terms: tuple[TermFactors, ...]
    units: tuple[tuple[str, ...], ...]  # the columns whose combinations name the units of "(1 | patient)"

    @classmethod
    def parse(cls, text: str) -> "Formula":
        expression = _FormulaParser(text).right_side()
        units: list[tuple[str, ...]] = []
        terms = _terms(expression, units)
        order = list(dict.fromkeys(_factors(expression)))
        ordered = sorted((tuple(sorted(term, key=order.index)) for term in terms), key=len)
        return cls(expression, tuple(ordered), tuple(dict.fromkeys(units)))

    @property
    def factors(self) -> list[Expression]:
        """In the order in which they are first written."""
        used = {factor for term in self.terms for factor in term}
        return [factor for factor in dict.fromkeys(_factors(self.expression)) if factor in used]

    @property
    def columns(self) -> list[str]:
        """Those of the terms."""
        return list(dict.fromkeys(column for factor in self.factors for column in factor.columns))

    @property
    def has_intercept(self) -> bool:
        return _has_intercept(self.expression) is not False

    def require_columns(self, known: Collection[str]) -> None:
        for column in (*self.columns, *(column for unit in self.units for column in unit)):
            if column not in known:
                names = ", ".join(map(repr, known)) or "none"
                raise OptionError("design", f"names {column!r}, which is no sample column. There are: {names}.")


def _refusal(problem: str) -> OptionError:
    return OptionError("design", f"is no formula such as ~ batch + treatment: {problem}")


class _FormulaParser:
    """By precedence climbing, with R's precedences."""

    def __init__(self, text: str) -> None:
        self.tokens = [(str(found.lastgroup), found[str(found.lastgroup)]) for found in _TOKEN.finditer(text)]
        if len(self.tokens) > _MOST_TOKENS:
            raise _refusal("it is too long.")

    def right_side(self) -> Expression:
        if ("sign", "~") in self.tokens:
            del self.tokens[: self.tokens.index(("sign", "~")) + 1]
        expression = self.expression(0)
        if self.tokens:
            raise _refusal(f"{self.tokens[0][1]!r} is out of place. A name with spaces or signs needs `backticks`.")
        return expression

    def takes(self, sign: str) -> bool:
        is_next = self.tokens[:1] == [("sign", sign)]
        if is_next:
            del self.tokens[0]
        return is_next

    def expression(self, least_precedence: int) -> Expression:
        left = self.operand()
        while self.tokens and self.tokens[0][0] == "sign":
            sign = self.tokens[0][1].replace("**", "^")
            if _PRECEDENCE.get(sign, -1) <= least_precedence:
                break
            del self.tokens[0]
            left = Expression(OPERATOR, sign, (left, self.expression(_OF_MINUS if sign == "^" else _PRECEDENCE[sign])))
        return left

    def operand(self) -> Expression:
        if self.takes("-"):
            return Expression(OPERATOR, "-", (self.expression(_OF_MINUS),))
        if self.takes("("):
            inner = self.expression(0)
            self.close()
            return Expression(BRACKETS, "", (inner,))
        if not self.tokens:
            raise _refusal("it ends too early.")
        kind, value = self.tokens.pop(0)
        if kind == "sign":
            raise _refusal(f"{value!r} is out of place.")
        if kind == "number":
            return Expression(NUMBER, value.removesuffix("L"))
        if kind == "text":
            return Expression(TEXT, re.sub(r"\\(.)", r"\1", value[1:-1]))
        if kind == "name" and self.takes("("):
            return Expression(CALL, value, self.arguments())
        if (kind, value) == ("name", "."):
            raise _refusal("write out the columns that the dot stands for.")
        if kind == "name" and value in ("TRUE", "FALSE"):
            return Expression(NUMBER, value)
        return Expression(COLUMN, re.sub(r"\\(.)", r"\1", value))

    def arguments(self) -> tuple[Expression, ...]:
        arguments: list[Expression] = []
        while not arguments or self.takes(","):
            keyword = ""
            if self.tokens[1:2] == [("sign", "=")]:
                keyword = self.tokens.pop(0)[1]
                self.takes("=")
            arguments.append(replace(self.expression(0), keyword=keyword))
        self.close()
        return tuple(arguments)

    def close(self) -> None:
        if not self.takes(")"):
            raise _refusal(f"{self.tokens[0][1]!r} is out of place." if self.tokens else "a bracket is not closed.")


def _factors(expression: Expression) -> list[Expression]:
    if expression.kind in (COLUMN, CALL):
        return [expression]
    if (expression.kind, expression.value) == (OPERATOR, "|"):
        return []
    return [factor for part in expression.parts for factor in _factors(part)]


def _terms(expression: Expression, units: list[tuple[str, ...]]) -> list[TermFactors]:
    """Wilkinson and Rogers's (1973) algebra. The units that it meets are added to `units`."""
    kind, sign = expression.kind, expression.value
    if kind in (COLUMN, CALL):
        return [(expression,)]
    if kind == BRACKETS:
        return _terms(expression.parts[0], units)
    if kind == NUMBER and sign in ("0", "1"):
        return []
    if kind != OPERATOR:
        raise _refusal(f"{expression.written()} is no column. For arithmetic, write I(...).")
    if sign == "|":
        units += _units(expression)
        return []
    if len(expression.parts) == 1:
        return []
    left = _terms(expression.parts[0], units)
    if sign == "^":
        return _power(left, expression.parts[1])
    right = _terms(expression.parts[1], units)
    if sign == "-":
        return [term for term in left if set(term) not in map(set, right)]
    if sign == "+":
        return _distinct([*left, *right])
    if sign == ":":
        return _products(left, right)
    if sign == "*":
        return _distinct([*left, *right, *_products(left, right)])
    if sign == "/":
        return _distinct([*left, *_products([sum(left, ())], right)])
    return _products(left, [sum(right, ())])  # %in%


def _distinct(terms: Iterable[TermFactors]) -> list[TermFactors]:
    by_factors = {frozenset(term): tuple(dict.fromkeys(term)) for term in terms}
    if len(by_factors) > _MOST_TERMS:
        raise _refusal(f"it has more than {_MOST_TERMS} terms.")
    return list(by_factors.values())


def _products(left: list[TermFactors], right: list[TermFactors]) -> list[TermFactors]:
    return _distinct(first + second for first in left for second in right)


def _power(terms: list[TermFactors], exponent: Expression) -> list[TermFactors]:
    if not exponent.value.isdecimal() or exponent.kind != NUMBER or int(exponent.value) < 1:
        raise _refusal("a power must be a whole number. For a column's square, write I(x^2).")
    product = terms
    for _ in range(min(int(exponent.value), len(terms)) - 1):
        product = _distinct([*product, *_products(product, terms)])
    return product


def _units(bar: Expression) -> list[tuple[str, ...]]:
    terms = _terms(bar.parts[1], [])
    if bar.parts[0] != Expression(NUMBER, "1") or any(factor.kind != COLUMN for term in terms for factor in term):
        raise _refusal("only a unit may be random, as in (1 | patient) or (1 | cage/mouse).")
    return [tuple(factor.value for factor in term) for term in terms]


def _has_intercept(expression: Expression) -> bool | None:
    """None if the expression says nothing of it. The last word counts."""
    if expression.kind == NUMBER:
        return expression.value == "1"
    if expression.kind == BRACKETS:
        return _has_intercept(expression.parts[0])
    if expression.kind != OPERATOR or expression.value not in ("+", "-"):
        return None
    last = _has_intercept(expression.parts[-1])
    if last is not None:
        return last == (expression.value == "+")
    return _has_intercept(expression.parts[0]) if len(expression.parts) == 2 else None
