"""Write simulated expression data with two classes."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

import pymdr
from pymdr.cli.arguments import flag_of

_FLAGS = {
    "n_samples": (int, "samples (default: 50)"),
    "n_genes": (int, "genes (default: 10000)"),
    "n_diff_genes": (int, "genes that differ between the classes (default: 200)"),
    "block_size": (int, "genes in a correlated block (default: 50)"),
    "cov_within": (float, "covariance inside a block (default: 0.2)"),
    "cov_between": (float, "covariance between blocks (default: 0)"),
    "shift": (float, "difference between the classes (default: 0.6)"),
    "n_diff_samples": (int, "samples in the shifted class (default: half)"),
    "rng": (int, "seed (default: 0)"),
}


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--output", "-o", type=Path, required=True, metavar="FILE", help="h5ad file to write")
    for name, (kind, help_text) in _FLAGS.items():
        parser.add_argument(flag_of(name), *["--seed"] * (name == "rng"), type=kind, metavar="V", help=help_text)


def run(args: Namespace) -> None:
    adata = pymdr.datasets.simulate(**{name: getattr(args, name) for name in _FLAGS if getattr(args, name) is not None})
    pymdr.write(adata, args.output)
    print(f"Wrote {args.output}: {adata.n_obs:,} samples x {adata.n_vars:,} genes, classes in the column 'class'")
