"""The pictures of a benchmark: one embedding for each competitor, in two and in three dimensions."""

import json
from dataclasses import dataclass
from typing import Any

import numpy as np

from pymdr.benchmark.candidates import Candidate
from pymdr.core import Array
from pymdr.core.geometry import Geometry
from pymdr.scoring.coranking import Comparison


@dataclass(frozen=True, eq=False)
class Picture:
    """The samples in two or three dimensions, under the chosen parameters."""

    method: str
    params: dict[str, Any]
    embedding: Array
    sample_quality: Array  # see pymdr.metrics.sample_quality
    n_parts: int  # of the neighbour graph, before joining

    @property
    def dim(self) -> int:
        return self.embedding.shape[1]

    def to_uns(self) -> dict[str, Any]:
        return {**vars(self), "params": json.dumps(self.params)}

    @classmethod
    def from_uns(cls, stored: dict[str, Any]) -> "Picture":
        arrays = {name: np.asarray(stored[name]) for name in ("embedding", "sample_quality")}
        return cls(str(stored["method"]), json.loads(stored["params"]), n_parts=int(stored["n_parts"]), **arrays)


def make_picture(method: str, candidate: Candidate, dim: int, geometry: Geometry) -> Picture:
    embedding = candidate.embedding[:, :dim].copy()
    return Picture(
        method, candidate.params, embedding, Comparison(geometry, embedding).sample_scores(), candidate.n_parts
    )
