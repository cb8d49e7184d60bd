"""Draw the pictures in docs/images: python tools/docs_figures.py FOLDER, the output of the reproduction's study."""

import sys
from pathlib import Path

import pandas as pd

import pymdr

IMAGES = Path(__file__).parents[1] / "docs/images"

tables = {name: pd.read_csv(Path(sys.argv[1]) / f"{name}.csv") for name in ("benchmarks", "noise", "simulation")}
figures = {
    "gain": pymdr.pl.gain_over_pca(tables["benchmarks"]),
    "noise": pymdr.pl.noise(tables["noise"]),
    "simulation": pymdr.pl.simulation(tables["simulation"]),
}
IMAGES.mkdir(exist_ok=True)
for name, figure in figures.items():
    figure.savefig(IMAGES / f"{name}.png", dpi=80)
