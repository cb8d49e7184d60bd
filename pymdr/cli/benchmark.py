"""Find out whether the classes differ and which pictures show it, and write a report."""

import shutil
from argparse import ArgumentParser, Namespace
from pathlib import Path
from typing import TYPE_CHECKING

import pymdr
from pymdr._support.options import call, make
from pymdr.benchmark.options import BenchmarkOptions
from pymdr.cli import files, options
from pymdr.cli.arguments import add_options, given_options
from pymdr.files import CHECKPOINT, write_csv
from pymdr.selection.rule import Rule

if TYPE_CHECKING:
    import pandas as pd


def add_arguments(parser: ArgumentParser) -> None:
    files.add_data_arguments(parser)
    files.add_label_arguments(parser, "pictures are ranked by truthfulness")
    parser.add_argument(
        "--output",
        "-o",
        type=Path,
        required=True,
        metavar="DIR",
        help="folder for report.html, result.h5ad and CSV tables",
    )
    options.add_method_flags(parser, as_grid=True)
    add_options(parser, BenchmarkOptions)
    add_options(parser.add_argument_group("gene selection", "Any of these implies --select."), Rule)


def run(args: Namespace) -> None:
    from pymdr.store.benchmarks import write_pictures  # here for the start-up time

    given = given_options(args, BenchmarkOptions) | {
        "labels": files.chosen_labels(args.labels, args.classes),
        "grid": options.given_parameters(args),
        "checkpoint": args.output / CHECKPOINT,
    }
    given["select"] = given_options(args, Rule) or given.get("select")
    asked = make(BenchmarkOptions, given)
    files.protect_inputs(
        args,
        args.output / "result.h5ad",
        *(args.output / f"{name}.csv" for name in ("scores", "embeddings", "axis_genes")),
    )
    adata = files.load_data(args, titled=True)
    folder = files.output_folder(args.output)
    result = call(pymdr.tl.benchmark, adata, asked)
    write_pictures(adata, result)
    write_csv(result.scores, folder / "scores.csv")
    write_csv(result.embedding_table(), folder / "embeddings.csv")
    write_csv(result.axis_genes, folder / "axis_genes.csv")
    report = result.report(folder / "report.html")
    pymdr.write(adata, folder / "result.h5ad")
    shutil.rmtree(folder / CHECKPOINT)
    print("", _ranking(result.summary()) if args.labels else _quality_ranking(result.summary()), sep="\n")
    files.conclude(result.verdict(), report)


def _quality_ranking(summary: "pd.DataFrame") -> str:
    columns = ["method", "dim", "rnx_auc", "trustworthiness", "continuity"]
    return summary[columns].to_string(index=False, float_format="{:.3f}".format, na_rep="failed")


def _ranking(summary: "pd.DataFrame") -> str:
    lines = [f"{'method':<21}{'dim':<6}{'balanced':>8}{'95% interval':>16}{'accuracy':>10}"]
    for row in summary.itertuples():
        interval = f"{row.ci_low:.0%} to {row.ci_high:.0%}"
        scores = f"{row.balanced_accuracy:>8.1%}{interval:>16}{row.accuracy:>10.1%}" if row.n_splits else "  failed"
        lines.append(f"{row.method:<21}{row.dim!s:<6}{scores}")
    return "\n".join(lines)
