"""Putting a preprocessing step's result in the place of the values that it read."""

from dataclasses import dataclass

from anndata import AnnData

from pymdr.core import Array, Matrix
from pymdr.core.samples import Samples
from pymdr.core.scale import Scale
from pymdr.store.embeddings import require_in_memory, writable
from pymdr.store.history import Step, applied_steps, record_steps
from pymdr.store.inputs import read_input, repeated_names_allowed
from pymdr.store.logarithms import tell_scanpy


@dataclass(frozen=True)
class Target:
    """The matrix that a step is about to replace. Nothing changes before `write`, so an error loses nothing."""

    adata: AnnData
    layer: str | None
    copy: bool
    samples: Samples
    scale: Scale

    @classmethod
    def open(cls, adata: AnnData, layer: str | None, copy: bool) -> "Target":
        data = read_input(adata, layer)
        if data.samples.holds_distances:
            raise ValueError("The data are distances between samples; preprocessing needs the values of genes.")
        require_in_memory(adata, copy)
        return cls(adata, data.record.get("layer"), copy, data.samples, Scale.of(data.samples))

    def write(self, values: Matrix, steps: list[Step], genes: Array | None = None) -> AnnData | None:
        """Store the values, of these genes only if given, and return what the public step returns."""
        earlier = applied_steps(self.adata, self.layer)
        adata = writable(self.adata, self.copy)
        if genes is not None:
            subset_genes(adata, genes)
        set_values(adata, self.layer, values)
        record_steps(adata, self.layer, earlier + with_scale_before(steps, self.scale))
        tell_scanpy(adata, self.layer, steps)
        return adata if self.copy else None


def with_scale_before(steps: list[Step], scale: Scale) -> list[Step]:
    return [{**step, "scale_before": str(scale)} for step in steps]


def set_values(adata: AnnData, layer: str | None, values: Matrix) -> None:
    if layer is None:
        adata.X = None  # or anndata would write the values into the old array, in its type
        adata.X = values
    else:
        adata.layers[layer] = values


def subset_genes(adata: AnnData, genes: Array) -> None:
    with repeated_names_allowed():
        adata._inplace_subset_var(genes)  # anndata's only way to subset in place; scanpy's filters use it too


def keep_genes(adata: AnnData, keep: Array, step_name: str, layer: str | None) -> None:
    """Remove the other genes, and record that this step did."""
    require_in_memory(adata, copy=False)
    step: Step = {"name": step_name, "params": {"kept": int(keep.sum()), "of": len(keep)}, "is_filter": True}
    earlier = applied_steps(adata, layer)
    subset_genes(adata, keep)
    record_steps(adata, layer, [*earlier, step])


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
