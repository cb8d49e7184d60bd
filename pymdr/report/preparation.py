"""What a report says first about raw values that it prepared."""

from pymdr.store.preparation import Preparation

_MOST_NAMED = 5


def describe_preparation(preparation: Preparation | None) -> list[str]:
    """One sentence on what was done, and one on failed libraries if there are any; none if nothing was done."""
    if preparation is None:
        return []
    return [_what_was_done(preparation), *_failed_libraries(preparation.failed_samples)]


def _what_was_done(preparation: Preparation) -> str:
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
    return f"The values look like {found}, so they were prepared on a copy: {steps}."


def _failed_libraries(names: tuple[str, ...]) -> list[str]:
    if not names:
        return []
    shown = ", ".join(names[:_MOST_NAMED])
    if len(names) > _MOST_NAMED:
        shown += f" and {len(names) - _MOST_NAMED} more"
    return [f"Kept, but with under 0.2% of the median library's reads, and better removed: {shown}."]
