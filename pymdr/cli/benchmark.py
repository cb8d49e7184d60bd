"""The command `pymdr benchmark`."""

from argparse import ArgumentParser, Namespace
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

import pymdr
from pymdr._support.options import call, make
from pymdr._support.outputs import output_folder
from pymdr.benchmark.options import BenchmarkOptions
from pymdr.cli import files
from pymdr.cli.arguments import add_method_flags, add_options, given_options, given_parameters
from pymdr.files import write_csv
from pymdr.selection.rule import Rule

if TYPE_CHECKING:
    from pymdr.report.benchmark.results import Result

_OUTPUTS = (
    *files.ANSWER,
    *("result.h5ad", "ranking.csv", "scores.csv", "embeddings.csv", "axis_genes.csv"),
    *("flags.csv", "predictions.csv", "confusion.csv"),
)


def add_arguments(parser: ArgumentParser) -> None:
    files.add_data_arguments(parser)
    files.add_label_arguments(parser, "pictures are ranked by truthfulness")
    files.add_output_argument(parser, "DIR", "folder for report.html, result.h5ad and CSV tables")
    add_method_flags(parser, as_grid=True)
    add_options(parser, BenchmarkOptions)
    add_options(parser.add_argument_group("gene selection", "Any of these implies --select."), Rule)


def run(args: Namespace) -> None:
    given = given_options(args, BenchmarkOptions)
    given["labels"], given["grid"] = files.chosen_labels(args.labels, args.classes), given_parameters(args)
    given["select"] = given_options(args, Rule) or given.get("select")
    asked = make(BenchmarkOptions, given)
    _start_workers(asked)
    from pymdr.tl.benchmarking import write_pictures  # loads anndata, while the workers start

    with output_folder(args.output, _OUTPUTS, files.writer_of_result(args)) as out:
        adata = files.load_data(args, for_report=True, is_published=asked.protocol == "paper")
        result = call(pymdr.tl.benchmark, adata, replace(asked, checkpoint=out.checkpoint))
        write_pictures(adata, result)
        _write_tables(result, out.draft)
        files.write_answer(result, out.draft)
        pymdr.write(adata, out.draft / "result.h5ad")
    files.conclude(result.verdict(), out.path / "report.html")


def _start_workers(asked: BenchmarkOptions) -> None:
    # Imported here for the start-up time.
    from pymdr._support.runner import Runner
    from pymdr.benchmark.warm_up import load_compiled_code

    with_tsne = asked.methods is None or "tsne" in asked.methods
    Runner(asked.n_jobs, scheduler=asked.scheduler).start_early(
        partial(load_compiled_code, bool(asked.labels or asked.design), with_tsne)
    )


def _write_tables(result: "Result", folder: Path) -> None:
    from pymdr.report.benchmark.results import BenchmarkResult, RegressionResult  # here for the start-up time

    write_csv(result.summary(), folder / "ranking.csv")
    write_csv(result.scores, folder / "scores.csv")
    write_csv(result.embedding_table(), folder / "embeddings.csv")
    write_csv(result.axis_genes, folder / "axis_genes.csv")
    write_csv(result.flags, folder / "flags.csv")
    if isinstance(result, BenchmarkResult | RegressionResult):
        names = result.samples["name"].to_numpy()[result.predictions["sample"]]
        write_csv(result.predictions.assign(sample=names), folder / "predictions.csv")
    if isinstance(result, BenchmarkResult) and result.recommended:
        write_csv(result.confusion().add_prefix("taken for ").reset_index(), folder / "confusion.csv")
