"""The command `pymdr embed`."""

from argparse import ArgumentParser, BooleanOptionalAction, Namespace
from pathlib import Path

import pymdr
from pymdr._support.options import make
from pymdr._support.outputs import output_files
from pymdr.cli import files
from pymdr.cli.arguments import add_options, flag_of, given_options
from pymdr.files import atomic_path, write_csv
from pymdr.reducers import all_methods, all_parameters, get_methods
from pymdr.reducers.parameters import EmbedOptions

_GENES_PER_AXIS = 50


def add_arguments(parser: ArgumentParser) -> None:
    files.add_data_arguments(parser)
    files.add_output_argument(
        parser, "FILE", "h5ad or .rds file for the data with their embeddings, or CSV for those alone"
    )
    parser.add_argument("--genes", type=Path, metavar="FILE", help="also write the genes along each axis as CSV")
    parser.add_argument("--n-components", "-d", type=int, default=2, metavar="N", help="axes (default: 2)")
    parser.add_argument("--plot", type=Path, metavar="FILE", help="also draw the embeddings (png, pdf or svg)")
    parser.add_argument("--color", metavar="COLUMN", help="sample column or gene to colour the plot by")
    add_options(parser, EmbedOptions)
    add_method_flags(parser, as_grid=False)


def run(args: Namespace) -> None:
    is_in_place = args.output.resolve() == Path(args.data).resolve()
    outputs = [args.output, args.plot, args.genes]
    with output_files(files.writer(args), outputs, files.kept_whole(args) if is_in_place else None):
        _embed(args)


def _embed(args: Namespace) -> None:
    # Imported here for the start-up time.
    import pandas as pd

    from pymdr.io.formats import require_target
    from pymdr.tl.fitting import chosen_methods, run_methods

    as_csv = args.output.suffix.lower() == ".csv"
    if not as_csv:
        require_target(args.output)
    named = _listed(args.methods)
    get_methods(named)  # a wrong name is refused before the data are read
    chosen = make(EmbedOptions, given_options(args, EmbedOptions))
    adata = files.load_data(args)
    methods = [method.name for method in chosen_methods(adata, named, args.n_components)]
    params = {"n_components": args.n_components, **given_parameters(args)}
    run_methods(adata, methods, params, chosen, pca_serves_scanpy=True)
    keys = [chosen.key_added] if isinstance(chosen.key_added, str) else methods
    if as_csv:
        write_csv(pymdr.tl.embedding_table(adata, keys), args.output)
    else:
        pymdr.write(adata, args.output)
    print(f"Wrote {args.output}: {', '.join(keys)}")
    if args.genes:
        tables = {key: pymdr.tl.axis_genes(adata, key, _GENES_PER_AXIS) for key in keys}
        write_csv(pd.concat(tables, names=["method"]).reset_index("method"), args.genes)
        print(f"Wrote {args.genes}")
    if args.plot:
        figure = pymdr.pl.compare(adata, keys, args.color, components=range(1, min(args.n_components, 3) + 1))
        with atomic_path(args.plot) as draft:
            figure.savefig(draft, dpi=150, format=args.plot.suffix[1:] or "png")
        print(f"Wrote {args.plot}")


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


def _listed(values: list[str] | None) -> list[str] | None:
    """Values separated by spaces or by commas."""
    return values and [part for value in values for part in value.split(",") if part]
