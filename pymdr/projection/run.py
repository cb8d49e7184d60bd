"""The steps of placing new samples: matching them to a stored embedding of a reference, and storing their places."""

import warnings
from contextlib import suppress
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from anndata import AnnData

from pymdr._support.wording import listed_in_quotes, spelling
from pymdr.audit.options import AuditOptions
from pymdr.audit.truth import possible_references
from pymdr.core import Array
from pymdr.core.samples import Samples
from pymdr.errors import PymdrWarning
from pymdr.projection.comparison import Judgement, compare_with_reference
from pymdr.projection.matching import Pair, layer_of_new, matching_genes, require_same_scale
from pymdr.projection.options import ProjectionOptions
from pymdr.reducers import get_method
from pymdr.reducers.embedder import Embedder
from pymdr.reducers.method import Fit, Method
from pymdr.reducers.parameters import Params
from pymdr.reducers.pca import loadings_of
from pymdr.store.batches import IN_EMBEDDING
from pymdr.store.codec import Entry
from pymdr.store.columns import locate_genes, read_classes
from pymdr.store.embeddings import claim_slots, is_described, read_embedding, write_coordinates
from pymdr.store.entries import is_ours, writable
from pymdr.store.freshness import changed_values
from pymdr.store.inputs import Input, read_input, require_anndata
from pymdr.store.keys import entry_of, find_slots
from pymdr.store.lineage import Origin, is_foreign_pca, origins, recorded_origin
from pymdr.store.provenance import provenance_of

_N_NEIGHBORS = 14
_SINGLE_PRECISION = 1e-3  # how closely scanpy's loadings must give its scores; it computes both in float32


@dataclass(frozen=True)
class ProjectionInput:
    method: Method
    fit: Fit  # of the reference
    reference: Input
    new: Samples  # with the reference's columns
    genes: Pair | None = None  # where those columns are axes that the reference alone defined: the genes behind them
    is_placed: bool = False  # the axes are the embedding already

    def placed(self) -> Fit:
        if self.is_placed:
            return replace(self.fit, embedding=self.new.dense())
        return place(self.method, self.fit, self.reference.samples, self.new)

    @property
    def compared(self) -> Pair:
        """The values in which to compare the two. The reference's own axes would hide what only new samples have."""
        return self.genes or (self.reference.samples, self.new)


def run_projection(new: AnnData, reference: AnnData, options: ProjectionOptions) -> AnnData | None:
    data = read_projection_input(new, reference, options.key, options.layer)
    labels = None if options.labels is None else read_classes(reference, options.labels)
    comparison = compare_with_reference(*data.compared, labels)
    if comparison.is_shifted:
        message = (
            "The new samples are shifted as a whole, as those of another study or condition are. Their classes and "
            "flags allow for that; their places in the picture do not."
        )
        warnings.warn(message, PymdrWarning, stacklevel=4)
    placed = data.placed()
    new = write_projection(new, reference, data, placed, comparison, options)
    return new if options.copy else None


def read_projection_input(new: AnnData, reference: AnnData, key: str, layer: str | None) -> ProjectionInput:
    """The stored embedding, the values that made it, and the same genes or axes of the new samples."""
    require_anndata(new)
    require_anndata(reference)
    if new.n_obs == 0:
        raise ValueError("The new data have 0 samples; at least 1 is needed.")
    if find_slots(reference, key).obsm in reference.obsm and not is_ours(entry_of(reference, key), "embedding"):
        return _into_another_tools(new, reference, find_slots(reference, key).obsm, layer)
    method, fit, entry = read_embedding(reference, key)
    if "projected_into" in entry:
        raise ValueError(f"These samples were themselves placed in {key!r}. Project into the original reference.")
    fitted, record = _as_fitted(reference, entry, key), entry["input"]
    if "use_rep" in record:
        coordinates, genes = _on_the_references_axes(new, reference, record["use_rep"], layer)
        samples = Samples(coordinates, record["metric"], fitted.samples.columns, new.obs_names)
        require_same_scale(samples, fitted.samples, [])
        return ProjectionInput(method, fit, fitted, samples, genes)
    return ProjectionInput(method, fit, fitted, *matching_genes(new, reference, fitted, recorded_origin(record), layer))


def _into_another_tools(new: AnnData, reference: AnnData, key: str, layer: str | None) -> ProjectionInput:
    """A PCA places samples by its loadings, and a UMAP or t-SNE by their neighbours in what it was made from."""
    embedding, entry = np.asarray(reference.obsm[key], dtype=float), entry_of(reference, key)
    params: Params = {"n_components": embedding.shape[1]}
    if is_foreign_pca(entry) and find_slots(reference, key).varm in reference.varm:
        scores, genes = _through_loadings(new, reference, key, layer)
        fit = Fit(embedding, embedding.var(axis=0) * len(embedding), params=params)
        fitted = read_input(reference, origins(reference, key)[0].layer)
        return ProjectionInput(get_method("pca"), fit, fitted, Samples(scores), genes, is_placed=True)
    name = next((name for name in ("umap", "tsne") if name in key.lower()), None)
    if name is None:
        raise ValueError(
            f"{key!r} is another tool's, and can place no samples. That takes a UMAP, a t-SNE, or a PCA with "
            "its loadings."
        )
    source = possible_references(reference, key, AuditOptions())[0]
    fit = Fit(
        embedding,
        np.zeros(0),
        params={**params, "n_neighbors": min(_N_NEIGHBORS, len(embedding) - 1)},
        solver="neighbors",
    )
    fitted = read_input(reference, source.layer, source.use_rep, metric=source.metric)
    if source.use_rep is None:
        return ProjectionInput(
            get_method(name), fit, fitted, *matching_genes(new, reference, fitted, Origin(source.layer), layer)
        )
    fitted = fitted.with_leading_axes(source.n_pcs or fitted.samples.n_genes)
    coordinates, compared = _on_the_references_axes(new, reference, source.use_rep, layer)
    return ProjectionInput(
        get_method(name), fit, fitted, Samples(coordinates, source.metric, fitted.samples.columns), compared
    )


def write_projection(
    new: AnnData,
    reference: AnnData,
    data: ProjectionInput,
    placed: Fit,
    comparison: Judgement,
    options: ProjectionOptions,
) -> AnnData:
    """Store the coordinates under the reference's keys and the findings in `obs`; return the object that has them."""
    key = options.key
    slots = claim_slots(new, data.method, options.key_added, data.reference, key)
    origin = origins(reference, key)[0]
    details: dict[str, object] = {
        "projected_into": find_slots(reference, key).uns,
        "input": {
            "metric": data.reference.samples.metric,
            **Origin(layer_of_new(new, reference, origin, options.layer), genes=origin.genes).to_uns(),
        },
    }
    if IN_EMBEDDING in entry_of(reference, key):  # the two may have been corrected as one
        details[IN_EMBEDDING] = entry_of(reference, key)[IN_EMBEDDING]
    prediction = comparison.prediction
    columns = {foreign_column(slots.obsm): comparison.is_foreign}
    if prediction is not None:
        details["labels"] = name = prediction.labels.name
        columns |= {
            f"{name}_predicted": prediction.labels.as_categorical(),
            f"{name}_confidence": prediction.confidence,
        }
    details["is_shifted"] = comparison.is_shifted
    details["columns"] = np.array(list(columns), dtype=object)
    n_shown = int(entry_of(reference, key).get("n_shown", placed.embedding.shape[1]))
    new = writable(new, options.copy)
    write_coordinates(new, slots, data.method, placed, n_shown, details)
    for name, values in columns.items():
        new.obs[name] = values
    return new


def foreign_column(key: str) -> str:
    return f"{key.removeprefix('X_')}_foreign"


def projection_columns(new: AnnData, key: str) -> tuple[pd.Series, pd.Series | None, pd.Series | None]:
    """The flags that a projection stored, and its classes and their confidence if it was given labels."""
    entry, flags = entry_of(new, key), foreign_column(key)
    if "projected_into" not in entry or flags not in new.obs:
        raise ValueError(f"These samples were not placed in {key!r}. Run {spelling().function('tl.project')} first.")
    if "labels" not in entry:
        return new.obs[flags], None, None
    return new.obs[flags], new.obs.get(f"{entry['labels']}_predicted"), new.obs.get(f"{entry['labels']}_confidence")


def only_embedding(reference: AnnData) -> str:
    """The key of the one embedding that pymdr made; without any, that of scanpy's picture."""
    keys = [key for key, entry in reference.uns.items() if is_ours(entry, "embedding")]
    keys = keys or [key for key in ("umap", "tsne", "pca") if f"X_{key}" in reference.obsm][:1]
    if not keys:
        raise ValueError(f"The reference has no embedding. Run {spelling().function('tl.embed')} first.")
    if len(keys) > 1:
        raise ValueError(f"The reference has {listed_in_quotes(keys)}; choose one with {spelling().option('key')}.")
    return keys[0]


def _as_fitted(reference: AnnData, entry: Entry, key: str) -> Input:
    """The reference's input to the embedding, if it is still what it was."""
    record = entry["input"]
    if "use_rep" in record:
        data = read_input(reference, use_rep=record["use_rep"], metric=record["metric"])
        data = data.with_leading_axes(int(record.get("n_columns", data.samples.n_genes)))
    else:
        data = _values_behind(reference, recorded_origin(record), record["metric"])
    changes = changed_values(entry, data.samples)
    if changes:
        raise ValueError(
            f"The reference changed after {key!r} was computed; it differs in the {changes[0]}. Embed it again."
        )
    return data


def _values_behind(reference: AnnData, origin: Origin, metric: str) -> Input:
    data = read_input(reference, origin.layer_in(reference), metric=metric)
    if origin.genes is None:
        return data
    columns = locate_genes(origin.genes, reference.var_names, "The reference data")
    return data.with_columns(columns)


def _on_the_references_axes(new: AnnData, reference: AnnData, rep: str, layer: str | None) -> tuple[Array, Pair | None]:
    """The new samples' coordinates in `reference.obsm[rep]`, and the genes behind them if those placed them.

    An entry of that name in `new` may have other axes.
    """
    theirs = entry_of(reference, rep)
    if not _shares_axes(new, reference, rep):
        if is_described(reference, rep) and "projected_into" not in theirs:
            data = read_projection_input(new, reference, rep, layer)
            return data.placed().embedding, data.compared
        if is_foreign_pca(theirs) and find_slots(reference, rep).varm in reference.varm:
            return _through_loadings(new, reference, rep, layer)
    given, known = read_input(new, use_rep=rep).samples, read_input(reference, use_rep=rep).samples
    if given.n_genes != known.n_genes:
        raise ValueError(f"{spelling().slot('obsm', rep)} has {given.n_genes} columns, not {known.n_genes}.")
    if not _shares_axes(new, reference, rep) and (is_described(new, rep) or _is_centred_alone(given, known)):
        raise ValueError(
            f"The new samples' {rep!r} was computed without the reference, so its axes are other ones. Compute "
            f"{rep!r} for both together, or make the reference's with pymdr's PCA, whose loadings place new samples."
        )
    if "projected_into" in entry_of(new, rep):
        with suppress(ValueError):  # the genes may be gone since, and the coordinates are enough
            return given.dense(), read_projection_input(new, reference, rep, layer).compared
    return given.dense(), None


def _shares_axes(new: AnnData, reference: AnnData, rep: str) -> bool:
    """Whether one fit made both, which were then split, or `project` placed the one in the other."""
    of_new, theirs = entry_of(new, rep), entry_of(reference, rep)
    name = "variance_ratio" if is_foreign_pca(theirs) else "eigenvalues"
    if rep not in new.obsm or name not in of_new or name not in theirs:
        return False
    return np.array_equal(of_new[name], theirs[name]) and is_described(new, rep) == is_described(reference, rep)


def _is_centred_alone(given: Samples, known: Samples) -> bool:
    """Every axis of a PCA has the mean 0 on exactly the samples that it was fitted to."""
    values = given.dense()
    is_centred = (np.abs(values.mean(axis=0)) < _SINGLE_PRECISION * values.std(axis=0) / np.sqrt(len(values))).all()
    return bool(is_centred) and not provenance_of(given).covers(provenance_of(known))


def _through_loadings(new: AnnData, reference: AnnData, rep: str, layer: str | None) -> tuple[Array, Pair]:
    """Place samples in another tool's PCA, after checking that its loadings still give the reference's scores."""
    origin, loadings = origins(reference, rep)[0], np.asarray(reference.varm[find_slots(reference, rep).varm])
    columns = np.flatnonzero(loadings.any(axis=1))
    fitted = read_input(reference, origin.layer).with_columns(columns)

    def uncentred_scores(samples: Samples) -> Array:
        return np.vstack([block @ loadings[columns] for _, block in samples.row_blocks()])

    scores = np.asarray(reference.obsm[rep])
    if scores.shape[1] == loadings.shape[1]:
        offsets = uncentred_scores(fitted.samples) - scores
        if offsets.var(axis=0).sum() <= _SINGLE_PRECISION**2 * scores.var(axis=0).sum():
            samples, compared = matching_genes(new, reference, fitted, origin, layer)
            return uncentred_scores(samples) - offsets.mean(axis=0), compared
    raise ValueError(
        f"The reference changed after {rep!r} was computed: its values and loadings no longer give those "
        "coordinates, so new samples cannot be placed in them. Run its PCA again, and then embed it again."
    )


def place(method: Method, fit: Fit, reference: Samples, new: Samples) -> Fit:
    """The fit of the reference, with the new samples' coordinates in place of its own."""
    if method.is_linear and not reference.holds_distances:
        # Computed again, since a stored copy may have been cut to other genes.
        fit = replace(fit, loadings=loadings_of(reference, fit.embedding, fit.eigenvalues)[0])
    return replace(fit, embedding=Embedder(reference).place(method, fit, new))
