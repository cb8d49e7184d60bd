"""The options of the audit."""

from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass

from pymdr._support.checks import Seed
from pymdr._support.option_kinds import Choice, Name, PerSample, Several, Whole
from pymdr._support.options import PYTHON_ONLY, FrontEnd, option
from pymdr._support.shared_options import GeneOptions, PrepareOptions, ProgressOptions, SampleValues, seed_option


@dataclass(frozen=True)
class AuditOptions(ProgressOptions, PrepareOptions, GeneOptions):
    embeddings: str | Sequence[str] | None = option(
        None,
        Several(Name("KEY")),
        "One or more entries of `obsm`; by default all that have two or three columns. Of a wider one, the first two "
        "columns are the picture.",
        flags=("--embeddings", "--embedding", "-e"),
        shell_help="Embeddings stored in DATA, or tables of coordinates with a row for each sample. By default all "
        "stored ones that have two or three axes.",
        not_in=(FrontEnd.R,),  # where it may also be a matrix
    )
    _: KW_ONLY
    use_rep: str | None = option(
        None,
        Name("KEY"),
        'The entry of `obsm` to compare with, or `"X"` for the genes. By default what the picture was made from, '
        "which is taken to be the stored PCA if nothing says otherwise; without one, the genes.",
        shell_help="The stored embedding to compare with, or X for the genes. By default what the picture was made "
        "from, which is taken to be the stored PCA if nothing says otherwise; without one, the genes.",
        r_help='The reducedDim to compare with, or `"X"` for the genes. By default the stored PCA; without one, the '
        "genes.",
    )
    labels: SampleValues | None = option(
        None,
        PerSample(),
        "The sample column with the clusters, or one value for each sample. The audit then says which clusters "
        "mislead. A measurement, such as pseudotime, says where along it the picture is torn.",
        flags=("--labels", "-l"),
        shell_help=(
            "The sample column with the clusters, or with a pseudotime. The audit then says which clusters mislead."
        ),
    )
    batch: SampleValues | None = option(
        None,
        PerSample(),
        "The sample column with the batches. The audit then judges an integration: each of the embeddings counts with "
        "all its axes, the labels are the cell types, and `use_rep` is the uncorrected one, by default the PCA.",
        r_name="batch",
    )
    preserve: SampleValues | None = option(
        None,
        PerSample(),
        "With `batch`: the sample column, such as the treatment, whose differences an integration must keep. By "
        "default "
        'a biological column that every batch lies inside; `"none"` keeps none.',
    )
    sample: str | None = option(
        None,
        Name("COLUMN"),
        "The column that names each cell's sample, to say which clusters come from one. By default it is found by "
        "its name.",
    )
    n_pcs: int | None = option(
        None,
        Whole(1),
        "Compare with so many leading columns of `use_rep`, or principal components of the genes. By default as many "
        "as the picture was made from; the genes of more than 500 samples are reduced to 50.",
    )
    metric: str | None = option(
        None,
        Choice(("euclidean", "correlation", "cosine")),
        "Distance between samples in the data. By default the one that the picture was made with, or else Euclidean.",
    )
    n_neighbors: int | None = option(
        None,
        Whole(1),
        "Neighbours of each sample; by default 15, and fewer below 150 samples.",
        flags=("--n-neighbors", "-k"),
    )
    rng: Seed = seed_option("the random places and the subsamples")
    key_added: str | None = option(
        None,
        Name(),
        'The key in `uns` in place of `"audit"`. It also begins the names of the columns in `obs`.',
        not_in=PYTHON_ONLY,
    )
