"""The audit: one search for the true neighbours, against which each picture is then held."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass, fields

import numpy as np
import pandas as pd

from pymdr._support.checks import generator, whole_number
from pymdr.audit.clusters import FEWEST_FOR_GAPS, FEWEST_MEMBERS, ClusterRow, Clusters, Continuum
from pymdr.audit.options import AuditOptions
from pymdr.audit.placement import Placement, choose_witnesses, judge_placement
from pymdr.audit.result import AuditedPicture
from pymdr.audit.truth import principal_components
from pymdr.audit.verdict import grade
from pymdr.core import Array
from pymdr.core.geometry import Geometry
from pymdr.core.samples import Samples
from pymdr.core.tall import TallGeometry
from pymdr.scoring.coranking import Comparison
from pymdr.scoring.labels import Labels

FEWEST_SAMPLES = 6
_ALL_PAIRS_UP_TO = 3000
_N_MEASURED = 1000  # of more samples, for the measures that need all pairs
_FEW_SHARED = 0.25
_CLEAR_LEAD = 0.01  # in the area under R_NX


@dataclass(frozen=True)
class Measurements:
    """The numbers of an `AuditResult`."""

    summary: pd.DataFrame
    clusters: pd.DataFrame
    distances: pd.DataFrame
    pictures: dict[str, AuditedPicture]
    neighbors: Array
    ranks_are_exact: bool
    n_measured: int


def audit_pictures(
    samples: Samples,
    pictures: Mapping[str, Array],
    labels: Labels | None,
    columns: pd.DataFrame,
    pseudotime: pd.Series | None,
    options: AuditOptions,
) -> Measurements:
    """`columns` describe the samples, and have their names as the index."""
    n, rng = samples.n_samples, generator(options.rng)
    if n < FEWEST_SAMPLES:
        raise ValueError(f"An audit needs at least {FEWEST_SAMPLES} samples; these data have {n}.")
    k = options.n_neighbors or int(np.clip(n // 10, 2, 15))
    whole_number("n_neighbors", k, 1, (n - 1) // 2, f" for {n} samples")
    points = _points(samples)
    neighbors = TallGeometry(Samples(points), int(rng.integers(2**31))).nearest(k)
    witnesses, null_seed = choose_witnesses(n, rng), rng.integers(2**31)
    measured = np.sort(rng.choice(n, n if n <= _ALL_PAIRS_UP_TO else _N_MEASURED, replace=False))
    geometry = Geometry(Samples(points[measured]))
    has_clusters = labels is not None and (labels.counts >= FEWEST_MEMBERS).any()
    clusters = Clusters(points, labels, columns, rng) if labels is not None and has_clusters else None
    continuum = Continuum(points, _places(columns.index, labels, pseudotime), rng) if n >= FEWEST_FOR_GAPS else None

    audited, rows, areas, findings = {}, [], [], []
    for key, picture in pictures.items():
        # The same draws for each, so that a picture's result does not depend on its company.
        placement = judge_placement(points, neighbors, picture, witnesses, np.random.default_rng(null_seed))
        comparison = Comparison(geometry, picture[measured])
        is_wrong = None if labels is None else _in_wrong_cluster(placement, neighbors, labels.codes)
        audited[key] = AuditedPicture(picture, placement.quality, placement.misplaced, is_wrong)
        areas.append(comparison.sample_scores())
        rows.append(
            {
                "embedding": key,
                "rnx_auc": areas[-1].mean(),
                "neighbors_kept": placement.kept.mean(),
                "trustworthiness": placement.trustworthiness.mean(),
                "continuity": placement.continuity.mean(),
                "distance_correlation": comparison.distance_correlation(),
                "quality": audited[key].quality.mean(),
                "n_misplaced": int(placement.misplaced.sum()),
            }
        )
        if is_wrong is not None:
            rows[-1]["n_in_wrong_cluster"] = int(is_wrong.sum())
        found = [] if clusters is None else clusters.findings(picture)
        found += [] if continuum is None else continuum.findings(picture, _is_reported(found, labels, n))
        findings += [{"embedding": key, **asdict(row)} for row in found]

    # A picture that misplaces many does not win by keeping the others' neighbourhoods a little better.
    grades = np.array([grade(row["quality"], row["n_misplaced"] / n) for row in rows])
    summary = pd.DataFrame(rows).assign(rivals_best=False)
    summary.loc[grades == grades.min(), "rivals_best"] = _rivals_best(np.array(areas)[grades == grades.min()])
    summary = summary.iloc[np.lexsort((-summary["rnx_auc"], grades))].reset_index(drop=True)
    table = pd.DataFrame(findings, columns=["embedding", *(field.name for field in fields(ClusterRow))])
    types = {name: float if name.startswith("in_") else str for name in table}  # also of an empty table
    best_first = {key: audited[key] for key in summary["embedding"]}
    table, is_distance = table.astype(types), table["kind"] == "distance"
    distances = table[is_distance].drop(columns="kind").reset_index(drop=True)
    return Measurements(
        summary,
        table[~is_distance].reset_index(drop=True),
        distances,
        best_first,
        neighbors,
        len(witnesses) == n,
        len(measured),
    )


def _is_reported(found: list[ClusterRow], labels: Labels | None, n_samples: int) -> Array:
    names = [name for row in found if row.kind in ("torn", "apart") for name in (row.cluster, row.other)]
    return np.zeros(n_samples, dtype=bool) if labels is None else labels.as_categorical().isin(names)


def _places(names: pd.Index, labels: Labels | None, pseudotime: pd.Series | None) -> list[str]:
    if labels is not None:
        places = np.array([f"a part of {name}" for name in labels.classes] + ["unlabelled ones"], dtype=object)
        return places[labels.codes].tolist()
    if pseudotime is None:
        return names.tolist()
    return [
        f"{pseudotime.name} {value:.3g} ({name})" for name, value in zip(names, pseudotime.astype(float), strict=True)
    ]


def _points(samples: Samples) -> Array:
    """Centred coordinates with the samples' distances, in no more columns than there are samples."""
    samples.require_finite()
    if samples.n_genes > samples.n_samples:
        samples = principal_components(samples, samples.n_samples)
    points = samples.dense()
    points -= points.mean(axis=0)
    return points


def _in_wrong_cluster(placement: Placement, neighbors: Array, codes: Array) -> Array:
    """The misplaced samples that are drawn mostly among clusters that hold few of their true neighbours."""
    rows = np.flatnonzero(placement.misplaced)
    is_same_cluster = codes[placement.drawn_beside[rows], None] == codes[neighbors[rows]][:, None, :]
    return np.isin(np.arange(len(codes)), rows[is_same_cluster.mean(axis=(1, 2)) < _FEW_SHARED])


def _rivals_best(areas: Array) -> Array:
    """From pictures x samples: whether the best one's lead is within two standard errors, or too small to see."""
    leads = areas[areas.mean(axis=1).argmax()] - areas
    errors = leads.std(axis=1, ddof=1) / np.sqrt(areas.shape[1])
    return leads.mean(axis=1) <= np.maximum(2 * errors, _CLEAR_LEAD)
