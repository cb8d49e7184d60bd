"""The options of a test of each gene."""

from collections.abc import Iterable, Mapping
from dataclasses import KW_ONLY, dataclass, fields

from pymdr._support.checks import Seed
from pymdr._support.option_kinds import Expectations, Name, PerSample, Real, StrPath, Switch
from pymdr._support.options import FrontEnd, option
from pymdr._support.shared_options import (
    PrepareOptions,
    ProgressOptions,
    SampleValues,
    batch_option,
    contrasts_option,
    design_option,
    gene_sets_option,
    ignore_option,
    reference_option,
    sample_option,
    seed_option,
)
from pymdr.exploration.options import ExploreOptions, groups_option


@dataclass(frozen=True)
class DifferentialOptions(ProgressOptions, PrepareOptions):
    labels: SampleValues | None = option(
        None,
        PerSample(),
        "The sample column whose classes are compared, or one value for each sample. Without it and the other options "
        "for the model, that of a stored exploration is used.",
        flags=("--labels", "-l"),
        shell_help="The sample column whose classes are compared.",
        r_help="The sample column whose classes are compared, or one value for each sample.",
    )
    _: KW_ONLY
    design: str | None = design_option(
        "Without one, pymdr finds the terms. Without `labels`, its last column is the question."
    )
    groups: SampleValues | None = groups_option()
    batch: str | Iterable[str] = batch_option()
    ignore: str | Iterable[str] = ignore_option()
    reference: str | Iterable[str] = reference_option()
    contrasts: str | Iterable[str] = contrasts_option()
    sample: str | None = sample_option("The genes are then tested on the samples' pooled cells.")
    by: str | None = option(None, Name("COLUMN"), "The column with the cell types. Each type gets its own genes.")
    expect: Mapping[str, str | Iterable[str]] | Iterable[str] = option(
        (),
        Expectations(),
        'Genes whose change is known, as in `{"Chd8": "down"}` or `{"TP53": ["down in KO", "up in rescue"]}`.',
        shell_help='Genes whose change is known, as in Chd8=down or "TP53=down in KO", with a class of the labels.',
        r_help='Genes whose change is known, as in `c(Chd8 = "down")` or `c("TP53=down in KO", "TP53=up in rescue")`.',
    )
    fdr: float = option(0.05, Real(0, 0.5, above=True), "The false discovery rate at which a gene is listed.")
    hidden_factors: bool | None = option(
        None,
        Switch(),
        "Allow for hidden factors, where the residuals show that this helps. By default that is done unless a design "
        "was given, which is then the whole model.",
    )
    gene_sets: StrPath | Mapping[str, Iterable[str]] | None = gene_sets_option("in each contrast")
    layer: str | None = option(None, Name(), "Use this layer instead of `X`.", not_in=(FrontEnd.R,))
    rng: Seed = seed_option("the permutations that choose the terms")
    key_added: str | None = option(
        None, Name("KEY"), "Another key of `uns` to store the result under.", not_in=tuple(FrontEnd)
    )

    @property
    def sets_the_model(self) -> bool:
        single = (self.labels, self.design, self.groups, self.sample, self.by, self.layer)
        return any(value is not None for value in single) or bool(self.batch or self.ignore)

    def for_exploring(self) -> ExploreOptions:
        shared = {field.name for field in fields(ExploreOptions)} & {field.name for field in fields(self)}
        return ExploreOptions(**{name: getattr(self, name) for name in shared})
