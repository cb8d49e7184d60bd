"""The recommended formula, with the reason for each term, and its contrasts."""

import pandas as pd

from pymdr._support.wording import spelling
from pymdr.design.gene_model import GeneModel
from pymdr.design.recommendation import Reason, Recommendation
from pymdr.viewer import Block, Code, Column, Paragraph, Section, Table

_REASONS = {
    Reason.LABELS: "It is what you study.",
    Reason.GIVEN: "You named it.",
    Reason.BLOCK: "The samples are paired by it.",
    Reason.DRIVER: "It explains variance beyond chance.",
    Reason.PART: "An interaction needs its parts.",
    Reason.ONLY: "It is the table's only biological column.",
}


def formula_section(advice: Recommendation, model: GeneModel | None) -> list[Section]:
    if model is None:
        return []
    rows = [(":".join(term.columns), term.share, _REASONS[term.reason]) for term in advice.terms]
    if advice.subject:
        rows.append((f"(1 | {advice.subject})", float("nan"), "Samples that share it are not independent."))
    columns = [Column(0, "Term"), Column(1, "Share", ".1%"), Column(2, "Why")]
    blocks: list[Block] = [
        Code(advice.formula),
        Table("The terms", pd.DataFrame(rows), columns),
        Paragraph(f"The contrasts: {'; '.join(model.contrasts)}."),
    ]
    if model.inestimable:
        blocks.append(Paragraph(f"The design cannot tell these from its other terms: {'; '.join(model.inestimable)}."))
    how = f"{spelling().function('tl.handover')} writes this model as numbers, with scripts for limma and DESeq2."
    return [Section("The formula", [*blocks, Paragraph(how, is_note=True)], "The model to test the genes with.")]
