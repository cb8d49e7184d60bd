"""Labels that are scored: their place among the model's terms, and allowing for the others.

Also noticing where another tool has allowed for a batch with the labels' help.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from pymdr._support.wording import listed_in_quotes
from pymdr.core import Array
from pymdr.core.samples import Samples
from pymdr.design.caveats import design_findings
from pymdr.design.effects import Contrast, Tester, covariates
from pymdr.design.hidden import is_hidden_factor
from pymdr.design.model import Independence, SampleModel
from pymdr.design.permanova import orthonormal, p_values
from pymdr.design.search import FittedModel, LabelTest
from pymdr.design.terms import Term, design_matrix
from pymdr.design.variables import Variable
from pymdr.errors import OptionError
from pymdr.findings import Check, ColumnName, ColumnNames, Finding, Status, Words, finding

_FLATTENED = 0.25  # a column's mean square over the residual one, which is 1 by chance and more for a real batch
_UNEVEN = 0.03  # the share of a batch's design that the labels explain; in an even one they change no correction
_RARE = 0.003


@dataclass(frozen=True, eq=False)
class Adjustment:
    """Subtracts the other terms' effects, as some samples show them. No label has a part in it.

    Fitted to all samples, it would tell each training sample about the test samples that share its batch.
    """

    names: tuple[str, ...]
    design: Array  # of the terms that training and test samples share
    blocks: Array  # of those, such as the patient, whose samples are on one side of a split together

    @classmethod
    def of(cls, model: SampleModel, labels: Term, rows: Array) -> "Adjustment | None":
        """For the samples `rows`. None without a formula, or if it has nothing but the labels."""
        others = [term for term in model.formula_terms if set(labels.names).isdisjoint(term.names)]
        terms = [] if model.given_terms is None else covariates(model, labels, others)
        if not terms:
            return None
        blocks = {block.name for block in model.units_of(labels).blocks}
        shared, within = ([term for term in terms if (term.name in blocks) == is_block] for is_block in (False, True))
        adjustment = cls(tuple(term.name for term in terms), design_matrix(shared, rows), design_matrix(within, rows))
        known = np.flatnonzero(np.isin(rows, labels.rows))
        if not orthonormal(labels.columns(rows[known]), adjustment.basis(known)).size:
            raise OptionError(
                "design",
                f"leaves nothing of {labels.name!r}: it is wholly confounded with "
                f"{', '.join(map(repr, adjustment.names))}.",
            )
        return adjustment

    def refuse_hidden_factors(self) -> None:
        if hidden := list(filter(is_hidden_factor, self.names)):
            raise OptionError(
                "design",
                f"has {hidden[0]!r}. Hidden factors are found with the labels of all samples, so they would raise any "
                "accuracy. Give a design without them; they may serve to select and test genes.",
            )

    def of_rows(self, rows: Array) -> "Adjustment":
        return replace(self, design=self.design[rows], blocks=self.blocks[rows])

    def basis(self, rows: Array) -> Array:
        """An orthonormal basis of all the terms among these rows."""
        return orthonormal(np.hstack([self.design, self.blocks])[rows])

    def applied_to(self, values: Array, train: Array) -> Array:
        """All samples' values without the effects that the samples `train` show."""
        design = self.design
        if self.blocks.size:
            in_blocks = orthonormal(self.blocks)
            values, design = (matrix - in_blocks @ (in_blocks.T @ matrix) for matrix in (values, design))
        design = design - design[train].mean(axis=0)
        return values - design @ (np.linalg.pinv(design[train], rcond=1e-9) @ values[train]) if design.size else values

    def values(self, samples: Samples, train: Array) -> Samples:
        adjusted = self.applied_to(samples.part(metric="euclidean").dense(), train)
        return Samples(adjusted, samples.metric)

    def sq_distances(self, sq_distances: Array, train: Array) -> Array:
        """The same from the distances, which spares a pass over the genes."""
        weights = self.applied_to(np.eye(len(sq_distances)), train)
        weights = weights - weights.mean(axis=0)  # so that each row sums to 0, and the squared lengths drop out
        gram = -0.5 * weights @ sq_distances @ weights.T
        return np.maximum(gram.diagonal()[:, None] + gram.diagonal() - gram - gram.T, 0)


def batch_removed_with(tester: Tester, kept: Term, terms: Sequence[Term]) -> str | None:
    """The column, if any, whose effect another tool seems to have removed with `kept` in its design.

    Such a correction leaves the batch with far less than chance once the kept term is accounted for. Alone, the batch
    explains more than that, since it then carries some of the kept effect. After a correction without it, it does not.
    """
    model = tester.model
    for variable in model.originals:
        if not variable.has_classes or variable.name in (*kept.names, *model.seen):
            continue
        batch, rows = Term.of(variable), kept.rows
        overlap = orthonormal(batch.columns(rows)).T @ orthonormal(kept.columns(rows))
        contrast = Contrast.of(model, batch, [kept, *terms])
        if np.square(overlap).sum() < _UNEVEN or not contrast.is_testable or contrast.residual_df < 4:
            continue
        residuals = tester.residuals(contrast)
        after = _mean_square(contrast, residuals)
        if after > _FLATTENED * np.square(residuals).sum() / contrast.residual_df:
            continue
        alone = Contrast.of(model, batch, [term for term in terms if term.name != kept.name])
        by_chance = contrast.assignments(np.random.default_rng(tester.seed)).mean_squares(residuals)
        if p_values(-by_chance)[0] <= _RARE and _mean_square(alone, tester.residuals(alone)) > 2 * after:
            return variable.name
    return None


def _mean_square(contrast: Contrast, residuals: Array) -> float:
    return float(np.square(contrast.added.T @ residuals).sum() / max(contrast.added.shape[1], 1))


@dataclass(frozen=True, eq=False)
class LabelDesign:
    """The labels that are scored, among the model's other terms."""

    fit: FittedModel
    labels: Variable  # without the classes that are too small to score

    @property
    def model(self) -> SampleModel:
        return self.fit.tester.model

    @property
    def independence(self) -> Independence:
        return self.model.independence(self.labels)

    def adjustment(self, rows: Array) -> Adjustment | None:
        return Adjustment.of(self.model, Term.of(self.labels), rows)

    def test(self) -> LabelTest:
        """The test that `explore` makes, without the classes that are not scored."""
        whole = self.model.label_term
        assert whole is not None
        is_scored = pd.Series(self.labels.is_known)
        return self.fit.test_labels(
            Term(tuple(replace(part, values=part.values.where(is_scored)) for part in whole.variables))
        )

    def findings(self, adjustment: Adjustment | None) -> list[Finding]:
        found = design_findings(self.model, self.labels.name, [term.name for term in self.fit.terms])
        if adjustment:
            found.append(Adjusted(adjustment.names))
        return found


@finding("adjusted", Check.DESIGN)
class Adjusted(Finding):
    terms: ColumnNames

    def words(self) -> Words:
        detail = "For every score, their effects were fitted to the training samples alone, without the labels."
        return Words(f"Allowing for {listed_in_quotes(self.terms)}.", detail)


def refuse_outside_correction(fit: FittedModel) -> None:
    """Raise an error if another tool's batch correction seems to have seen the labels."""
    labels = fit.tester.model.labels
    if batch := batch_removed_with(fit.tester, fit.tester.model.term(labels), fit.terms):
        raise ValueError(
            f"These data seem to come from a batch correction that had {labels!r} in its design, as limma's or "
            f"ComBat's can: beside those labels, {batch!r} explains far less than chance would. Even pure noise would "
            "then score well. Use such data for pictures only, and score the uncorrected values."
        )


@finding("leaked_labels", Check.DESIGN, Status.STOP)
class LeakedLabels(Finding):
    kept: ColumnName
    batch: ColumnName

    def words(self) -> Words:
        kept, batch = self.kept, self.batch
        return Words(
            f"These values seem to be corrected for {batch!r} with {kept!r} in the design, so {kept!r} cannot be "
            "tested.",
            f"Beside {kept!r}, {batch!r} explains far less than chance would. Even pure noise would then seem to "
            "differ.",
            "Use these values for pictures only, and test the uncorrected ones.",
        )
