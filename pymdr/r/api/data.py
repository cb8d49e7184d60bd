"""Files and bundled data in R."""

from dataclasses import replace
from pathlib import Path

import pymdr
from pymdr._support.checks import as_list, flag, one_of
from pymdr._support.options import call, make
from pymdr.errors import OptionError
from pymdr.files import atomic_path
from pymdr.io.options import ReadOptions, TableFile
from pymdr.io.r.values import Borrowed, RValue, Simple, text
from pymdr.r import R_CLASSES, from_anndata
from pymdr.r.api import declaration as shared
from pymdr.r.api.declaration import Argument, arguments_of, given_options, r_function, r_literal
from pymdr.r.api.values import file_name

_CLASSES = ", ".join(f"`{r_literal(name)}`" for name in R_CLASSES)
_AS = Argument(
    "as",
    f"The class to return: {_CLASSES}. By default the class "
    "that the file was written from, else SingleCellExperiment, which can hold the most.",
    "NULL",
    "r_class",
)
_AS_EXPRESSION_SET = Argument("as", "The class to return, as in `readAnnData`.", '"ExpressionSet"', "r_class")
_ROUND_TRIP = """file <- tempfile(fileext = ".h5ad")
writeAnnData(generateData(10, 300)$data, file)
dim(readAnnData(file, as = "matrix"))"""


def _with_tables(argument: Argument) -> Argument:
    declared = ReadOptions.declared().get(argument.name)
    return replace(argument, is_object=declared is not None and isinstance(declared.kind, TableFile))


def _source(file: RValue) -> str | list[str] | dict[str, str]:
    paths = [file_name(path, "file") for path in as_list(file.simple())]
    if "names" not in file.attrs:
        return paths[0] if len(paths) == 1 else paths
    names = file.attr("names")
    if len(set(filter(None, names))) < len(paths):
        raise OptionError("file", "must have a different name for each sample, or no names.")
    return paths[0] if len(paths) == 1 else dict(zip(names, paths, strict=True))


def _table(value: RValue) -> object:
    """A file's name or a data frame. R's row numbers are no names, and must not join by position."""
    from pymdr.r.api.annotated import python_table, python_value  # here, for the start-up time

    if "row.names" in value.attrs and value.attrs["row.names"].type == "integer":
        return python_table(value).reset_index(drop=True)
    return python_value(value)


@r_function(
    "readAnnData",
    "Read an h5ad file",
    "Reads AnnData into a Bioconductor container. One warning names whatever cannot be carried over.",
    Argument("file", "The file to read."),
    _AS,
    Argument(
        "for_scater",
        "Use the names that scater looks for: `logcounts` or `counts` for X, and `PCA`, `UMAP` and `TSNE`.",
        "FALSE",
    ),
    value="A container with genes in rows, or a matrix or data frame with samples in rows.",
    examples=_ROUND_TRIP,
)
def read_anndata(file: Simple, r_class: str | None, for_scater: Simple) -> RValue:
    # Imported here for the start-up time.
    from pymdr.io.formats import read_anndata_file
    from pymdr.io.r.containers import rename_for_scater

    adata = read_anndata_file(file_name(file, "file"))
    if flag("for_scater", for_scater):
        rename_for_scater(adata)
    return Borrowed(from_anndata(adata, r_class))


@r_function(
    "readExpression",
    "Read an expression table",
    "Reads a table (also compressed, or in a workbook), the output of a counter or quantifier, or a GEO, GenePattern, "
    "10x or R file, with its annotation. It prints what it set aside and joined. A GEO accession is downloaded once.",
    Argument(
        "file",
        "The file to read, or a GEO accession. Or one file for each sample: their folder, or a vector of them, whose "
        "names become the samples'.",
        is_object=True,
    ),
    *map(_with_tables, arguments_of(ReadOptions, ("samples", _AS_EXPRESSION_SET))),
    value="A container with genes in rows, or a matrix or data frame with samples in rows.",
    examples="""file <- tempfile(fileext = ".csv")
write.csv(t(generateData(10, 300)$data), file)
dim(readExpression(file, as = "matrix"))""",
)
def read_expression(file: RValue, r_class: str | None, **given: object) -> RValue:
    # Imported here for the start-up time.
    from pymdr.io.formats import name_of
    from pymdr.io.messages import what_was_read
    from pymdr.store.history import READING_KEY

    tables = {name: _table(value) for name, value in given.items() if isinstance(value, RValue)}
    options = make(ReadOptions, {**given_options({**given, **tables}, ReadOptions), "verbose": False})
    source = _source(file)
    adata = call(pymdr.read, source, options)
    print(what_was_read(name_of(source), adata))
    if r_class in ("matrix", "data.frame"):  # which have no place for it
        adata.uns.pop(READING_KEY, None)
    return Borrowed(from_anndata(adata, r_class))


@r_function(
    "writeAnnData",
    "Write an h5ad file",
    "Writes AnnData for Python. An existing file is replaced only when the new one is complete. One warning names "
    "whatever cannot be carried over.",
    shared.X,
    Argument("file", "The file to write."),
    Argument(
        "assay",
        "The assay that becomes X; the others become layers. By default `exprs`, else `logcounts`, else the first.",
        "NULL",
    ),
    value="`file`, invisibly.",
    examples=_ROUND_TRIP,
    invisible=True,
)
def write_anndata(x: RValue, file: Simple, assay: str | None) -> RValue:
    from pymdr.io.h5ad import write_h5ad  # here, for the start-up time

    name = file_name(file, "file")
    with atomic_path(Path(name)) as draft:
        write_h5ad(pymdr.r.to_anndata(x.to_sexp(), assay), draft)
    return text(name)


@r_function(
    "datasetDR",
    "Bundled data",
    '`"golub"` has 38 leukaemias by 3,051 genes (Golub et al. 1999), and `"all_leukemia"` 128 by 12,625 (Chiaretti '
    "et al. 2004). Both are on a log scale, with the classes in the sample column `class`.",
    Argument("name", '`"golub"` or `"all_leukemia"`.', '"golub"'),
    _AS_EXPRESSION_SET,
    value="A container with genes in rows.",
    examples=shared.IN_CONTAINER.format("  table(x$class)"),
)
def dataset_dr(name: Simple, r_class: str | None) -> RValue:
    return Borrowed(from_anndata(pymdr.datasets.BUNDLED[one_of("name", name, pymdr.datasets.BUNDLED)](), r_class))
