"""Kernel PCA (Schölkopf, Smola and Müller 1998)."""

import numpy as np

from pymdr.core import Array
from pymdr.core.eigen import double_centre, extend_coordinates, principal_coordinates
from pymdr.core.geometry import Geometry, Query
from pymdr.core.graph import exponents, kernel_minus_one
from pymdr.core.landmarks import kernel_features, principal_axes
from pymdr.core.tall import TallGeometry
from pymdr.reducers.method import Approximation, Fit, Method
from pymdr.reducers.parameters import SIGMA


def solve(geometry: Geometry, n_components: int, sigma: float) -> Fit:
    values, embedding = principal_coordinates(double_centre(kernel_minus_one(geometry, sigma)), n_components)
    return Fit(embedding, values)


def solve_by_landmarks(geometry: TallGeometry, n_components: int, sigma: float) -> Fit:
    features, _, caveat = kernel_features(geometry, sigma, n_components)
    values, embedding = principal_axes(features, n_components)
    return Fit(embedding, values, caveat=caveat)


def extend(geometry: Geometry, query: Query, fit: Fit) -> Array:
    sigma = fit.params["sigma"]
    new_rows = np.expm1(exponents(query.sq_distances, sigma))
    column_means = kernel_minus_one(geometry, sigma).mean(axis=0)
    return extend_coordinates(new_rows, column_means, fit.embedding, fit.eigenvalues)


METHOD = Method(
    name="kernel_pca",
    class_name="KernelPCA",
    title="Kernel PCA",
    description="Kernel PCA: principal components in the feature space of a Gaussian kernel.",
    solve=solve,
    extend=extend,
    parameters=(SIGMA,),
    approximation=Approximation("nystrom", solve_by_landmarks),
    position=2,
)
