"""The command `pymdr differential-genes`."""

from argparse import ArgumentParser, Namespace

import pymdr
from pymdr._support.options import call, make
from pymdr._support.outputs import output_folder
from pymdr.cli import files
from pymdr.cli.arguments import add_options, given_options
from pymdr.differential.options import DifferentialOptions


def add_arguments(parser: ArgumentParser) -> None:
    files.add_data_arguments(parser)
    files.add_output_argument(parser, "DIR", "folder for report.html, findings.json, genes.csv and the other tables")
    add_options(parser, DifferentialOptions)


def run(args: Namespace) -> None:
    from pymdr.differential.result import DifferentialResult  # here for the start-up time

    options = make(DifferentialOptions, given_options(args, DifferentialOptions))
    writer = files.writer(args, getattr(args, "gene_sets", ""))
    with output_folder(args.output, files.outputs_of(DifferentialResult), writer) as out:
        result = call(pymdr.tl.differential_genes, files.load_data(args, for_report=True), options)
        files.write_answer(result, out.draft)
    files.conclude(result.verdict(), out.path / "report.html")
