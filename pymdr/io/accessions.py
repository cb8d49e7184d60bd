"""A GEO accession as data: the values, the samples' annotation and the genes' symbols."""

from anndata import AnnData

from pymdr.errors import DownloadError
from pymdr.io import download, geo
from pymdr.io.gene_tables import GeneTable, read_gene_file, with_genes
from pymdr.io.grids import rows_in_memory, text_grid
from pymdr.io.messages import blaming, some, warn_and_record
from pymdr.io.options import ReadOptions
from pymdr.io.plain_files import read_plain_file
from pymdr.io.text import TextFile, inspect_text
from pymdr.store.reading import add_reading_notes

# Of GEO's and NCBI's many columns, those that say which gene it is.
_USEFUL = {"ID", "Gene title", "Gene symbol", "Gene ID", "GeneID", "Symbol", "Description", "GeneType", "EnsemblGeneID"}


def read_accession(accession: str, options: ReadOptions) -> AnnData:
    path = download.fetch(accession)
    with blaming(path):
        file = inspect_text(path)
        try:
            adata, is_counted = read_plain_file(path, options, None), False
        except geo.EmptySeriesError as empty:
            adata, is_counted = _read_counts(accession, file, empty), True
    if options.genes is not None:
        return adata
    try:
        return _with_ncbi_genes(adata) if is_counted else _with_platform(adata, file)
    except ValueError as error:  # the values are there, and need no symbols
        add_reading_notes(adata, f"The genes have no symbols from GEO. {error} A gene table can supply them.")
        return adata


def _read_counts(accession: str, series: TextFile, empty: geo.EmptySeriesError) -> AnnData:
    try:
        path = download.fetch_counts(accession)
    except DownloadError as error:
        raise ValueError(f"{empty} NCBI may have counts, but they could not be fetched: {error}") from error
    if path is None:
        raise empty
    samples = geo.series_annotation(series)
    with blaming(path):
        counts = read_plain_file(path, ReadOptions(columns="GSM*"), None)
    # The counts cover all platforms of the series, but only the samples that passed NCBI's checks.
    has_counts = samples.index.isin(counts.obs_names)
    if not has_counts.any():
        raise empty
    kept = samples[has_counts].copy()
    adata = AnnData(counts[kept.index].X.copy(), kept, counts.var, uns={"title": geo.series_title(series) or accession})
    add_reading_notes(adata, "The series has no table of its own, so these are the read counts that NCBI made for it.")
    if not has_counts.all():
        warn_and_record(adata, f"NCBI has no counts for {some(samples.index[~has_counts])} of the series.")
    return adata


def _useful(genes: GeneTable) -> GeneTable:
    names = [name for name in genes.keys if name in _USEFUL]
    return GeneTable(genes.table[names], {name: genes.keys[name] for name in names}) if len(names) > 1 else genes


def _with_ncbi_genes(adata: AnnData) -> AnnData:
    grid = text_grid(inspect_text(download.fetch_counts_annotation()), "\t", has_quoting=False)
    header, *rows = rows_in_memory(grid, 0)
    return with_genes(adata, _useful(GeneTable.from_rows(header[1], rows)), source="NCBI's gene annotation")


def _with_platform(adata: AnnData, file: TextFile) -> AnnData:
    platforms = geo.platforms_of(file)
    if len(platforms) != 1:
        return adata
    path = download.fetch_platform(platforms[0])
    if path is None:
        raise ValueError(f"GEO has no annotation file for {platforms[0]}.")
    return with_genes(adata, _useful(read_gene_file(path)), source=f"GEO's annotation of {platforms[0]}")
