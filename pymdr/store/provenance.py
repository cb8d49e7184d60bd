"""What a stored result was made from, and what has changed since. All checks of values against a record are here.

A result holds only for exactly its input, so its `Provenance` has a checksum of every sample. Samples are recognised by
their values, not by their names or the layer's. So a record still holds after a rename, a change of storage, or a
journey through a file or R, and it fails when one value or the order of the rows changes.

A preprocessing step stays true of any subset of the genes, which no sum over genes can recognise. So a step keeps a
`Witness` instead: a few of its values, found again by sample and gene name.
"""

from collections.abc import Iterable
from dataclasses import dataclass, fields
from hashlib import blake2b
from typing import TypedDict

import numpy as np
import pandas as pd

from pymdr.core import Array
from pymdr.core.samples import Samples
from pymdr.core.scale import spread_evenly
from pymdr.store.codec import Entry

KEY = "provenance"

_ROUNDING = 1e-11  # of the largest checksum: sums taken in another order differ by far less
_MISSING = -0.7390851332  # counts for NaN and infinity, which would hide the rest of their sample
_WITNESS_SAMPLES = 24
_WITNESS_GENES = 200


@dataclass(frozen=True, eq=False)
class Provenance:
    checksums: Array  # one for each sample
    n_genes: int
    gene_names: str  # a digest; with `source`, it only serves to say why the values differ
    source: str  # the layer, assay or embedding that held the values

    def to_uns(self) -> dict[str, Array | int | str]:
        """Plain arrays and text, to be stored in a result under `KEY`."""
        return {field.name: getattr(self, field.name) for field in fields(self)}

    def covers(self, other: "Provenance") -> bool:
        """Whether every sample of `other` is one of these, unchanged: true of a subset, and of another order."""
        if self.n_genes != other.n_genes:
            return False
        known = np.concatenate([[-np.inf], np.sort(self.checksums), [np.inf]])
        above = np.searchsorted(known, other.checksums)
        gaps = np.minimum(known[above] - other.checksums, other.checksums - known[above - 1])
        return bool((gaps <= self._tolerance).all())

    @property
    def _tolerance(self) -> float:
        return _ROUNDING * float(np.abs(self.checksums).max(initial=0))

    def difference(self, other: "Provenance") -> str | None:
        """What differs: "samples", "order of the samples", "genes", "layer" or "values"."""
        if len(self.checksums) != len(other.checksums):
            return "samples"
        if self.n_genes != other.n_genes:
            return "genes"
        if (np.abs(self.checksums - other.checksums) <= self._tolerance).all():
            return None
        if self.covers(other) and other.covers(self):
            return "order of the samples"
        if self.gene_names != other.gene_names:
            return "genes"
        return "values" if self.source == other.source else "layer"


def provenance_of(samples: Samples, source: str | None = None) -> Provenance:
    """The record of these values, in one pass over them."""
    names = samples.gene_names
    if names is not None and samples.columns is not None:
        names = pd.Index(names)[samples.columns]
    return Provenance(
        _checksums(samples.part(metric="euclidean")),
        samples.n_genes,
        digest(None if names is None else pd.Index(names).tolist()),
        source or "X",
    )


def stored_provenance(entry: Entry, key: str = KEY) -> Provenance | None:
    """The record in a stored result. Format 1 had none."""
    if key not in entry:
        return None
    record = entry[key]
    texts = (str(record.get(name, "")) for name in ("gene_names", "source"))
    return Provenance(np.atleast_1d(record["checksums"]).astype(float), int(record["n_genes"]), *texts)


def _checksums(samples: Samples) -> Array:
    """Each sample's sum of values times random weights. No weight is near 0, so every gene counts."""
    # Unlike default_rng, RandomState promises the same numbers in every version of NumPy.
    weights = np.random.RandomState(0).uniform(1, 2, samples.n_genes)
    with np.errstate(invalid="ignore", over="ignore"):
        sums = samples.times(weights)
        if not np.isfinite(sums).all():
            blocks = samples.column_blocks()
            sums = np.sum([np.where(np.isfinite(b), b, _MISSING) @ weights[genes] for genes, b in blocks], axis=0)
    return np.nan_to_num(sums)


def digest(values: Iterable[object] | None) -> str:
    if values is None:
        return ""
    return blake2b("\0".join(map(str, values)).encode(errors="replace"), digest_size=8).hexdigest()


class Witness(TypedDict):
    samples: Array  # hashes of the names, so that a subset does not name the samples left out of it
    genes: Array
    values: Array


def witness_of(samples: Samples) -> Witness:
    """A few values of a whole matrix whose samples and genes have names."""
    rows, row_hashes = _unique_names(pd.Index(samples.sample_names))
    genes, gene_hashes = _unique_names(pd.Index(samples.gene_names))
    some_rows, some_genes = spread_evenly(len(rows), _WITNESS_SAMPLES), spread_evenly(len(genes), _WITNESS_GENES)
    values = samples.part(rows[some_rows], genes[some_genes]).dense() if len(rows) and len(genes) else np.zeros(0)
    return {"samples": row_hashes[some_rows], "genes": gene_hashes[some_genes], "values": values.ravel()}


def matches_witness(witness: Witness, samples: Samples) -> bool | None:
    """Whether the matrix holds the witness's values; None if no telling one is left to compare."""
    then, now = _then_and_now(witness, samples)
    if not then.any() and not now.any():
        return None
    return bool(np.allclose(now, then, rtol=1e-5, atol=0, equal_nan=True))  # float32 is the same values


def resemblance(witness: Witness, samples: Samples) -> float:
    """The mean correlation of the genes with the witness's, which scaling them leaves at 1; 0 if none can tell."""
    then, now = _then_and_now(witness, samples)
    if len(then) < 3:
        return 0.0
    then, now = then - then.mean(axis=0), now - now.mean(axis=0)
    with np.errstate(invalid="ignore", divide="ignore"):
        correlations = (then * now).sum(axis=0) / (np.linalg.norm(then, axis=0) * np.linalg.norm(now, axis=0))
    telling = correlations[np.isfinite(correlations)]
    return float(telling.mean()) if len(telling) else 0.0


def _then_and_now(witness: Witness, samples: Samples) -> tuple[Array, Array]:
    """The witness's values and the matrix's, for the samples and genes that both have."""
    rows, row_hashes = _unique_names(pd.Index(samples.sample_names))
    genes, gene_hashes = _unique_names(pd.Index(samples.gene_names))
    _, rows_now, rows_then = np.intersect1d(row_hashes, witness["samples"], return_indices=True)
    _, genes_now, genes_then = np.intersect1d(gene_hashes, witness["genes"], return_indices=True)
    if not len(rows_now) or not len(genes_now):
        return np.zeros((0, 0)), np.zeros((0, 0))
    then = np.reshape(witness["values"], (np.size(witness["samples"]), -1))[np.ix_(rows_then, genes_then)]
    return then, samples.part(rows[rows_now], genes[genes_now]).dense()


def _unique_names(names: pd.Index) -> tuple[Array, Array]:
    """The positions and hashes of the names that occur once."""
    positions = np.flatnonzero(~names.duplicated(keep=False))
    return positions, hashed_names(names[positions])


def hashed_names(names: pd.Index) -> Array:
    """A hash has 52 bits, which R's numbers can hold."""
    hashes = pd.util.hash_array(names.to_numpy(dtype=object), categorize=False)
    return (hashes >> np.uint64(12)).astype(float)


def rows_by_name(hashes: Array, names: pd.Index) -> Array:
    """Each name's position among the `hashed_names` of an earlier time, or -1."""
    then, now = pd.Index(np.atleast_1d(hashes)), hashed_names(names)
    if np.array_equal(then, now):
        return np.arange(len(now))
    positions = np.flatnonzero(~then.duplicated(keep=False))
    return np.append(positions, -1)[then[positions].get_indexer(now)]
