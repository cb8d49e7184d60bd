"""Embeddings for the reader to colour, search, turn and save, and what the page's scripts are told of them."""

from base64 import b64encode
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict, dataclass, field, replace

import numpy as np
import pandas as pd
from pandas.api.types import is_bool_dtype, is_numeric_dtype

from pymdr.core import Array
from pymdr.design.variables import is_measurement
from pymdr.viewer.style import COLORS, MISSING_COLOR, MISSING_LABEL, RAMP, STANDS_OUT, look, shortened

_GAP = 255  # the byte of a missing value
_MOST_CLASSES = 500
_CLIPPED_FROM = 200  # with this many values, a colour scale leaves out the extreme 1% at each end


@dataclass(frozen=True, eq=False)
class Picture:
    """One embedding: samples by any number of axes."""

    title: str
    coordinates: Array
    caption: str = ""
    notes: Sequence[str] = ()
    axis_titles: Sequence[str] = ()
    values: Mapping[str, Array] = field(default_factory=dict)  # to colour by: numbers or flags, one for each sample
    axis_genes: Sequence[Sequence[tuple[str, str]]] = ()  # for each of the first axes, each gene's line and ID
    only_in: int | None = None  # 2 or 3, where a method was fitted for each view apart

    @property
    def all_axis_titles(self) -> list[str]:
        numbered = [f"Axis {axis + 1}" for axis in range(self.coordinates.shape[1])]
        return [*self.axis_titles, *numbered[len(self.axis_titles) :]][: len(numbered)]


@dataclass(frozen=True, eq=False)
class ByteValues:
    """Samples' values of many genes, each as one byte between its gene's lowest and highest."""

    steps: Array  # genes x samples
    lowest: Array
    step_sizes: Array

    @classmethod
    def of(cls, values: Array) -> "ByteValues":
        lowest, highest = np.fmin.reduce(values), np.fmax.reduce(values)
        sizes = np.where(highest > lowest, highest - lowest, 1) / (_GAP - 1)
        steps = np.nan_to_num(np.round((values - lowest) / sizes), nan=_GAP)
        return cls(np.ascontiguousarray(steps.T, np.uint8), lowest.astype(np.float32), sizes.astype(np.float32))

    def data(self) -> dict[str, object]:
        """For `valuesOfGene` in page.js."""
        arrays = {
            "steps": packed(self.steps, "uint8"),
            "lowest": packed(self.lowest, "float32"),
            "sizes": packed(self.step_sizes, "float32"),
        }
        return {"gap": _GAP, "nSamples": self.steps.shape[1], **{name: asdict(array) for name, array in arrays.items()}}


@dataclass(frozen=True, eq=False)
class GeneBytes:
    names: pd.DataFrame  # `gene` and `symbol`
    values: ByteValues


@dataclass(frozen=True, eq=False)
class Pictures:
    """Embeddings of the same samples, side by side under one legend."""

    names: Iterable[object]
    pictures: Sequence[Picture]
    columns: pd.DataFrame | None = None  # a row for each sample
    genes: pd.DataFrame | None = None  # likewise
    color: str | None = None  # a column, a gene, or a key of the pictures' values
    shape: str | None = None
    palettes: Mapping[str, Mapping[str, str]] = field(default_factory=dict)  # by column, then by class
    marked: Mapping[int, str] = field(default_factory=dict)  # row: why it is ringed
    neighbors: Array | None = None  # each sample's true neighbours, as rows
    marked_title: str = "flagged"  # what a ring means
    all_genes: GeneBytes | None = None  # that the reader can ask for by name


@dataclass(frozen=True)
class Packed:
    """An array as the bytes of one of JavaScript's typed arrays."""

    type: str
    base64: str


@dataclass(frozen=True)
class Colouring:
    """Classes, whose values are their places in `classes` or -1, or else numbers on a scale between `limits`."""

    name: str
    group: str
    values: list[Packed | None]  # one for all pictures, or one for each
    classes: list[str] | None = None
    colors: list[str] | None = None
    limits: tuple[float, float] | None = None
    high_on_top: bool = False


def picture_data(block: Pictures) -> dict[str, object]:
    """The block, ready for JSON."""
    names = [str(name) for name in block.names]
    for picture in block.pictures:
        if len(picture.coordinates) != len(names):
            raise ValueError(f"{picture.title} has {len(picture.coordinates)} samples, but {len(names)} are named.")
    return {
        "names": names,
        "shortNames": None if (short := shortened(names)) == names else short,
        "pictures": [_picture(picture) for picture in block.pictures],
        "colourings": [asdict(colouring) for colouring in colourings(block)],
        "allGenes": block.all_genes
        and {**block.all_genes.names.to_dict("list"), "values": block.all_genes.values.data()},
        "color": block.color,
        "shape": block.shape,
        "marked": [[int(row), reason] for row, reason in block.marked.items()],
        "markedTitle": block.marked_title,
        "neighbors": None if block.neighbors is None else asdict(packed(block.neighbors, "int32")),
        "style": {"colors": COLORS, "missing": MISSING_COLOR, "missingName": MISSING_LABEL, "ramp": RAMP},
    }


def _picture(picture: Picture) -> dict[str, object]:
    axes, titles = list(np.asarray(picture.coordinates).T), picture.all_axis_titles
    is_line = len(axes) == 1
    if is_line:
        axes, titles = [*axes, np.arange(1, len(axes[0]) + 1)], [*titles, "Sample"]
    return {
        "title": picture.title,
        "caption": picture.caption,
        "notes": [note for note in picture.notes if note],
        "axes": [asdict(packed(axis, "float32")) for axis in axes],
        "axisTitles": titles,
        "axisGenes": [list(map(list, genes)) for genes in picture.axis_genes],
        "onlyIn": None if picture.only_in is None else int(picture.only_in),
        "equalScales": not is_line,
    }


def colourings(block: Pictures) -> list[Colouring]:
    """All that the reader can colour by. The page opens with the first, unless the block names one."""
    found = []
    if block.columns is not None:
        for name, values in block.columns.items():
            if str(name) in (block.color, block.shape) or _tells_samples_apart(values):
                found.append(_of_column(str(name), values, block))
    for name in dict.fromkeys(name for picture in block.pictures for name in picture.values):
        found.append(_of_pictures(name, [picture.values.get(name) for picture in block.pictures]))
    if block.genes is not None:
        for name, values in block.genes.items():
            found.append(replace(_scale(str(name), "Genes", [values.to_numpy(float)]), high_on_top=True))
    return found


def _tells_samples_apart(values: pd.Series) -> bool:
    """False for constant columns and identifiers."""
    n_distinct = values.astype(str).nunique() if values.dtype == object else values.nunique(dropna=False)
    return n_distinct > 1 and (is_numeric_dtype(values) or n_distinct < min(len(values), _MOST_CLASSES))


def _of_column(name: str, values: pd.Series, block: Pictures) -> Colouring:
    if is_measurement(values):
        return _scale(name, "Sample columns", [values.to_numpy(float, na_value=np.nan)])
    if values.dtype == object or values.dtype.kind == "M":
        values = values.astype(str).where(values.notna())
    coded = pd.Categorical(values).remove_unused_categories()
    coded = coded.remove_categories([level for level in coded.categories if not str(level).strip()])
    classes = [_class_name(level) for level in coded.categories]
    palette = block.palettes.get(name, {})
    colors = [palette.get(label, look(code)["color"]) for code, label in enumerate(classes)]
    return Colouring(name, "Sample columns", [packed(coded.codes, coded.codes.dtype.name)], classes, colors)


def _class_name(level: object) -> str:
    return str(int(level)) if isinstance(level, float) and level.is_integer() else str(level)


def _of_pictures(name: str, values: list[Array | None]) -> Colouring:
    if not all(is_bool_dtype(part) for part in values if part is not None):
        return _scale(name, "In each picture", values)
    flags = [None if part is None else packed(part, "int8") for part in values]
    return Colouring(name, "In each picture", flags, ["no", "yes"], [MISSING_COLOR, STANDS_OUT], high_on_top=True)


def _scale(name: str, group: str, values: list[Array | None]) -> Colouring:
    known = np.concatenate([np.asarray(part, float) for part in values if part is not None])
    known = known[np.isfinite(known)]
    low, high = (known.min(), known.max()) if len(known) else (0, 1)
    if len(known) >= _CLIPPED_FROM:
        inner_low, inner_high = np.quantile(known, [0.01, 0.99])
        if inner_low < inner_high:
            low, high = inner_low, inner_high
    arrays = [None if part is None else packed(part, "float32") for part in values]
    return Colouring(name, group, arrays, limits=(float(low), float(high)))


def packed(values: Array, dtype: str) -> Packed:
    with np.errstate(over="ignore"):
        little_endian = np.ascontiguousarray(values, np.dtype(dtype).newbyteorder("<"))
    return Packed(dtype, b64encode(little_endian.tobytes()).decode())
