"""How a method is declared, and the steps that surround every method's own mathematics."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from itertools import chain
from typing import TypeAlias
from warnings import warn

import numpy as np

from pymdr._support.wording import spelling
from pymdr.core import Array
from pymdr.core.eigen import axis_signs
from pymdr.core.geometry import BaseGeometry, Geometry, Query
from pymdr.core.landmarks import MANY_SAMPLES, handful, taken_axes
from pymdr.core.reconstruction import Blend, weighted_mean
from pymdr.core.tall import TallGeometry
from pymdr.errors import DegenerateError, DisconnectedGraphWarning, PymdrWarning
from pymdr.reducers.parameters import N_COMPONENTS, Parameter, ParameterValue, Params

MIN_SAMPLES = 3
# Those that Bartenhagen et al. 2010 compare.
PAPER_METHODS = ("pca", "kernel_pca", "isomap", "isomap_mod", "lle", "laplacian_eigenmaps", "diffusion_map", "mvu")
EXACT = "exact"
EXACT_UP_TO = 5000  # samples: up to here, all distances take a few seconds and about a gigabyte

GivenParams: TypeAlias = Mapping[str, ParameterValue | None]  # checked; None is still to be made automatic
Remedy: TypeAlias = Params  # values to use in place of automatic ones


@dataclass(frozen=True)
class Fit:
    """An embedding. With the samples that it was fitted on, it suffices to place new ones."""

    embedding: Array
    eigenvalues: Array
    diagnostics: Mapping[str, Array | float] = field(default_factory=dict)
    loadings: Array | None = None  # genes x axes, for a linear method that saw the genes
    caveat: str | None = None
    params: Params = field(default_factory=dict)  # as used, with nothing left automatic
    solver: str = EXACT  # or the name of the method's approximation
    approximation: Mapping[str, int | str] = field(default_factory=dict)  # its seed, and how neighbours were found

    def diagnostic(self, name: str) -> Array:
        """One of the diagnostics, as an array; an empty one if the method has none of that name."""
        return np.atleast_1d(self.diagnostics.get(name, ()))


class NotQuickError(Exception):
    """An `Attempt` has given up on these data."""


@dataclass(frozen=True)
class Attempt:
    """An exact solver that is quick on most data of sizes at which the usual one is not practical."""

    is_worth_trying: Callable[[int, int, int], bool]  # samples, genes, neighbours
    solve: Callable[..., Fit]  # as Method.solve, or it raises NotQuickError


@dataclass(frozen=True)
class Approximation:
    """A method's solver for many samples. New samples are placed in its result by their neighbours."""

    name: str
    solve: Callable[..., Fit]  # as Method.solve, on a TallGeometry
    exact_is_practical: Callable[[int, int, int], bool] = lambda n_samples, n_genes, k: n_samples <= EXACT_UP_TO
    blend: Blend = weighted_mean
    attempt: Attempt | None = None  # goes first under the solver "auto"


@dataclass(frozen=True)
class Method:
    """A reducer's declaration: the one source of its estimator, `tl` function, flags and R function."""

    name: str
    class_name: str
    title: str
    description: str
    # (geometry, n_components, **parameters). It returns fewer axes where the rank allows no more.
    solve: Callable[..., Fit]
    extend: Callable[[Geometry, Query, Fit], Array]
    parameters: tuple[Parameter, ...] = ()
    diagnostics: Mapping[str, str] = field(default_factory=dict)  # name: help
    approximation: Approximation | None = None
    # What to try, in order, if sigma is automatic and a handful of samples take an axis. It gets the parameters as
    # given, and proposes no other value for one that was.
    remedies: Callable[[BaseGeometry, GivenParams], Iterator[Remedy]] | None = None
    is_linear: bool = False
    is_nested: bool = True  # the first axes of a fit are the fit with fewer axes
    most_axes: int | None = None
    is_random: bool = False  # even its exact solver uses the seed
    extra: str | None = None  # the optional part of the installation that it needs
    is_default: bool = True  # it runs where no method is named
    position: int = 100

    @property
    def all_parameters(self) -> tuple[Parameter, ...]:
        if self.most_axes is None:
            return (N_COMPONENTS, *self.parameters)
        axes = replace(N_COMPONENTS, high=self.most_axes, help=f"Number of axes, at most {self.most_axes}.")
        return (axes, *self.parameters)

    @property
    def is_in_paper(self) -> bool:
        return self.name in PAPER_METHODS

    def check(self, params: Mapping[str, object], n_samples: int) -> GivenParams:
        """Validate the parameters and add the defaults, without touching the data."""
        require_enough_samples(n_samples)
        names = [parameter.name for parameter in self.all_parameters]
        for name in params:
            if name not in names:
                known = ", ".join(map(spelling().option, names))
                raise ValueError(f"{self.name} has no parameter {spelling().option(name)}; it has {known}.")
        return {p.name: p.check(params.get(p.name, p.default), n_samples) for p in self.all_parameters}

    def fit(self, geometry: BaseGeometry, params: Mapping[str, object]) -> Fit:
        """Embed as a user asked: with all the axes or not at all, and with warnings."""
        fit = self.fit_available(geometry, params)
        found, wanted = fit.embedding.shape[1], fit.params["n_components"]
        if found < wanted:
            axes = "axis" if found == 1 else "axes"
            raise DegenerateError(
                f"{spelling().option('n_components')} = {wanted} exceeds the rank: {self.title} finds only {found} "
                f"{axes} in these data. Ask for 1 to {found}."
            )
        sizes = fit.diagnostic("component_sizes")
        if len(sizes) > 1:
            listed = ", ".join(map(str, sizes[:10]))
            if len(sizes) > 10:
                listed += ", ..."
            warn(
                f"{self.title}: the neighbour graph falls into {len(sizes)} disconnected parts (sizes {listed}), "
                "which were joined by their shortest connecting edges. "
                f"A larger {spelling().option('n_neighbors')} may connect them.",
                DisconnectedGraphWarning,
                stacklevel=5,
            )
        if fit.caveat:
            warn(fit.caveat, PymdrWarning, stacklevel=5)
        return fit

    def fit_available(self, geometry: BaseGeometry, params: Mapping[str, object]) -> Fit:
        """Embed silently in as many of the requested axes as exist."""
        given = self.check(params, geometry.n_samples)
        if not self.is_linear:
            geometry.require_spread()
        if self.remedies is None:
            return self._solved(geometry, given)
        remedies = self.remedies(geometry, given) if given["sigma"] is None else ()
        fit = self._least_taken(geometry, given, remedies)
        taken = taken_axes(fit.embedding)
        if len(taken) and geometry.n_samples >= MANY_SAMPLES:
            caveats = [fit.caveat, self._taken_axis_caveat(taken[0], geometry.n_samples, given)]
            return replace(fit, caveat=" ".join(filter(None, caveats)))
        return fit

    def _least_taken(self, geometry: BaseGeometry, given: GivenParams, remedies: Iterable[Remedy]) -> Fit:
        """The first fit in which no axis belongs to a handful of samples, or else the first with the fewest such."""
        fits, errors = [], []
        for remedy in chain([{}], remedies):
            try:
                fits.append(self._solved(geometry, {**given, **remedy}))
            except DegenerateError as error:  # several isolated samples can stall the eigensolver
                errors.append(error)
                continue
            if len(taken_axes(fits[-1].embedding)) == 0:
                break
        if not fits:
            raise errors[0]
        return min(fits, key=lambda fit: len(taken_axes(fit.embedding)))

    def _taken_axis_caveat(self, axis: int, n_samples: int, given: GivenParams) -> str:
        names = ("sigma", "n_neighbors", "clip_outliers")
        chosen = [spelling().option(name) for name in names if given.get(name) is not None]
        advice = f"Leave out {' and '.join(chosen)} to have them tied to the rest." if chosen else "Try fewer axes."
        return f"{self.title}: axis {axis + 1} shows little but {handful(n_samples)} or fewer samples. {advice}"

    def _solved(self, geometry: BaseGeometry, given: GivenParams) -> Fit:
        used = self._with_automatic_values(geometry, given)
        if isinstance(geometry, TallGeometry) and self.approximation:
            search = {"neighbor_search": geometry.search} if "n_neighbors" in used else {}
            fit = self.approximation.solve(geometry, **used)
            fit = replace(fit, solver=self.approximation.name, approximation={"rng": geometry.seed, **search})
        else:
            fit = self.solve(geometry, **used)
            if self.is_random:
                fit = replace(fit, approximation={"rng": geometry.seed})
        if fit.embedding.shape[1] == 0 or not np.isfinite(fit.embedding).all():
            raise DegenerateError(f"{self.title} finds no axis in these data with these parameters.")
        signs = axis_signs(fit.embedding)
        if fit.loadings is not None:
            np.multiply(fit.loadings, signs, out=fit.loadings)  # in place: they can be nearly as large as the data
        return replace(fit, embedding=np.ascontiguousarray(fit.embedding * signs), params=used)

    def _with_automatic_values(self, geometry: BaseGeometry, given: GivenParams) -> Params:
        used: dict[str, ParameterValue] = {}
        for parameter in self.all_parameters:
            value = given[parameter.name]
            if value is not None:
                used[parameter.name] = value
            elif parameter.off_if_given and given[parameter.off_if_given] is not None:
                used[parameter.name] = False
            elif parameter.automatic:
                used[parameter.name] = parameter.automatic(geometry, used)
        return used

    def place(self, geometry: Geometry, query: Query, fit: Fit) -> Array:
        """Position new samples. A copy of a fitted sample gets that sample's position."""
        placed = self.extend(geometry, query, fit)
        if not self.is_linear:
            is_copy = query.sq_distances.min(axis=1) == 0
            placed[is_copy] = fit.embedding[query.sq_distances[is_copy].argmin(axis=1)]
        return placed


def require_enough_samples(n_samples: int) -> None:
    if n_samples < MIN_SAMPLES:
        samples = "sample" if n_samples == 1 else "samples"
        raise ValueError(f"The data have {n_samples} {samples}; at least {MIN_SAMPLES} are needed.")


COMPONENT_SIZES = {"component_sizes": "Sizes of the neighbour graph's parts before they were joined."}
