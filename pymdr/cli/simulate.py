"""The command `pymdr simulate`."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

import pymdr
from pymdr._support.options import make
from pymdr.cli.arguments import add_options, given_options
from pymdr.datasets.options import SimulatorOptions
from pymdr.files import require_writable


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--output", "-o", type=Path, required=True, metavar="FILE", help="h5ad file to write")
    add_options(parser, SimulatorOptions)


def run(args: Namespace) -> None:
    options = make(SimulatorOptions, given_options(args, SimulatorOptions))
    require_writable(args.output)
    adata = pymdr.datasets.simulate(**vars(options))
    pymdr.write(adata, args.output)
    print(f"Wrote {args.output}: {adata.n_obs:,} samples x {adata.n_vars:,} genes, classes in the column 'class'")
