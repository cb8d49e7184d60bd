"""The audit of any stored embedding."""

from anndata import AnnData

from pymdr._support.options import takes
from pymdr.audit.integration import IntegrationResult
from pymdr.audit.options import AuditOptions
from pymdr.audit.result import AuditResult
from pymdr.audit.run import audit_in, run_audit
from pymdr.store.entries import AUDIT, result_entry


@takes(AuditOptions)
def audit(adata: AnnData, options: AuditOptions) -> AuditResult | IntegrationResult:
    """Say where a picture of the samples, such as a UMAP, differs from the data.

    For ``"X_umap"`` it writes ``obs["umap_quality"]``, from 0 for a random place to 1, and the flag
    ``obs["umap_misplaced"]``. The result is stored in ``uns["audit"]``.

    With `batch` it judges an integration instead: whether the batches mix within each cell type, whether the types
    stay apart, and where a correction went too far.

    Parameters
    ----------
    adata
        Samples by genes, with the pictures in `obsm`.
    {parameters}

    Returns
    -------
    A `pymdr.audit.result.AuditResult`, or with `batch` a `pymdr.audit.integration.IntegrationResult`. Both print as
    sentences and have `report(path)`.

    Examples
    --------
    >>> import pymdr
    >>> adata = pymdr.datasets.simulate(60, 50, 25, shift=4)
    >>> pymdr.tl.pca(adata)
    >>> adata.obsm["X_mine"] = adata.obsm["X_pca"][:, :2].copy()
    >>> adata.obsm["X_mine"][0] = adata.obsm["X_mine"][-1]
    >>> result = audit(adata, "X_mine", labels="class")
    >>> bool(adata.obs["mine_misplaced"].iloc[0])
    True
    """
    return run_audit(adata, options)


def stored_audit(adata: AnnData, key: str = AUDIT) -> AuditResult | IntegrationResult:
    """The result that `audit` stored in ``uns[key]``. It begins by saying so if the data have changed since.

    Examples
    --------
    >>> import pymdr
    >>> adata = pymdr.datasets.simulate(40, 50, 20, shift=3)
    >>> adata.obsm["X_mine"] = adata.X[:, :2]
    >>> audit(adata, "X_mine").verdict() == stored_audit(adata).verdict()
    True
    """
    return audit_in(result_entry(adata.uns, key, AUDIT), adata)
