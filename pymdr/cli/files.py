"""What the commands read and write: their DATA with its flags, and their outputs."""

import sys
import textwrap
from argparse import ArgumentParser, Namespace
from pathlib import Path
from typing import TYPE_CHECKING

import pymdr
from pymdr.cli.arguments import add_options, given_options
from pymdr.cli.preprocessing import add_preprocessing_arguments, changes_data, preprocess
from pymdr.io.options import ReadOptions

if TYPE_CHECKING:
    from anndata import AnnData

_MOST_COLUMNS = 30
_MOST_CLASSES = 8


def add_data_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "data",
        metavar="DATA",
        help="a table, GEO, GenePattern, h5ad or R file; a GEO accession; or golub or all_leukemia",
    )
    add_options(parser, ReadOptions)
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
    for name, column in list(adata.obs.items())[:_MOST_COLUMNS]:
        counts = column.value_counts()
        classes = ", ".join(f"{value} ({count})" for value, count in counts.items() if count)
        content = classes if len(counts) <= _MOST_CLASSES else f"{len(counts)} values"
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


def load_data(args: Namespace, titled: bool = False) -> "AnnData":
    """Read the data, say what was read, and apply the steps asked for."""
    from pymdr.io.sample_tables import join_note  # not at the top: --help should not wait for anndata

    adata = pymdr.datasets.load(args.data, Path(), **given_options(args, ReadOptions))
    if titled:  # a report names its data
        adata.uns.setdefault("title", Path(args.data).name)
    print(f"Read {args.data}: {adata.n_obs:,} samples x {adata.n_vars:,} genes", flush=True)
    if "samples" in args and (note := join_note(adata)):
        print(note)
    _print_columns(adata)
    if getattr(args, "classes", None):
        _keep_classes(adata, args.labels, args.classes)
    preprocess(adata, args)
    return adata


def output_folder(path: Path) -> Path:
    """Make the folder before the long work, so that a bad path costs nothing."""
    if path.exists() and not path.is_dir():
        raise ValueError(f"The output {path} is a file; name a folder.")
    path.mkdir(parents=True, exist_ok=True)
    return path


def protect_inputs(args: Namespace, *outputs: Path | None) -> None:
    """Refuse to replace the data, or the sample table, by something that does not contain them."""
    inputs = [Path(name).resolve() for name in (args.data, getattr(args, "samples", None)) if name]
    is_unchanged = not changes_data(args)
    for path in filter(None, outputs):
        if path.resolve() in inputs and not (is_unchanged and path.suffix.lower() == ".h5ad"):
            raise ValueError(f"Writing {path} would replace the input's values. Choose another output.")


def conclude(verdict: list[str], report: Path) -> None:
    print("", *(textwrap.fill(line, 100, subsequent_indent="  ") for line in verdict), "", sep="\n")
    print(f"Report: {report.resolve()}")
