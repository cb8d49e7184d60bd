"""What the report on a test of each gene shows."""

from typing import TYPE_CHECKING

import numpy as np
from matplotlib.figure import Figure

from pymdr._support.wording import counted, fold, spelling
from pymdr.differential.figures import N_IN_HEATMAP, draw_first_genes, draw_p_values, value_title
from pymdr.differential.lists import POWER
from pymdr.viewer import Block, Chart, Column, Page, Paragraph, Section, Table, cite, input_facts, software_sentence
from pymdr.viewer.citations import values_sentences
from pymdr.viewer.gene_browser import BrowsedGenes, BrowsedList, GeneBrowser
from pymdr.viewer.genes import gene_set_table

if TYPE_CHECKING:
    from pymdr.differential.result import DifferentialResult


def differential_page(result: "DifferentialResult") -> Page:
    about = result.about
    facts = input_facts(about, {"Model": result.formula, "False discovery rate": f"{result.rate:g}"})
    # The rest is of the values that the samples were checked on.
    for name in ("Distance", "Preprocessing", "Values used") if result.are_counts else ("Distance",):
        facts.pop(name, None)
    return Page(
        title=f"pymdr differential-genes: {about['name']}".removesuffix(": the data"),
        answer=result.answer(),
        sections=[_browser(result), *_expected(result), *_choices(result), *_beside(result), _evidence(result)],
        facts=facts,
        methods=_methods(result),
    )


def _browser(result: "DifferentialResult") -> Section:
    parts = [
        BrowsedGenes(
            result.names.iloc[part.genes],
            part.levels,
            part.samples,
            part.classes,
            part.class_order,
            part.shown,
            part.values,
        )
        for part in result.lists
    ]
    lists = [
        BrowsedList(", ".join(filter(None, [part.cell_type, contrast.name])), result.lists.index(part), contrast.table)
        for part, contrast in result.pairs
    ]
    note = (
        'Each point is a gene. A fold change is above 0 where the gene is higher in the class before "vs". '
        "A gene holds if every other choice lists it too, and survives if it stays listed without any one sample. "
        "A gene's values are shown as they were measured, before any term of the model."
    )
    return Section("The genes", [GeneBrowser(parts, lists, value_title(result))], note)


def _type_column(result: "DifferentialResult") -> list[Column]:
    return [Column("cell_type", "Type")] if result.lists[0].cell_type else []


def _expected(result: "DifferentialResult") -> list[Section]:
    table = result.expected
    if table.empty:
        return []
    columns = [
        *_type_column(result),
        *(Column(key, key.capitalize()) for key in ("gene", "contrast", "sample", "class")),
    ]
    columns += [Column("value", value_title(result), ".2f"), Column("contradicts", "Contradicts its class")]
    table = table.sort_values("contradicts", ascending=False, kind="stable")
    note = "A sample contradicts its class if, after the other terms, it lies far from it and nearer to the other."
    return [
        Section(
            "The genes that you expect", [Table("Each sample's value", table, columns, folded=len(table) > 16)], note
        )
    ]


def _choices(result: "DifferentialResult") -> list[Section]:
    named = [*_type_column(result), Column("contrast", "Contrast")]
    counts = {
        "n_tested": "Tested",
        "n_genes": "Listed",
        "n_up": "Up",
        "n_down": "Down",
        "n_hold": "Hold",
        "n_survive": "Survive",
    }
    columns = [*named, *(Column(key, title, ",d") for key, title in counts.items())]
    columns.append(Column("detectable", "Could show", fold))
    note = (
        "The last column is the change that a lone gene of the usual noise needs, to be listed with a chance of "
        f"{POWER:.0%}."
    )
    blocks: list[Block] = [Table("The lists", result.summary, columns, note)]
    if len(choices := result.choices):
        columns = [*named, Column("choice", "Choice"), Column("n_genes", "Genes", ",d")]
        columns += [Column("stay", "Stay", ",d"), Column("n_listed", "of", ",d")]
        blocks.append(Table("Under each other choice", choices, columns, folded=len(choices) > 30))
    blocks.append(
        Paragraph(
            "Do not take the choice with the most genes. The false discovery rate holds for an analysis that was "
            "chosen without seeing its list, and the longest of several lists is often the one that chance has "
            "helped. pymdr chose by the samples and the residuals. Depart from that for a reason in your records."
        )
    )
    return [Section("What each decision does", blocks)]


def _beside(result: "DifferentialResult") -> list[Section]:
    sections = []
    if len(on_off := result.on_off):
        columns = [
            *_type_column(result),
            Column("contrast", "Contrast"),
            Column("gene", "ID"),
            Column("symbol", "Name"),
            Column("state", "State"),
        ]
        note = 'All samples of one class have these, and none of the other. "On" means in the class before "vs".'
        sections.append(Section("On or off", [Table("On or off", on_off, columns, copied="gene")], note))
    if len(result.gene_set_tests):
        sections.append(Section("Your gene sets", [gene_set_table(result.gene_set_tests)]))
    return sections


def _evidence(result: "DifferentialResult") -> Section:
    part, contrast = result.pairs[0]
    title, blocks = result.title(part, contrast.name), list[Block]()
    if contrast.n_listed:
        heatmap = draw_first_genes(Figure(layout="constrained"), result, part, contrast, N_IN_HEATMAP)
        note = (
            "After the other terms. The genes were chosen for differing, so the map is no evidence that the classes "
            "do. Look for odd samples."
        )
        blocks.append(Chart(f"The surest genes in {title}", heatmap, note))
    note = "Genes that do not differ spread evenly, and those that do make a peak at the left. Dashed: if none did."
    blocks.append(Chart(f"The p-values in {title}", draw_p_values(Figure(layout="constrained"), contrast), note))
    other_tools = (
        "DESeq2 and edgeR model the counts themselves. Take them for genes of a few reads, which are not tested here, "
        f"or if your field expects them: {spelling().function('tl.handover')} gives them this design."
    )
    if result.are_counts:
        blocks.append(Paragraph(other_tools, is_note=True))
    return Section("Heat map and p-values" if contrast.n_listed else "The p-values", blocks)


def _methods(result: "DifferentialResult") -> str:
    part = result.pairs[0][0]
    if result.are_counts:
        offsets = ", with offsets for the genes' lengths," if result.has_lengths else ""
        sentences = [
            f"Genes with about ten reads in as many samples as the smallest class has were taken as log2 counts per "
            f"million{offsets} after TMM normalisation {cite('tmm')}, with precision weights {cite('voom')}.",
            f"Each gene was tested by a moderated t-test {cite('moderated_t')} in the linear model {result.formula}.",
        ]
    else:
        gaps = ("fill_low", "impute")
        about = result.about.copy()
        sentences = [
            *([] if set(gaps) & set(about["steps"]) else values_sentences(about)),
            f"The log2 values of each feature were tested by a moderated t-test {cite('moderated_t')} with a trend in "
            f"the variances {cite('voom')}, in the linear model {result.formula}. Missing values were left out.",
        ]
    if part.cell_type:
        sentences.insert(0, "The cells of each type were pooled by sample, and each type was analysed by itself.")
    if n_factors := max(other.factors.shape[1] for other in result.lists):
        count = ("up to " if len(result.lists) > 1 else "") + counted(n_factors, "hidden factor")
        sentences.append(
            f"The model also held {count}, estimated from its residuals by robust regression {cite('cate')}."
        )
    if np.isfinite(part.correlation):
        sentences.append(
            f"Samples of one subject were given a correlation that all genes share {cite('shared_correlation')}."
        )
    if n_factors or np.isfinite(part.correlation):
        sentences.append(
            "Standard errors were widened by as much as the statistics of random contrasts within the residuals were "
            "too wide" + (", in step with each gene's leverage in the factors." if n_factors else ".")
        )
    sentences.append(
        f"Genes were listed at a false discovery rate of {100 * result.rate:g}% within each contrast "
        f"{cite('benjamini_hochberg')}."
    )
    return " ".join([*sentences, software_sentence(result.about["versions"])])
