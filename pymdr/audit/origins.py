"""Clusters that may be no biology: those of one sample, of shallow cells, or of cells rich in mitochondrial reads."""

import re
from collections.abc import Iterator

import numpy as np
import pandas as pd
from anndata import AnnData

from pymdr._support.wording import listed
from pymdr.audit.clusters import FEWEST_MEMBERS
from pymdr.audit.mixing import FEWEST_CELLS
from pymdr.core.libraries import LIBRARY_SIZE, MITOCHONDRIAL_SHARE, Libraries
from pymdr.design.relations import sample_column
from pymdr.design.roles import names_individuals
from pymdr.findings import Check, Finding, Status, Words, finding
from pymdr.scoring.labels import Labels
from pymdr.store.columns import find_name
from pymdr.store.sample_table import read_libraries

_OF_ONE_SAMPLE = 0.9  # of a cluster's cells
_STANDS_APART = 0.9  # the chance that one of its cells exceeds one of the others, or falls short of it
_TIMES_OTHERS = 2.0
# As scanpy, scater and Seurat name them.
_RECORDED = {
    LIBRARY_SIZE: re.compile(r"(?i)(total|n)[._]?(counts?|umis?)([._](rna|originalexp))?|sum"),
    MITOCHONDRIAL_SHARE: re.compile(
        r"(?i)(pct|percent)[._]?(counts[._])?(mt|mito)|subsets_(mt|mito)_percent|mito_frac"
    ),
}
_COLUMNS = {LIBRARY_SIZE: "depth", MITOCHONDRIAL_SHARE: "mitochondrial_share"}


def cluster_origins(adata: AnnData, clusters: Labels, sample: str | None) -> pd.DataFrame:
    """Empty if the data have neither samples nor such measures, or are no cells."""
    codes = np.flatnonzero(clusters.counts >= FEWEST_MEMBERS)
    if len(codes) < 2 or (adata.n_obs < FEWEST_CELLS and sample is None):
        return pd.DataFrame()
    table = pd.DataFrame({"cluster": np.take(clusters.classes, codes), "n_cells": clusters.counts[codes]})
    follows: list[list[str]] = [[] for _ in codes]
    if column := _sample_column(adata, clusters.name, sample):
        counts = pd.crosstab(clusters.codes, adata.obs[column].astype(str).to_numpy())
        shares, overall = counts.div(counts.sum(axis=1), axis=0).loc[codes], counts.sum() / adata.n_obs
        table["sample"], table["sample_share"] = shares.idxmax(axis=1).to_numpy(), shares.max(axis=1).to_numpy()
        # The sample that has most cells anyway must have gained most of what it could.
        for place in np.flatnonzero(
            1 - table["sample_share"] <= (1 - _OF_ONE_SAMPLE) * (1 - overall[table["sample"]].to_numpy())
        ).tolist():
            follows[place].append("one sample")
    for measure, values in _measures(adata).items():
        ranks, ratios = pd.Series(values).rank().to_numpy(), []
        for place, code in enumerate(codes):
            inside = clusters.codes == code
            exceeds = (np.nanmean(ranks[inside]) - (inside.sum() + 1) / 2) / np.sum(~inside)  # Mann and Whitney's U
            ratios.append(np.nanmedian(values[inside]) / (np.nanmedian(values[~inside]) or np.nan))
            if exceeds >= _STANDS_APART and not ratios[-1] < _TIMES_OTHERS:
                follows[place].append("high depth" if measure == LIBRARY_SIZE else "mitochondrial share")
            elif measure == LIBRARY_SIZE and exceeds <= 1 - _STANDS_APART and ratios[-1] <= 1 / _TIMES_OTHERS:
                follows[place].append("low depth")
        table[_COLUMNS[measure]] = ratios
    return table.assign(follows=list(map(", ".join, follows))) if table.shape[1] > 2 else pd.DataFrame()


def _sample_column(adata: AnnData, labels: str, given: str | None) -> str | None:
    if given is not None:
        return str(find_name(given, adata.obs, "sample column"))
    others = adata.obs.drop(columns=labels, errors="ignore")
    donors = (
        str(name) for name in others if names_individuals(str(name)) and 1 < others[name].nunique() < adata.n_obs / 10
    )
    return sample_column(others) or next(donors, None)


def _measures(adata: AnnData) -> Libraries:
    """As `obs` has them; or else from the counts."""
    numbers = adata.obs.select_dtypes("number")
    found = {
        measure: numbers[name].to_numpy(float, na_value=np.nan)
        for measure, pattern in _RECORDED.items()
        for name in numbers
        if pattern.fullmatch(str(name))
    }
    if len(found) < len(_RECORDED) and adata.n_vars:
        found = read_libraries(adata, adata, None) | found
    return {measure: found[measure] for measure in _RECORDED if measure in found}


def origin_findings(origins: pd.DataFrame) -> Iterator[Finding]:
    if origins.empty:
        return
    followers = origins[origins["follows"] != ""]
    for cluster in followers.to_dict("records"):
        reasons = {
            "one sample": f"{cluster.get('sample_share', 0):.0%} from {cluster.get('sample')}",
            "low depth": f"{cluster.get('depth', 0):.2g} times the others' depth",
            "high depth": f"{cluster.get('depth', 0):.2g} times the others' depth",
            "mitochondrial share": "a high mitochondrial share",
        }
        said = tuple(reasons[name] for name in cluster["follows"].split(", "))
        # Large cells have many reads.
        yield ClusterFollows(
            str(cluster["cluster"]), said, status=Status.FINE if cluster["follows"] == "high depth" else Status.LOOK
        )
    if followers.empty:
        titles = {"sample": "one sample", "depth": "depth", "mitochondrial_share": "the mitochondrial share"}
        yield NoClusterFollows(tuple(title for column, title in titles.items() if column in origins))


@finding("cluster_follows", Check.ORIGINS, Status.LOOK)
class ClusterFollows(Finding):
    cluster: str
    reasons: tuple[str, ...]

    def words(self) -> Words:
        subject = f"{'cluster ' if self.cluster.isdecimal() else ''}{self.cluster} ({listed(self.reasons)})"
        if not self.is_urgent:
            topic = "Deep, as large cells and doublets are"
            return Words(f"{topic}: {subject}.", topic=topic, subject=subject)
        return Words(
            f"May be technical: {subject}.",
            "Debris, dying cells and a batch look so; and so do small cells and a patient's tumour.",
            "Check the markers of the clusters that may be technical.",
            "May be technical",
            subject,
        )


@finding("no_cluster_follows", Check.ORIGINS)
class NoClusterFollows(Finding):
    checked: tuple[str, ...]

    def words(self) -> Words:
        return Words(f"No cluster is set apart by {' or by '.join(self.checked)}.")
