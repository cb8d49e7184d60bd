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
from pymdr.files import write_csv
from pymdr.selection.options import EvaluationOptions, SelectionOptions
from pymdr.selection.rule import Rule

if TYPE_CHECKING:
    from anndata import AnnData

    from pymdr.report.selection.evaluation import EvaluationReport

_OUTPUTS = (*files.ANSWER, "genes.csv", "f_test_genes.csv", "gene_sets.csv", "scores.csv", "result.h5ad")


def add_arguments(parser: ArgumentParser) -> None:
    files.add_data_arguments(parser)
    files.add_label_arguments(parser, "the columns are listed")
    files.add_output_argument(parser, "DIR", f"folder for {', '.join(_OUTPUTS)}")
    add_options(parser.add_argument_group("gene selection"), Rule)
    add_options(parser, SelectionOptions)
    add_options(parser.add_argument_group("evaluation"), EvaluationOptions)


def run(args: Namespace) -> None:
    labels = files.chosen_labels(args.labels, args.classes)
    with output_folder(args.output, _OUTPUTS, files.writer_of_result(args)) as out:
        _start_workers(given_options(args, EvaluationOptions))
        is_papers_rule = make(Rule, given_options(args, Rule)).is_papers
        adata = files.load_data(args, for_report=True, is_published=is_papers_rule)  # first, since it lists the columns
        if labels is None and "design" not in args:
            raise ValueError(f"Name the sample column with the classes by {spelling().option('labels')}.")
        selecting = make(SelectionOptions, {**given_options(args, SelectionOptions), "labels": labels})
        given = {**given_options(args, EvaluationOptions), "labels": labels}
        evaluating = None if given.get("n_splits") == 0 else make(EvaluationOptions, given)

        evaluation = _select_and_evaluate(adata, selecting, evaluating)
        if evaluation is not None:
            write_csv(evaluation.scores, out.draft / "scores.csv")
        result = pymdr.tl.stored_selection(adata)
        write_csv(result.genes, out.draft / "genes.csv")
        write_csv(result.f_test_genes, out.draft / "f_test_genes.csv")
        if len(result.gene_set_tests):
            write_csv(result.gene_set_tests, out.draft / "gene_sets.csv")
        files.write_answer(result, out.draft)
        pymdr.write(adata, out.draft / "result.h5ad")
    files.conclude(result.verdict(), out.path / "report.html")
    print("", *(f"{gene.rank:>4}  {gene.label}" for gene in result.genes.head(10).itertuples()), sep="\n")


def _select_and_evaluate(
    adata: "AnnData", selecting: SelectionOptions, evaluating: EvaluationOptions | None
) -> "EvaluationReport | None":
    """`tl.select_genes` and `tl.evaluate_selection`, which here prepare the values and model the samples only once."""
    # Imported here for the start-up time.
    from pymdr.tl.evaluation import evaluate_from
    from pymdr.tl.selection import select_from
    from pymdr.tl.selection_input import selection_input

    with showing_progress(selecting.progress):
        given = selection_input(adata, selecting)
        select_from(given, adata, selecting)
        return None if evaluating is None else evaluate_from(given, adata, evaluating)


def _start_workers(given: dict[str, object]) -> None:
    # Imported here for the start-up time.
    from pymdr._support.runner import Runner
    from pymdr.selection.classification import load_compiled_code

    if given.get("n_splits") not in (0, 1):
        Runner(cast(int | None, given.get("n_jobs"))).start_early(load_compiled_code)
