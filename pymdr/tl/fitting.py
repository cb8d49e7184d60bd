"""Running reducers on an AnnData: the work of `embed` and of each method's own function."""

from collections.abc import Iterable, Mapping, Sequence
from typing import cast

from anndata import AnnData

from pymdr._support.options import OUR_KEYWORDS
from pymdr._support.wording import spelling
from pymdr.core import Sparse
from pymdr.core.scale import ValueSummary, warn_if_raw
from pymdr.errors import OptionError
from pymdr.reducers import get_methods
from pymdr.reducers.embedder import Embedder
from pymdr.reducers.method import Method
from pymdr.reducers.parameters import N_COMPONENTS, EmbedOptions
from pymdr.store.embeddings import claim_slots, is_described, write_embedding
from pymdr.store.entries import writable
from pymdr.store.history import scale_of
from pymdr.store.inputs import Input, read_input, require_anndata
from pymdr.store.lineage import SCANPYS_PCS, input_of_neighbors, stored_neighbors

_AXES_OF_A_PICTURE = 3


def run_methods(
    adata: AnnData,
    methods: str | Iterable[str] | None,
    params: Mapping[str, object],
    options: EmbedOptions,
    pca_serves_scanpy: bool = False,
) -> AnnData | None:
    """Fit the methods, each with those of `params` that it has, and write all results or none."""
    chosen = chosen_methods(adata, methods, params.get("n_components"))
    shares = _shared_out(params, chosen)
    keys = _keys_by_method(options.key_added, [method.name for method in chosen])

    data, neighbors = _input_and_neighbors(adata, options)
    checked = [method.check(share, adata.n_obs) for method, share in zip(chosen, shares, strict=True)]
    slots = [claim_slots(adata, method, keys.get(method.name), data) for method in chosen]
    if len(set(slots)) < len(slots):
        raise OptionError("key_added", "gives two methods the same key.")

    n_components = int(checked[0]["n_components"] or 0)
    wants_spare_axes = pca_serves_scanpy and adata.n_vars > SCANPYS_PCS and n_components <= _AXES_OF_A_PICTURE
    embedder, fits = Embedder(data.samples, options.solver, options.rng, neighbors), []
    for method, given in zip(chosen, checked, strict=True):
        if wants_spare_axes and method.name == "pca" and "pca" not in keys:
            fits.append(embedder.fit_with_spare_axes(method, given, SCANPYS_PCS))
        else:
            fits.append(embedder.fit(method, given))
    if "use_rep" not in data.record and not data.samples.holds_distances:
        warn_if_raw(data.samples, scale_of(adata, data.record.get("layer"), ValueSummary.of(data.samples)))
    adata = writable(adata, options.copy)
    for method, fit, place in zip(chosen, fits, slots, strict=True):
        write_embedding(adata, place, method, fit, data, n_components)
    return adata if options.copy else None


def _input_and_neighbors(adata: AnnData, options: EmbedOptions) -> tuple[Input, Sparse | None]:
    where = (options.layer, options.use_rep, options.mask_var)
    if options.neighbors_key is None:
        return read_input(adata, *where, options.metric or "euclidean", options.n_pcs), None
    neighbors = stored_neighbors(adata, options.neighbors_key)
    data = input_of_neighbors(adata, options.neighbors_key, *where, options.metric)
    if options.n_pcs and options.n_pcs != data.samples.n_genes:
        raise OptionError(
            "n_pcs",
            f"is {options.n_pcs}, but the stored neighbours were found in {data.samples.n_genes:,} columns of "
            f"{data.source!r}. Leave it out, or leave out {spelling().option('neighbors_key')}.",
        )
    return data, neighbors


def chosen_methods(adata: AnnData, names: str | Iterable[str] | None, n_components: object) -> list[Method]:
    """The named methods, or else the default ones that can run.

    One that draws only pictures is left out for more axes, and yields to another tool's picture of the same name.
    """
    if names is not None:
        return get_methods(names)
    require_anndata(adata)
    n_axes = N_COMPONENTS.option_kind.check("n_components", 2 if n_components is None else n_components)
    return [
        method
        for method in get_methods(None)
        if method.most_axes is None or (cast(int, n_axes) <= method.most_axes and not _is_anothers(adata, method))
    ]


def _is_anothers(adata: AnnData, method: Method) -> bool:
    is_taken = method.name in adata.uns or any(key in adata.obsm for key in (method.name, f"X_{method.name}"))
    return is_taken and not is_described(adata, method.name)


def _shared_out(params: Mapping[str, object], methods: Sequence[Method]) -> list[dict[str, object]]:
    """For each method, the parameters that it has. One that no method has is an error."""
    shares = [{p.name: params[p.name] for p in method.all_parameters if p.name in params} for method in methods]
    for name in params:
        if not any(name in share for share in shares):
            advice = f" pymdr calls it {OUR_KEYWORDS[name]!r}." if name in OUR_KEYWORDS else ""
            raise OptionError(name, f"is no parameter of {', '.join(method.name for method in methods)}.{advice}")
    return shares


def _keys_by_method(key_added: object, names: Sequence[str]) -> Mapping[str, str]:
    if isinstance(key_added, str) and len(names) == 1:
        return {names[0]: key_added}
    keys = key_added or {}
    if not isinstance(keys, Mapping) or not set(keys) <= set(names):
        raise OptionError(
            "key_added", f"must map some of {', '.join(names)} to keys; got {spelling().value(key_added)}."
        )
    return keys
