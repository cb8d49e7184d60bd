"""The result of an audit."""

from dataclasses import dataclass, field, replace
from typing import Self

import pandas as pd
from anndata import AnnData

from pymdr.audit.origins import origin_findings
from pymdr.audit.verdict import audit_findings
from pymdr.core import Array
from pymdr.findings import Finding
from pymdr.findings.values import Freshness, InputDescription
from pymdr.store.entries import AUDIT, own_columns
from pymdr.store.freshness import REORDERED
from pymdr.viewer import Page, Reportable
from pymdr.viewer.page import ResultTable
from pymdr.viewer.style import scanpy_palettes

_MOST_SAMPLES = 500


class AuditDescription(InputDescription):
    """Stored as JSON."""

    compared_with: str
    ranks_are_exact: bool
    n_measured: int  # the samples behind `rnx_auc` and `distance_correlation`


@dataclass(frozen=True)
class AuditedPicture:
    coordinates: Array
    quality: Array
    misplaced: Array
    in_wrong_cluster: Array | None = None


@dataclass(frozen=True, eq=False, repr=False)
class AuditResult(Reportable):
    """What `pymdr.tl.audit` found. Printing it gives the answer in words, and `report` writes the page.

    Attributes
    ----------
    summary
        A row for each `embedding`, the most truthful first: `rnx_auc`, which orders those of one verdict;
        `trustworthiness`, `continuity` and `distance_correlation`, as in `pymdr.metrics`; `neighbors_kept`, the share
        of the true neighbours that are neighbours in the picture; the mean `quality`; `n_misplaced`, and with labels
        `n_in_wrong_cluster` of those; and `rivals_best`, which says that the first is not clearly better.
    clusters
        A row for each finding: `embedding`, `kind`, `cluster`, `other`, and a measure `in_picture` and `in_data`. For
        the kinds "near" and "far" it is the centres' distance, for "size" the radius and for "density" the distance
        between neighbours, each as a multiple of the typical one. For "mixed", "apart", "torn", "gap" and "divided" it
        is the share of neighbours across the border. A "gap" is a tear found without clusters, between the samples
        `cluster` and `other`. Only "divided" is no fault: those pieces do differ, and `other` is a column that tells
        them apart.
    distances
        Between the centres of each `cluster` and `other`, `in_picture` and `in_data`, as multiples of the typical one.
    origins
        By `cluster`, as far as the data tell: its main `sample` and that one's `sample_share`; its `depth` and
        `mitochondrial_share` as multiples of the other cells'; and what it `follows` of those.
    pictures
        By embedding: the `coordinates`, and each sample's `quality` and whether it is `misplaced`.
    neighbors
        Samples by their true neighbours, nearest first.
    names, labels
        Each sample's name and, if given, its cluster.
    about
        The input, the settings and the versions.

    Examples
    --------
    >>> import pymdr
    >>> adata = pymdr.datasets.simulate(40, 50, 20, shift=3)
    >>> adata.obsm["X_mine"] = adata.X[:, :2]
    >>> pymdr.tl.audit(adata, "X_mine").summary["embedding"].tolist()
    ['X_mine']
    """

    TABLES = (
        ResultTable("summary"),
        ResultTable("samples"),
        ResultTable("clusters"),
        ResultTable("distances", is_optional=True),
        ResultTable("origins", is_optional=True),
    )

    summary: pd.DataFrame
    clusters: pd.DataFrame
    pictures: dict[str, AuditedPicture]
    neighbors: Array
    names: list[str]
    labels: pd.Series | None
    about: AuditDescription
    notes: list[Finding]  # what the pictures were compared with, and what was done to it
    distances: pd.DataFrame = field(default_factory=pd.DataFrame)
    origins: pd.DataFrame = field(default_factory=pd.DataFrame)
    # These three come from the data as they are now, and are not stored.
    columns: pd.DataFrame = field(default_factory=pd.DataFrame)  # of the samples, to colour by
    scanpy_colors: dict[str, object] = field(default_factory=dict)
    freshness: Freshness = field(default_factory=Freshness)

    def beside(self, adata: AnnData | None, freshness: Freshness) -> Self:
        """With the columns and colours of the data, as long as they have the same samples."""
        columns, colors = pd.DataFrame(index=range(len(self.names))), {}
        if adata is not None and {"samples", REORDERED}.isdisjoint(freshness.changes):
            columns = adata.obs.drop(columns=own_columns(adata, AUDIT), errors="ignore").reset_index(drop=True)
            colors = {key: value for key, value in adata.uns.items() if str(key).endswith("_colors")}
        if self.labels is not None:
            name = str(self.labels.name)
            if name not in columns or not columns[name].equals(self.labels):
                colors.pop(f"{name}_colors", None)  # they go by the position of a class
            columns = pd.concat([self.labels.rename(name), columns.drop(columns=name, errors="ignore")], axis=1)
        return replace(self, columns=columns, scanpy_colors=colors, freshness=freshness)

    def found(self) -> list[Finding]:
        return [*self.freshness.findings(), *self.notes, *audit_findings(self), *origin_findings(self.origins)]

    def page(self) -> Page:
        from pymdr.audit.page import audit_page  # here for the start-up time: it loads matplotlib

        return audit_page(self)

    @property
    def palettes(self) -> dict[str, dict[str, str]]:
        return scanpy_palettes(self.scanpy_colors, self.columns)

    @property
    def unit(self) -> str:
        """What its points are called. Smaller studies are mostly of tissue."""
        return "cell" if len(self.names) > _MOST_SAMPLES else "sample"

    @property
    def classes(self) -> pd.Series | None:
        """The labels, if they are clusters and no pseudotime."""
        return self.labels if self.labels is not None and self.labels.dtype == "category" else None

    @property
    def preferred(self) -> str:
        """The most truthful of the embeddings."""
        return str(self.summary["embedding"].iloc[0])

    @property
    def samples(self) -> pd.DataFrame:
        """A row for each embedding and sample: `embedding`, `sample`, `quality` and `misplaced`."""
        tables = [
            pd.DataFrame(
                {"embedding": key, "sample": self.names, "quality": picture.quality, "misplaced": picture.misplaced}
            )
            for key, picture in self.pictures.items()
        ]
        return pd.concat(tables, ignore_index=True)
