"""The user's sets of genes, and whether a statistic of each gene is higher or lower in a set than in the rest."""

from collections.abc import Iterable, Mapping
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.special import stdtr

from pymdr._support.option_kinds import StrPath
from pymdr.annotation.symbols import GeneNames
from pymdr.core import Array
from pymdr.errors import OptionError
from pymdr.scoring.uncertainty import false_discovery_rates

GeneSets = StrPath | Mapping[str, Iterable[str]]
_GENE_CORRELATION = 0.01  # within a set, as limma presumes it
_FEWEST_GENES = 3


def match_sets(given: GeneSets, names: GeneNames) -> dict[str, Array]:
    """The positions of each set's genes, by identifier or symbol. Sets of which the data have too few are left out."""
    sets = given if isinstance(given, Mapping) else _read_gmt(Path(given).expanduser())
    identifiers = names.var.index.astype(str).str.upper()
    spellings = [identifiers, identifiers.str.replace(r"^(ENS\w+)\.\d+$", r"\1", regex=True), names.keys.to_pylist()]
    known = pd.DataFrame({"key": np.concatenate(spellings), "gene": np.tile(np.arange(len(identifiers)), 3)})
    members = pd.DataFrame(
        [(str(name), str(gene).upper()) for name in sets for gene in sets[name]], columns=["set", "key"]
    )
    matched = members.merge(known.drop_duplicates()).groupby("set", sort=False)["gene"].unique()
    usable = {str(name): genes for name, genes in matched.items() if _FEWEST_GENES <= len(genes) < len(identifiers) - 1}
    if not usable:
        raise OptionError(
            "gene_sets",
            f"has no set with {_FEWEST_GENES} genes of the data. It names genes such as "
            f"{members['key'].head(2).tolist()}, "
            f"and the data {names.labels([0])}.",
        )
    return usable


def _read_gmt(path: Path) -> dict[str, list[str]]:
    """A line for each set: its name, a description, and its genes, with tabs between them."""
    rows = [line.split("\t") for line in path.read_text("utf-8-sig", errors="replace").splitlines() if line.strip()]
    if not any(len(cells) > 2 for cells in rows):
        raise OptionError(
            "gene_sets", f"must be a GMT file, with tabs between name, description and genes; {path} is none."
        )
    return {cells[0].strip(): [gene.strip() for gene in cells[2:] if gene.strip()] for cells in rows}


def compare_sets(statistics: Array, sets: Mapping[str, Array]) -> pd.DataFrame:
    """The t-test of Wu and Smyth (2012), as limma's cameraPR: a set's variance is inflated for its genes'
    correlation.
    """
    n, total, squares = len(statistics), statistics.sum(), np.square(statistics - statistics.mean()).sum()
    sizes = np.array([len(genes) for genes in sets.values()])
    sums = np.array([statistics[genes].sum() for genes in sets.values()])
    differences = sums / sizes - (total - sums) / (n - sizes)
    pooled = (squares - np.square(differences) * sizes * (n - sizes) / n) / (n - 2)
    inflation = 1 + (sizes - 1) * _GENE_CORRELATION
    t = differences / np.sqrt(pooled * (inflation / sizes + 1 / (n - sizes)))
    table = {"gene_set": list(sets), "n_genes": sizes, "direction": np.where(t > 0, "up", "down")}
    return pd.DataFrame({**table, "p_value": 2 * stdtr(n - 2, -np.abs(t))})


def with_fdr(tests: pd.DataFrame) -> pd.DataFrame:
    """The strongest first, with the p-values adjusted as by Benjamini and Hochberg (1995)."""
    tests = tests.sort_values("p_value", kind="stable", ignore_index=True)
    return tests.assign(fdr=false_discovery_rates(tests["p_value"].to_numpy()))
