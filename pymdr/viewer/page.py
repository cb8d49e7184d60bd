"""A report as one HTML file that works offline, and what every result that has one can do."""

import json
import re
from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from types import MethodType
from typing import ClassVar

import jinja2
import pandas as pd

from pymdr._support.option_kinds import StrPath
from pymdr.core.scale import Scale
from pymdr.files import write_csv, write_text
from pymdr.findings import Finding
from pymdr.findings.values import InputDescription
from pymdr.version import __version__
from pymdr.viewer.answer import Answer, finding_records, findings_table
from pymdr.viewer.blocks import Chart, Code, Paragraph, Table
from pymdr.viewer.citations import references_in
from pymdr.viewer.gene_browser import GeneBrowser
from pymdr.viewer.pictures import Pictures, picture_data

_ASSETS = Path(__file__).parent / "assets"

Block = Paragraph | Code | Table | Chart | Pictures | GeneBrowser


@dataclass(frozen=True)
class Section:
    title: str
    blocks: Sequence[Block]
    note: str = ""

    @property
    def anchor(self) -> str:
        return "-".join(re.findall(r"\w+", self.title.lower()))


@dataclass(frozen=True)
class Page:
    """The answer, then the evidence, then what was run. Every string is plain text.

    Examples
    --------
    >>> from pymdr.findings.values import Note
    >>> page = Page("A report", Answer.of([Note("They differ.")]), [Section("Why", [Paragraph("p < 0.001")])])
    >>> "<p>p &lt; 0.001</p>" in page.html()
    True
    """

    title: str
    answer: Answer
    sections: Sequence[Section] = ()
    facts: Mapping[str, str] = field(default_factory=dict)
    methods: str = ""  # a paragraph for a paper; the references that it cites are listed below it
    n_summary: int = (
        1  # sections that stand with the answer, before the list of the others; they print as the first page
    )

    @property
    def blocks(self) -> list[Block]:
        return [block for section in self.sections for block in section.blocks]

    def html(self) -> str:
        galleries = [block for block in self.blocks if isinstance(block, Pictures) and block.pictures]
        drawn = {str(name) for block in galleries[:1] for name in block.names}  # only these names lead anywhere
        return template("page.html").render(
            page=self, references=references_in(self.methods), drawn=drawn, plotly=_plotly_js() if galleries else ""
        )

    def write(self, path: StrPath) -> Path:
        write_text(self.html(), path)
        return Path(path)


@cache
def template(name: str) -> jinja2.Template:
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(_ASSETS),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        keep_trailing_newline=True,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.globals.update(asset=_asset, picture_data=picture_data, kind_of=lambda block: type(block).__name__)
    environment.filters["kind_of"] = environment.globals["kind_of"]
    return environment.get_template(name)


def _asset(name: str) -> str:
    return (_ASSETS / name).read_text(encoding="utf-8")


def _plotly_js() -> str:
    """The library, from the data of the Python package, which is found without importing it."""
    package = find_spec("plotly")
    if package is None or package.origin is None:
        raise ModuleNotFoundError("A report's pictures need plotly. Install it with: pip install plotly")
    return (Path(package.origin).parent / "package_data" / "plotly.min.js").read_text(encoding="utf-8")


def input_facts(about: InputDescription, settings: Mapping[str, str]) -> dict[str, str]:
    """The closing table of a page: the input, the settings and the versions."""
    shape = f"{about['n_samples']:,} samples x {about['n_genes']:,}"
    columns = "genes" if Scale(about["scale"]).has_genes else "axes"
    found = ", ".join(filter(None, (about["scale_found"], about["range_found"])))
    used = ", ".join(filter(None, (about["scale"], about["range"])))
    facts = {
        "Data": f"{about['name']}: {shape} {columns}, from {about['source']}",
        "Values found": found,
        "Preprocessing": "; ".join(about["preprocessing"]) or "none by pymdr",
    }
    if about["reading"]:
        facts["Reading"] = " ".join(about["reading"])
    if used != found:
        facts["Values used"] = used
    versions = ", ".join(f"{name} {version}" for name, version in about["versions"].items())
    return {**facts, "Distance": about["metric"], **settings, "Versions": versions}


@dataclass(frozen=True)
class ResultTable:
    """One of a result's tables, declared once for Python, the shell and R."""

    name: str
    source: str = ""  # the result's attribute or method, if it has another name; it gives None for no table
    file: str | None = ""  # without ".csv", if it has another name; None if the shell does not write it
    is_optional: bool = False  # the shell writes it only if it holds something
    header_prefix: str = ""  # for the file, where nothing else says what its columns are

    @property
    def file_name(self) -> str | None:
        return None if self.file is None else f"{self.file or self.name}.csv"

    def of(self, result: object) -> pd.DataFrame | None:
        value = getattr(result, self.source or self.name)
        value = value() if isinstance(value, MethodType) else value
        return value.to_frame() if isinstance(value, pd.Series) else value


class Answering(ABC):
    """A result that prints as its first screen, and shows itself in a notebook."""

    @abstractmethod
    def found(self) -> list[Finding]:
        """The findings as records, in no order."""

    @abstractmethod
    def page(self) -> Page:
        """What the report shows."""

    @property
    def findings(self) -> pd.DataFrame:
        """A row for each finding, the verdict first: its `kind`, `check`, `status`, what it is about, and
        its `text`.
        """
        return findings_table(self.found())

    def answer(self) -> Answer:
        return Answer.of(self.found())

    def verdict(self) -> list[str]:
        """The first screen: the verdict, a line for each check, and what to do next."""
        return self.answer().sentences()

    def write_findings(self, path: StrPath) -> Path:
        """Write the findings as JSON, for a pipeline to act on, and return the path."""
        records = finding_records(self.found())
        status = next(
            (worst for worst in ("stop", "look") if worst in {record["status"] for record in records}), "fine"
        )
        content = {"pymdr": __version__, "status": status, "verdict": self.answer().verdict, "findings": records}
        write_text(json.dumps(content, indent=1, ensure_ascii=False) + "\n", path)
        return Path(path)

    def __repr__(self) -> str:
        return "\n".join(self.verdict())

    def _repr_html_(self) -> str:
        from pymdr.viewer.notebook import first_image  # imports matplotlib, which is slow to start

        page = self.page()
        return template("notebook.html").render(page=page, image=first_image(page.blocks))


class Reportable(Answering, ABC):
    """It also has tables, and writes a report."""

    TABLES: ClassVar[tuple[ResultTable, ...]] = ()

    @classmethod
    def table_files(cls) -> list[str]:
        """All that `write_tables` may write."""
        return [declared.file_name for declared in cls.TABLES if declared.file_name]

    def tables(self) -> dict[str, pd.DataFrame]:
        """Its tables by name, as R has them as fields and the shell writes them as files."""
        found = {declared.name: declared.of(self) for declared in self.TABLES}
        return {name: table for name, table in found.items() if table is not None}

    def write_tables(self, folder: StrPath) -> None:
        """Write its tables into this folder as CSV files, as the shell does."""
        for declared in self.TABLES:
            table = declared.of(self) if declared.file_name else None
            if declared.file_name and table is not None and (table.size or not declared.is_optional):
                table = table.add_prefix(declared.header_prefix) if declared.header_prefix else table
                with_names = table.reset_index(drop=table.index.name is None, allow_duplicates=True)
                write_csv(with_names, Path(folder) / declared.file_name)

    def report(self, path: StrPath) -> Path:
        """Write the answer and its evidence as one HTML file that works offline, and return its path."""
        return self.page().write(path)
