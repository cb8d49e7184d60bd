"""The record of how the data were read: what was set aside, chosen and joined."""

from anndata import AnnData

from pymdr.store.entries import is_ours, stamp

READING_KEY = "pymdr_reading"
_KIND = "reading"


def reading_notes(adata: AnnData) -> list[str]:
    """One sentence for each decision that was taken in reading the data."""
    entry = adata.uns.get(READING_KEY)
    return entry["notes"].split("\n") if is_ours(entry, _KIND) else []


def add_reading_notes(adata: AnnData, *notes: str) -> None:
    if notes:
        lines = dict.fromkeys([*reading_notes(adata), *(" ".join(note.splitlines()) for note in notes)])
        adata.uns[READING_KEY] = {**stamp(_KIND), "notes": "\n".join(lines)}  # one string, which R and h5ad both keep
