"""The command `pymdr audit`."""

from argparse import ArgumentParser, Namespace
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

import pymdr
from pymdr._support.checks import as_list
from pymdr._support.options import call, make
from pymdr._support.outputs import output_folder
from pymdr.audit.options import AuditOptions
from pymdr.cli import files
from pymdr.cli.arguments import add_options, given_options

if TYPE_CHECKING:
    from anndata import AnnData

    from pymdr.core import Array


def add_arguments(parser: ArgumentParser) -> None:
    files.add_data_arguments(parser)
    files.add_output_argument(parser, "DIR", "folder for report.html, findings.json and CSV tables")
    add_options(parser, AuditOptions)


def run(args: Namespace) -> None:
    # Imported here for the start-up time.
    from pymdr.audit.integration import IntegrationResult
    from pymdr.audit.result import AuditResult

    options = make(AuditOptions, given_options(args, AuditOptions))
    named = as_list(options.embeddings or ())
    with output_folder(
        args.output, files.outputs_of(AuditResult, IntegrationResult), files.writer(args, *named)
    ) as out:
        adata = files.load_data(args, for_report=True)
        keys = [_attach(adata, name) for name in named]
        result = call(pymdr.tl.audit, adata, replace(options, embeddings=keys or None))
        files.write_answer(result, out.draft)
    files.conclude(result.verdict(), out.path / "report.html")


def _attach(adata: "AnnData", name: str) -> str:
    """The embedding's key in `obsm`. A table of coordinates is read, and joined by the samples' names."""
    from pymdr.io.sample_tables import match_names  # here, for the start-up time

    file = Path(name).expanduser()
    if name in adata.obsm or not (file.is_file() or file.suffix in (".csv", ".tsv", ".txt", ".xlsx", ".gz")):
        return name
    table = pymdr.read(file, samples_in="rows")
    rows = match_names(adata.obs_names.tolist(), table.obs_names.tolist())
    if (rows < 0).any():
        raise ValueError(
            f"{file} has no row for {int((rows < 0).sum()):,} of the {adata.n_obs:,} samples, such as "
            f"{adata.obs_names[rows.argmin()]!r}. Its first column must hold their names, and the others their "
            "coordinates."
        )
    key = file.name
    while key in adata.obsm:  # two files of one name
        key += "'"
    adata.obsm[key] = _coordinates(table, file)[rows]
    return key


def _coordinates(table: "AnnData", file: Path) -> "Array":
    """Beside columns of fractions, whole numbers are clusters or counts, and no axes."""
    values = table.X
    is_axis = (values % 1 != 0).any(axis=0)
    if is_axis.sum() < 2 or is_axis.all():
        return values
    print(f"Took the columns {', '.join(table.var_names[is_axis])} of {file.name} as its axes.")
    return values[:, is_axis]
