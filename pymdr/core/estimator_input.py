"""The matrix given to a scikit-learn estimator, as samples."""

from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator
from sklearn.utils.validation import validate_data

from pymdr.core import Sparse
from pymdr.core.samples import Samples


def validated_samples(
    estimator: BaseEstimator, X: ArrayLike | Sparse, reset: bool, metric: str = "euclidean"
) -> Samples:
    """scikit-learn's checks of a matrix, less the pass for missing values that `Samples` makes unnecessary."""
    names = (X.index, X.columns) if hasattr(X, "columns") and hasattr(X, "index") else (None, None)
    matrix = validate_data(estimator, X, reset=reset, accept_sparse=["csr", "csc"], ensure_all_finite=False)
    return Samples(matrix, metric, None, *names)
