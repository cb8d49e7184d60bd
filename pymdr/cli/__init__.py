"""The command line: argument parsing and printing only."""

import sys
from argparse import ArgumentParser
from collections.abc import Sequence

# Each is a module here, which is loaded only if the command is named.
COMMANDS = {
    "explore": "Check the samples, find out what drives them, and write a report.",
    "differential_genes": "Find the genes that differ, and what each decision does to them, and write a report.",
    "benchmark": "Find out whether the classes differ and which pictures show it, and write a report.",
    "audit": "Say where a UMAP, or any other picture of the samples, differs from the data, and write a report.",
    "embed": "Embed the samples by one or more methods.",
    "project": "Place new samples in a reference's embedding, give them its classes, and flag those unlike it.",
    "select_genes": "Select the genes that tell the classes apart, estimate their accuracy, and write a report.",
    "pseudobulk": "Pool the cells of each sample, or merge technical replicates.",
    "study": "Run benchmarks, noise and simulations over several data sets, as a TOML file describes.",
    "simulate": "Write simulated expression data with two classes.",
    "convert": "Convert any file that pymdr reads to h5ad, .rds or .rda.",
    "install_r": "Install the R package, tied to this Python.",
    "doctor": "Check the Python side, the R side and the bridge, and name each fix.",
}
INTERRUPTED = "pymdr: interrupted"


def build_parser() -> ArgumentParser:
    from pymdr.cli.dispatch import parser_of  # here, for the start-up time

    return parser_of(COMMANDS, COMMANDS)


def main(argv: Sequence[str] | None = None) -> int:
    """Run one command in this process, and return its exit status."""
    try:
        from pymdr.cli.dispatch import run_command  # here, so that Ctrl-C during start-up is caught too

        return run_command(COMMANDS, sys.argv[1:] if argv is None else argv)
    except KeyboardInterrupt:
        print(INTERRUPTED, file=sys.stderr)
        return 130
