"""Plots. Each returns its matplotlib axes or figure, and shows or saves nothing by itself."""

from pymdr.pl.pictures import compare, embedding, projection, residual_variance
from pymdr.pl.results import (
    accuracy,
    audit,
    coefficients,
    column_axes,
    confusion,
    davies_bouldin,
    gain_over_pca,
    heatmap,
    library_quality,
    loadings,
    noise,
    predictions,
    sample_distances,
    scree,
    simulation,
)

__all__ = [
    "accuracy",
    "audit",
    "coefficients",
    "column_axes",
    "compare",
    "confusion",
    "davies_bouldin",
    "embedding",
    "gain_over_pca",
    "heatmap",
    "library_quality",
    "loadings",
    "noise",
    "predictions",
    "projection",
    "residual_variance",
    "sample_distances",
    "scree",
    "simulation",
]
