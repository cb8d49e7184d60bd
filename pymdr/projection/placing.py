"""The coordinates of new samples in a stored embedding."""

from dataclasses import replace

from pymdr.core.samples import Samples
from pymdr.reducers.embedder import Embedder
from pymdr.reducers.method import Fit, Method
from pymdr.reducers.pca import loadings_of


def place(method: Method, fit: Fit, reference: Samples, new: Samples) -> Fit:
    """The fit of the reference, with the new samples' coordinates in place of its own."""
    if method.is_linear and not reference.holds_distances:
        # Computed again, since a stored copy may have been cut to other genes.
        fit = replace(fit, loadings=loadings_of(reference, fit.embedding, fit.eigenvalues)[0])
    return replace(fit, embedding=Embedder(reference).place(method, fit, new))
