"""The part of a benchmark's options that its units of work need, checked against the number of samples."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import cast

from pymdr._support.checks import as_list, whole_number
from pymdr.benchmark.options import AUTO, Dim
from pymdr.errors import OptionError
from pymdr.reducers import get_methods, paper_methods
from pymdr.reducers.method import Method, require_enough_samples

AUTO_DIMS = range(2, 16)
INDEX_DIMS = (2, 3, 5, 10)
PICTURE_DIMS = (2, 3)


@dataclass(frozen=True)
class Settings:
    methods: tuple[str, ...]
    dims: tuple[Dim, ...]
    protocol: str
    grid: dict[str, list[float]]  # the caller's values, in place of a parameter's own grid
    n_fitted: int  # the fewest samples that any embedding is fitted on
    index_dims: tuple[int, ...] = INDEX_DIMS  # searched as well, for the Davies-Bouldin index and the pictures

    @property
    def fixed_dims(self) -> list[int]:
        """The dimensions that need a choice of parameters of their own."""
        wanted = {dim for dim in self.dims if isinstance(dim, int)} | set(self.index_dims)
        return sorted(dim for dim in wanted if dim < self.n_fitted)

    @property
    def searched_dims(self) -> list[int]:
        automatic = [dim for dim in AUTO_DIMS if dim < self.n_fitted] if AUTO in self.dims else []
        return sorted({*self.fixed_dims, *automatic})


def check_settings(
    methods: str | Iterable[str] | None,
    dims: Dim | Iterable[Dim],
    protocol: str,
    grid: Mapping[str, object] | None,
    n_fitted: int,
) -> Settings:
    require_enough_samples(n_fitted)
    chosen = paper_methods() if methods is None and protocol == "paper" else get_methods(methods)
    checked_dims = [
        dim if dim == AUTO else whole_number("dims", dim, 1, n_fitted - 1, f', or "{AUTO}"') for dim in as_list(dims)
    ]
    return Settings(
        tuple(method.name for method in chosen),
        tuple(dict.fromkeys(checked_dims)),
        protocol,
        {name: _check_values(name, values, chosen, n_fitted) for name, values in (grid or {}).items()},
        n_fitted,
    )


def _check_values(name: str, values: object, methods: list[Method], n_fitted: int) -> list[float]:
    parameters = [p for method in methods for p in method.parameters if p.name == name]
    if not parameters:
        raise OptionError("grid", f"names {name!r}, which is no parameter of {', '.join(m.name for m in methods)}.")
    given = as_list(values)
    if not given or None in given:
        raise OptionError("grid", f"must give one or more values for {name}.")
    return sorted({cast(float, parameter.check(value, n_fitted)) for parameter in parameters for value in given})
