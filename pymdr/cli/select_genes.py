"""The command `pymdr select-genes`."""

from argparse import ArgumentParser, Namespace
from typing import TYPE_CHECKING, cast

import pymdr
from pymdr._support.options import make
from pymdr._support.outputs import output_folder
from pymdr._support.progress import showing_progress
from pymdr._support.wording import spelling
from pymdr.cli import files
from pymdr.cli.arguments import add_options, given_options
from pymdr.selection.options import EvaluationOptions, Rule, SelectionOptions

if TYPE_CHECKING:
    from anndata import AnnData


def add_arguments(parser: ArgumentParser) -> None:
    files.add_data_arguments(parser)
    files.add_label_arguments(parser, "the columns are listed")
    files.add_output_argument(parser, "DIR", "folder for report.html, findings.json, CSV tables and result.h5ad")
    add_options(parser.add_argument_group("gene selection"), Rule)
    add_options(parser, SelectionOptions)
    add_options(parser.add_argument_group("evaluation"), EvaluationOptions)


def run(args: Namespace) -> None:
    labels = files.chosen_labels(args.labels, args.classes)
    _start_workers(given_options(args, EvaluationOptions))
    from pymdr.selection.verdict import SelectionResult  # loads anndata, while the workers start

    outputs = [*files.outputs_of(SelectionResult), "result.h5ad"]
    with output_folder(args.output, outputs, files.writer_of_result(args)) as out:
        is_papers_rule = make(Rule, given_options(args, Rule)).is_papers
        adata = files.load_data(args, for_report=True, is_published=is_papers_rule)  # first, since it lists the columns
        if labels is None and "design" not in args:
            raise ValueError(f"Name the sample column with the classes by {spelling().option('labels')}.")
        selecting = make(SelectionOptions, {**given_options(args, SelectionOptions), "labels": labels})
        given = {**given_options(args, EvaluationOptions), "labels": labels}
        evaluating = None if given.get("n_splits") == 0 else make(EvaluationOptions, given)

        _select_and_evaluate(adata, selecting, evaluating)
        result = pymdr.tl.stored_selection(adata)
        files.write_answer(result, out.draft)
        pymdr.write(adata, out.draft / "result.h5ad")
    files.conclude(result.verdict(), out.path / "report.html")
    print("", *(f"{gene.rank:>4}  {gene.label}" for gene in result.genes.head(10).itertuples()), sep="\n")


def _select_and_evaluate(adata: "AnnData", selecting: SelectionOptions, evaluating: EvaluationOptions | None) -> None:
    """`tl.select_genes` and `tl.evaluate_selection`, which here prepare the values and model the samples only once."""
    # Imported here for the start-up time.
    from pymdr.selection.evaluation import TooFewToSplitError
    from pymdr.selection.run import evaluate_from, select_from, selection_input

    with showing_progress(selecting.progress):
        given = selection_input(adata, selecting)
        select_from(given, adata, selecting)
        try:
            if evaluating is not None:
                evaluate_from(given, adata, evaluating)
        except TooFewToSplitError as error:  # the list itself stands
            print(error)


def _start_workers(given: dict[str, object]) -> None:
    # Imported here for the start-up time.
    from pymdr._support.runner import Runner
    from pymdr.selection.training import load_compiled_code

    if given.get("n_splits") not in (0, 1):
        Runner(cast(int | None, given.get("n_jobs"))).start_early(load_compiled_code)
