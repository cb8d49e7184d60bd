"""The command `pymdr explore`."""

from argparse import ArgumentParser, Namespace

import pymdr
from pymdr._support.options import call, make
from pymdr._support.outputs import output_folder
from pymdr.cli import files
from pymdr.cli.arguments import add_options, given_options
from pymdr.exploration.options import ExploreOptions


def add_arguments(parser: ArgumentParser) -> None:
    files.add_data_arguments(parser)
    files.add_output_argument(parser, "DIR", "folder for report.html, findings.json, CSV tables and files for MultiQC")
    add_options(parser, ExploreOptions)
    parser.add_argument(
        "--handover",
        nargs="?",
        const="",
        metavar="DIR",
        help="also write the tested model with scripts for DESeq2, limma and PyDESeq2; by default to OUTPUT/handover",
    )


def run(args: Namespace) -> None:
    # Imported here for the start-up time.
    from pymdr.exploration.multiqc import MULTIQC_FILES
    from pymdr.exploration.result import ExplorationResult

    options = make(ExploreOptions, given_options(args, ExploreOptions))
    outputs = [*files.outputs_of(ExplorationResult), *MULTIQC_FILES]
    writer = files.writer(args, getattr(args, "gene_sets", ""))
    with output_folder(args.output, outputs, writer) as out:
        adata = files.load_data(args, for_report=True)
        result = call(pymdr.tl.explore, adata, options)
        result.write_multiqc(out.draft)
        files.write_answer(result, out.draft)
    files.conclude(result.verdict(), out.path / "report.html")
    if args.handover is not None:
        folder = pymdr.tl.handover(adata, args.handover or out.path / "handover", overwrite=writer.overwrite)
        print(f"Scripts: {folder.resolve()}")
