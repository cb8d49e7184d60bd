"""Genes' symbols, from their own annotation or from the bundled table of Ensembl and Entrez identifiers."""

import re
from dataclasses import dataclass
from functools import cache, cached_property

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from pymdr.core import Array
from pymdr.files import shipped_folder

# In lower case and without punctuation, the best first.
_SYMBOL_COLUMNS = (
    *("symbol", "genesymbol", "genesymbols", "hgncsymbol", "mgisymbol", "hugosymbol", "externalgenename"),
    *("genename", "genenames", "featurename", "genes", "pggenes", "gene", "ilmngene", "identifier"),
)
_ENSEMBL = r"^(?P<species>ENS[A-Z]*G)(?P<number>\d{11})"
# As StringTie and others write them: an identifier with a long number, and then the symbol.
_WITH_SYMBOL = r"^(?:[A-Za-z_-]+\d{5,}(?:\.\d+)?|MSTRG\.\d+)[|_:](?P<symbol>[A-Za-z][^|]*)$"
_PROBE_SET = r"_at$"  # Affymetrix's, as in M27891_at
_BEYOND_ROW_NUMBERS = 60_000  # most smaller numbers are some human gene's Entrez identifier, and prove nothing


@dataclass(frozen=True, eq=False)
class GeneNames:
    """The names of the genes that `var` annotates. An identifier is recognised from the whole list, never alone.

    Examples
    --------
    >>> GeneNames(pd.DataFrame(index=["ENSG00000229807.13", "mine"])).labels([0, 1])
    ['ENSG00000229807.13 (XIST)', 'mine']
    """

    var: pd.DataFrame

    def labels(self, positions: Array | list[int]) -> list[str]:
        """Each gene's identifier, with its symbol or description if one is known."""
        described = self._column(("description",))
        extras = self.symbols[positions]
        if described is not None:
            extras = np.where(extras == "", described[positions], extras)
        return [
            f"{gene} ({extra})" if extra and extra != gene else gene
            for gene, extra in zip(self.var.index[positions], extras, strict=True)
        ]

    @cached_property
    def keys(self) -> pa.Array:
        """What to match lists of genes by: the first symbol, or else the identifier, in capitals."""
        names = np.where(self.symbols == "", self.var.index.to_numpy(dtype=object), self.symbols)
        return pc.utf8_upper(pc.replace_substring_regex(pa.array(names, pa.string()), r"\s*(;|///).*", ""))

    def matching(self, pattern: str) -> Array:
        """Whether each gene's key is wholly of this form."""
        return pc.match_substring_regex(self.keys, f"^(?:{pattern})$").to_numpy(zero_copy_only=False)

    @cached_property
    def symbols(self) -> Array:
        """Empty where none is known."""
        annotated = self._column(_SYMBOL_COLUMNS)
        # A column "gene" may as well hold more identifiers.
        if annotated is not None and not all(re.match(_ENSEMBL, name) for name in annotated[:20]):
            return annotated
        identifiers = pa.array(self.var.index.to_numpy(dtype=object), pa.string())
        pairs = pc.extract_regex(identifiers, _WITH_SYMBOL)
        are_probes = pc.sum(pc.match_substring_regex(identifiers, _PROBE_SET), min_count=0).as_py() > len(pairs) / 2
        if pairs.null_count < len(pairs) / 2 and not are_probes:
            return pc.if_else(pairs.is_valid(), pc.struct_field(pairs, "symbol"), "").to_numpy(zero_copy_only=False)
        return _looked_up(identifiers)

    def _column(self, names: tuple[str, ...]) -> Array | None:
        plain = {re.sub(r"[\W_]", "", str(column).lower()): column for column in self.var}
        column = next((self.var[plain[name]] for name in names if name in plain), None)
        return None if column is None else column.astype(str).where(column.notna(), "").to_numpy(dtype=object)

    def positions(self, name: str) -> Array:
        """Of the genes with this identifier; or else with this symbol, or an identifier without its version."""
        identifiers = self.var.index.astype(str)
        if (identifiers == name).any():
            return np.flatnonzero(identifiers == name)
        plain = identifiers.str.upper().str.replace(r"^(ENS\w+)\.\d+$", r"\1", regex=True)
        return np.flatnonzero((plain == name.upper()) | (self.keys.to_numpy(zero_copy_only=False) == name.upper()))

    def short(self, positions: Array) -> list[str]:
        """Each gene's symbol, or else its identifier."""
        return [
            symbol or str(gene) for gene, symbol in zip(self.var.index[positions], self.symbols[positions], strict=True)
        ]


@cache
def _table() -> pa.Table:
    from pyarrow import parquet  # here, for the start-up time

    return parquet.ParquetFile(shipped_folder("inst_data") / "genes.parquet").read()


def _looked_up(identifiers: pa.Array) -> Array:
    parts = pc.extract_regex(identifiers, _ENSEMBL)
    if parts.null_count <= len(parts) / 2:
        symbols = np.full(len(identifiers), "", dtype=object)
        prefixes, numbers = pc.struct_field(parts, "species"), pc.struct_field(parts, "number").cast(pa.int64())
        for species in pc.unique(prefixes).drop_null():
            is_own = pc.equal(prefixes, species).fill_null(False).to_numpy(zero_copy_only=False)
            symbols[is_own] = _symbols_of(numbers.filter(pa.array(is_own)), species, "ensembl")
        return symbols
    is_number = pc.match_substring_regex(identifiers, r"^[1-9]\d{0,8}$")
    numbers = pc.if_else(is_number, identifiers, "0").cast(pa.int64())
    is_telling = numbers.to_numpy() > _BEYOND_ROW_NUMBERS
    if is_telling.any() and is_telling.mean() >= 0.1:
        for species in pc.unique(_table()["species"]):
            symbols = _symbols_of(numbers, species, "entrez")
            if np.mean(symbols[is_telling] != "") > 1 / 3:
                return symbols
    return np.full(len(identifiers), "", dtype=object)


def _symbols_of(numbers: pa.Array, species: pa.Scalar, column: str) -> Array:
    known = _table().filter(pc.and_(pc.equal(_table()["species"], species), pc.greater(_table()[column], 0)))
    rows = pc.index_in(numbers, known[column].cast(pa.int64()).combine_chunks())
    return known["symbol"].take(rows).fill_null("").to_numpy()
