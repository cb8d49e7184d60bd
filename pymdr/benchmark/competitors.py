"""The competitors of a benchmark, and what each works from in each split."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field

import numpy as np

from pymdr._support.runner import Runner
from pymdr.benchmark.candidates import Candidate, embed_each, transformed, wanted_embeddings
from pymdr.benchmark.options import Settings, Transformer
from pymdr.benchmark.scoring import Source
from pymdr.benchmark.targets import Classes, Target
from pymdr.core import Array
from pymdr.core.geometry import Geometry
from pymdr.core.samples import Samples
from pymdr.design.adjustment import Adjustment
from pymdr.scoring.splits import Split
from pymdr.selection.options import Rule

_SAMPLES_PER_UNIT = 600  # over all its embeddings
_FEWEST_PER_UNIT = 2


@dataclass
class Competitors:
    """The methods, stored embeddings and transformers that compete, with the values that they work on."""

    samples: Samples
    geometry: Geometry  # of `samples`, from `detached_geometry`
    settings: Settings
    rule: Rule | None = None  # gene selection, repeated in each split
    stored: dict[str, Candidate] = field(default_factory=dict)
    transformers: dict[str, Transformer] = field(default_factory=dict)
    adjustment: Adjustment | None = None  # for the formula's other terms, fitted in each split

    @property
    def vary_by_split(self) -> bool:
        return self.rule is not None or (self.adjustment is not None and self.adjustment.design.size > 0)

    @property
    def names(self) -> list[str]:
        return [*self.settings.methods, *self.stored, *self.transformers]

    @property
    def identity(self) -> tuple[object, ...]:
        needs_genes = self.rule is not None or self.transformers
        data = self.samples.dense() if needs_genes else None
        settings = repr(self.settings), repr(self.rule)
        return self.geometry.sq_distances, data, *settings, self.stored, self.transformers, self.adjustment

    def embed_all(
        self, runner: Runner, split: Split | None = None, target: Target | None = None
    ) -> dict[str, list[Candidate]]:
        """Every competitor's embeddings of all samples; with gene selection, in the genes of `split`."""
        samples, geometry = self._in_split(split, target)
        size, units = max(_SAMPLES_PER_UNIT // geometry.n_samples, _FEWEST_PER_UNIT), []
        for name in self.settings.methods:
            wanted = wanted_embeddings(name, geometry, self.settings)
            units += [(name, geometry, wanted[start : start + size]) for start in range(0, len(wanted), size)]
        # The last methods and the highest parameters take longest, so they go first and the quick ones fill the gaps.
        parts = runner.map(embed_each, units[::-1], "Embedding")[::-1]
        grids: dict[str, list[Candidate]] = {name: [] for name in self.settings.methods}
        for (name, _, _), part in zip(units, parts, strict=True):
            grids[name] += part
        return {**grids, **self._outsiders(samples, None)}

    def sources(
        self, splits: list[Split], target: Target, ready: dict[str, list[Candidate]]
    ) -> Iterator[tuple[str, list[Source]]]:
        """For each competitor, its source in each of the splits. Workers get distances, never genes."""
        is_inductive = self.settings.protocol == "inductive"
        by_split: list[Mapping[str, Source]] = []
        for split in splits:
            if not self.vary_by_split and not is_inductive:
                by_split.append(ready)
                continue
            samples, geometry = self._in_split(split, target)
            outsiders = self._outsiders(samples, split.train if is_inductive else None)
            by_split.append({**dict.fromkeys(self.settings.methods, geometry), **outsiders})
        return ((name, [sources[name] for sources in by_split]) for name in self.names)

    def adjusted(self, train: Array) -> Geometry:
        """In all genes, without the other terms' effects as these samples show them."""
        if self.adjustment is None:
            return self.geometry
        return Geometry(self.adjustment.sq_distances(self.geometry.sq_distances, train))

    def _in_split(self, split: Split | None, target: Target | None) -> tuple[Samples, Geometry]:
        samples, adjustment = self.samples, self.adjustment
        train = np.arange(samples.n_samples) if split is None else split.train
        if self.rule is None or not isinstance(target, Classes):
            values = adjustment.values(samples, train) if adjustment and self.transformers else samples
            return values, self.adjusted(train)
        from pymdr.selection.components import select  # here for the start-up time

        training, covariates = samples.part(train, metric="euclidean"), adjustment.basis(train) if adjustment else None
        selection = select(training, target.codes[train], self.rule, groups=target.groups[train], covariates=covariates)
        samples = samples.part(genes=np.flatnonzero(selection.support))
        samples = adjustment.values(samples, train) if adjustment else samples
        return samples, detached_geometry(samples)

    def _outsiders(self, samples: Samples, train: Array | None) -> dict[str, list[Candidate]]:
        fitted = {name: transformed(transformer, samples, train) for name, transformer in self.transformers.items()}
        return {name: [candidate] for name, candidate in {**self.stored, **fitted}.items()}


def detached_geometry(samples: Samples) -> Geometry:
    """The distances without the genes, which are cheap to send to a worker."""
    geometry = Geometry(Geometry(samples).sq_distances)
    geometry.require_spread()
    return geometry
