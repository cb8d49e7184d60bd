"""The folder: the model and the values as tables, the scripts that read them, and a note on both.

No name of the user's enters the scripts: they read all of that from the tables.
"""

import textwrap
from dataclasses import asdict, dataclass
from pathlib import Path

import jinja2
import numpy as np
import pandas as pd

from pymdr._support.wording import listed, listed_in_quotes
from pymdr.design.gene_model import GeneModel
from pymdr.design.genes.values import GeneValues
from pymdr.design.model import SampleModel
from pymdr.exploration.cell_types import FEWEST_OF_A_TYPE
from pymdr.files import write_csv, write_matrix, write_text

FILES = {"DESeq2": "deseq2.R", "limma": "limma.R", "PyDESeq2": "run_pydeseq2.py"}


OUTPUTS = (
    *(f"{name}.csv" for name in ("values", "lengths", "samples", "design", "contrasts", "subjects", "folders")),
    *FILES.values(),
    "README.txt",
)


@dataclass(frozen=True)
class ScriptPlan:
    """All that the scripts depend on."""

    are_counts: bool
    has_lengths: bool
    has_subjects: bool  # limma gives them one correlation; for the other tools, they make parts with independent rows
    has_types: bool  # of cell, each in a folder of its own

    @property
    def has_parts(self) -> bool:
        return self.has_subjects and self.are_counts


@dataclass(frozen=True, eq=False)
class HandedPart:
    cell_type: str  # empty for whole samples
    model: GeneModel
    values: GeneValues  # of all samples


@dataclass(frozen=True, eq=False)
class Handover:
    samples: SampleModel
    parts: list[HandedPart]
    formula: str

    @property
    def layout(self) -> ScriptPlan:
        first = self.parts[0]
        has_subjects = first.model.subjects is not None
        return ScriptPlan(
            first.values.are_counts, first.values.lengths is not None, has_subjects, bool(first.cell_type)
        )

    def sample_table(self, model: GeneModel) -> pd.DataFrame:
        """As it was read, with a row for each of the design's. Merged samples keep what they agree on."""
        variables = [variable for variable in self.samples.all_variables.values() if not variable.is_technical]
        table = pd.DataFrame({variable.call or variable.name: variable.values for variable in variables})
        by_row = table[model.pools >= 0].groupby(model.pools[model.pools >= 0])
        return by_row.first().where(by_row.nunique() < 2).set_axis(model.design.index)

    def write(self, folder: Path) -> None:
        layout = self.layout
        places = []
        for number, part in enumerate(self.parts, 1):
            place = f"type_{number}" if layout.has_types else "."
            self._write_tables(part.model, part.values, folder / place)
            places.append((place, part.cell_type, "all"))
            for count, model in enumerate(part.model.independent_parts if layout.has_parts else (), 1):
                places.append((f"{place}/part_{count}", part.cell_type, "independent"))
                self._write_tables(model, part.values, folder / places[-1][0])
        if layout.has_types or layout.has_parts:
            write_csv(pd.DataFrame(places, columns=["folder", "cell_type", "rows"]), folder / "folders.csv")
        for tool, script in scripts(layout).items():
            write_text(script, folder / FILES[tool])
        paragraphs = (textwrap.fill(text, 110) if "\n" not in text else text for text in self._notes())
        write_text("\n\n".join(paragraphs) + "\n", folder / "README.txt")

    def _write_tables(self, model: GeneModel, of_samples: GeneValues, folder: Path) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        values, rows = of_samples.pooled(model.pools), model.design.index
        write_matrix(values.matrix.T, values.genes, rows, "gene", folder / "values.csv")
        if values.lengths is not None:
            write_matrix(values.lengths.T, values.genes, rows, "gene", folder / "lengths.csv")
        write_matrix(model.design.to_numpy(), rows, model.design.columns, "sample", folder / "design.csv")
        contrasts = model.contrasts
        write_matrix(contrasts.to_numpy(), contrasts.index, contrasts.columns, "column", folder / "contrasts.csv")
        write_csv(self.sample_table(model).reset_index(names="sample", allow_duplicates=True), folder / "samples.csv")
        if model.subjects is not None:
            write_matrix(
                model.subjects.cat.codes.to_numpy()[:, None] + 1, rows, ["subject"], "sample", folder / "subjects.csv"
            )

    def _notes(self) -> list[str]:
        model, layout = self.parts[0].model, self.layout
        commands = [
            f"{'python' if name.endswith('.py') else 'Rscript'} {name}"
            for name in map(FILES.get, scripts(layout))
            if name
        ]
        notes = [
            f"pymdr tested the model {self.formula}",
            "Run any of these, from any working directory:\n" + "\n".join(f"    {line}" for line in commands),
            "Each writes a table with the columns gene, contrast, log2_fold_change, p_value and fdr. A fold change is "
            'above 0 where the gene is higher in the class before "vs". The contrasts are:\n'
            + "\n".join(f"    {comparison.name}" for comparison in model.comparisons),
            f"values.csv holds {'the counts' if layout.are_counts else 'the log2 values; a missing one is empty'}. "
            "design.csv is the model as numbers, with a row for each column of values.csv, and contrasts.csv has a "
            "weight for each of its columns. samples.csv is the sample table as pymdr read it; no script reads it.",
        ]
        if any(comparison.is_interaction for comparison in model.comparisons):
            notes.append(
                'The effect depends on another column. "A vs B" is its mean over that column\'s classes, "in X" is its '
                'size in one of them, and "in X minus in Y" says how much it differs between two.'
            )
        if model.inestimable:
            notes.append(f"The design cannot tell {listed_in_quotes(model.inestimable)} from its other terms.")
        if layout.has_types:
            notes.append(
                "Each type of cell has these tables in a folder of its own, which folders.csv names, and the scripts' "
                f"table has the column cell_type. A sample with fewer than {FEWEST_OF_A_TYPE} cells of a type is left "
                "out of it."
            )
        elif (model.pools < 0).any():
            names = np.array(self.samples.names, dtype=object)[model.pools < 0].tolist()
            notes.append(f"Not used, since they have no label or copy another sample: {listed(names)}.")
        if len(model.design) < np.sum(model.pools >= 0):
            merged = "summed" if layout.are_counts else "averaged"
            notes.append(f'Samples that measure the same thing again were {merged}; their names are joined by "+".')
        if layout.has_lengths:
            notes.append("lengths.csv holds each gene's length in each sample, so an isoform switch is no change.")
        if model.subjects is not None:
            notes.append(f"Samples that share {model.subjects.name!r} are not independent. {self._on_subjects()}")
        return notes

    def _on_subjects(self) -> str:
        in_parts = (
            "Each folder part_N holds a model for some of the contrasts. Where they lie within the subjects, those are "
            "a term of it. Where they lie between the subjects, each subject's samples are merged."
        )
        correlated = "limma.R gives them one correlation, by subjects.csv."
        return f"{correlated} DESeq2 cannot. {in_parts}" if self.layout.has_parts else correlated


def scripts(layout: ScriptPlan) -> dict[str, str]:
    """By tool. Only limma takes values that are no counts."""
    templates = jinja2.Environment(
        loader=jinja2.PackageLoader("pymdr.exploration"),
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        keep_trailing_newline=True,
    )
    tools = FILES if layout.are_counts else ["limma"]
    names = {tool: FILES[tool].replace(".py", ".py.jinja") for tool in tools}
    return {
        tool: templates.get_template(name).render(asdict(layout), has_parts=layout.has_parts)
        for tool, name in names.items()
    }
