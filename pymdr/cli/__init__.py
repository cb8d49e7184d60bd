"""The command line: argument parsing and printing only."""

import sys
from argparse import ArgumentParser
from collections.abc import Sequence

COMMANDS = (
    "explore",
    "benchmark",
    "audit",
    "embed",
    "project",
    "select_genes",
    "study",
    "simulate",
    "convert",
    "install_r",
    "doctor",
)  # its modules
INTERRUPTED = "pymdr: interrupted"


def build_parser() -> ArgumentParser:
    from pymdr.cli.dispatch import parser_of  # here, for the start-up time

    return parser_of(COMMANDS)


def main(argv: Sequence[str] | None = None) -> int:
    """Run one command in this process, and return its exit status."""
    try:
        from pymdr.cli.dispatch import run_command  # here, so that Ctrl-C during start-up is caught too

        return run_command(COMMANDS, sys.argv[1:] if argv is None else argv)
    except KeyboardInterrupt:
        print(INTERRUPTED, file=sys.stderr)
        return 130
