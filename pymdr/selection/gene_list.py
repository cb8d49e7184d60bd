"""A gene selection as it is stored, in columns of `var` and an entry of `uns`; its tables, and its evaluation."""

import warnings
from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd
from anndata import AnnData

from pymdr._support.options import make
from pymdr._support.wording import spelling
from pymdr.annotation.symbols import GeneNames
from pymdr.core import Array
from pymdr.core.moments import standardized
from pymdr.errors import PymdrWarning
from pymdr.findings import Finding
from pymdr.findings.values import Freshness, InputDescription
from pymdr.scoring.labels import encode
from pymdr.selection.options import Rule
from pymdr.selection.result import SelectionEvaluation
from pymdr.selection.stability import ResampledSelection
from pymdr.store.codec import Entry, decode
from pymdr.store.columns import with_annotation
from pymdr.store.entries import EVALUATION, SELECTION, is_ours, result_entry
from pymdr.store.freshness import REORDERED, freshness_of
from pymdr.store.inputs import read_input
from pymdr.store.keys import checked_key
from pymdr.store.leak_guard import COLUMNS, F_COLUMNS, SelectionTrace, classes_now
from pymdr.store.provenance import stored_provenance

_OUTDATING = ("values", "labels")


@dataclass(frozen=True, eq=False)
class FTestList:
    """As many genes, by the F-test."""

    selected_genes: Array
    z_scores: Array
    n_significant: int
    n_if_independent: int | None = None  # in case the repeats that were guessed are none


@dataclass(frozen=True, eq=False)
class GeneList:
    prefix: str
    labels: str
    params: dict[str, object]  # of the rule
    about: InputDescription
    notes: list[Finding]  # on the values and the design
    samples: pd.DataFrame  # name and class
    selected_genes: Array
    n_considered: int
    n_resamples: int
    components: Array
    coefficients: Array
    variance_ratio: Array
    loadings: Array
    gene_scores: Array
    threshold: float
    earlier: list[SelectionTrace]
    labels_are_a_column: bool = False
    # Kept, because a prepared copy is gone by the time of the report, and a subset would be prepared differently.
    z_scores: Array | None = None
    f_test: FTestList | None = None
    gene_set_tests: pd.DataFrame = field(default_factory=pd.DataFrame)

    @property
    def rule(self) -> Rule:
        return make(Rule, self.params)

    @property
    def n_selected(self) -> int:
        return len(self.selected_genes)


def selection_key(prefix: str) -> str:
    return f"{prefix}_selection"


def claim_names(adata: AnnData, prefix: str) -> None:
    """Raise an error if the default names hold another tool's result."""
    key = selection_key(checked_key(prefix))
    if prefix == "pca" and not is_ours(adata.uns.get(key), SELECTION):
        for name in (key, *(f"pca_{column}" for column in COLUMNS + F_COLUMNS)):
            if name in adata.var or name in adata.uns:
                advice = f"Choose other names with {spelling().option('key_added')}."
                raise ValueError(f"{name!r} holds another tool's result. {advice}")


def write_columns(adata: AnnData, prefix: str, genes: Array, result: ResampledSelection) -> None:
    """`genes` are the positions of those that were considered; the others get the second value of each pair."""
    selection = result.selection
    columns = {
        "selected": (selection.support, False),
        "score": (selection.gene_scores, np.nan),
        "rank": (selection.ranks, adata.n_vars),
        "n_passed": (selection.n_passed, 0),
        "frequency": (result.frequency, np.nan),
        "f_selected": (selection.f_support, False),
        "f_rank": (selection.f_test.ranks, adata.n_vars),
        "f_fdr": (selection.f_test.fdr, np.nan),
    }
    for column, (found, elsewhere) in columns.items():
        filled = np.full(adata.n_vars, elsewhere)
        filled[genes] = found
        adata.var[f"{prefix}_{column}"] = filled


def read_selection(adata: AnnData, prefix: str) -> GeneList:
    stored = decode(GeneList, result_entry(adata.uns, selection_key(prefix), SELECTION))
    for column in COLUMNS + F_COLUMNS if stored.f_test else COLUMNS:
        if f"{prefix}_{column}" not in adata.var:
            raise ValueError(
                f"The gene column '{prefix}_{column}' is gone. Run {spelling().function('tl.select_genes')} again."
            )
    return replace(stored, prefix=prefix)


def selection_freshness(adata: AnnData, stored: GeneList) -> Freshness:
    """A list depends neither on the order of the samples nor on the names of the classes."""
    found = freshness_of(adata, result_entry(adata.uns, selection_key(stored.prefix), SELECTION))
    changes = [change for change in found.changes if change != REORDERED]
    if stored.labels_are_a_column and stored.labels in adata.obs:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", PymdrWarning)  # about spellings, which the selection has reported
            now = encode(adata.obs[stored.labels], adata.n_obs).codes
        then = classes_now(adata, stored.samples).cat.codes.to_numpy()
        pairs = np.unique([then[then >= 0], now[then >= 0]], axis=1)
        is_one_to_one = len(set(pairs[0])) == len(set(pairs[1])) == pairs.shape[1] and (pairs >= 0).all()
        changes += [] if is_one_to_one else ["labels"]
    return replace(found, changes=tuple(changes))


def evaluation_keys(adata: AnnData) -> list[str]:
    return [key for key, entry in adata.uns.items() if is_ours(entry, EVALUATION)]


def matching_evaluation(adata: AnnData, selection: GeneList) -> SelectionEvaluation | None:
    """The first that is known to have had the selection's rule, labels, design, genes, values and split."""
    of_selection = result_entry(adata.uns, selection_key(selection.prefix), SELECTION)
    for key in evaluation_keys(adata):
        entry = result_entry(adata.uns, key, EVALUATION)
        if _have_one_source(of_selection, entry):
            evaluation = decode(SelectionEvaluation, entry)
            if evaluation.rule == selection.rule:
                return evaluation
    return None


def _have_one_source(first: Entry, second: Entry) -> bool:
    values, other_values = stored_provenance(first), stored_provenance(second)
    if values is None or other_values is None or values.difference(other_values):
        return False
    return all(
        np.array_equal(np.ravel(first.get(name, [])), np.ravel(second.get(name, [])))
        for name in ("cohort", "mask", "is_prepared")
    )


def warn_if_out_of_date(adata: AnnData, stored: GeneList) -> None:
    """A subset is no reason to warn, since a list is made to be cut out."""
    changes = [name for name in selection_freshness(adata, stored).changes if name in _OUTDATING]
    if changes:
        message = f"The {' and '.join(changes)} have changed since these genes were selected. Select them again."
        warnings.warn(message, PymdrWarning, stacklevel=3)


def gene_table(adata: AnnData, stored: GeneList) -> pd.DataFrame:
    return _table(adata, stored.prefix, "rank", ["score", "frequency"], *selected_values(adata, stored))


def f_test_table(adata: AnnData, stored: GeneList) -> pd.DataFrame:
    if stored.f_test is None:
        select = spelling().function("tl.select_genes")
        raise ValueError(f"This selection is older than the F-test's list. Run {select} again.")
    positions, z_scores = _genes_left(adata, f"{stored.prefix}_f", stored.f_test.z_scores)
    classes = _used(stored.samples["class"].dropna())
    return _table(adata, stored.prefix, "f_rank", ["selected"], positions, z_scores, classes)


def selected_values(adata: AnnData, stored: GeneList, n_genes: int | None = None) -> tuple[Array, Array, pd.Series]:
    """The best selected genes' positions and standardised values, and the classes of the samples that selected them."""
    positions = _best_first(adata, stored.prefix)
    has_values = stored.z_scores is not None
    classes = (stored.samples["class"] if has_values else classes_now(adata, stored.samples)).dropna()
    if len(positions) == 0 or classes.empty:
        raise ValueError("None of the selected genes, or of the samples that selected them, is left in these data.")
    if stored.z_scores is None:
        samples = read_input(adata, adata.uns[f"{stored.prefix}_selection"]["input"].get("layer")).samples
        z_scores = standardized(samples.part(classes.index.to_numpy(), positions)).dense()
    else:
        z_scores = _genes_left(adata, stored.prefix, stored.z_scores)[1]
    return positions[:n_genes], z_scores[:, :n_genes], _used(classes)


def _best_first(adata: AnnData, prefix: str) -> Array:
    positions = np.flatnonzero(adata.var[f"{prefix}_selected"])
    return positions[np.argsort(adata.var[f"{prefix}_rank"].to_numpy()[positions])]


def _genes_left(adata: AnnData, prefix: str, z_scores: Array) -> tuple[Array, Array]:
    """The positions of a list's genes that are left in `adata`, and their columns of the stored values."""
    positions = _best_first(adata, prefix)
    return positions, z_scores[:, adata.var[f"{prefix}_rank"].to_numpy(dtype=int)[positions] - 1]


def _used(classes: pd.Series) -> pd.Series:
    return classes.cat.remove_unused_categories().reset_index(drop=True)


def _table(
    adata: AnnData, key: str, rank: str, columns: list[str], positions: Array, z_scores: Array, classes: pd.Series
) -> pd.DataFrame:
    """`rank` and `columns` name the selection's columns of `var`, without the prefix."""
    var = adata.var.iloc[positions]
    means = pd.DataFrame(z_scores).groupby(classes, observed=True).mean()
    table = pd.DataFrame(
        {
            "rank": var[f"{key}_{rank}"].to_numpy(),
            "gene": var.index.tolist(),
            "label": GeneNames(adata.var).labels(positions),
            **{column: var[f"{key}_{column}"].to_numpy() for column in columns},
            "highest_in": means.idxmax().astype(str).to_numpy(),
        }
    )
    if f"{key}_f_fdr" in var:
        table["fdr"] = var[f"{key}_f_fdr"].to_numpy()
    written = [f"{key}_{column}" for column in COLUMNS + F_COLUMNS]
    return with_annotation(table, var.drop(columns=written, errors="ignore"))
