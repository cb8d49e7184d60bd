"""Finding the command, running it, and giving each warning and error one line."""

import argparse
import sys
import warnings
from collections.abc import Collection, Mapping, Sequence
from importlib import import_module
from typing import NoReturn

from pymdr.version import __version__


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        self.exit(2, f"pymdr: error: {message} (see {self.prog} --help)\n")


def parser_of(summaries: Mapping[str, str], with_flags: Collection[str]) -> argparse.ArgumentParser:
    """Only the commands `with_flags` are loaded, so the overview and a mistyped command wait for no library."""
    parser = _Parser(
        prog="pymdr",
        description=(
            "Are my samples fine, what drives them, which picture shows them truthfully, and which genes are behind it?"
        ),
        allow_abbrev=False,
    )
    parser.add_argument("--version", action="version", version=f"pymdr {__version__}")
    commands = parser.add_subparsers(required=True, metavar="COMMAND")
    for name, summary in summaries.items():
        command = commands.add_parser(_as_typed(name), help=summary, description=summary, allow_abbrev=False)
        if name in with_flags:
            _add_flags(command, name)
    return parser


def _add_flags(command: argparse.ArgumentParser, name: str) -> None:
    from pymdr._support.shared_options import ProgressOptions
    from pymdr.cli.arguments import ShellSpelling, add_options

    module = import_module(f"pymdr.cli.{name}")
    module.add_arguments(command)
    add_options(command, ProgressOptions)
    command.set_defaults(command=_as_typed(name), run=module.run, spelling=ShellSpelling.of(command))


def run_command(summaries: Mapping[str, str], argv: Sequence[str]) -> int:
    first_word = next((word for word in argv if not word.startswith("-")), None)
    args = parser_of(summaries, [name for name in summaries if _as_typed(name) == first_word]).parse_args(argv)
    # Imported here for the start-up time.
    from pymdr._support.machine import give_matplotlib_a_cache
    from pymdr._support.progress import showing_progress
    from pymdr._support.wording import spelled_as
    from pymdr._support.workers import stop_workers

    with warnings.catch_warnings(), spelled_as(args.spelling), showing_progress(getattr(args, "progress", True)):
        warnings.showwarning = lambda message, *_, **__: _say("warning", message)
        try:
            give_matplotlib_a_cache()
            status = args.run(args) or 0
            sys.stdout.flush()
        except (ValueError, OSError, MemoryError, ImportError) as error:
            _say("error", _in_words(error))
            return 1
        finally:
            stop_workers()  # Python's end would wait for one that is still starting
    return status


def _as_typed(module: str) -> str:
    return module.replace("_", "-")


def _in_words(error: Exception) -> str:
    if isinstance(error, OSError) and error.strerror:
        return f"{error.filename}: {error.strerror}" if error.filename else error.strerror
    return str(error) or "out of memory"


def _say(kind: str, message: object) -> None:
    one_line = " ".join(str(message).split())
    print(f"pymdr: {kind}: {one_line}", file=sys.stderr)
