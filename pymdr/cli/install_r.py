"""The command `pymdr install-r`."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from pymdr.r import install


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--library", type=Path, metavar="DIR", help="R library to install into (default: R's own choice)"
    )
    parser.add_argument("--no-vignette", action="store_true", help="do not build the tutorial")


def run(args: Namespace) -> None:
    install.require_tools()
    install.ensure_rpy2()
    library = install.install_r_package(args.library)
    install.try_r_package(library)
    print(f"Installed the R package into {library}, and a first call works. In R: library(pymdr)", flush=True)
    if not args.no_vignette:
        try:
            print(install.install_vignette(library))
        except ValueError as error:  # the package works without it
            print(f"The tutorial could not be built: {error}")
