"""Flags that several commands share."""

from argparse import ArgumentParser, BooleanOptionalAction, Namespace

from pymdr.cli.arguments import flag_of
from pymdr.reducers import all_methods, all_parameters


def add_method_flags(parser: ArgumentParser, as_grid: bool) -> None:
    """The choice of methods, and their own parameters: one value each, or a grid of values to try."""
    group = parser.add_argument_group("methods")
    names = ", ".join(all_methods())
    others = " and ".join(name for name, method in all_methods().items() if not method.is_default)
    group.add_argument(
        "--methods", "--method", "-m", nargs="+", metavar="NAME", help=f"of {names} (default: all but {others})"
    )
    for name, parameter in all_parameters().items():
        flags = [flag_of(name), "-k"] if name == "n_neighbors" else [flag_of(name)]
        parse = parameter.option_kind.parse
        if parameter.kind is bool:
            group.add_argument(*flags, action=BooleanOptionalAction, help=parameter.help)
        elif as_grid:
            group.add_argument(*flags, type=parse, nargs="+", metavar="V", help="values to try in place of the default")
        else:
            group.add_argument(*flags, type=parse, metavar="V", help=parameter.help)


def given_parameters(args: Namespace) -> dict[str, object]:
    return {name: getattr(args, name) for name in all_parameters() if getattr(args, name) is not None}


def listed(values: list[str] | None) -> list[str] | None:
    """Values separated by spaces or by commas."""
    return values and [part for value in values for part in value.split(",") if part]
