"""Select the genes that tell the classes apart, estimate how well they classify, and write a report."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

import pymdr
from pymdr._support.options import call, make
from pymdr._support.spelling import spelling
from pymdr.cli import files
from pymdr.cli.arguments import add_options, given_options
from pymdr.files import write_csv
from pymdr.selection.options import EvaluationOptions, SelectionOptions
from pymdr.selection.rule import Rule


def add_arguments(parser: ArgumentParser) -> None:
    files.add_data_arguments(parser)
    files.add_label_arguments(parser, "the columns are listed")
    parser.add_argument(
        "--output",
        "-o",
        type=Path,
        required=True,
        metavar="DIR",
        help="folder for report.html, genes.csv, f_test_genes.csv, scores.csv and result.h5ad",
    )
    add_options(parser.add_argument_group("gene selection"), Rule)
    add_options(parser, SelectionOptions)
    add_options(parser.add_argument_group("evaluation"), EvaluationOptions)


def run(args: Namespace) -> None:
    from pymdr.report.selection.page import SelectionReport  # not at the top, for the start-up time

    outputs = ("result.h5ad", "genes.csv", "f_test_genes.csv", "scores.csv")
    files.protect_inputs(args, *(args.output / name for name in outputs))
    adata = files.load_data(args, titled=True)
    labels = files.chosen_labels(args.labels, args.classes)
    if labels is None:
        raise ValueError(f"Name the sample column with the classes by {spelling().option('labels')}.")
    selecting = make(SelectionOptions, {**given_options(args, SelectionOptions), "labels": labels})
    given = {**given_options(args, EvaluationOptions), "labels": labels}
    evaluating = None if given.get("n_splits") == 0 else make(EvaluationOptions, given)
    folder = files.output_folder(args.output)

    call(pymdr.tl.select_genes, adata, selecting)
    if evaluating is not None:
        write_csv(call(pymdr.tl.evaluate_selection, adata, evaluating).scores, folder / "scores.csv")
    genes, result = pymdr.tl.selected_genes(adata), SelectionReport(adata, selecting.key_added)
    write_csv(genes, folder / "genes.csv")
    write_csv(pymdr.tl.f_test_genes(adata), folder / "f_test_genes.csv")
    report = result.report(folder / "report.html")
    pymdr.write(adata, folder / "result.h5ad")
    print("", *(f"{gene.rank:>4}  {gene.label}" for gene in genes.head(10).itertuples()), sep="\n")
    files.conclude(result.verdict(), report)
