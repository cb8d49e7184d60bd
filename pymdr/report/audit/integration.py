"""The audit of an integration as its user gets it."""

from dataclasses import dataclass, field

import numpy as np

from pymdr.audit.integration import (
    MERGED_FROM,
    MIXED_FROM,
    MOST_FOR_SILHOUETTES,
    IntegrationResult,
    integration_findings,
)
from pymdr.audit.mixing import N_NEIGHBORS
from pymdr.core import Array
from pymdr.core.samples import Samples
from pymdr.findings import Finding
from pymdr.findings.inputs import Freshness
from pymdr.reducers import get_method
from pymdr.reducers.embedder import Embedder
from pymdr.viewer import (
    Column,
    Page,
    Picture,
    Pictures,
    Reportable,
    Section,
    Table,
    cite,
    input_facts,
    software_sentence,
)

_MEASURES = (
    Column("embedding", "Representation"),
    Column("mixing", "Batches mix", ".2f"),
    Column("purity", "Neighbours of own type", ".0%"),
    Column("structure_kept", "Structure kept", ".2f"),
    Column("ilisi", "iLISI", ".2f"),
    Column("clisi", "cLISI", ".2f"),
    Column("silhouette_batch", "Batch silhouette", ".2f"),
    Column("silhouette_label", "Type silhouette", ".2f"),
    Column("graph_connectivity", "Graph connectivity", ".2f"),
)
_OF_TYPES = (
    Column("cell_type", "Type"),
    Column("n_cells", "Cells", ",d"),
    *_MEASURES[:3],
    Column("merged_with", "Merged with"),
)


@dataclass(frozen=True, eq=False, repr=False)
class IntegrationReport(Reportable, IntegrationResult):
    """An `IntegrationResult` that answers in words."""

    freshness: Freshness = field(default_factory=Freshness)

    def found(self) -> list[Finding]:
        return [*self.freshness.findings(), *integration_findings(self)]

    def pictures(self) -> dict[str, Array]:
        """A t-SNE of each representation, of the cells `names`. One that has only two or three axes stays as it is."""
        tsne = get_method("tsne")
        return {
            key: own if own.shape[1] <= 3 else Embedder(Samples(own.astype(np.float64))).fit(tsne, {}).embedding
            for key, own in self.points.items()
        }

    def page(self) -> Page:
        pictures = [Picture(key, own) for key, own in self.pictures().items()]
        drawn = f"A t-SNE of {len(self.names):,} cells in each representation. The measures do not rest on it."
        sections = [
            Section("The batches", [Pictures(self.names, pictures, self.classes, color=self.batch)], drawn),
            Section("Measures", [Table("Measures", self.summary, _MEASURES)], "Higher is better, and 1 is the most."),
        ]
        if self.labels:
            table = Table("In each cell type", self.types.sort_values("cell_type", kind="stable"), _OF_TYPES)
            sections.insert(
                1, Section("The types", [Pictures(self.names, pictures, self.classes, color=self.labels), table])
            )
        settings = {"Batches": self.batch, "Cell types": self.labels or "none given", "Uncorrected": self.baseline}
        return Page(
            title=f"pymdr audit: {self.about['name']}",
            answer=self.answer(),
            sections=sections,
            facts=input_facts(self.about, settings),
            methods=(
                f"The mixing of the batches is the share of a cell's {N_NEIGHBORS} nearest neighbours within its type "
                f"that come from other batches, over that share for shuffled batches; from {MIXED_FROM} they count as "
                f"mixed. A type counts as merged if another has gained {100 * MERGED_FROM:.0f} points, and three "
                f"standard errors, of its neighbours since {self.baseline}. LISI {cite('lisi')}, the silhouettes (of "
                f"up to {MOST_FOR_SILHOUETTES:,} cells) and the graph connectivity were scaled as in scIB "
                f"{cite('scib')}. {software_sentence(self.about['versions'])}"
            ),
        )
