"""The command `pymdr simulate`."""

from argparse import ArgumentParser, Namespace

import pymdr
from pymdr._support.options import make
from pymdr._support.outputs import Writer, output_files
from pymdr.cli import files
from pymdr.cli.arguments import add_options, given_options
from pymdr.datasets.options import SimulatorOptions


def add_arguments(parser: ArgumentParser) -> None:
    files.add_output_argument(parser, "FILE", "h5ad file to write")
    add_options(parser, SimulatorOptions)


def run(args: Namespace) -> None:
    options = make(SimulatorOptions, given_options(args, SimulatorOptions))
    with output_files(Writer(args.command, overwrite=getattr(args, "overwrite", False)), [args.output]):
        adata = pymdr.datasets.simulate(**vars(options))
        pymdr.write(adata, args.output)
    print(f"Wrote {args.output}: {adata.n_obs:,} samples x {adata.n_vars:,} genes, classes in the column 'class'")
