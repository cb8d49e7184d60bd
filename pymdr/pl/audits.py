"""The plot of an audit's result."""

from matplotlib import pyplot
from matplotlib.figure import Figure

from pymdr.report.audit.figures import draw_audit
from pymdr.report.audit.result import AuditReport


def audit(result: AuditReport) -> Figure:
    """For each picture of `tl.audit`: its clusters, each sample's quality, and lines from the misplaced samples to
    their true neighbours.

    Examples
    --------
    >>> import pymdr
    >>> adata = pymdr.datasets.simulate(40, 50, 20, shift=3)
    >>> adata.obsm["X_mine"] = adata.X[:, :2]
    >>> pyplot.close(audit(pymdr.tl.audit(adata, labels="class")))
    """
    if not isinstance(result, AuditReport):
        raise ValueError(
            f"Expected the result of pymdr.tl.audit or pymdr.tl.stored_audit, not {type(result).__name__}."
        )
    palette = {} if result.labels is None else result.palettes.get(str(result.labels.name), {})
    return draw_audit(pyplot.figure(layout="constrained"), result, palette)
