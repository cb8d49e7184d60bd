"""Putting a preprocessing step's result in the place of the values that it read."""

from dataclasses import dataclass
from functools import cached_property

from anndata import AnnData

from pymdr.annotation import markers
from pymdr.annotation.symbols import GeneNames
from pymdr.core import Array, Matrix
from pymdr.core.libraries import MITOCHONDRIAL_SHARE, RIBOSOMAL_SHARE, SPIKE_IN_SHARE, Libraries, measure_libraries
from pymdr.core.samples import Samples
from pymdr.core.scale import FEWEST_GENES, Scale, ValueSummary
from pymdr.store.embeddings import require_in_memory
from pymdr.store.entries import writable
from pymdr.store.history import Step, applied_steps, record_steps, scale_of, tell_scanpy
from pymdr.store.inputs import read_input, repeated_names_allowed
from pymdr.store.provenance import hashed_names


@dataclass(frozen=True)
class Target:
    """The matrix that a step is about to replace. Nothing changes before `write`, so an error loses nothing."""

    adata: AnnData
    layer: str | None
    copy: bool
    samples: Samples
    summary: ValueSummary

    @classmethod
    def open(cls, adata: AnnData, layer: str | None, copy: bool) -> "Target":
        data = read_input(adata, layer)
        if data.samples.holds_distances:
            raise ValueError("The data are distances between samples; preprocessing needs the values of genes.")
        require_in_memory(adata, copy)
        return cls(adata, data.record.get("layer"), copy, data.samples, ValueSummary.of(data.samples))

    @cached_property
    def scale(self) -> Scale:
        return scale_of(self.adata, self.layer, self.summary)

    def history_with(self, steps: list[Step], libraries: Libraries | None = None) -> list[Step]:
        """The steps so far, and these. The first step on counts keeps what later ones would hide of the libraries."""
        earlier = applied_steps(self.adata, self.layer)
        added: list[Step] = [
            {**step, "scale_before": self.scale.value, "range_before": self.summary.range} for step in steps
        ]
        if not earlier and self.scale == Scale.COUNTS and self.samples.n_genes >= FEWEST_GENES:
            libraries = {**libraries_of(self.adata, self.samples), **(libraries or {})}
        if libraries:
            added[0]["libraries"] = {"samples": hashed_names(self.adata.obs_names), **libraries}
        return earlier + added

    def write(
        self, values: Matrix, steps: list[Step], genes: Array | None = None, libraries: Libraries | None = None
    ) -> AnnData | None:
        """Store the values, of these genes only if given, and return what the public step returns."""
        history = self.history_with(steps, libraries)
        adata = writable(self.adata, self.copy)
        if genes is not None:
            subset_genes(adata, genes)
        set_values(adata, self.layer, values)
        record_steps(adata, self.layer, history)
        tell_scanpy(adata, self.layer, steps)
        return adata if self.copy else None


def libraries_of(adata: AnnData, counts: Samples) -> Libraries:
    names = GeneNames(adata.var)
    kinds = {
        MITOCHONDRIAL_SHARE: markers.MITOCHONDRIA,
        RIBOSOMAL_SHARE: markers.RIBOSOMES,
        SPIKE_IN_SHARE: markers.SPIKE_INS,
    }
    flags = {name: names.matching(pattern) for name, pattern in kinds.items()}
    return measure_libraries(counts, {name: genes for name, genes in flags.items() if genes.any()})


def set_values(adata: AnnData, layer: str | None, values: Matrix) -> None:
    if layer is None:
        adata.X = None  # or anndata would write the values into the old array, in its type
        adata.X = values
    else:
        adata.layers[layer] = values


def subset_genes(adata: AnnData, genes: Array) -> None:
    with repeated_names_allowed():
        adata._inplace_subset_var(genes)  # anndata's only way to subset in place; scanpy's filters use it too


def filter_step(name: str, keep: Array) -> Step:
    return {"name": name, "params": {"kept": int(keep.sum()), "of": len(keep)}, "is_filter": True}


def keep_genes(target: Target, keep: Array, step_name: str, libraries: Libraries) -> None:
    """Remove the other genes from the target's own object, and record that this step did."""
    history = target.history_with([filter_step(step_name, keep)], libraries)
    subset_genes(target.adata, keep)
    record_steps(target.adata, target.layer, history)


def flag_most_variable(adata: AnnData, is_most_variable: Array) -> None:
    adata.var["most_variable"] = is_most_variable


def copy_with_values(adata: AnnData, layer: str | None, values: Matrix, genes: Array, steps: list[Step]) -> AnnData:
    """New values of these genes in the place of the old, with the annotation; other layers are left behind."""
    with repeated_names_allowed():
        copy = AnnData(obs=adata.obs.copy(), var=adata.var.iloc[genes].copy(), uns=dict(adata.uns))
        copy.obsm, copy.obsp = dict(adata.obsm), dict(adata.obsp)
    set_values(copy, layer, values)
    record_steps(copy, layer, steps)
    return copy
