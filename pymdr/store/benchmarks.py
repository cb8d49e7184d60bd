"""A benchmark in `uns`: its stored form, what it was made from, and what has changed since."""

import json
from collections.abc import Mapping
from dataclasses import fields

import numpy as np
import pandas as pd
from anndata import AnnData

from pymdr._support.spelling import spelling
from pymdr.benchmark.pictures import Picture
from pymdr.benchmark.result import BenchmarkResult, QualityResult, RegressionResult, Result
from pymdr.store.embeddings import writable
from pymdr.store.entries import open_entry, restore_table, stamp, storable_table
from pymdr.store.explorations import checks_from_uns, checks_to_uns
from pymdr.store.freshness import input_record
from pymdr.store.inputs import Input

KIND = "benchmark"

_WITH_AUTO = ("scores", "permutations", "predictions")  # their `dim` mixes numbers and words, which h5ad cannot store


def write_benchmark(adata: AnnData, key: str, result: Result, data: Input, labels: object, groups: object) -> None:
    """Store the result with the record of `data`, the user's values, and of the labels and groups as given."""
    writable(adata, copy=False).uns[key] = {
        **stamp(KIND),
        **_to_uns(result),
        **input_record(adata, data, labels, groups),
    }


def write_pictures(adata: AnnData, result: Result) -> None:
    """Put the pictures into `obsm`, unless they show a subsample or genes that the labels chose."""
    for picture in result.pictures:
        if len(picture.embedding) == adata.n_obs and not result.about["select"]:
            adata.obsm[f"X_benchmark_{picture.method}_{picture.dim}d"] = picture.embedding


def benchmark_entry(uns: Mapping, key: str = KIND) -> Mapping:
    return open_entry(uns, key, KIND, spelling().function("tl.benchmark"))


def _to_uns(result: Result) -> dict[str, object]:
    stored = {name: part for name, part in result.parts().items() if name not in ("changes", "checks", "gene_values")}
    for name, table in stored.items():
        if isinstance(table, pd.DataFrame):
            stored[name] = storable_table(table.astype({"dim": str}) if name in _WITH_AUTO else table)
    stored["about"] = json.dumps(result.about)
    if result.checks is not None:
        stored["checks"] = checks_to_uns(result.checks)
    if result.gene_values.size:  # a gene's name may hold a slash, which a column's in h5ad may not
        stored["gene_values"] = {"names": json.dumps(list(result.gene_values)), "values": result.gene_values.to_numpy()}
    stored["pictures"] = {
        f"picture_{number:03d}": {**vars(picture), "params": json.dumps(picture.params)}
        for number, picture in enumerate(result.pictures)
    }
    return stored


def result_from_uns(entry: Mapping) -> Result:
    """Format 1 has no `checks`, `predictions` or `gene_values`."""
    kind: type[Result] = QualityResult
    if "is_test" in entry:
        kind = BenchmarkResult if "davies_bouldin" in entry else RegressionResult
    parts = {part.name: entry[part.name] for part in fields(kind) if part.name in entry}
    parts |= {name: restore_table(table) for name, table in parts.items() if isinstance(table, pd.DataFrame)}
    for table in (parts[name] for name in _WITH_AUTO if name in parts):
        table["dim"] = pd.Series([int(dim) if dim.isdigit() else dim for dim in table["dim"]], dtype=object)
    parts["pictures"] = [_picture_from_uns(picture) for _, picture in sorted(entry["pictures"].items())]
    parts["about"] = json.loads(entry["about"])
    if "checks" in entry:
        parts["checks"] = checks_from_uns(entry["checks"])
    if "gene_values" in entry:
        names = json.loads(entry["gene_values"]["names"])
        values = np.reshape(entry["gene_values"]["values"], (-1, len(names))).astype(np.float32)
        parts["gene_values"] = pd.DataFrame(values, columns=names)
    return kind(**parts)


def _picture_from_uns(stored: Mapping) -> Picture:
    embedding, quality = np.asarray(stored["embedding"]), np.asarray(stored["sample_quality"])
    return Picture(str(stored["method"]), json.loads(stored["params"]), embedding, quality, int(stored["n_parts"]))
