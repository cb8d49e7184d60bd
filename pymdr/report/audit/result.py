"""An audit as its user gets it."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import pandas as pd
from anndata import AnnData

from pymdr.audit.result import AuditResult
from pymdr.report.audit.verdict import audit_verdict, out_of_date
from pymdr.report.style import scanpy_palettes
from pymdr.report.viewer import Page, Reportable
from pymdr.store.audits import own_columns


@dataclass(frozen=True, eq=False, repr=False)
class AuditReport(Reportable, AuditResult):
    """An `AuditResult` that answers in words."""

    columns: pd.DataFrame = field(default_factory=pd.DataFrame)  # of the samples, to colour by
    scanpy_colors: dict[str, object] = field(default_factory=dict)
    changes: Sequence[str] = ()

    @classmethod
    def of(cls, result: AuditResult, adata: AnnData | None = None, changes: Sequence[str] = ()) -> "AuditReport":
        columns, colors = pd.DataFrame(index=range(len(result.names))), {}
        if adata is not None and "samples" not in changes:
            columns = adata.obs.drop(columns=own_columns(adata), errors="ignore").reset_index(drop=True)
            colors = {key: value for key, value in adata.uns.items() if str(key).endswith("_colors")}
        if result.labels is not None:
            name = str(result.labels.name)
            if name not in columns or not columns[name].equals(result.labels):
                colors.pop(f"{name}_colors", None)  # they go by the position of a class
            columns = pd.concat([result.labels.rename(name), columns.drop(columns=name, errors="ignore")], axis=1)
        return cls(**vars(result), columns=columns, scanpy_colors=colors, changes=changes)

    @property
    def palettes(self) -> dict[str, dict[str, str]]:
        return scanpy_palettes(self.scanpy_colors, self.columns)

    def verdict(self) -> list[str]:
        """The answer in plain words, and last what the pictures were compared with."""
        return self._answer() + self.about["notes"]

    def page(self) -> Page:
        from pymdr.report.audit.page import audit_page  # imports matplotlib, which is slow to start

        return audit_page(self, self._answer(), self.columns, self.palettes)

    def _answer(self) -> list[str]:
        return out_of_date(list(self.changes)) + audit_verdict(self)
