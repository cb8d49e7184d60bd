"""Colours and shapes. Classes differ in both, so that no reader depends on colour alone."""

from typing import TypedDict

from matplotlib.axes import Axes

# Okabe and Ito's palette for colour-blind readers, then five of Paul Tol's.
COLORS = (
    "#0072B2",
    "#E69F00",
    "#009E73",
    "#CC79A7",
    "#56B4E9",
    "#D55E00",
    "#000000",
    "#332288",
    "#999933",
    "#882255",
    "#DDCC77",
    "#44AA99",
)
MARKERS = ("o", "^", "s", "D", "v", "P", "X")  # 7 and 12 share no factor: 84 distinct combinations
MISSING_COLOR = "#B0B0B0"
MISSING_LABEL = "no label"


class Look(TypedDict):
    color: str
    marker: str


def look(index: int) -> Look:
    return {"color": COLORS[index % len(COLORS)], "marker": MARKERS[index % len(MARKERS)]}


def literal(text: object) -> str:
    """Keep matplotlib from reading a user's dollar signs as mathematics."""
    return str(text).replace("$", r"\$")


def tidy(ax: Axes) -> None:
    ax.spines[["top", "right"]].set_visible(False)
