"""One set of samples, and the choice between the exact and the approximate solver for each method."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from functools import cached_property

from pymdr._support.checks import one_of, whole_number
from pymdr._support.wording import spelling
from pymdr.core import Array, Sparse
from pymdr.core.geometry import BaseGeometry, Geometry, Query
from pymdr.core.reconstruction import place_among_many
from pymdr.core.samples import Samples
from pymdr.core.tall import TallGeometry, stored_neighbor_count
from pymdr.reducers.method import EXACT, Fit, GivenParams, Method, NotQuickError
from pymdr.reducers.parameters import DEFAULT_NEIGHBORS, SOLVERS


class Embedder:
    """Fits any number of methods to the same samples; each geometry is built once, when first needed."""

    def __init__(
        self, samples: Samples, solver: str = "auto", rng: int = 0, stored_neighbors: Sparse | None = None
    ) -> None:
        self.samples, self.solver = samples, one_of("solver", solver, SOLVERS)
        self._seed, self._stored = whole_number("rng", rng, 0), stored_neighbors
        if solver == EXACT and stored_neighbors is not None:
            raise ValueError(
                'The solver "exact" finds its own neighbours; it cannot be combined with '
                f"{spelling().option('neighbors_key')}."
            )
        if samples.holds_distances:
            if solver == "approximate" or stored_neighbors is not None:
                others = f"{spelling().setting('solver', 'approximate')} or {spelling().option('neighbors_key')}"
                raise ValueError(f"Given distances are embedded exactly, so they cannot be combined with {others}.")
            self.solver = EXACT

    @cached_property
    def _exact(self) -> Geometry:
        return Geometry(self.samples, self._seed)

    @cached_property
    def _tall(self) -> TallGeometry:
        return TallGeometry(self.samples, self._seed, self._stored)

    def fit(self, method: Method, params: Mapping[str, object]) -> Fit:
        geometry, checked = self._problem(method, params)
        attempt = method.approximation.attempt if method.approximation else None
        may_be_exact = self.solver == "auto" and self._stored is None and isinstance(geometry, TallGeometry)
        if attempt and may_be_exact and attempt.is_worth_trying(*self._size(checked)):
            with suppress(NotQuickError):
                return replace(method, solve=attempt.solve).fit(self._exact, checked)
        return method.fit(geometry, checked)

    def fit_with_spare_axes(self, method: Method, params: GivenParams, most: int) -> Fit:
        """The axes asked for, and as many more as the rank allows, up to `most`."""
        most = min(most, self.samples.n_samples - 1, self.samples.n_genes)
        fit = method.fit_available(*self._problem(method, {**params, "n_components": most}))
        found = fit.embedding.shape[1]
        if found < (params["n_components"] or 0):
            return self.fit(method, params)  # for its error
        return replace(fit, params={**fit.params, "n_components": found})

    def _problem(self, method: Method, params: Mapping[str, object]) -> tuple[BaseGeometry, GivenParams]:
        checked, approximation = method.check(params, self.samples.n_samples), method.approximation
        if approximation is None:
            if self.solver == "approximate":
                raise ValueError(f"{method.title} has no approximate solver.")
            return self._exact, checked
        if self._stored is not None and "n_neighbors" in checked:
            count = checked["n_neighbors"] or stored_neighbor_count(self._stored)
            return self._tall, {**checked, "n_neighbors": count}
        is_practical = approximation.exact_is_practical(*self._size(checked))
        is_exact = is_practical if self.solver == "auto" else self.solver == EXACT
        return self._exact if is_exact else self._tall, checked

    def _size(self, params: GivenParams) -> tuple[int, int, int]:
        return self.samples.n_samples, self.samples.n_genes, int(params.get("n_neighbors") or DEFAULT_NEIGHBORS)

    def place(self, method: Method, fit: Fit, new: Samples) -> Array:
        if fit.solver == EXACT or method.is_linear or method.approximation is None:
            return method.place(self._exact, Query(new, self.samples), fit)
        n_neighbors = fit.params.get("n_neighbors", min(DEFAULT_NEIGHBORS, self.samples.n_samples))
        return place_among_many(self._tall, new, fit.embedding, int(n_neighbors), method.approximation.blend)
