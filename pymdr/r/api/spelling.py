"""R's spelling of options, values and functions in messages."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from pymdr._support.wording import Spelling

_OPTIONS = {"layer": "assay", "key_added": "name", "r_class": "as", "adata": "x", "batch": "remove_batch"}
_FUNCTIONS = {
    "read": "readExpression()",
    "write": "writeAnnData()",
    "pp.like": "preprocessDR(new, like = reference)",
    "tl.audit": "auditDR()",
    "tl.axis_genes": "axisGenes()",
    "tl.benchmark": "benchmarkDR()",
    "tl.differential_genes": "differentialGenes()",
    "tl.evaluate_selection": "evaluateSelection()",
    "tl.explore": "exploreDR()",
    "tl.handover": "handoverDR()",
    "tl.project": "projectDR()",
    "tl.report_selection": "reportDR()",
    "tl.select_genes": "selectGenes()",
}
_SLOTS = {
    "obs": "the sample column",
    "var": "the gene column",
    "obsm": "the embedding",
    "varm": "the loadings",
    "layers": "the assay",
    "uns": "the metadata entry",
}


@dataclass(frozen=True)
class RSpelling(Spelling):
    arguments: Mapping[str, str]  # the called function's R names, by their Python names
    samples_in_columns: bool = False  # as in a container

    def option(self, name: str) -> str:
        return self.arguments.get(name, _OPTIONS.get(name, name))

    def value(self, value: object) -> str:
        if value is None:
            return "NA or NULL"
        if isinstance(value, bool | np.bool_):
            return str(value).upper()
        if isinstance(value, list | tuple):
            return "c(" + ", ".join(map(self.value, value)) + ")"
        return f'"{value}"' if isinstance(value, str) else super().value(value)

    def setting(self, name: str, value: object) -> str:
        return f"{self.option(name)} = {self.value(value)}"

    def function(self, name: str) -> str:
        module, _, function = name.rpartition(".")
        if name in _FUNCTIONS:
            return _FUNCTIONS[name]
        # What is left of `pp` are the steps, and of `tl` the reducers.
        return f"preprocessDR({function} = TRUE)" if module == "pp" else "runDR()"

    def slot(self, slot: str, key: str) -> str:
        return f"{_SLOTS.get(slot, slot)} {key!r}"

    def leaving_out(self, names: Sequence[str]) -> str:
        quoted = ", ".join(json.dumps(name, ensure_ascii=False) for name in names)  # R escapes text as JSON does
        if self.samples_in_columns:
            return f"x <- x[, !colnames(x) %in% c({quoted})]"
        return f"x <- x[!rownames(x) %in% c({quoted}), ]"
