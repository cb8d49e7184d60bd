"""The model as numbers: a design matrix, and a named vector for each contrast.

pymdr's own test of each gene, the scripts that it writes and R's objects all take these numbers. A contrast is the
difference between what the model predicts for two kinds of sample, so it does not depend on how the classes are coded.
"""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import product

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.linalg import solve_triangular

from pymdr._support.wording import listed_in_quotes
from pymdr.core import Array
from pymdr.design.batches import independent_columns
from pymdr.design.model import SampleModel
from pymdr.design.recommendation import Recommendation
from pymdr.design.roles import Role
from pymdr.design.terms import Term, crossed
from pymdr.design.variables import Variable
from pymdr.errors import OptionError

INTERCEPT = "Intercept"
_MOST_COMPARED = 12  # values of a measurement that is fitted by a curve

Setting = Mapping[str, int]  # by column, the sample whose value it is given


@dataclass(frozen=True, eq=False)
class Compared:
    name: str  # as "treated vs control"
    vector: Array  # a weight for each column of the design
    rows: Array  # flags the samples that it is about
    sides: Array  # for each sample: +1 in a class before "vs", −1 in one after it, else 0
    is_main: bool = False  # over all classes of any column that it interacts with
    is_interaction: bool = False


@dataclass(frozen=True, eq=False)
class GeneModel:
    """Its rows are the samples; or their sums, where several are one and the same thing measured again.

    Attributes
    ----------
    pools
        Each sample's row. It is −1 for a sample without a label, and for a copy of another.
    design
        Rows by columns, of full rank.
    subjects
        The code of each row's subject, if rows of one subject are correlated.
    inestimable
        The contrasts that the design cannot tell from its other terms.
    """

    pools: Array
    design: pd.DataFrame
    comparisons: list[Compared]
    subjects: pd.Series | None = None
    inestimable: tuple[str, ...] = ()

    @property
    def contrasts(self) -> pd.DataFrame:
        """The design's columns by the contrasts."""
        return pd.DataFrame(
            {comparison.name: comparison.vector for comparison in self.comparisons}, self.design.columns
        )

    @property
    def residual_df(self) -> int:
        return self.design.shape[0] - self.design.shape[1]

    @property
    def first_samples(self) -> Array:
        """Of each row."""
        return _first_samples(self.pools)

    @property
    def sides(self) -> Array:
        """Contrasts by rows."""
        return np.array([comparison.sides[self.first_samples] for comparison in self.comparisons])

    @cached_property
    def independent_parts(self) -> list["GeneModel"]:
        """The same contrasts, for a tool that knows no correlation.

        Where a contrast lies within the subjects, they become a term. Where it lies between them, the samples that it
        is about are merged by subject. Each such model is exact.
        """
        if self.subjects is None:
            return [self]
        rows, codes = np.arange(len(self.design)), self.subjects.cat.codes.to_numpy()
        indicators = pd.get_dummies(self.subjects, prefix=self.subjects.name, prefix_sep=" ", dtype=float)
        widened = [
            replace(comparison, vector=np.pad(comparison.vector, (0, indicators.shape[1])))
            for comparison in self.comparisons
        ]
        within = _of_full_rank(self.pools, self.design.join(indicators), widened)
        between: dict[bytes, list[Compared]] = {}
        for comparison in self.comparisons:
            if comparison.name in within.inestimable:
                between.setdefault(comparison.rows.tobytes(), []).append(comparison)
        models = [within]
        for comparisons in between.values():
            is_used = np.isin(rows, self.pools[comparisons[0].rows])
            merged = np.full(len(rows), -1)
            merged[is_used] = crossed(codes[is_used])
            design = _means(self.design, merged).set_axis(self.subjects.cat.categories[np.unique(codes[is_used])])
            models.append(_of_full_rank(np.where(self.pools < 0, -1, merged[self.pools]), design, comparisons))
        return [model for model in models if model.comparisons and model.residual_df > 0]


def gene_model(model: SampleModel, advice: Recommendation, without: Array | None = None) -> GeneModel:
    """`without` flags samples to leave out."""
    if not advice.question:
        raise OptionError("labels", "is missing, and no biological column stands out. Name the column that you study.")
    variables = model.all_variables
    terms = [Term(tuple(variables[name] for name in term.columns)) for term in advice.terms]
    coding = _Coding(terms, {name: reference.level for name, reference in advice.references.items()})
    question = variables[advice.question]
    pools = _pools(model, question, terms, advice.subject, without)
    if pools.max() < 1:
        raise OptionError("labels", "has fewer than two samples to compare.")
    names = pd.Series(model.names)[pools >= 0].groupby(pools[pools >= 0]).agg("+".join)
    rows = pd.Index(unique_names(names.tolist()), dtype=object)
    design = _means(coding.design(np.arange(model.n_samples), {}), pools).set_axis(rows)
    space = _RowSpace(design.to_numpy())
    comparisons = list(_usual_comparisons(coding, question, space))
    comparisons += [_asked_for(text, coding, space) for text in advice.contrasts]
    found = _of_full_rank(
        pools, design, list({comparison.name: comparison for comparison in comparisons}.values()), space
    )
    if not found.comparisons:
        raise OptionError(
            "design", f"leaves nothing of {question.name!r}: it is wholly confounded with the other terms."
        )
    if not advice.subject:
        return found
    subject = variables[advice.subject]
    subjects = subject.values.astype(object).where(subject.is_known, pd.Series(model.names)).iloc[found.first_samples]
    return replace(found, subjects=subjects.astype(str).astype("category").set_axis(rows).rename(subject.name))


def model_without(model: SampleModel, advice: Recommendation, without: Array) -> GeneModel | None:
    """Without the flagged samples. None if that leaves no contrast, or no replicates."""
    try:
        found = gene_model(model, advice, without)
    except OptionError:
        return None
    return found if found.residual_df > 0 else None


def unique_names(names: Sequence[str]) -> list[str]:
    """A name that recurs gets a number from its second use on."""
    uses = pd.Series(names).groupby(list(names)).cumcount()
    return [f"{name} ({use + 1})" if use else name for name, use in zip(names, uses, strict=True)]


def _first_samples(pools: Array) -> Array:
    return np.unique(pools, return_index=True)[1][-(pools.max() + 1) :]


def _pools(model: SampleModel, question: Variable, terms: Sequence[Term], subject: str, without: Array | None) -> Array:
    """Samples that count once in the test of the labels are merged, unless the model itself allows for them."""
    others = model.without_source(subject).units_of(Term.of(question)).codes
    if subject:
        others = crossed(others, model.all_variables[subject].codes)
    biology = [variable.codes for term in terms for variable in term.variables if not variable.is_batch]
    is_used = question.is_known.copy() if without is None else question.is_known & ~without
    for found in model.repeats:
        if found.closeness == 0:
            is_used[list(found.rows[1:])] = False
    pools = np.full(model.n_samples, -1)
    pools[is_used] = pd.factorize(crossed(others, *biology)[is_used])[0]
    return pools


def _means(design: pd.DataFrame, pools: Array) -> pd.DataFrame:
    used = np.flatnonzero(pools >= 0)
    weights = 1 / np.bincount(pools[used])[pools[used]]
    averaging = sparse.csr_array((weights, (pools[used], used)), (pools.max() + 1, len(pools)))
    return pd.DataFrame(averaging @ design.to_numpy(), columns=design.columns)


class _RowSpace:
    """A contrast can be estimated if it is a combination of the design's rows."""

    def __init__(self, design: Array) -> None:
        self.kept = independent_columns(design)
        self._others, rank = np.setdiff1d(np.arange(design.shape[1]), self.kept), len(self.kept)
        triangle = np.asarray(np.linalg.qr(design[:, np.append(self.kept, self._others)], mode="r"))
        self._from_kept = solve_triangular(triangle[:rank, :rank], triangle[:rank, rank:])

    def holds(self, vector: Array) -> bool:
        return bool(vector.any() and np.allclose(vector[self.kept] @ self._from_kept, vector[self._others], atol=1e-7))


def _of_full_rank(
    pools: Array, design: pd.DataFrame, comparisons: Sequence[Compared], space: _RowSpace | None = None
) -> GeneModel:
    space = space or _RowSpace(design.to_numpy())
    estimable = [comparison for comparison in comparisons if space.holds(comparison.vector)]
    # DESeq2 and edgeR test the last column unless told otherwise, so that is one of the first contrast's.
    kept = space.kept
    if estimable:
        kept = np.append(kept[:1], kept[1:][np.argsort(estimable[0].vector[kept[1:]] != 0, kind="stable")])
    estimable = [replace(comparison, vector=comparison.vector[kept]) for comparison in estimable]
    lost = tuple(comparison.name for comparison in comparisons if not space.holds(comparison.vector))
    design = design.iloc[:, kept]
    return GeneModel(pools, design.set_axis(unique_names(design.columns), axis=1), estimable, inestimable=lost)


@dataclass(frozen=True, eq=False)
class _Coding:
    """A column for every combination of a term's classes.

    Those with a reference class come last, so the columns that are independent of all before them are R's.
    """

    terms: list[Term]
    references: dict[str, str]

    @cached_property
    def variables(self) -> dict[str, Variable]:
        return {variable.name: variable for term in self.terms for variable in term.variables}

    def design(self, rows: Array, setting: Setting) -> pd.DataFrame:
        """Of these samples; or of them with the values that `setting` gives."""
        blocks, names = [np.ones((len(rows), 1))], [INTERCEPT]
        for term in self.terms:
            columns, is_known = np.ones((len(rows), 1)), np.ones(len(rows), dtype=bool)
            for variable in term.variables:
                sources = np.full(len(rows), setting[variable.origin]) if variable.origin in setting else rows
                columns = (columns[:, :, None] * variable.columns(sources)[:, None, :]).reshape(len(rows), -1)
                is_known &= variable.is_known[sources]
            titles = list(product(*map(self._titles, term.variables)))
            order = np.argsort([sum(is_reference for _, is_reference in parts) for parts in titles], kind="stable")
            blocks += [columns[:, order], ~is_known[:, None]]
            names += [":".join(title for title, _ in titles[place]) for place in order] + [f"{term.name} missing"]
        return pd.DataFrame(np.hstack(blocks), columns=names)

    def _titles(self, variable: Variable) -> list[tuple[str, bool]]:
        """Of its columns, and whether each is the reference's."""
        if variable.has_classes:
            return [(f"{variable.name} {level}", level == self.references[variable.name]) for level in variable.levels]
        name = variable.call or variable.name
        if variable.curve is None:
            return [(name, False)]
        return [(f"{name} {number + 1}", False) for number in range(variable.curve.shape[1])]

    def partners(self, column: str) -> list[Variable]:
        """The variables that this column interacts with."""
        terms = [term for term in self.terms if any(variable.origin == column for variable in term.variables)]
        return list({part.name: part for term in terms for part in term.variables if part.origin != column}.values())

    def classes(self, variable: Variable) -> dict[str, int]:
        """A sample of each class, that of the reference first."""
        samples = {level: int(np.argmax(variable.codes == code)) for code, level in enumerate(variable.levels)}
        reference = self.references[variable.name]
        return {reference: samples[reference], **samples}

    def predicted(self, setting: Setting) -> Array:
        """The design's row for such a sample. A measurement that the setting leaves open is at its mean."""
        open_partners = [
            partner for column in setting for partner in self.partners(column) if partner.origin not in setting
        ]
        rows = Term(tuple(open_partners)).rows if open_partners else np.zeros(1, dtype=int)
        return self.design(rows, setting).to_numpy().mean(axis=0)


@dataclass(frozen=True, eq=False)
class _Difference:
    """Between samples that differ in one column alone."""

    name: str
    column: str
    weights: dict[int, float]  # by the sample whose value the column is given

    def vector(self, coding: _Coding, context: Setting) -> Array:
        rows = [weight * coding.predicted({**context, self.column: row}) for row, weight in self.weights.items()]
        return np.sum(rows, axis=0).round(12)

    def sides(self, coding: _Coding) -> Array:
        """A slope has none."""
        variable = next(variable for variable in coding.variables.values() if variable.origin == self.column)
        sides = np.zeros(len(variable.codes), dtype=int)
        for row, weight in self.weights.items() if variable.has_classes else ():
            sides[variable.codes == variable.codes[row]] = np.sign(weight)
        return sides


def _usual_comparisons(coding: _Coding, question: Variable, space: _RowSpace) -> Iterator[Compared]:
    for difference in _differences(coding, question):
        yield from _in_contexts(difference, coding, space)


def _differences(coding: _Coding, variable: Variable) -> list[_Difference]:
    """Each class against the reference; the slope of a line; or points of a curve against its lowest."""
    column = variable.origin
    if variable.has_classes:
        (reference, first), *others = coding.classes(variable).items()
        return [_Difference(f"{level} vs {reference}", column, {row: 1, first: -1}) for level, row in others]
    numbers = variable.numbers
    lowest, highest = int(np.nanargmin(numbers)), int(np.nanargmax(numbers))
    if variable.curve is None and sum(variable.origin == column for variable in coding.variables.values()) == 1:
        step = 1 / (numbers[highest] - numbers[lowest])
        unit = "day" if variable.is_date else "unit"
        return [_Difference(f"per {unit} of {variable.call or column}", column, {highest: step, lowest: -step})]
    rows = [int(np.argmax(variable.codes == code)) for code in range(1, variable.n_levels)]
    name = variable.call if variable.call and variable.curve is None else column  # what `numbers` are values of
    return [
        _Difference(f"{name} {numbers[row]:g} vs {numbers[lowest]:g}", column, {row: 1, lowest: -1})
        for row in (rows if len(rows) <= _MOST_COMPARED else [highest])
    ]


def _contexts(coding: _Coding, column: str) -> dict[str, tuple[Setting, Array]]:
    """Each combination of the classes that the column interacts with, by name; with a flag for its samples."""
    factors = [partner for partner in coding.partners(column) if partner.has_classes]
    n_samples, contexts = len(coding.terms[0].variables[0].codes), dict[str, tuple[Setting, Array]]()
    for combination in product(*(coding.classes(factor).items() for factor in factors)):
        names, setting, is_inside = [], {}, np.ones(n_samples, dtype=bool)
        for factor, (level, row) in zip(factors, combination, strict=True):
            is_telling = re.search(r"[^\W\d_]", level) and level.lower() not in ("yes", "no", "true", "false")
            names.append(level if is_telling else f"{factor.name} {level}")
            setting[factor.origin] = row
            is_inside &= factor.codes == factor.codes[row]
        contexts[" and ".join(names)] = setting, is_inside
    return contexts


def _in_contexts(difference: _Difference, coding: _Coding, space: _RowSpace) -> list[Compared]:
    """Without an interaction, the difference itself. With one, its mean over the other column's classes; its size in
    each of them; and by how much that departs from its size in their reference.
    """
    name, contexts = difference.name, _contexts(coding, difference.column)
    everyone = np.any([rows for _, rows in contexts.values()], axis=0)
    vectors = {title: difference.vector(coding, setting) for title, (setting, _) in contexts.items()}
    vectors = {title: vector for title, vector in vectors.items() if space.holds(vector)} or vectors
    sides = difference.sides(coding)
    found = [Compared(name, np.mean(list(vectors.values()), axis=0), everyone, sides * everyone, is_main=True)]
    if len(contexts) > 1:
        found += [
            Compared(f"{name} in {title}", vector, contexts[title][1], sides * contexts[title][1])
            for title, vector in vectors.items()
        ]
        (first, base), *others = vectors.items()
        found += [
            Compared(
                f"{name}, in {title} minus in {first}",
                vector - base,
                contexts[title][1] | contexts[first][1],
                0 * sides,
                is_interaction=True,
            )
            for title, vector in others
        ]
    measurements = {
        partner.origin: partner for partner in reversed(coding.partners(difference.column)) if not partner.has_classes
    }
    for slope in (slope for partner in measurements.values() for slope in _differences(coding, partner)):
        changes = [
            weight * difference.vector(coding, {**contexts[title][0], slope.column: row})
            for title in vectors
            for row, weight in slope.weights.items()
        ]
        found.append(
            Compared(
                f"{name}, its change {slope.name}",
                np.sum(changes, axis=0) / len(vectors),
                everyone,
                0 * sides,
                is_interaction=True,
            )
        )
    return found


def _asked_for(text: str, coding: _Coding, space: _RowSpace) -> Compared:
    """Such as "high vs low", "a + b vs control" for the mean of two classes, or "high vs low in wt"."""
    factors = [
        variable for variable in coding.variables.values() if variable.has_classes and variable.role != Role.SUBJECT
    ]
    factors.sort(key=lambda factor: factor.role != Role.LABELS)
    for factor, between in product(factors, re.finditer(r"(?i)\s+vs\.?\s+", text)):
        left, rest = text[: between.start()], text[between.end() :]
        for right in (rest, *(rest[: cut.start()] for cut in re.finditer(" in ", rest))):
            sides = [_classes_named(side, factor) for side in (left, right)]
            if not all(sides) or set(sides[0]) & set(sides[1]):
                continue
            samples = coding.classes(factor)
            weights = {
                samples[level]: sign / len(side) for sign, side in zip((1, -1), sides, strict=True) for level in side
            }
            difference = _Difference(" vs ".join(map(" + ".join, sides)), factor.origin, weights)
            for comparison in _in_contexts(difference, coding, space):
                if comparison.name.casefold() == (difference.name + rest[len(right) :]).casefold():
                    return comparison
    classes = f" The classes of {factors[0].name!r} are {listed_in_quotes(factors[0].levels)}." if factors else ""
    raise OptionError("contrasts", f'has {text!r}, which is no "a vs b" of two classes of one column.{classes}')


def _classes_named(text: str, factor: Variable) -> list[str]:
    """Empty unless all of the text names classes."""
    for names in ([text], text.split(" + "), text.split("+")):
        levels = [level for name in names if (level := factor.level_named(name)) is not None]
        if len(levels) == len(names):
            return list(dict.fromkeys(levels))
    return []
