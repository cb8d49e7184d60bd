"""The options of the gene selection and of its evaluation, and its rule, which the benchmark's `select` takes too."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, replace

from pymdr._support.checks import Seed, whole_number
from pymdr._support.option_kinds import Name, Number, PerSample, Real, Several, StrPath, Switch, Whole
from pymdr._support.options import PYTHON_ONLY, FrontEnd, Options, make, option
from pymdr._support.shared_options import (
    GeneOptions,
    PrepareOptions,
    ProgressOptions,
    SampleValues,
    batch_option,
    design_option,
    gene_sets_option,
    ignore_option,
    sample_option,
    seed_option,
)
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


@dataclass(frozen=True)
class _Labels(Options):
    """A base of its own, so that `labels` comes before the rule's `n_genes` in a signature."""

    labels: SampleValues | None = option(
        None,
        PerSample(),
        "The sample column with the classes, or one value for each sample. Samples without a label are not used.",
        r_help="Each sample's class or, with a container, the name of a sample column. A named vector is matched by "
        "name.",
    )


@dataclass(frozen=True, kw_only=True)
class CohortOptions(ProgressOptions, PrepareOptions, GeneOptions, Rule, _Labels):
    """What the selection and its evaluation share."""

    split: SampleValues | None = option(
        None,
        PerSample(),
        'A sample column of "train" and "test". Genes are selected on the training samples, and evaluated on the test '
        "samples instead of on random splits.",
    )
    groups: SampleValues | None = option(
        None,
        PerSample(),
        "A sample column, such as the patient, whose samples count as one and stay together in every resample and "
        'split. Without it, repeated samples are found from their distances; "none" says that all are independent.',
    )
    n_jobs: int | None = option(
        None, Number(), "Cores to use; all by default. The numbers do not depend on it.", flags=("--n-jobs", "-j")
    )
    rng: Seed = seed_option("the resamples, the splits and the classifiers")
    sample: str | None = sample_option("Its cells count once in every test, and no split divides them.")
    design: str | None = design_option(
        "The genes are chosen and tested after the other terms. Without `labels`, the last column gives the classes."
    )
    batch: str | Iterable[str] = batch_option()
    ignore: str | Iterable[str] = ignore_option()


@dataclass(frozen=True, kw_only=True)
class SelectionOptions(CohortOptions):
    n_resamples: int = option(
        50, Whole(0), "How often to repeat the selection on four fifths of each class, for each gene's frequency."
    )
    gene_sets: StrPath | Mapping[str, Iterable[str]] | None = gene_sets_option("for the classes' difference")
    key_added: str = option(
        "pca", Name(), "The start of the columns' names and of the key in `uns`.", not_in=PYTHON_ONLY
    )
    copy: bool = option(False, Switch(), "Return a copy instead of writing to `adata`.", not_in=PYTHON_ONLY)


@dataclass(frozen=True, kw_only=True)
class EvaluationOptions(CohortOptions):
    dims: Sequence[int] = option((3, 5, 7, 15), Several(Whole(1)), "The numbers of components to classify on.")
    n_splits: int = option(
        20,
        Whole(1),
        "Random splits or, with `split`, repeats of the classifiers' random tuning.",
        shell_help="Random splits of the evaluation; 0 skips it.",
    )
    train_size: int | None = option(
        None, Whole(2), "Training samples (or groups) from each class; two thirds by default."
    )
    balanced: bool = option(
        True,
        Switch(),
        "Give every class the same weight in the classifiers, and tune them for balanced accuracy. The paper does not.",
        flags=("--unweighted",),
        shell_help="Give the classifiers no class weights, as the paper does.",
    )
    key_added: str | None = option(
        None, Name(), 'The key in `uns`; `"selection_evaluation"` by default.', not_in=PYTHON_ONLY
    )
