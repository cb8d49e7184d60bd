"""The options of the gene selection and of its evaluation."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

from pymdr._support.checks import Seed
from pymdr._support.option_kinds import Name, Number, PerSample, Several, StrPath, Switch, Whole
from pymdr._support.options import PYTHON_ONLY, Options, option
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
from pymdr.selection.rule import Rule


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
