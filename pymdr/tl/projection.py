"""Placing new samples in a stored embedding."""

from dataclasses import dataclass

from anndata import AnnData

from pymdr._support.option_kinds import Kind
from pymdr._support.options import Options, no_default, option, takes
from pymdr.projection.options import ProjectionOptions
from pymdr.projection.run import run_projection


@dataclass(frozen=True)
class _ReferenceOption(Options):
    reference: AnnData = option(
        no_default(), Kind(), "The embedded samples, with the values that they had when they were embedded."
    )


@dataclass(frozen=True)
class _Arguments(ProjectionOptions, _ReferenceOption):
    """A dataclass takes its fields from the last base first, so the reference comes before the key."""


@takes(_Arguments)
def project(new: AnnData, options: _Arguments) -> AnnData | None:
    """Place new samples in an embedding of `reference`, which does not move.

    The embedding may be pymdr's, or scanpy's PCA, UMAP or t-SNE.

    Genes are matched by name, and a warning counts any that are missing. The new values must be on the reference's
    scale: `pymdr.pp.like` repeats the reference's preprocessing. Writes `obsm` and `uns` of `new`, under the same
    keys as in the reference.

    A picture has a place for any sample, so ``obs["<key>_foreign"]`` flags those that resemble nothing in the
    reference; about 5% of ordinary ones are flagged too. With `labels`, ``obs["<labels>_predicted"]`` is the class that
    the nearest reference samples vote for, and ``obs["<labels>_confidence"]`` its share of the vote. All three
    come from the data behind the picture, and so are the same for every method. They allow for a shift of all new
    samples, as between two studies.

    If the reference was embedded from a PCA (`use_rep`), the new samples go through that PCA's loadings; a PCA of
    their own is neither needed nor used.

    Parameters
    ----------
    new
        The samples to place.
    {parameters}

    Examples
    --------
    >>> import pymdr
    >>> adata = pymdr.datasets.golub()
    >>> reference, new = pymdr.tl.isomap(adata[1:-1], copy=True), adata[[0, -1]].copy()
    >>> pymdr.tl.project(new, reference, "isomap", labels="class")
    >>> new.obsm["X_isomap"].shape, new.obs["class_predicted"].tolist()
    ((2, 2), ['ALL', 'AML'])
    """
    return run_projection(new, options.reference, options)
