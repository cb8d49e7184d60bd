"""The command line: argument parsing and printing only."""

import argparse
import sys
import warnings
from collections.abc import Sequence
from typing import NoReturn

from pymdr._support.caches import give_matplotlib_a_cache
from pymdr._support.progress import showing_progress
from pymdr._support.shared_options import ProgressOptions
from pymdr._support.spelling import spelled_as
from pymdr.cli import benchmark, convert, doctor, embed, install_r, select_genes, simulate, study
from pymdr.cli.arguments import ShellSpelling, add_options
from pymdr.version import __version__

_COMMANDS = (benchmark, embed, select_genes, study, simulate, convert, install_r, doctor)


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        self.exit(2, f"pymdr: error: {message} (see {self.prog} --help)\n")


def build_parser() -> argparse.ArgumentParser:
    parser = _Parser(prog="pymdr", description="Which 2-D or 3-D picture shows my samples truthfully?")
    parser.add_argument("--version", action="version", version=f"pymdr {__version__}")
    commands = parser.add_subparsers(required=True, metavar="COMMAND")
    for module in _COMMANDS:
        name = module.__name__.rpartition(".")[2].replace("_", "-")
        command = commands.add_parser(name, help=module.__doc__, description=module.__doc__)
        module.add_arguments(command)
        add_options(command, ProgressOptions)
        command.set_defaults(run=module.run, spelling=ShellSpelling.of(command))
    return parser


def main(argv: Sequence[str] | None = None) -> int:
    args = build_parser().parse_args(argv)

    def say(kind: str, message: object) -> None:
        one_line = " ".join(str(message).split())
        print(f"pymdr: {kind}: {one_line}", file=sys.stderr)

    with warnings.catch_warnings(), spelled_as(args.spelling), showing_progress(getattr(args, "progress", True)):
        warnings.showwarning = lambda message, *_, **__: say("warning", message)
        try:
            give_matplotlib_a_cache()
            return args.run(args) or 0
        except (ValueError, OSError, MemoryError, ImportError) as error:
            say("error", error if str(error) else "out of memory")
            return 1
        except KeyboardInterrupt:
            print("pymdr: interrupted", file=sys.stderr)
            return 130
