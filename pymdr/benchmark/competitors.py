"""The competitors of a benchmark, and what each works from in each split."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field

import numpy as np

from pymdr._support.runner import Runner
from pymdr.benchmark.candidates import Candidate, embed_grid
from pymdr.benchmark.options import Transformer
from pymdr.benchmark.outside_embeddings import transformed
from pymdr.benchmark.settings import Settings
from pymdr.core import Array
from pymdr.core.geometry import Geometry
from pymdr.core.samples import Samples
from pymdr.scoring.splits import Split
from pymdr.selection.components import Rule, select

Source = list[Candidate] | Geometry  # ready embeddings, or the geometry in which a unit makes them


@dataclass
class Competitors:
    """The methods, stored embeddings and transformers that compete, with the values that they work on."""

    samples: Samples
    geometry: Geometry  # of `samples`, from `detached_geometry`
    settings: Settings
    rule: Rule | None = None  # gene selection, repeated in each split
    stored: dict[str, Candidate] = field(default_factory=dict)
    transformers: dict[str, Transformer] = field(default_factory=dict)
    groups: Array | None = None  # gene selection counts each group once

    @property
    def names(self) -> list[str]:
        return [*self.settings.methods, *self.stored, *self.transformers]

    @property
    def identity(self) -> tuple[object, ...]:
        needs_genes = self.rule is not None or self.transformers
        data = self.samples.dense() if needs_genes else None
        return self.geometry.sq_distances, data, repr(self.settings), repr(self.rule), self.stored, self.transformers

    def embed_all(
        self, runner: Runner, split: Split | None = None, codes: Array | None = None
    ) -> dict[str, list[Candidate]]:
        """Every competitor's embeddings of all samples; with gene selection, in the genes of `split`."""
        samples, geometry = self._in_selected_genes(split, codes)
        grids = runner.map(embed_grid, [(name, geometry, self.settings) for name in self.settings.methods], "Embedding")
        return {**dict(zip(self.settings.methods, grids, strict=True)), **self._outsiders(samples, None)}

    def sources(
        self, splits: list[Split], codes: Array, ready: dict[str, list[Candidate]]
    ) -> Iterator[tuple[str, list[Source]]]:
        """For each competitor, its source in each of the splits. Workers get distances, never genes."""
        is_inductive = self.settings.protocol == "inductive"
        by_split: list[Mapping[str, Source]] = []
        for split in splits:
            if self.rule is None and not is_inductive:
                by_split.append(ready)
                continue
            samples, geometry = self._in_selected_genes(split, codes)
            outsiders = self._outsiders(samples, split.train if is_inductive else None)
            by_split.append({**dict.fromkeys(self.settings.methods, geometry), **outsiders})
        return ((name, [sources[name] for sources in by_split]) for name in self.names)

    def _in_selected_genes(self, split: Split | None, codes: Array | None) -> tuple[Samples, Geometry]:
        if self.rule is None or split is None or codes is None:
            return self.samples, self.geometry
        training = self.samples.part(split.train, metric="euclidean")
        groups = None if self.groups is None else self.groups[split.train]
        support = select(training, codes[split.train], self.rule, groups=groups).support
        samples = self.samples.part(genes=np.flatnonzero(support))
        return samples, detached_geometry(samples)

    def _outsiders(self, samples: Samples, train: Array | None) -> dict[str, list[Candidate]]:
        fitted = {name: transformed(transformer, samples, train) for name, transformer in self.transformers.items()}
        return {name: [candidate] for name, candidate in {**self.stored, **fitted}.items()}


def detached_geometry(samples: Samples) -> Geometry:
    """The distances without the genes, which are cheap to send to a worker."""
    geometry = Geometry(Geometry(samples).sq_distances)
    geometry.require_spread()
    return geometry
