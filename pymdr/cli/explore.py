"""The command `pymdr explore`."""

from argparse import ArgumentParser, Namespace

import pymdr
from pymdr._support.options import call, make
from pymdr._support.outputs import output_folder
from pymdr.cli import files
from pymdr.cli.arguments import add_options, given_options
from pymdr.exploration.options import ExploreOptions
from pymdr.files import write_csv

# The tables in the second row are written only if they hold something.
_ALWAYS = ("flags", "annotations", "terms", "axes", "confounded", "embeddings", "axis_genes", "quality", "roles")
_IF_ANY = ("hidden_factors", "programs", "gene_sets", "samples_mended", "cell_types", "proportions")
_MULTIQC = ("pymdr_checks_mqc.json", "pymdr_samples_mqc.json", "pymdr_pca_mqc.json")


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
    options = make(ExploreOptions, given_options(args, ExploreOptions))
    outputs = [*files.ANSWER, *(f"{name}.csv" for name in _ALWAYS + _IF_ANY), *_MULTIQC]
    writer = files.writer(args, getattr(args, "gene_sets", ""))
    with output_folder(args.output, outputs, writer) as out:
        adata = files.load_data(args, for_report=True)
        result = call(pymdr.tl.explore, adata, options)
        renamed = {
            "embeddings": result.embedding_table(),
            "gene_sets": result.gene_set_tests,
            "samples_mended": result.mended,
        }
        for name in _ALWAYS + _IF_ANY:
            table = renamed[name] if name in renamed else getattr(result, name)
            if name in _ALWAYS or (table is not None and table.size):
                write_csv(
                    table.reset_index(drop=table.index.name is None, allow_duplicates=True), out.draft / f"{name}.csv"
                )
        result.write_multiqc(out.draft)
        files.write_answer(result, out.draft)
    files.conclude(result.verdict(), out.path / "report.html")
    if args.handover is not None:
        folder = pymdr.tl.handover(adata, args.handover or out.path / "handover", overwrite=writer.overwrite)
        print(f"Scripts: {folder.resolve()}")
