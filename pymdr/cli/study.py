"""The command `pymdr study`."""

from argparse import ArgumentParser, Namespace
from functools import partial
from pathlib import Path

import pymdr
from pymdr._support.options import call, make
from pymdr.cli import files
from pymdr.cli.arguments import add_options, given_options
from pymdr.study.options import StudyOptions


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("file", type=Path, metavar="FILE", help="the study's TOML file")
    parser.add_argument("--output", "-o", required=True, metavar="DIR", help="folder for the report and tables")
    add_options(parser, StudyOptions)


def run(args: Namespace) -> None:
    asked = make(StudyOptions, {**given_options(args, StudyOptions), "announce": partial(print, flush=True)})
    result = call(pymdr.study.run, args.file, asked)
    files.conclude(result.verdict(), result.report)
