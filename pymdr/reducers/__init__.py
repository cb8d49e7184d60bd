"""The reducers. Each module here that defines `METHOD` is one; nothing else lists them."""

import pkgutil
from collections.abc import Iterable
from functools import cache
from importlib import import_module

from pymdr._support.checks import one_of
from pymdr.errors import OptionError
from pymdr.reducers.method import Method
from pymdr.reducers.parameters import Parameter


@cache
def all_methods() -> dict[str, Method]:
    """Every method by name, in the order of presentation."""
    modules = (import_module(f"{__name__}.{module.name}") for module in pkgutil.iter_modules(__path__))
    methods = [module.METHOD for module in modules if hasattr(module, "METHOD")]
    return {method.name: method for method in sorted(methods, key=lambda m: (m.position, m.name))}


def get_method(name: str) -> Method:
    return all_methods()[one_of("method", name, all_methods())]


def get_methods(names: str | Iterable[str] | None) -> list[Method]:
    """The named methods, each once; the default ones for None."""
    if names is None:
        return [method for method in all_methods().values() if method.is_default]
    methods = [get_method(name) for name in dict.fromkeys([names] if isinstance(names, str) else names)]
    if not methods:
        raise OptionError("methods", f"is empty; choose among {', '.join(all_methods())}.")
    return methods


def paper_methods() -> list[Method]:
    return [method for method in all_methods().values() if method.is_in_paper]


def all_parameters() -> dict[str, Parameter]:
    """Each parameter name of any method, with its first declaration."""
    parameters: dict[str, Parameter] = {}
    for method in all_methods().values():
        for parameter in method.parameters:
            parameters.setdefault(parameter.name, parameter)
    return parameters
