"""The command `pymdr pseudobulk`."""

from argparse import ArgumentParser, Namespace

import pymdr
from pymdr._support.options import call, make
from pymdr._support.outputs import output_files
from pymdr.cli import files
from pymdr.cli.arguments import add_options, given_options
from pymdr.pp.options import PseudobulkOptions


def add_arguments(parser: ArgumentParser) -> None:
    files.add_data_arguments(parser)
    files.add_output_argument(parser, "FILE", "the h5ad, .rds or .rda file to write")
    add_options(parser, PseudobulkOptions)


def run(args: Namespace) -> None:
    from pymdr.io.formats import require_target  # here, for the start-up time

    options = make(PseudobulkOptions, given_options(args, PseudobulkOptions))
    require_target(args.output)
    with output_files(files.writer(args), [args.output], None):
        pooled = call(pymdr.pp.pseudobulk, files.load_data(args), options)
        pymdr.write(pooled, args.output)
    print(f"Wrote {args.output}: {pooled.n_obs:,} rows x {pooled.n_vars:,} genes")
