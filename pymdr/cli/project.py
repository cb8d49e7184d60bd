"""The command `pymdr project`."""

import textwrap
from argparse import ArgumentParser, Namespace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

import pymdr
from pymdr._support.options import call, make
from pymdr._support.outputs import output_files
from pymdr.cli import files
from pymdr.cli.arguments import add_options, given_options
from pymdr.cli.files import given_steps
from pymdr.files import atomic_path, write_csv
from pymdr.projection.options import ProjectionOptions

if TYPE_CHECKING:
    from anndata import AnnData


def add_arguments(parser: ArgumentParser) -> None:
    files.add_data_arguments(parser)
    parser.add_argument("reference", metavar="REFERENCE", help="h5ad or .rds file that pymdr embed wrote")
    files.add_output_argument(
        parser,
        "FILE",
        "CSV for the new samples' coordinates, classes and flags, or h5ad or .rds for the data with them",
    )
    add_options(parser, ProjectionOptions)
    parser.add_argument("--plot", type=Path, metavar="FILE", help="also draw both sets together (png, pdf or svg)")
    parser.add_argument(
        "--as-is",
        dest="prepare",
        action="store_false",
        help="do not repeat the reference's preprocessing on the new samples",
    )


def run(args: Namespace) -> None:
    # Even an h5ad file of the new samples is not replaced, since the reference's steps change their values.
    with output_files(files.writer(args, args.reference), [args.output, args.plot]):
        _project(args)


def _project(args: Namespace) -> None:
    # Imported here for the start-up time.
    from pymdr.io.formats import require_target
    from pymdr.pp.new_samples import own_steps
    from pymdr.projection.comparison import describe_projection
    from pymdr.projection.run import only_embedding, projection_columns

    as_csv = args.output.suffix.lower() == ".csv"
    if not as_csv:
        require_target(args.output)
    reference = pymdr.read(args.reference, verbose=False)
    given = given_options(args, ProjectionOptions)
    options = make(ProjectionOptions, given if "key" in given else {**given, "key": only_embedding(reference)})
    new = files.load_data(args, steps=own_steps(given_steps(args), reference, options.key, args.prepare))
    if args.prepare:
        _treat_like(new, reference, options)
    call(partial(pymdr.tl.project, reference=reference), new, options)

    print(f"Placed in {options.key!r} of {args.reference} ({reference.n_obs:,} samples).")
    columns = projection_columns(new, options.key)
    for line in describe_projection(*columns):
        _say(line)
    if as_csv:
        write_csv(pymdr.tl.embedding_table(new, options.key), args.output)
    else:
        pymdr.write(new, args.output)
    print(f"Wrote {args.output}")
    if args.plot:
        figure = pymdr.pl.projection(new, reference, options.key).get_figure(root=True)
        assert figure is not None
        with atomic_path(args.plot) as draft:
            figure.savefig(draft, dpi=150, format=args.plot.suffix[1:] or "png")
        print(f"Wrote {args.plot}")


def _treat_like(new: "AnnData", reference: "AnnData", options: ProjectionOptions) -> None:
    """Repeat the steps that made the embedded values, unless the new samples have had steps of their own."""
    # Imported here for the start-up time.
    from pymdr.pp.new_samples import repeat_steps_behind

    steps = repeat_steps_behind(options.key, new, reference, options.layer)
    if steps:
        _say(f"Repeated the reference's preprocessing: {'; '.join(steps)}.")


def _say(line: str) -> None:
    print(textwrap.fill(line, 100, subsequent_indent="  "))
