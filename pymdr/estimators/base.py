"""What turns a method's declaration into a scikit-learn transformer."""

from numbers import Integral
from typing import ClassVar, Self

from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, ClassNamePrefixFeaturesOutMixin, TransformerMixin
from sklearn.utils import Tags, check_random_state
from sklearn.utils.validation import check_is_fitted, validate_data

from pymdr.core import Array, Sparse
from pymdr.core.samples import PRECOMPUTED, Samples
from pymdr.reducers import get_method
from pymdr.reducers.embedder import Embedder


class Reducer(ClassNamePrefixFeaturesOutMixin, TransformerMixin, BaseEstimator):
    """The base of the reducers. A fitted one refers to its training matrix, which must not be changed."""

    method: ClassVar[str]
    metric: str

    def fit(self, X: ArrayLike | Sparse, y: object = None) -> Self:
        """Embed the rows of `X`; `y` is ignored."""
        method, params = get_method(self.method), self.get_params()
        samples = validated_samples(self, X, reset=True, metric=params.pop("metric"))
        state = params.pop("random_state")
        seed = state if isinstance(state, Integral) else check_random_state(state).randint(2**31 - 1)
        embedder = Embedder(samples, params.pop("solver"), int(seed))
        fit = embedder.fit(method, params)
        self._embedder, self._fit, self.solver_ = embedder, fit, fit.solver
        self._n_features_out = fit.embedding.shape[1]
        self.embedding_, self.eigenvalues_ = fit.embedding, fit.eigenvalues
        if fit.loadings is not None:
            self.components_ = fit.loadings.T
        for name, value in {**fit.params, **fit.diagnostics}.items():
            setattr(self, f"{name}_", value)
        return self

    def fit_transform(self, X: ArrayLike | Sparse, y: object = None) -> Array:
        """Embed the rows of `X` and return their coordinates."""
        return self.fit(X).embedding_.copy()

    def transform(self, X: ArrayLike | Sparse) -> Array:
        """Place the rows of `X` in the fitted embedding."""
        check_is_fitted(self, "embedding_")
        new = validated_samples(self, X, reset=False, metric=self._embedder.samples.metric)
        return self._embedder.place(get_method(self.method), self._fit, new)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.pairwise = self.metric == PRECOMPUTED  # cross-validation then cuts the columns too
        tags.input_tags.sparse = not tags.input_tags.pairwise
        return tags


def validated_samples(
    estimator: BaseEstimator, X: ArrayLike | Sparse, reset: bool, metric: str = "euclidean"
) -> Samples:
    """scikit-learn's checks of a matrix, less the pass for missing values that `Samples` makes unnecessary."""
    names = (X.index, X.columns) if hasattr(X, "columns") and hasattr(X, "index") else (None, None)
    matrix = validate_data(estimator, X, reset=reset, accept_sparse=["csr", "csc"], ensure_all_finite=False)
    return Samples(matrix, metric, None, *names)
