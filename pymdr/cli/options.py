"""Flags that several commands share."""

from argparse import ArgumentParser, BooleanOptionalAction, Namespace
from typing import Any

from pymdr.cli.arguments import flag_of
from pymdr.core.samples import METRICS
from pymdr.reducers import all_methods, all_parameters


def add_method_flags(parser: ArgumentParser, as_grid: bool) -> None:
    """The choice of methods, and their own parameters: one value each, or a grid of values to try."""
    group = parser.add_argument_group("methods")
    names = ", ".join(all_methods())
    group.add_argument("--methods", "--method", "-m", nargs="+", metavar="NAME", help=f"of {names} (default: all)")
    for name, parameter in all_parameters().items():
        flags = [flag_of(name), "-k"] if name == "n_neighbors" else [flag_of(name)]
        parse = parameter.option_kind.parse
        if parameter.kind is bool:
            group.add_argument(*flags, action=BooleanOptionalAction, help=parameter.help)
        elif as_grid:
            group.add_argument(*flags, type=parse, nargs="+", metavar="V", help="values to try in place of the default")
        else:
            group.add_argument(*flags, type=parse, metavar="V", help=parameter.help)


def add_method_arguments(parser: ArgumentParser, as_grid: bool) -> None:
    add_method_flags(parser, as_grid)
    parser.add_argument("--metric", choices=METRICS, default="euclidean", help="distance between samples")
    parser.add_argument("--use-rep", metavar="KEY", help="use this obsm entry instead of the genes")
    parser.add_argument("--mask-var", metavar="COLUMN", help="use only the genes flagged in this gene column")


def given_parameters(args: Namespace) -> dict[str, object]:
    return {name: getattr(args, name) for name in all_parameters() if getattr(args, name) is not None}


def input_options(args: Namespace) -> dict[str, Any]:
    return {name: getattr(args, name) for name in ("metric", "layer", "use_rep", "mask_var")}


def listed(values: list[str] | None) -> list[str] | None:
    """Values separated by spaces or by commas."""
    return values and [part for value in values for part in value.split(",") if part]


def add_run_arguments(parser: ArgumentParser, seeded: bool = True) -> None:
    if seeded:
        parser.add_argument("--rng", "--seed", type=int, default=0, metavar="SEED", help="seed (default: 0)")
    parser.add_argument("--n-jobs", "-j", type=int, metavar="N", help="processes (default: all cores)")
    parser.add_argument("--quiet", "-q", action="store_true", help="show no progress bar")


_SELECTOR_FLAGS: dict[str, dict[str, Any]] = {
    "n_genes": {"type": int, "help": "length of the gene list (default: those that differ, from 10 to 200)"},
    "threshold": {"type": float, "help": "absolute loading needed in every kept component (default: the median)"},
    "n_components": {"type": int, "help": "components to keep, by their coefficients (default: 3)"},
    "components": {"type": int, "nargs": "+", "help": "instead, keep these components, counted from 1"},
    "coefficient_threshold": {"type": float, "help": "instead, keep the components with a larger coefficient"},
    "variance": {"type": float, "help": "share of the variance that the regression sees (default: 0.9)"},
    "C": {"type": float, "help": "inverse penalty of the regression (default: 1)"},
}


def add_selector_arguments(parser: ArgumentParser) -> None:
    group = parser.add_argument_group(
        "gene selection",
        "Any of these but --n-genes asks for the rule of Ocampo et al. 2014, and its defaults for the others.",
    )
    for name, settings in _SELECTOR_FLAGS.items():
        group.add_argument(flag_of(name), metavar="V", **settings)


def selector_parameters(args: Namespace) -> dict[str, Any]:
    return {name: getattr(args, name) for name in _SELECTOR_FLAGS if getattr(args, name) is not None}
