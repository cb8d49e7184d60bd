"""Files, bundled data and preprocessing in R."""

from pathlib import Path
from typing import Any

import pymdr
from pymdr._support.checks import one_of
from pymdr.io.r.values import Borrowed, RValue, text
from pymdr.r import R_CLASSES, from_anndata
from pymdr.r.api import declaration as shared
from pymdr.r.api.declaration import Argument, r_function
from pymdr.r.api.values import file_name

_AS = Argument(
    "as",
    f"The class to return: {', '.join(f'`{chr(34)}{name}{chr(34)}`' for name in R_CLASSES)}. By default the class "
    "that the file was written from, else SingleCellExperiment, which can hold the most.",
    "NULL",
    "r_class",
)
_ROUND_TRIP = """file <- tempfile(fileext = ".h5ad")
writeAnnData(generateData(10, 300)$data, file)
dim(readAnnData(file, as = "matrix"))"""


@r_function(
    "readAnnData",
    "Read an h5ad file",
    "Reads AnnData into a Bioconductor container. One warning names whatever cannot be carried over.",
    Argument("file", "The file to read."),
    _AS,
    value="A container with genes in rows, or a matrix or data frame with samples in rows.",
    examples=_ROUND_TRIP,
)
def read_anndata(file: Any, r_class: Any) -> RValue:
    from pymdr.io.formats import read_anndata_file

    return Borrowed(from_anndata(read_anndata_file(file_name(file, "file")), r_class))


@r_function(
    "readExpression",
    "Read an expression table",
    "Reads CSV or TSV (also compressed), xlsx, a GEO series matrix or GDS SOFT file, GCT, RES or featureCounts "
    "output, with its sample annotation. A GEO accession is downloaded once.",
    Argument("file", "The file to read, or a GEO accession."),
    Argument(
        "samples",
        "A table of the samples, as a file or a data frame, joined by name; or a CLS file.",
        "NULL",
        is_object=True,
    ),
    Argument("as", "The class to return, as in `readAnnData`.", '"ExpressionSet"', "r_class"),
    Argument("samples_in", '`"columns"` or `"rows"`. By default the names in `samples` decide, else columns.', "NULL"),
    Argument("sheet", "The worksheet, if several hold a matrix.", "NULL"),
    Argument("decimal", '`"."` or `","`, if the values leave it in doubt.', "NULL"),
    Argument("annotations", "Columns that annotate although they hold numbers.", "NULL"),
    value="A container with genes in rows, or a matrix or data frame with samples in rows.",
    examples="""file <- tempfile(fileext = ".csv")
write.csv(t(generateData(10, 300)$data), file)
dim(readExpression(file, as = "matrix"))""",
)
def read_expression(file: Any, samples: RValue, r_class: Any, annotations: Any, **options: Any) -> RValue:
    from pymdr.io.sample_tables import join_note
    from pymdr.r.api.annotated import python_value

    table = python_value(samples)
    if samples.attrs.get("row.names", samples).type == "integer":  # row numbers must not join by position
        table = table.reset_index(drop=True)
    adata = pymdr.read(file_name(file, "file"), table, annotations=annotations or (), **options)
    print(f"Read {adata.n_obs} samples x {adata.n_vars} genes")
    if table is not None and (note := join_note(adata)):
        print(note)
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
def write_anndata(x: RValue, file: Any, assay: Any) -> RValue:
    from pymdr.files import atomic_path
    from pymdr.io.h5ad import write_h5ad

    with atomic_path(Path(file_name(file, "file"))) as draft:
        write_h5ad(pymdr.r.to_anndata(x.to_sexp(), assay), draft)
    return text(file)


@r_function(
    "datasetDR",
    "Bundled data",
    '`"golub"` has 38 leukaemias by 3,051 genes (Golub et al. 1999), and `"all_leukemia"` 128 by 12,625 (Chiaretti '
    "et al. 2004). Both are on a log scale, with the classes in the sample column `class`.",
    Argument("name", '`"golub"` or `"all_leukemia"`.', '"golub"'),
    Argument("as", "The class to return, as in `readAnnData`.", '"ExpressionSet"', "r_class"),
    value="A container with genes in rows.",
    examples=shared.IN_CONTAINER.format("  table(x$class)"),
)
def dataset_dr(name: Any, r_class: Any) -> RValue:
    return Borrowed(from_anndata(pymdr.datasets.BUNDLED[one_of("name", name, pymdr.datasets.BUNDLED)](), r_class))
