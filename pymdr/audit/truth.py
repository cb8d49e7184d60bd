"""What a picture is held against: the values that it was made from."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import partial
from typing import Literal

import numpy as np
from anndata import AnnData
from numpy.typing import ArrayLike

from pymdr._support.checks import as_list, whole_number
from pymdr._support.wording import listed, listing, spelling
from pymdr.audit.options import AuditOptions
from pymdr.core import Array
from pymdr.core.geometry import Geometry
from pymdr.core.samples import Samples
from pymdr.core.tall import TallGeometry
from pymdr.findings import Check, ColumnName, Finding, Words, finding
from pymdr.findings.values import InputDescription, findings_on_values
from pymdr.pp.preparation import prepared
from pymdr.reducers import get_method
from pymdr.scoring.coranking import Comparison
from pymdr.store.columns import find_name
from pymdr.store.embeddings import MOST_PICTURE_AXES, StoredPictures, n_trivial_axes, plain_name
from pymdr.store.entries import is_ours
from pymdr.store.inputs import Input, describe_input, read_input, require_anndata
from pymdr.store.keys import entry_of, find_slots
from pymdr.store.lineage import graph_params, scanpys_default, source_layer

_METRICS = {"l2": "euclidean", "sqeuclidean": "euclidean"} | {m: m for m in ("euclidean", "cosine", "correlation")}

# Among many cells, the noise of thousands of genes would decide who is whose neighbour.
_REDUCED_BEYOND = 500  # samples, and genes
_N_PCS = 50
_SAMPLES_TO_CHOOSE_BY = 1500
_BASES = {
    "given": "",
    "recorded": ", as recorded for the picture",
    "presumed": ". That is presumed, since the picture has no record of its own",
    "none": "",
}
_ALL_PAIRS_UP_TO = 3000
Basis = Literal["given", "recorded", "presumed", "none"]


@dataclass(frozen=True)
class MadeFrom:
    """What to compare with."""

    basis: Basis  # why this
    use_rep: str | None = None
    layer: str | None = None
    mask_var: str | ArrayLike | None = None
    n_pcs: int | None = None
    dims: tuple[int, ...] = ()  # from 1, if they are not the first ones, as with Seurat's dims = c(1, 2, 4:10)
    metric: str = "euclidean"
    lacking_metric: str | None = None  # the recorded one, where pymdr does not have it


def read_representations(adata: AnnData, options: AuditOptions) -> dict[str, Array]:
    """With all their axes, the uncorrected one first: that which the options name, else the PCA, else the first."""
    require_anndata(adata)

    def found(given: str) -> str:
        key = find_slots(adata, given).obsm
        return key if key in adata.obsm else find_name(given, adata.obsm, "embedding")

    wide = [
        key
        for key, entry in adata.obsm.items()
        if isinstance(entry, np.ndarray) and entry.shape[1:] > (MOST_PICTURE_AXES,)
    ]
    keys = wide if options.embeddings is None else [found(given) for given in as_list(options.embeddings)]
    if not keys:
        raise ValueError(f"The data hold no PCA or the like. Name one with {spelling().option('embeddings')}.")
    plain = [
        key for key in (keys + wide if len(keys) == 1 else keys) if plain_name(key).lower() in ("pca", "unintegrated")
    ]
    spaces = {}
    for key in dict.fromkeys([*([found(options.use_rep)] if options.use_rep else plain[:1]), *keys]):
        samples = read_input(adata, use_rep=key, metric=options.metric or "euclidean").samples
        samples.require_finite()
        spaces[key] = samples.part(genes=np.arange(min(options.n_pcs or samples.n_genes, samples.n_genes))).dense()
    return spaces


def possible_references(adata: AnnData, key: str, options: AuditOptions) -> list[MadeFrom]:
    """What the options name; else what the picture's own record does; else all that it may have been made from."""
    if options.use_rep is not None or options.layer is not None or options.mask_var is not None:
        use_rep = options.use_rep
        if use_rep is not None and use_rep != "X" and find_slots(adata, use_rep).obsm in adata.obsm:
            use_rep = find_slots(adata, use_rep).obsm
        found = [MadeFrom("given", use_rep, options.layer, options.mask_var)]
    else:
        recorded = _recorded_input(adata, key)
        found = [recorded] if recorded else _presumed_inputs(adata, key) or [MadeFrom("none")]
    if options.metric is not None:
        found = [replace(reference, metric=options.metric, lacking_metric=None) for reference in found]
    return [replace(reference, n_pcs=options.n_pcs, dims=()) if options.n_pcs else reference for reference in found]


def _recorded_input(adata: AnnData, key: str) -> MadeFrom | None:
    entry = entry_of(adata, key)
    if is_ours(entry, "embedding"):
        record = entry["input"]
        if record["metric"] == "precomputed":
            raise ValueError(
                f"{key!r} was made from a matrix of distances, and the audit needs the values behind them. Name "
                f"those with {spelling().option('use_rep')} or {spelling().option('layer')}."
            )
        if "use_rep" in record:
            return _named_by(adata, "recorded", record["use_rep"], record)
        mask = record.get("mask_var") if record.get("mask_var") in adata.var else None
        return MadeFrom("recorded", layer=source_layer(adata, key), mask_var=mask, metric=record["metric"])
    params = entry.get("params", {})
    if params.get("layer") or params.get("use_rep") or params.get("obsm"):
        return _named_by(adata, "recorded", params.get("use_rep") or params.get("obsm"), params)
    return MadeFrom("none") if plain_name(key).lower() == "pca" else None


def _presumed_inputs(adata: AnnData, key: str) -> list[MadeFrom]:
    """scanpy's graph of neighbours may be newer than the picture, so its record only suggests axes and a metric."""
    recorded, graphs = entry_of(adata, key).get("params", {}), graph_params(adata)
    found = []
    for name, axes in adata.obsm.items():
        is_numeric = all(dtype.kind in "fiu" for dtype in getattr(axes, "dtypes", [getattr(axes, "dtype", None)]))
        if is_numeric and name != key and axes.ndim == 2 and axes.shape[1] > MOST_PICTURE_AXES:
            of_it = [params for params in graphs if _graphs_input(adata, params) == name]
            if of_it or not n_trivial_axes(adata, name):
                params = recorded if "perplexity" in recorded else next(iter(of_it or graphs), {})
                found.append(_named_by(adata, "presumed", name, params))
    on_genes = [params for params in graphs if _graphs_input(adata, params) not in adata.obsm]
    return found + [
        _named_by(adata, "presumed", None, params) for params in on_genes[:1] if found or params.get("layer")
    ]


def _graphs_input(adata: AnnData, params: Mapping) -> str:
    return "X" if params.get("layer") else params.get("use_rep") or scanpys_default(adata, params)


def _named_by(adata: AnnData, basis: Basis, use_rep: str | None, params: Mapping) -> MadeFrom:
    metric = str(params.get("metric", "euclidean"))
    known = MadeFrom(
        basis, metric=_METRICS.get(metric, "euclidean"), lacking_metric=None if metric in _METRICS else metric
    )
    if use_rep in (None, "X"):
        return replace(known, layer=params.get("layer") if params.get("layer") in adata.layers else None)
    if use_rep not in adata.obsm:  # it was deleted since
        return MadeFrom("none")
    if "dims" in params:
        dims = tuple(np.unique(params["dims"]).astype(int).tolist())
        return replace(known, use_rep=use_rep, n_pcs=dims[-1], dims=dims if len(dims) < dims[-1] else ())
    n_pcs = int(np.ravel(params.get("n_columns") or params.get("n_pcs") or 0)[0])
    return replace(known, use_rep=use_rep, n_pcs=min(n_pcs, adata.obsm[use_rep].shape[1]) or None)


def reference_of(adata: AnnData, pictures: StoredPictures, options: AuditOptions) -> MadeFrom:
    """Of what a picture may have been made from, that which it fits best; of several pictures', an embedding."""
    rows = np.sort(np.random.default_rng(0).permutation(adata.n_obs)[:_SAMPLES_TO_CHOOSE_BY])

    def fit(reference: MadeFrom, picture: Array) -> float:
        samples = read_input(adata, reference.layer, reference.use_rep, metric=reference.metric).samples.part(rows)
        samples = samples.part(genes=np.arange(min(reference.n_pcs or samples.n_genes, samples.n_genes)))
        try:
            return Comparison(Geometry(samples), picture[rows]).rnx_auc()
        except ValueError:  # it has missing values
            return -np.inf

    best = []
    for key, picture in pictures.coordinates.items():
        possible = possible_references(adata, key, options)
        best.append(possible[0] if len(possible) == 1 else max(possible, key=partial(fit, picture=picture)))
    return min(best, key=lambda reference: (reference.use_rep is None, reference.basis == "none"))


@dataclass(frozen=True)
class GroundTruth:
    given: Input  # the user's own values
    samples: Samples  # those, prepared and reduced as needed
    description: InputDescription
    title: str
    notes: list[Finding]


def ground_truth(adata: AnnData, reference: MadeFrom, prepare: bool) -> GroundTruth:
    use_rep, n_pcs = reference.use_rep, reference.n_pcs
    given = read_input(adata, reference.layer, use_rep, reference.mask_var)
    values = prepared(adata, layer=reference.layer, use_rep=use_rep, mask_var=reference.mask_var, is_wanted=prepare)
    data = read_input(values.adata, reference.layer, use_rep, values.mask_var, reference.metric)
    samples, description = data.samples, describe_input(values.adata, data)
    if n_pcs is not None:
        whole_number("n_pcs", n_pcs, 1, samples.n_genes)
    title = f"the {description['n_genes']:,} genes"
    if description["source"] != "X":
        title += f" ({description['source']})"
    if "use_rep" in data.record:
        samples = samples.part(genes=None if n_pcs is None else np.array(reference.dims or range(1, n_pcs + 1)) - 1)
        first = f"first {samples.n_genes} of the " if samples.n_genes < data.samples.n_genes else ""
        title = f"the {first}{data.samples.n_genes} axes of {data.source}"
        if reference.dims:
            title = f"the axes {_in_runs(reference.dims)} of {data.source}"
    elif n_pcs is not None or min(samples.n_samples, samples.n_genes) > _REDUCED_BEYOND:
        samples = principal_components(samples, n_pcs or _N_PCS)
        title = f"the first {samples.n_genes} principal components of {title}"
    compared = ComparedWith(title, reference.basis, reference.metric, reference.lacking_metric or "")
    said = [*findings_on_values(description, values.preparation), compared]
    return GroundTruth(given, samples, description, title, said)


def _in_runs(numbers: tuple[int, ...]) -> str:
    """As in "1, 2 and 4 to 10"."""
    words: list[str] = []
    for run in np.split(numbers, np.flatnonzero(np.diff(numbers) > 1) + 1):
        words += [f"{run[0]} to {run[-1]}"] if len(run) > 2 else map(str, run)
    return listing(words)


@finding("reference", Check.VALUES)
class ComparedWith(Finding):
    title: str
    basis: str
    metric: str
    lacking_metric: str

    def words(self) -> Words:
        distance = "" if self.metric == "euclidean" else f", with the {self.metric} distance"
        sentence = f"Compared with {self.title}{distance}{_BASES[self.basis]}."
        if self.lacking_metric:
            sentence += f" The picture was made with the metric {self.lacking_metric!r}; the audit uses the Euclidean."
        detail = f"If the picture was made from something else, name that with {spelling().option('use_rep')}."
        return Words(sentence, detail)


@finding("axes_taken", Check.VALUES)
class AxesTaken(Finding):
    picture: ColumnName
    axes: tuple[str, ...]

    def words(self) -> Words:
        return Words(f"The picture of {self.picture} is its axes {listed(self.axes)}.")


def principal_components(samples: Samples, count: int) -> Samples:
    """The samples on their first components, or on all that there are."""
    count = min(count, samples.n_samples - 1, samples.n_genes)
    is_small = min(samples.n_samples, samples.n_genes) <= _ALL_PAIRS_UP_TO
    geometry = Geometry(samples) if is_small else TallGeometry(samples, seed=0)
    return Samples(get_method("pca").fit_available(geometry, {"n_components": count}).embedding)
