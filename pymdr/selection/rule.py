"""The parameters of a gene selection."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace

import numpy as np

from pymdr._support.checks import flag, real_number, whole_number

_PAPERS_ARGUMENTS = ("threshold", "n_components", "components", "coefficient_threshold", "variance", "C")
_RIVALS = (("n_genes", "threshold"), ("n_components", "components", "coefficient_threshold"))


@dataclass(frozen=True)
class Rule:
    """The selector's parameters; see `PCAGeneSelector`."""

    n_genes: int | None = None
    threshold: float | None = None
    n_components: int | None = None
    components: Sequence[int] | None = None
    coefficient_threshold: float | None = None
    variance: float | None = None
    C: float | None = None
    standardize: bool = True

    @property
    def is_papers(self) -> bool:
        """Any argument that only the rule of Ocampo et al. has asks for that rule."""
        return any(getattr(self, name) is not None for name in _PAPERS_ARGUMENTS)

    @property
    def given(self) -> dict[str, object]:
        return {name: value for name, value in asdict(self).items() if value is not None}

    def checked(self, n_samples: int, n_genes: int) -> "Rule":
        """With every value in its range, and the defaults of the paper's regression filled in."""
        for rivals in _RIVALS:
            given = [name for name in rivals if name in self.given]
            if len(given) > 1:
                raise ValueError(f"Give only one of {' and '.join(given)}.")
        rule = replace(self, standardize=flag("standardize", self.standardize))
        if self.n_genes is not None:
            rule = replace(rule, n_genes=whole_number("n_genes", self.n_genes, 1, n_genes))
        if not self.is_papers:
            return rule

        most = min(n_samples - 1, n_genes)
        if self.threshold is not None:
            rule = replace(rule, threshold=real_number("threshold", self.threshold, 0))
        if self.n_components is not None:
            rule = replace(rule, n_components=whole_number("n_components", self.n_components, 1, most))
        if self.components is not None:
            numbers = {whole_number("components", number, 1, most) for number in np.ravel(self.components)}
            if not numbers:
                raise ValueError("components is empty; name at least one, counted from 1.")
            rule = replace(rule, components=sorted(numbers))
        if self.coefficient_threshold is not None:
            size = real_number("coefficient_threshold", self.coefficient_threshold, 0)
            rule = replace(rule, coefficient_threshold=size)
        return replace(
            rule,
            variance=real_number("variance", 0.9 if self.variance is None else self.variance, 0, 1, above=True),
            C=real_number("C", 1.0 if self.C is None else self.C, 0, above=True),
        )
