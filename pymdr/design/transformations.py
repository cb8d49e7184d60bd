"""The functions that a formula may call on the sample columns, with R's meanings."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np
import pandas as pd

from pymdr.core import Array
from pymdr.design.formula import BRACKETS, CALL, COLUMN, NUMBER, OPERATOR, Expression
from pymdr.design.variables import Variable, read_variable
from pymdr.errors import OptionError

_AS_CLASSES = ("factor", "as.factor", "as.character", "C", "relevel")
_CURVES = ("ns", "poly")
_FUNCTIONS: dict[str, Callable[..., Array]] = {
    **dict.fromkeys(("I", "as.numeric", "as.double"), lambda x: x),
    **{name: getattr(np, name) for name in ("sqrt", "exp", "abs", "log2", "log10", "log1p")},
    "log": lambda x, base=np.e: np.log(x) / np.log(base),
    "as.integer": np.trunc,
    "scale": lambda x: (x - np.nanmean(x)) / np.nanstd(x, ddof=1),
}
_OPERATORS = {"+": np.add, "-": np.subtract, "*": np.multiply, "/": np.divide, "^": np.power}


def transformed(call: Expression, columns: pd.DataFrame, name: str) -> Variable:
    """The variable that a call in a formula stands for.

    Examples
    --------
    >>> from pymdr.design.formula import Formula
    >>> call = Formula.parse("~ log10(dose + 1)").factors[0]
    >>> transformed(call, pd.DataFrame({"dose": [0, 9, 99]}), "dose").values.tolist()
    [0.0, 1.0, 2.0]
    """
    if not call.columns:
        raise OptionError("design", f"has {call.written()}, which reads no sample column.")
    if call.value in _AS_CLASSES:
        variable = _classes(call, columns, name)
    elif call.value in _CURVES:
        numbers = _complete_numbers(call.parts[0], columns)
        variable = Variable(name, pd.Series(numbers), curve=_curve(call, numbers))
    else:
        variable = Variable(name, pd.Series(_complete_numbers(call, columns)))
    return replace(variable, call=call.written(), column=call.columns[0])


def _unsupported(expression: Expression) -> OptionError:
    known = ", ".join((*_AS_CLASSES, *_FUNCTIONS, *_CURVES))
    return OptionError(
        "design",
        f"has {expression.written()}, which pymdr does not support. Make its result a column. It knows {known}, "
        "and arithmetic inside them.",
    )


def _classes(call: Expression, columns: pd.DataFrame, name: str) -> Variable:
    inner, *arguments = call.parts
    if inner.kind == COLUMN:
        variable = read_variable(columns[inner.value], name, as_classes=True)
    elif inner.kind == CALL and inner.value in _AS_CLASSES:
        variable = _classes(inner, columns, name)
    else:
        raise _unsupported(call)
    if not arguments:
        return variable
    if len(arguments) > 1 or arguments[0].keyword not in ("", "ref", "levels"):
        raise _unsupported(call)
    firsts = [part.value for part in arguments[0].parts or arguments]
    rest = [level for level in variable.levels if level not in firsts]
    if not set(firsts) <= set(variable.levels) or (rest and call.value != "relevel"):
        raise OptionError("design", f"has {call.written()}, but the classes are {', '.join(variable.levels)}.")
    return replace(variable, values=variable.values.cat.reorder_categories([*firsts, *rest]), is_ordered=True)


def _complete_numbers(expression: Expression, columns: pd.DataFrame) -> Array:
    """Every sample that has the columns' values must get a number."""
    with np.errstate(all="ignore"):
        numbers = _numbers(expression, columns)
    given = [_numbers(Expression(COLUMN, name), columns) for name in expression.columns]
    if (np.isfinite(given).all(axis=0) & ~np.isfinite(numbers)).any():
        raise OptionError("design", f"has {expression.written()}, which is no number for some samples.")
    return numbers


def _numbers(expression: Expression, columns: pd.DataFrame) -> Array:
    if expression.kind == COLUMN:
        values = columns[expression.value]
        variable = read_variable(values.astype(float) if values.dtype.kind == "b" else values, as_classes=False)
        if variable.has_classes:
            raise OptionError("design", f"takes {expression.value!r} for numbers, and it holds text.")
        return variable.values.to_numpy(dtype=float)
    if expression.kind == NUMBER and not expression.value.isalpha():
        return np.full(len(columns), float(expression.value))
    is_function = expression.kind == CALL and expression.value in _FUNCTIONS
    is_operator = expression.kind == OPERATOR and expression.value in _OPERATORS
    has_too_many = is_function and len(expression.parts) > (2 if expression.value == "log" else 1)
    if has_too_many or not (is_function or is_operator or expression.kind == BRACKETS):
        raise _unsupported(expression)
    parts = [_numbers(part, columns) for part in expression.parts]
    if is_function:
        return _FUNCTIONS[expression.value](*parts)
    if is_operator:
        return -parts[0] if len(parts) == 1 else _OPERATORS[expression.value](*parts)
    return parts[0]


def _curve(call: Expression, numbers: Array) -> Array:
    """Columns that span what R's `ns(x, df)` or `poly(x, degree)` spans."""
    sizes = [part for part in call.parts[1:] if part.keyword != "raw"]
    if len(sizes) > 1 or any(size.keyword not in ("", "df", "degree") or not size.value.isdecimal() for size in sizes):
        raise _unsupported(call)
    size, known = int(sizes[0].value) if sizes else 1, numbers[np.isfinite(numbers)]
    if not 0 < size < len(np.unique(known)):
        raise OptionError("design", f"has {call.written()}, which needs more than {size} different values.")
    x = (numbers - known.min()) / np.ptp(known)
    if call.value == "poly":
        if any(part.keyword == "raw" and part.value == "TRUE" for part in call.parts):
            return numbers[:, None] ** np.arange(1, size + 1)
        powers = x[:, None] ** np.arange(1, size + 1)
        return powers - np.nanmean(powers, axis=0)
    return natural_spline(x, np.unique(np.nanquantile(x, np.linspace(0, 1, size + 1))))


def natural_spline(x: Array, knots: Array) -> Array:
    """Its columns besides the constant (Hastie et al. 2009, equations 5.4 and 5.5). The knots include both ends."""
    cubes = np.maximum(x[:, None] - knots, 0) ** 3
    curves = (cubes[:, :-1] - cubes[:, -1:]) / (knots[-1] - knots[:-1])
    return np.column_stack([x, curves[:, :-1] - curves[:, -1:]])
