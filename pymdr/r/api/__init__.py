"""The functions of the R package. Each is declared once, beside the Python that answers it."""

from dataclasses import replace
from functools import cache

from pymdr.r.api.declaration import RFunction


@cache
def all_functions() -> dict[str, RFunction]:
    # Imported here for the start-up time of worker processes, which load this package for R's spelling alone.
    from pymdr.r.api import (
        audits,
        benchmarks,
        data,
        differential,
        exploration,
        genes,
        preprocessing,
        projection,
        rdrtoolbox,
        reducers,
        reports,
        studies,
    )

    modules = (
        rdrtoolbox,
        reducers,
        exploration,
        differential,
        audits,
        benchmarks,
        reports,
        genes,
        studies,
        data,
        preprocessing,
        projection,
    )
    declared = [value for module in modules for value in vars(module).values() if isinstance(value, RFunction)]
    functions = {function.name: function for function in declared}
    on_matrices = {function.name: replace(function, takes_distances=True) for function in reducers.matrix_functions()}
    released = {name for name, function in functions.items() if function in vars(rdrtoolbox).values()}
    # Isomap and LLE keep RDRToolbox's signatures, and with them its rule that samples are rows.
    merged = {**on_matrices, **functions}
    return {name: function if name in released else function.with_samples_in() for name, function in merged.items()}
