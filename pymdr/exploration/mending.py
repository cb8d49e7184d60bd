"""The sample table with the sure exchanges made and the wrong sexes corrected."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from pymdr.design.model import SampleModel
from pymdr.design.relations import Link
from pymdr.design.roles import Role
from pymdr.design.terms import crossed
from pymdr.design.variables import Variable
from pymdr.exploration.sex import WrongSex

CHANGE_COLUMN = "pymdr_change"


@dataclass(frozen=True)
class Exchange:
    rows: tuple[int, int]
    columns: tuple[str, ...] | None  # None for all


def mended_table(
    table: pd.DataFrame, model: SampleModel, exchanges: Sequence[Exchange], wrong_sexes: Sequence[WrongSex]
) -> tuple[pd.DataFrame, pd.DataFrame] | tuple[None, None]:
    """With the sure exchanges made, the wrong sexes corrected, and a column that says so. None if nothing changes.

    Every value is taken from a sample, so it keeps its type and spelling. The second table says from which.
    """
    table, n = table.drop(columns=CHANGE_COLUMN, errors="ignore").reset_index(drop=True), len(table)
    sources = pd.DataFrame({name: np.arange(n) for name in table})  # the row that each cell comes from
    notes = pd.Series("", range(n), dtype=object)
    staying = [name for name in table if model.left_out.get(name) == "derived" or _names_them(table[name], model)]
    for exchange in exchanges:
        rows, changed = list(exchange.rows), sources.copy()
        columns = (
            list(table.columns.difference(staying))
            if exchange.columns is None
            else _with_followers(exchange.columns, model)
        )
        changed.loc[rows, columns] = sources.loc[rows[::-1], columns].to_numpy()
        if _keeps_the_design(changed, model):
            what = "" if exchange.columns is None else f"{', '.join(columns)} "
            sources, notes[rows] = changed, [f"{what}exchanged with {model.names[row]}" for row in rows[::-1]]
    for flag in wrong_sexes:
        sex = model.variables.get(flag.column)
        if sex is not None and flag.shown in sex.levels and not notes[flag.row]:
            changed = sources.copy()
            changed.loc[flag.row, sex.name] = np.argmax(sex.values == flag.shown)
            if _keeps_the_design(changed, model):
                sources, notes[flag.row] = changed, f"{sex.name} was {sex.values[flag.row]}"
    if not notes.any():
        return None, None
    mended = pd.DataFrame(
        {name: _as_written(table[name]).array.take(rows.to_numpy()) for name, rows in sources.items()}
    )
    return mended.assign(**{CHANGE_COLUMN: notes}), sources


def mended_model(model: SampleModel, sources: pd.DataFrame | None) -> SampleModel | None:
    """With each value taken from the sample that `sources` names."""
    if sources is None:
        return None

    def mended(variable: Variable) -> Variable:
        if variable.origin not in sources:
            return variable
        rows = sources[variable.origin].to_numpy()
        values = variable.values.iloc[rows].set_axis(variable.values.index)
        return replace(variable, values=values, curve=None if variable.curve is None else variable.curve[rows])

    variables = {name: mended(variable) for name, variable in model.variables.items()}
    return replace(model, variables=variables, sources=list(map(mended, model.sources)))


def _as_written(values: pd.Series) -> pd.Series:
    """One gap turns a column of whole numbers into floats, which would be written as 1.0."""
    is_whole = values.dtype.kind == "f" and values.hasnans and (values.dropna() % 1 == 0).all()
    return values.astype("Int64") if is_whole and values.abs().max() < 2**53 else values


def _names_them(values: pd.Series, model: SampleModel) -> bool:
    """A column that repeats the samples' names must go on doing so."""
    return values.astype(str).tolist() == model.names


def _with_followers(columns: Sequence[str], model: SampleModel) -> list[str]:
    """A second name for a column changes with it."""
    copies = [
        relation.column for relation in model.relations if relation.link == Link.COPY and relation.others[0] in columns
    ]
    return [*columns, *copies]


def _keeps_the_design(sources: pd.DataFrame, model: SampleModel) -> bool:
    """Whether every sample has a combination of the biological classes that the table had."""
    biology = [
        variable
        for name, variable in model.variables.items()
        if variable.has_classes and variable.role in (Role.LABELS, Role.COVARIATE) and name in sources
    ]
    cells = crossed(
        np.zeros(2 * len(sources), dtype=int),
        *(np.append(part.codes, part.codes[sources[part.name]]) for part in biology),
    )
    return bool(np.isin(cells[len(sources) :], cells[: len(sources)]).all())
