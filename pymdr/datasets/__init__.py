"""Bundled and artificial data, with samples in rows."""

from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from anndata import AnnData, read_h5ad

from pymdr._support.checks import generator
from pymdr.core import synthetic
from pymdr.files import shipped_folder
from pymdr.io import read

__all__ = ["all_leukemia", "golub", "simulate", "swiss_roll"]


def golub() -> AnnData:
    """Golub et al. 1999: 38 leukaemias by 3,051 genes, on a log scale; ``obs["class"]`` is ALL or AML."""
    return read_h5ad(shipped_folder("inst_data") / "golub.h5ad")


def all_leukemia() -> AnnData:
    """Chiaretti et al. 2004: 128 acute lymphoblastic leukaemias by 12,625 probes, on a log2 scale.

    ``obs["class"]`` is the lineage, B or T. The other clinical columns, such as "mol.biol", keep their names.
    """
    return read_h5ad(shipped_folder("inst_data") / "all_leukemia.h5ad")


BUNDLED = {"golub": golub, "all_leukemia": all_leukemia}


def load(name: str, base: Path = Path(), **options: Any) -> AnnData:
    """What a command's DATA names: a file (from the folder `base`), else a bundled set, else a GEO accession."""
    if (file := base / Path(name).expanduser()).is_file() or name not in BUNDLED:
        return read(file, **options)
    if given := [option for option, value in options.items() if value]:
        raise ValueError(f"{given[0]} applies to files, and {name} is a bundled set.")
    return BUNDLED[name]()


def simulate(
    n_samples: int = 50,
    n_genes: int = 10_000,
    n_diff_genes: int = 200,
    block_size: int = 50,
    cov_within: float = 0.2,
    cov_between: float = 0.0,
    shift: float = 0.6,
    n_diff_samples: int | None = None,
    rng: int | np.random.Generator | None = 0,
) -> AnnData:
    """Standard normal genes, correlated in blocks, of which some are shifted in one class.

    ``obs["class"]`` is "case" or "control", and ``var["differential"]`` flags the shifted genes.

    Parameters
    ----------
    n_samples
        Number of samples.
    n_genes
        Number of genes.
    n_diff_genes
        Number of genes, chosen at random, that differ between the classes.
    block_size
        Genes in a block. Those past the last whole block belong to none.
    cov_within
        Covariance of two genes of one block.
    cov_between
        Covariance of any other two genes.
    shift
        What is added to the differential genes in the cases.
    n_diff_samples
        Number of cases, which come first; half of the samples by default.
    rng
        Seed.
    """
    matrix, is_case, is_differential = synthetic.simulate_expression(
        n_samples,
        n_genes,
        n_diff_genes,
        block_size,
        cov_within,
        cov_between,
        shift,
        n_diff_samples,
        generator(rng),
    )
    obs = pd.DataFrame({"class": pd.Categorical(np.where(is_case, "case", "control"))}, _names("sample", len(matrix)))
    var = pd.DataFrame({"differential": is_differential}, _names("gene", matrix.shape[1]))
    return AnnData(matrix, obs, var, uns={"title": "simulated data"})


def swiss_roll(n_samples: int = 2000, height: float = 30, rng: int | np.random.Generator | None = 0) -> AnnData:
    """Points on a rolled-up sheet in three dimensions; ``obs["angle"]`` is the position along the roll."""
    points, angle = synthetic.swiss_roll(n_samples, height, generator(rng))
    obs = pd.DataFrame({"angle": angle}, _names("point", len(points)))
    return AnnData(points, obs, pd.DataFrame(index=["x", "y", "z"]), uns={"title": "Swiss roll"})


def _names(stem: str, count: int) -> list[str]:
    return [f"{stem}_{number}" for number in range(1, count + 1)]
