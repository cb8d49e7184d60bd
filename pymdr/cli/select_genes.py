"""Select the genes that tell the classes apart, estimate how well they classify, and write a report."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

import pymdr
from pymdr.cli import files, options
from pymdr.files import write_csv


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
    parser.add_argument(
        "--split", metavar="COLUMN", help="sample column of 'train' and 'test' to use instead of random splits"
    )
    parser.add_argument(
        "--n-splits", type=int, default=20, metavar="N", help="of the evaluation; 0 skips it (default: 20)"
    )
    parser.add_argument(
        "--n-resamples", type=int, default=50, metavar="N", help="for each gene's frequency (default: 50)"
    )
    parser.add_argument("--mask-var", metavar="COLUMN", help="choose only among the genes flagged in this gene column")
    parser.add_argument("--as-is", action="store_true", help="do not put counts or raw intensities on a log scale")
    parser.add_argument("--unweighted", action="store_true", help="give the classifiers no class weights, as the paper")
    options.add_selector_arguments(parser)
    options.add_run_arguments(parser)


def run(args: Namespace) -> None:
    from pymdr.tl.selection_report import selection_verdict

    outputs = ("result.h5ad", "genes.csv", "f_test_genes.csv", "scores.csv")
    files.protect_inputs(args, *(args.output / name for name in outputs))
    adata = files.load_data(args, titled=True)
    if (labels := files.chosen_labels(args.labels, args.classes)) is None:
        raise ValueError("Name the sample column with the classes by --labels.")
    folder = files.output_folder(args.output)
    shared = {name: getattr(args, name) for name in ("split", "groups", "rng", "layer", "mask_var")}
    shared |= {**options.selector_parameters(args), "prepare": not args.as_is, "progress": not args.quiet}
    pymdr.tl.select_genes(adata, labels, n_resamples=args.n_resamples, **shared)
    if args.n_splits:
        evaluation = pymdr.tl.evaluate_selection(
            adata, labels, n_splits=args.n_splits, balanced=not args.unweighted, n_jobs=args.n_jobs, **shared
        )
        write_csv(evaluation.scores, folder / "scores.csv")
    write_csv(genes := pymdr.tl.selected_genes(adata), folder / "genes.csv")
    write_csv(pymdr.tl.f_test_genes(adata), folder / "f_test_genes.csv")
    report = pymdr.tl.report_selection(adata, folder / "report.html")
    pymdr.write(adata, folder / "result.h5ad")
    print("", *(f"{gene.rank:>4}  {gene.label}" for gene in genes.head(10).itertuples()), sep="\n")
    files.conclude(selection_verdict(adata), report)
