"""Colours and shapes. Classes differ in both, so that no reader depends on colour alone."""

import re
from collections.abc import Iterable, Mapping
from itertools import takewhile
from typing import TYPE_CHECKING, TypedDict

import pandas as pd

if TYPE_CHECKING:
    from matplotlib.axes import Axes


# Okabe and Ito's palette for colour-blind readers, then thirteen of Paul Tol's.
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
    "#EE3377",
    "#117733",
    "#AA4499",
    "#BBCC33",
    "#663333",
    "#77AADD",
    "#FFAABB",
    "#225555",
)
MARKERS = ("o", "^", "s", "D", "v", "P", "X")  # 7 and 20 share no factor: 140 distinct combinations
ALL_MARKERS = (*MARKERS, "*", "<", ">", "p", "h")  # for a column that is shown by shape alone
# Viridis without its palest yellow, which a white page would swallow.
RAMP = (
    "#440154", "#471063", "#481f70", "#472c7a", "#443983", "#404588", "#3b518b", "#365d8d",
    "#31678e", "#2c718e", "#297b8e", "#25858e", "#218f8d", "#1f998a", "#20a386", "#26ad81",
    "#34b679", "#44bf70", "#5ac864", "#70cf57", "#8bd646", "#a8db34", "#c2df23", "#dfe318",
)  # fmt: skip
STANDS_OUT = "#D55E00"
UP_COLOR, DOWN_COLOR = "#B2182B", "#2166AC"  # the ends of the heat maps' scale
MISSING_COLOR = "#B0B0B0"
MISSING_LABEL = "no label"


class Look(TypedDict):
    color: str
    marker: str


def look(index: int) -> Look:
    return {"color": COLORS[index % len(COLORS)], "marker": MARKERS[index % len(MARKERS)]}


def scanpy_palettes(uns: Mapping[str, object], obs: pd.DataFrame) -> dict[str, dict[str, str]]:
    """The colours that scanpy has given the classes of each column, so that its plots and ours agree.

    Examples
    --------
    >>> scanpy_palettes({"type_colors": ["red", "#0000ff"]}, pd.DataFrame({"type": pd.Categorical(["B", "T"])}))
    {'type': {'B': '#ff0000', 'T': '#0000ff'}}
    """
    from matplotlib.colors import is_color_like, to_hex  # only here, so that a result without a page starts sooner

    palettes = {}
    for name, values in obs.items():
        stored = uns.get(f"{name}_colors")
        if values.dtype == "category" and isinstance(stored, Iterable):
            pairs = zip(values.cat.categories, stored, strict=False)
            palettes[str(name)] = {str(label): to_hex(color) for label, color in pairs if is_color_like(color)}
    return palettes


def literal(text: object) -> str:
    """Keep matplotlib from reading a user's dollar signs as mathematics."""
    return str(text).replace("$", r"\$")


def tidy(ax: "Axes") -> None:
    ax.spines[["top", "right"]].set_visible(False)


def short_names(names: Iterable[object]) -> list[str]:
    """For matplotlib."""
    return list(map(literal, shortened(names)))


def shortened(names: Iterable[object], length: int = 26) -> list[str]:
    """Long names first lose what they all share, since the rest tells them apart.

    Examples
    --------
    >>> shortened([f"project_2024_liver_{mouse}_S1_L001_R1_001.bam" for mouse in ("wt1", "ko1")])
    ['…wt1…', '…ko1…']
    """
    texts = [" ".join(str(name).split()) for name in names]
    if len(set(texts)) > 1 and max(map(len, texts)) > length:
        start = _shared_start(texts)
        end = _shared_start([text[start:][::-1] for text in texts])
        opening, closing = "…" if start else "", "…" if end else ""
        texts = [opening + text[start : len(text) - end] + closing for text in texts]
    return [text if len(text) <= length else text[: length - 9] + "…" + text[-8:] for text in texts]


def _shared_start(texts: list[str]) -> int:
    """Its length in whole words, so that "wt1" does not lose the digit that "ko1" has too."""
    shared = takewhile(lambda pair: pair[0] == pair[1], zip(min(texts), max(texts), strict=False))
    return len(re.sub(r"[^\W_]*$", "", "".join(letter for letter, _ in shared)))
