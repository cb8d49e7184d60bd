"""The genes along the axes of a benchmark's pictures."""

from contextlib import suppress

import numpy as np
import pandas as pd
from anndata import AnnData

from pymdr.benchmark.pictures import Picture
from pymdr.core import Array
from pymdr.core.moments import gene_correlations
from pymdr.store.genes import top_genes
from pymdr.store.inputs import Input, read_input
from pymdr.store.lineage import source_layer
from pymdr.tl.benchmark_plan import Plan

_GENES_PER_AXIS = 8
_VALUES_TO_COLOUR_BY = 50_000


def genes_of_pictures(adata: AnnData, plan: Plan, pictures: list[Picture]) -> pd.DataFrame:
    """The genes along each picture's axes, from the values that made it: one pass for each such matrix."""
    by_embedding: dict[str | None, list[Picture]] = {}
    for picture in pictures:
        is_stored = picture.method in plan.competitors.stored
        by_embedding.setdefault(picture.method if is_stored else plan.data.record.get("use_rep"), []).append(picture)
    tables = []
    for key, drawn in by_embedding.items():
        if key is None:
            tables.append(_correlated_genes(plan.adata, plan.data, plan.rows, drawn))
            continue
        with suppress(ValueError):  # an embedding may outlive its genes, or their values may be incomplete
            layer = source_layer(adata, key)
            is_benchmarked = "use_rep" not in plan.data.record and layer == plan.data.record.get("layer")
            source = (plan.adata, plan.data) if is_benchmarked else (adata, read_input(adata, layer))
            tables.append(_correlated_genes(*source, plan.rows, drawn))
    if not tables:
        return pd.DataFrame({"dim": pd.Series(dtype=int), "axis": pd.Series(dtype=int)})
    return pd.concat(tables, ignore_index=True)


def values_of_genes(plan: Plan, axis_genes: pd.DataFrame) -> pd.DataFrame:
    """The benchmarked values of the listed genes, each axis's best first, as far as a page can hold them."""
    if axis_genes.empty or "use_rep" in plan.data.record:
        return pd.DataFrame()
    names = plan.data.gene_names
    positions = pd.Series(np.arange(len(names)), names)[~names.duplicated(keep=False)]
    best = axis_genes.sort_values("rank", kind="stable").drop_duplicates("gene")
    best = best[best["gene"].isin(positions.index)].head(_VALUES_TO_COLOUR_BY // len(plan.rows)).sort_values("label")
    if best.empty:
        return pd.DataFrame()
    values = plan.competitors.samples.part(genes=positions[best["gene"]].to_numpy(), metric="euclidean").dense()
    return pd.DataFrame(values.astype(np.float32), columns=best["label"].tolist())


def _correlated_genes(adata: AnnData, data: Input, rows: Array, pictures: list[Picture]) -> pd.DataFrame:
    samples, axes = data.samples, np.hstack([picture.embedding for picture in pictures])
    correlations = gene_correlations(samples if len(rows) == adata.n_obs else samples.part(rows), axes)
    genes = adata.var if samples.columns is None else adata.var.iloc[samples.columns]
    table = top_genes(correlations, genes, _GENES_PER_AXIS)
    owners = [(picture.method, picture.dim, axis + 1) for picture in pictures for axis in range(picture.dim)]
    owner_of_row = pd.DataFrame(owners, columns=["method", "dim", "axis"]).iloc[table.pop("axis") - 1]
    return owner_of_row.reset_index(drop=True).join(table)
