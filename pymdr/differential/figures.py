"""The charts of a test of each gene, for its report and for `pl`."""

from typing import TYPE_CHECKING

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from pymdr.core import Array
from pymdr.differential.lists import ContrastList, GeneLists
from pymdr.viewer.heatmap import draw_heatmap
from pymdr.viewer.style import DOWN_COLOR, MISSING_COLOR, UP_COLOR, literal, look, short_names, tidy

if TYPE_CHECKING:
    from pymdr.differential.result import DifferentialResult

N_IN_HEATMAP = 40
_N_NAMED = 10
_ROOM = (0.14, 0.04)  # that a gene's name needs, as shares of the axes


def _draw_genes(
    ax: Axes, result: "DifferentialResult", part: GeneLists, contrast: ContrastList, x: Array, y: Array
) -> None:
    is_listed, is_up = contrast.table["listed"].to_numpy(), contrast.table["log2_fold_change"].to_numpy() > 0
    for rows, color, name in (
        (~is_listed, MISSING_COLOR, "not listed"),
        (is_listed & is_up, UP_COLOR, "up"),
        (is_listed & ~is_up, DOWN_COLOR, "down"),
    ):
        ax.scatter(x[rows], y[rows], 6, color, linewidths=0, rasterized=True, label=f"{name} ({rows.sum():,})")
    best, taken = contrast.best_first[: min(_N_NAMED, contrast.n_listed)], np.zeros((0, 2))
    ax.margins(0.1, 0.05)
    for gene, name in zip(best, short_names(result.short_names(part.genes[best])), strict=True):
        place = np.array([x[gene] / np.ptp(ax.get_xlim()), y[gene] / np.ptp(ax.get_ylim())])
        if not (np.abs(taken - place) < _ROOM).all(axis=1).any():
            ax.annotate(name, (x[gene], y[gene]), (0, 3), textcoords="offset points", ha="center", fontsize=8)
            taken = np.vstack([taken, place])
    ax.set_title(literal(", ".join(filter(None, [part.cell_type, contrast.name]))), fontsize=11)
    ax.figure.legend(loc="outside lower center", ncols=3, frameon=False, fontsize=9, markerscale=2)
    tidy(ax)


def draw_volcano(figure: Figure, result: "DifferentialResult", part: GeneLists, contrast: ContrastList) -> Figure:
    figure.set_size_inches(5, 4.6)
    ax = figure.subplots()
    heights = -np.log10(np.maximum(contrast.table["p_value"].to_numpy(), 1e-300))
    _draw_genes(ax, result, part, contrast, contrast.table["log2_fold_change"].to_numpy(), heights)
    ax.set(xlabel="log2 fold change", ylabel="−log10 p")
    return figure


def draw_ma(figure: Figure, result: "DifferentialResult", part: GeneLists, contrast: ContrastList) -> Figure:
    figure.set_size_inches(5, 4.6)
    ax = figure.subplots()
    _draw_genes(ax, result, part, contrast, part.levels, contrast.table["log2_fold_change"].to_numpy())
    ax.set(xlabel=f"Mean {value_title(result)}", ylabel="log2 fold change")
    return figure


def value_title(result: "DifferentialResult") -> str:
    return "log2 counts per million" if result.are_counts else "log2 value"


def draw_p_values(figure: Figure, contrast: ContrastList) -> Figure:
    figure.set_size_inches(4.2, 2.8)
    ax = figure.subplots()
    counts, edges = np.histogram(contrast.table["p_value"].dropna(), 20, (0, 1))
    ax.stairs(counts, edges, fill=True, color=look(0)["color"])
    ax.axhline(counts.mean(), color="black", linestyle="--", linewidth=0.8)
    ax.set(xlabel="p", ylabel="Genes", xlim=(0, 1))
    tidy(ax)
    return figure


def draw_first_genes(
    figure: Figure, result: "DifferentialResult", part: GeneLists, contrast: ContrastList, n_genes: int
) -> Figure:
    """A heat map of the surest listed genes, after the model's other terms."""
    best = contrast.best_first[: min(n_genes, contrast.n_listed)]
    best = best[np.isin(best, part.shown)]
    if not len(best):
        raise ValueError(
            f"No gene is listed in {contrast.name}, and a heat map of the best ones would show only chance."
        )
    values = part.after_other_terms(best)
    z_scores = (values - np.nanmean(values, axis=0)) / np.nanstd(values, axis=0, ddof=1)
    classes = pd.Series(pd.Categorical(part.classes, part.class_order), part.samples)
    return draw_heatmap(figure, z_scores, result.short_names(part.genes[best]), classes)
