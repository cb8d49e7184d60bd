"""What a report says first about the values: how raw ones were prepared, and what was removed."""

from pymdr._support.listing import listed, listed_in_quotes
from pymdr.store.batches import RemovedBatch
from pymdr.store.preparation import Preparation

_MOST_NAMED = 5


def describe_preparation(preparation: Preparation | None) -> list[str]:
    """One sentence on what was done, and one on failed libraries if there are any; none if nothing was done."""
    if preparation is None:
        return []
    return [_what_was_done(preparation, "on a copy"), *_failed_libraries(preparation.failed_samples)]


def describe_preparation_for_batch(preparation: Preparation | None) -> list[str]:
    """Likewise where the values had to be on a log scale for a batch to be removed."""
    if preparation is None:
        return []
    return [_what_was_done(preparation, "before the batch was removed"), *_failed_libraries(preparation.failed_samples)]


def describe_removed_batch(removed: RemovedBatch) -> str:
    sentence = f"The effect of {listed_in_quotes(removed.batches)} was removed"
    if not removed.kept:
        return f"{sentence}."
    kept = listed_in_quotes(removed.kept)
    return f"{sentence}, keeping that of {kept}. This can make the samples look more divided by {kept} than they are."


def describe_exclusion(names: list[str], n_left: int) -> str:
    return f"Left out, as asked: {listed(names)}. That leaves {n_left:,} of {n_left + len(names):,} samples."


def _what_was_done(preparation: Preparation, how: str) -> str:
    if preparation.kind == "bulk counts":
        offset = float(format(preparation.offset, ".2g"))
        found = "raw counts"
        steps = (
            f"the {preparation.n_genes:,} of {preparation.n_genes_before:,} genes with enough reads, "
            f"scaled for library size (TMM), as log2(CPM + {offset:g})"
        )
    elif preparation.kind == "sparse counts":
        found = "low counts, as from single cells"
        steps = "each sample scaled to the median library size, then log2(x + 1)"
    else:
        found = "unlogged intensities, TPM or FPKM"
        steps = "log2(x + 1)"
        if preparation.floor is not None:
            steps += f", with values below a floor of {preparation.floor:g} raised to it, since some are negative"
    return f"The values look like {found}, so they were prepared {how}: {steps}."


def _failed_libraries(names: tuple[str, ...]) -> list[str]:
    if not names:
        return []
    shown = ", ".join(names[:_MOST_NAMED])
    if len(names) > _MOST_NAMED:
        shown += f" and {len(names) - _MOST_NAMED} more"
    return [f"Kept, but with under 0.2% of the median library's reads, and better removed: {shown}."]
