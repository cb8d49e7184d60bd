"""An audit as its user gets it."""

from dataclasses import dataclass, field

import pandas as pd
from anndata import AnnData

from pymdr.audit.findings import audit_findings
from pymdr.audit.result import AuditResult
from pymdr.findings import Finding
from pymdr.findings.inputs import Freshness
from pymdr.store.entries import own_columns
from pymdr.store.freshness import REORDERED
from pymdr.store.results import AUDIT
from pymdr.viewer import Page, Reportable
from pymdr.viewer.style import scanpy_palettes


@dataclass(frozen=True, eq=False, repr=False)
class AuditReport(Reportable, AuditResult):
    """An `AuditResult` that answers in words."""

    columns: pd.DataFrame = field(default_factory=pd.DataFrame)  # of the samples, to colour by
    scanpy_colors: dict[str, object] = field(default_factory=dict)
    freshness: Freshness = field(default_factory=Freshness)

    @classmethod
    def of(cls, result: AuditResult, adata: AnnData | None = None, freshness: Freshness | None = None) -> "AuditReport":
        columns, colors = pd.DataFrame(index=range(len(result.names))), {}
        freshness = freshness or Freshness()
        if adata is not None and {"samples", REORDERED}.isdisjoint(freshness.changes):
            columns = adata.obs.drop(columns=own_columns(adata, AUDIT), errors="ignore").reset_index(drop=True)
            colors = {key: value for key, value in adata.uns.items() if str(key).endswith("_colors")}
        if result.labels is not None:
            name = str(result.labels.name)
            if name not in columns or not columns[name].equals(result.labels):
                colors.pop(f"{name}_colors", None)  # they go by the position of a class
            columns = pd.concat([result.labels.rename(name), columns.drop(columns=name, errors="ignore")], axis=1)
        return cls(**vars(result), columns=columns, scanpy_colors=colors, freshness=freshness)

    @property
    def palettes(self) -> dict[str, dict[str, str]]:
        return scanpy_palettes(self.scanpy_colors, self.columns)

    def found(self) -> list[Finding]:
        return self.freshness.findings() + audit_findings(self)

    def page(self) -> Page:
        from pymdr.report.audit.page import audit_page  # imports matplotlib, which is slow to start

        return audit_page(self, self.answer(), self.columns, self.palettes)
