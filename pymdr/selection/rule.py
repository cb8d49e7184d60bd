"""The rule by which genes are selected. The benchmark's `select` takes the same options."""

from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass, replace

from pymdr._support.checks import whole_number
from pymdr._support.option_kinds import Real, Several, Switch, Whole
from pymdr._support.options import FrontEnd, Options, make, option
from pymdr._support.wording import spelling

_PAPERS_OPTIONS = ("threshold", "n_components", "components", "coefficient_threshold", "variance", "C")
_RIVALS = (("n_genes", "threshold"), ("n_components", "components", "coefficient_threshold"))
_ASKS_FOR_PAPER = "Asks for the rule of Ocampo et al. (2014)."


@dataclass(frozen=True)
class Rule(Options):
    n_genes: int | None = option(
        None, Whole(1), "The length of the gene list. By default as many as pass an F-test, but from 10 to 200."
    )
    _: KW_ONLY
    threshold: float | None = option(
        None,
        Real(0),
        f"Keep the genes whose absolute loading exceeds this in every kept component. {_ASKS_FOR_PAPER} "
        "That rule otherwise takes the median loading.",
    )
    n_components: int | None = option(
        None,
        Whole(1),
        f"Keep this many components, those with the largest coefficients. {_ASKS_FOR_PAPER} It otherwise takes 3.",
    )
    components: Sequence[int] | None = option(
        None, Several(Whole(1)), f"Instead, keep these components, counted from 1. {_ASKS_FOR_PAPER}"
    )
    coefficient_threshold: float | None = option(
        None, Real(0), f"Instead, keep the components with a larger coefficient than this. {_ASKS_FOR_PAPER}"
    )
    variance: float | None = option(
        None,
        Real(0, 1, above=True),
        f"The share of the variance that the logistic regression sees. {_ASKS_FOR_PAPER} It otherwise takes 0.9.",
    )
    C: float | None = option(
        None,
        Real(0, above=True),
        f"Inverse strength of the regression's penalty. {_ASKS_FOR_PAPER} It otherwise takes 1.",
    )
    # The shell's --standardize is a step of preprocessing.
    standardize: bool = option(True, Switch(), "Standardise the genes before the PCA.", not_in=(FrontEnd.SHELL,))

    def __post_init__(self) -> None:
        super().__post_init__()
        for rivals in _RIVALS:
            given = [spelling().option(name) for name in rivals if getattr(self, name) is not None]
            if len(given) > 1:
                raise ValueError(f"Give only one of {' and '.join(given)}.")

    @property
    def is_papers(self) -> bool:
        """Any option that only the rule of Ocampo et al. has asks for that rule."""
        return any(getattr(self, name) is not None for name in _PAPERS_OPTIONS)

    @property
    def given(self) -> dict[str, object]:
        """The rule's options that have a value, as a result stores them."""
        values = {name: value for name, value in self.as_keywords(Rule).items() if value is not None}
        if self.components is not None:
            values["components"] = list(self.components)
        return values

    def checked(self, n_samples: int, n_genes: int) -> "Rule":
        """The rule alone, checked against data of this size, with the defaults of the paper's regression filled in."""
        rule = make(Rule, self.given)
        if self.n_genes is not None:
            whole_number("n_genes", self.n_genes, 1, n_genes)
        if not self.is_papers:
            return rule

        most = min(n_samples - 1, n_genes)
        if self.n_components is not None:
            whole_number("n_components", self.n_components, 1, most)
        if self.components is not None:
            numbers = {whole_number("components", number, 1, most) for number in self.components}
            rule = replace(rule, components=sorted(numbers))
        return replace(rule, variance=self.variance or 0.9, C=self.C or 1.0)
