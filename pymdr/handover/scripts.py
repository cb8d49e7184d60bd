"""The scripts. No name of the user's enters them: they read all of that from the folder's tables."""

from dataclasses import asdict, dataclass

import jinja2

from pymdr.design.gene_model import GeneModel

FILES = {"DESeq2": "deseq2.R", "limma": "limma.R", "PyDESeq2": "run_pydeseq2.py"}


@dataclass(frozen=True)
class Layout:
    """All that the scripts depend on."""

    are_counts: bool
    has_lengths: bool
    has_subjects: bool = False  # limma gives them one correlation
    n_parts: int = 0  # models with independent rows, each in a folder of its own
    limma_is_in_parts: bool = False

    @classmethod
    def of(cls, model: GeneModel, are_counts: bool, has_lengths: bool) -> "Layout":
        if model.subjects is None:
            return cls(are_counts, has_lengths)
        return cls(are_counts, has_lengths, True, len(model.independent_parts) if are_counts else 0)


def scripts(layout: Layout) -> dict[str, str]:
    """By tool. Only limma takes values that are no counts."""
    templates = jinja2.Environment(
        loader=jinja2.PackageLoader("pymdr.handover"),
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        keep_trailing_newline=True,
    )
    tools = FILES if layout.are_counts else ["limma"]
    names = {tool: FILES[tool].replace(".py", ".py.jinja") for tool in tools}
    return {tool: templates.get_template(name).render(asdict(layout)) for tool, name in names.items()}
