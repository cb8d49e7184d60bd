"""Self-contained HTML pages."""

from collections.abc import Mapping
from io import StringIO
from pathlib import Path

import jinja2
import matplotlib
import pandas as pd
from markupsafe import Markup
from matplotlib.figure import Figure

from pymdr.files import StrPath, write_text


def inline_svg(figure: Figure) -> Markup:
    """The figure as an element of a page. Matplotlib escapes the text in it."""
    buffer = StringIO()
    with matplotlib.rc_context({"svg.fonttype": "none", "svg.hashsalt": "pymdr"}):
        figure.savefig(buffer, format="svg", metadata=dict.fromkeys(["Creator", "Date", "Format", "Type"]))
    svg = buffer.getvalue()
    return Markup(svg[svg.index("<svg") :])


def _formatted(value: float, spec: str) -> str:
    return "" if pd.isna(value) else format(value, spec).replace("inf", "∞")


def _p_value(value: float) -> str:
    return "< 0.001" if value < 0.001 else _formatted(value, ".3f")


def write_page(template: str, path: StrPath, **content: object) -> Path:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("pymdr.report"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        keep_trailing_newline=True,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters.update(number=_formatted, p_value=_p_value, svg=inline_svg)
    write_text(environment.get_template(template).render(content), path)
    return Path(path)


def input_facts(about: Mapping, settings: dict[str, str]) -> dict[str, str]:
    """The closing table of a page: the input as `store.inputs` describes it, the settings, the versions."""
    facts = {
        "Data": f"{about['name']}: {about['n_samples']:,} samples x {about['n_genes']:,} genes, from {about['source']}",
        "Values found": about["scale_found"] or about["scale"] or "an embedding",
        "Preprocessing": "; ".join(about["preprocessing"]) or "none by pymdr",
    }
    if about["scale_found"] and about["scale"]:
        facts["Values used"] = about["scale"]
    versions = ", ".join(f"{name} {version}" for name, version in about["versions"].items())
    return {**facts, "Distance": about["metric"], **settings, "Versions": versions}
