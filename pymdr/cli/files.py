"""What the commands read and write: their DATA with its flags, and their outputs."""

import glob
import sys
import textwrap
import warnings
from argparse import Action, ArgumentParser, Namespace
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

import pymdr
from pymdr._support.checks import as_list
from pymdr._support.options import call, make
from pymdr._support.outputs import Writer, without_outputs
from pymdr._support.shared_options import OverwriteOptions
from pymdr.cli.arguments import add_options, given_options
from pymdr.io.options import ReadOptions
from pymdr.pp.options import PreprocessingOptions

if TYPE_CHECKING:
    from anndata import AnnData

    from pymdr.viewer import Reportable


ANSWER = ("report.html", "findings.json")
_MOST_COLUMNS = 30
_MOST_CLASSES = 8


class _Files(Action):
    """`data` is the first name, and `more_data` the other samples' files."""

    def __call__(self, parser: ArgumentParser, namespace: Namespace, values: object, flag: str | None = None) -> None:
        namespace.data, *namespace.more_data = as_list(values)


def add_data_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "data",
        metavar="DATA",
        nargs="+",
        action=_Files,
        help="A table; a GEO, GenePattern, 10x, h5ad or R file; a folder or list with a file for each sample; "
        "a GEO accession; or golub or all_leukemia.",
    )
    add_options(parser, ReadOptions, without=["genes"])
    genes = ReadOptions.declared()["genes"]  # under a name of its own, since `embed --genes` is an output
    parser.add_argument(*genes.flags, dest="genes_table", metavar="FILE", help=genes.help)
    parser.set_defaults(samples=None)
    parser.add_argument("--layer", metavar="NAME", help="use this layer instead of X")
    add_preprocessing_arguments(parser)


def add_label_arguments(parser: ArgumentParser, otherwise: str) -> None:
    parser.add_argument(
        "--labels", "-l", metavar="COLUMN", help=f"sample column with the classes; without it, {otherwise}"
    )
    parser.add_argument(
        "--classes", nargs="+", metavar="NAME", help="use only these classes; the others count as unlabelled"
    )
    parser.add_argument(
        "--groups", metavar="COLUMN", help="sample column, such as the patient, never divided by a split"
    )


def _print_columns(adata: "AnnData") -> None:
    from pymdr.design.variables import read_variable  # here, for the start-up time

    for name, column in list(adata.obs.items())[:_MOST_COLUMNS]:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # of spellings, which the work itself reports
            variable, counts = read_variable(column), column.value_counts()
        classes = ", ".join(f"{value} ({count})" for value, count in counts.items() if count)
        content = classes if variable.has_classes and len(counts) <= _MOST_CLASSES else variable.description
        print(textwrap.shorten(f"Sample column {name!r}: {content}", 118))
    if adata.var.shape[1]:
        print(textwrap.shorten(f"Gene columns: {', '.join(map(str, adata.var))}", 300))
    sys.stdout.flush()


def _keep_classes(adata: "AnnData", labels: str | None, classes: list[str]) -> None:
    """In a column of its own, so that the written file keeps every label."""
    from pymdr.store.columns import find_name, read_classes  # here, for the start-up time

    if labels is None:
        raise ValueError("--classes belongs to --labels; give both.")
    known = read_classes(adata, labels)
    kept = [find_name(name, known.classes, "class") for name in classes]
    adata.obs[chosen_labels(labels, classes)] = known.as_categorical().set_categories(list(dict.fromkeys(kept)))


def chosen_labels(labels: str | None, classes: list[str] | None) -> str | None:
    return f"{labels} ({', '.join(classes)})" if classes else labels


def load_data(
    args: Namespace, for_report: bool = False, is_published: bool = False, steps: PreprocessingOptions | None = None
) -> "AnnData":
    """Read the data, say what was read, and apply the steps asked for. A published procedure prepares nothing."""
    from pymdr.io.messages import what_was_read  # not at the top: --help should not wait for anndata

    given = {**given_options(args, ReadOptions), "genes": args.genes_table, "verbose": False}
    if args.more_data:
        source = title = f"{1 + len(args.more_data)} files"
        adata = call(pymdr.read, [args.data, *args.more_data], make(ReadOptions, given))
    else:
        source, title = args.data, Path(args.data).resolve().name if Path(args.data).is_dir() else Path(args.data).name
        adata = pymdr.datasets.load(args.data, Path(), **given)
    if for_report:
        adata.uns.setdefault("title", title)
    print(what_was_read(source, adata), flush=True)
    _print_columns(adata)
    if getattr(args, "classes", None):
        _keep_classes(adata, args.labels, args.classes)
    preprocess(adata, args, steps or given_steps(args), for_report and not is_published)
    return adata


def add_output_argument(parser: ArgumentParser, kind: str, help: str) -> None:
    parser.add_argument("--output", "-o", type=Path, required=True, metavar=kind, help=help)
    add_options(parser, OverwriteOptions)


def writer(args: Namespace, *other_inputs: str) -> Writer:
    """This run, with what DATA and its flags name."""
    names = [args.data, *args.more_data]
    data = [Path(name).expanduser() for name in names]
    data += [Path(found) for path in data if "*" in str(path) for found in glob.glob(str(path))]  # noqa: PTH207
    if len(data) > 1:  # a pattern may match an earlier output, which the reader passes over
        data = without_outputs(data)
    others = [Path(name).expanduser() for name in (args.samples, args.genes_table, *other_inputs) if name]
    return Writer(args.command, [*data, *others], getattr(args, "overwrite", False))


def kept_whole(args: Namespace) -> Path | None:
    """DATA, if an h5ad output holds all of it, and so may take its place."""
    is_kept = Path(args.data).suffix.lower() == ".h5ad" and not changes_data(args)
    return Path(args.data) if is_kept else None


def writer_of_result(args: Namespace) -> Writer:
    """For a command whose result.h5ad may be its DATA again."""
    of_run, data = writer(args), kept_whole(args)
    return replace(of_run, inputs=[path for path in of_run.inputs if data is None or path != data.expanduser()])


def write_answer(result: "Reportable", folder: Path) -> None:
    result.write_tables(folder)
    result.report(folder / ANSWER[0])
    result.write_findings(folder / ANSWER[1])


def outputs_of(*kinds: type["Reportable"]) -> list[str]:
    """All that `write_answer` may write for such results."""
    return list(dict.fromkeys([*ANSWER, *(name for kind in kinds for name in kind.table_files())]))


def conclude(verdict: list[str], report: Path) -> None:
    """A line that ends in something to type stays whole."""
    lines = [
        textwrap.fill(line, 100, subsequent_indent="  ", break_on_hyphens=False) if line.endswith(".") else line
        for line in verdict
    ]
    print("", *lines, "", f"Report: {report.resolve()}", sep="\n")


def add_preprocessing_arguments(parser: ArgumentParser) -> None:
    steps = parser.add_argument_group(
        "preprocessing",
        "Applied in this order. A report prepares what is still raw by itself.",
    )
    add_options(steps, PreprocessingOptions)


def given_steps(args: Namespace) -> PreprocessingOptions:
    return make(PreprocessingOptions, given_options(args, PreprocessingOptions))


def changes_data(args: Namespace) -> bool:
    """Whether `preprocess` would leave other data than those that were read."""
    return given_steps(args).has_steps


def preprocess(adata: "AnnData", args: Namespace, steps: PreprocessingOptions, for_report: bool) -> None:
    from pymdr.pp.recipe import Preparing, apply_steps  # not at the top: --help should not wait for anndata

    if steps.exclude:  # a comma separates names, unless a sample's own name has one
        names = [name for word in args.exclude for name in ([word] if word in adata.obs_names else word.split(","))]
        steps = replace(steps, exclude=tuple(filter(None, names)))
    prepare = Preparing.FOR_A_REPORT if for_report else Preparing.FOR_A_BATCH
    if not getattr(args, "prepare", True):
        prepare = Preparing.NEVER
    for note in apply_steps(adata, steps, getattr(args, "layer", None), prepare=prepare):
        print(textwrap.fill(note, 118, subsequent_indent="  "), flush=True)
