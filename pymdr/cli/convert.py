"""The command `pymdr convert`."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

import pymdr
from pymdr._support.outputs import output_files
from pymdr._support.shared_options import OverwriteOptions
from pymdr.cli import files
from pymdr.cli.arguments import add_options
from pymdr.r import R_CLASSES


def add_arguments(parser: ArgumentParser) -> None:
    files.add_data_arguments(parser)
    parser.add_argument("target", type=Path, nargs="?", metavar="OUTPUT", help="the file to write")
    parser.add_argument("--output", "-o", type=Path, metavar="FILE", help="the same")
    add_options(parser, OverwriteOptions)
    parser.add_argument(
        "--as",
        choices=R_CLASSES,
        dest="r_class",
        help="class of the R object (default: as it was in R, else SingleCellExperiment)",
    )


def run(args: Namespace) -> None:
    from pymdr.io.formats import require_target  # here, for the start-up time

    output = args.target or args.output
    if output is None and args.more_data:  # DATA takes all names, since it can be a list
        output = Path(args.more_data.pop())
    if output is None:
        raise ValueError("Name the file to write: pymdr convert DATA OUTPUT.")
    require_target(output)
    with output_files(files.writer(args), [output], files.kept_whole(args)):
        pymdr.write(files.load_data(args), output, r_class=args.r_class)
    print(f"Wrote {output}")
