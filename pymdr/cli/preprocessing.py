"""The preprocessing flags of every command that reads DATA."""

from argparse import ArgumentParser, Namespace
from typing import TYPE_CHECKING

from pymdr._support.options import make
from pymdr.cli.arguments import add_options, given_options
from pymdr.pp.options import PreprocessingOptions

if TYPE_CHECKING:
    from anndata import AnnData


def add_preprocessing_arguments(parser: ArgumentParser) -> None:
    steps = parser.add_argument_group(
        "preprocessing", "Applied in this order. With any of them, a report prepares nothing by itself."
    )
    add_options(steps, PreprocessingOptions)


def _given_steps(args: Namespace) -> PreprocessingOptions:
    return make(PreprocessingOptions, given_options(args, PreprocessingOptions))


def changes_data(args: Namespace) -> bool:
    """Whether `preprocess` would leave other data than those that were read."""
    return _given_steps(args).has_steps


def preprocess(adata: "AnnData", args: Namespace) -> None:
    from pymdr.pp.recipe import apply_steps  # not at the top: --help should not wait for anndata

    apply_steps(adata, _given_steps(args), getattr(args, "layer", None))
