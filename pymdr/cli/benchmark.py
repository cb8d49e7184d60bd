"""The command `pymdr benchmark`."""

from argparse import ArgumentParser, Namespace
from dataclasses import replace
from functools import partial

import pymdr
from pymdr._support.options import call, make
from pymdr._support.outputs import output_folder
from pymdr.benchmark.options import BenchmarkOptions
from pymdr.cli import files
from pymdr.cli.arguments import add_options, given_options
from pymdr.cli.embed import add_method_flags, given_parameters
from pymdr.selection.options import Rule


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
    # These load anndata, while the workers start.
    from pymdr.benchmark.result import BenchmarkResult
    from pymdr.benchmark.run import write_pictures

    with output_folder(
        args.output, [*files.outputs_of(BenchmarkResult), "result.h5ad"], files.writer_of_result(args)
    ) as out:
        adata = files.load_data(args, for_report=True, is_published=asked.protocol == "paper")
        result = call(pymdr.tl.benchmark, adata, replace(asked, checkpoint=out.checkpoint))
        write_pictures(adata, result)
        files.write_answer(result, out.draft)
        pymdr.write(adata, out.draft / "result.h5ad")
    files.conclude(result.verdict(), out.path / "report.html")


def _start_workers(asked: BenchmarkOptions) -> None:
    # Imported here for the start-up time.
    from pymdr._support.runner import Runner
    from pymdr.benchmark.candidates import load_compiled_code

    with_tsne = asked.methods is None or "tsne" in asked.methods
    Runner(asked.n_jobs, scheduler=asked.scheduler).start_early(
        partial(load_compiled_code, bool(asked.labels or asked.design), with_tsne)
    )
