"""Where data come from: the bundled sets, the simulators, and what a command's DATA names."""

from collections.abc import Callable
from pathlib import Path

import numpy as np
import pandas as pd
from anndata import AnnData, read_h5ad

from pymdr._support.checks import Seed, generator
from pymdr._support.options import takes_only
from pymdr.core import synthetic
from pymdr.datasets.options import SimulatorOptions
from pymdr.errors import OptionError
from pymdr.files import shipped_folder
from pymdr.io import read


def golub() -> AnnData:
    """Golub et al. 1999: 38 leukaemias by 3,051 genes, on a log scale; ``obs["class"]`` is ALL or AML.

    Examples
    --------
    >>> golub().shape
    (38, 3051)
    """
    return read_h5ad(shipped_folder("inst_data") / "golub.h5ad")


def all_leukemia() -> AnnData:
    """Chiaretti et al. 2004: 128 acute lymphoblastic leukaemias by 12,625 probes, on a log2 scale.

    ``obs["class"]`` is the lineage, B or T. The other clinical columns, such as "mol.biol", keep their names.

    Examples
    --------
    >>> all_leukemia().obs["class"].value_counts().to_dict()
    {'B': 95, 'T': 33}
    """
    return read_h5ad(shipped_folder("inst_data") / "all_leukemia.h5ad")


BUNDLED = {"golub": golub, "all_leukemia": all_leukemia}


def load(name: str, base: Path = Path(), **options: object) -> AnnData:
    """What a command's DATA names: a file (from the folder `base`), else a bundled set, else a GEO accession."""
    file = base / Path(name).expanduser()
    if file.is_file() or name not in BUNDLED:
        read_unchecked: Callable[..., AnnData] = read  # it checks the options itself
        return read_unchecked(file, **options)
    for option, value in options.items():
        if value and option != "verbose":
            raise OptionError(option, f"applies to files, and {name} is a bundled set.")
    return BUNDLED[name]()


@takes_only(SimulatorOptions)
def simulate(options: SimulatorOptions) -> AnnData:
    """Standard normal genes, correlated in blocks, of which some are shifted in one class.

    ``obs["class"]`` is "case" or "control", and ``var["differential"]`` flags the shifted genes.

    Parameters
    ----------
    {parameters}

    Examples
    --------
    >>> adata = simulate(n_samples=10, n_genes=500, n_diff_genes=20)
    >>> adata.shape, int(adata.var["differential"].sum())
    ((10, 500), 20)
    """
    matrix, is_case, is_differential = synthetic.simulate_expression(
        options.n_samples,
        options.n_genes,
        options.n_diff_genes,
        options.block_size,
        options.cov_within,
        options.cov_between,
        options.shift,
        options.n_diff_samples,
        generator(options.rng),
    )
    obs = pd.DataFrame({"class": pd.Categorical(np.where(is_case, "case", "control"))}, _names("sample", len(matrix)))
    var = pd.DataFrame({"differential": is_differential}, _names("gene", matrix.shape[1]))
    return AnnData(matrix, obs, var, uns={"title": "simulated data"})


def swiss_roll(n_samples: int = 2000, height: float = 30, rng: Seed = 0) -> AnnData:
    """Points on a rolled-up sheet in three dimensions; ``obs["angle"]`` is the position along the roll.

    Examples
    --------
    >>> swiss_roll(100).shape
    (100, 3)
    """
    points, angle = synthetic.swiss_roll(n_samples, height, generator(rng))
    obs = pd.DataFrame({"angle": angle}, _names("point", len(points)))
    return AnnData(points, obs, pd.DataFrame(index=["x", "y", "z"]), uns={"title": "Swiss roll"})


def _names(stem: str, count: int) -> list[str]:
    return [f"{stem}_{number}" for number in range(1, count + 1)]
