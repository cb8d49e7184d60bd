"""A GEO accession as data: its files are downloaded once into a cache, and read with their annotation."""

import os
import re
import time
from collections.abc import Iterator
from pathlib import Path

import platformdirs
import requests
from anndata import AnnData

from pymdr._support.machine import can_write_in, spare_cache
from pymdr._support.progress import bar
from pymdr.errors import DownloadError
from pymdr.files import atomic_path, is_whole_gzip
from pymdr.io import download, geo
from pymdr.io.gene_tables import GeneTable, read_gene_file, with_genes
from pymdr.io.grids import rows_in_memory, text_grid
from pymdr.io.messages import blaming, some, warn_and_record
from pymdr.io.options import ReadOptions
from pymdr.io.plain_files import read_plain_file
from pymdr.io.text import TextFile, inspect_text
from pymdr.store.history import add_reading_notes

# Of GEO's and NCBI's many columns, those that say which gene it is.
_USEFUL = {"ID", "Gene title", "Gene symbol", "Gene ID", "GeneID", "Symbol", "Description", "GeneType", "EnsemblGeneID"}

_FILE_SERVER = "https://ftp.ncbi.nlm.nih.gov/geo"
_WEB_SERVER = "https://www.ncbi.nlm.nih.gov/geo"
_GENOME = "GRCh38.p13"  # NCBI counts the reads of human series against it
_TIMEOUTS = (10, 60)  # seconds to connect, and between two parts of the answer
_PAUSES = (0.5, 1.0, 2.0, 4.0)  # seconds between attempts
_LONGEST_PAUSE = 60  # that a server can ask for
_BUSY = (408, 429, 500, 502, 503, 504)
_ABSENT = (404, 410)
_GZIP = b"\x1f\x8b"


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


class _TryAgain(Exception):
    def __init__(self, reason: str, seconds: float = 0) -> None:
        self.reason, self.seconds = reason, seconds


def fetch(accession: str) -> Path:
    """The series matrix of GSE2034, of one platform of a series (GSE3494-GPL96), or the SOFT file of GDS507."""
    accession = accession.upper()
    entry = accession.partition("-")[0]
    if entry.startswith("GSE"):
        folder, name = _folder("series", entry, "matrix"), f"{accession}_series_matrix.txt.gz"
    else:
        folder, name = _folder("datasets", entry, "soft"), f"{entry}.soft.gz"
    file = _cached(folder + name, name)
    if file is None:
        raise ValueError(_why_missing(accession, folder))
    return file


def fetch_platform(platform: str) -> Path | None:
    """GEO's annotation of the probes of a platform such as GPL97, if it has one."""
    platform = platform.upper()
    if not re.fullmatch(r"GPL[0-9]+", platform):  # the name comes from a file, and goes into a path
        return None
    name = f"{platform}.annot.gz"
    return _cached(_folder("platforms", platform, "annot") + name, name)


def fetch_counts(accession: str) -> Path | None:
    """NCBI's read counts for all platforms of a series, if it has made them: Entrez genes by samples."""
    series = accession.upper().partition("-")[0]
    name = f"{series}_raw_counts_{_GENOME}_NCBI.tsv.gz"
    return _cached(f"{_counts_address(name)}&acc={series}", name)


def fetch_counts_annotation() -> Path:
    """The annotation of the genes of `fetch_counts`."""
    name = f"Human.{_GENOME}.annot.tsv.gz"
    file = _cached(_counts_address(name), name)
    if file is None:
        raise DownloadError(f"NCBI has no {name} at {_counts_address(name)}.")
    return file


def _server(usual: str) -> str:
    return (os.environ.get("PYMDR_GEO_URL") or usual).rstrip("/")


def _folder(kind: str, entry: str, part: str) -> str:
    # Entries lie in folders by thousands: GSE2034 in GSE2nnn, GDS507 in GDSnnn.
    return f"{_server(_FILE_SERVER)}/{kind}/{entry[:3]}{entry[3:-3]}nnn/{entry}/{part}/"


def _counts_address(name: str) -> str:
    return f"{_server(_WEB_SERVER)}/download/?type=rnaseq_counts&format=file&file={name}"


def _caches() -> Iterator[Path]:
    if os.environ.get("PYMDR_CACHE_DIR"):
        yield Path(os.environ["PYMDR_CACHE_DIR"]).expanduser()
    yield platformdirs.user_cache_path("pymdr")
    yield spare_cache()


def _cached(address: str, name: str) -> Path | None:
    """None if the server has no such file. Who cannot add to a shared cache still reads it, and adds to their own."""
    for folder in _caches():
        file = folder / name
        try:
            with file.open("rb") as content:
                if content.read(len(_GZIP)) == _GZIP:
                    return file
        except PermissionError:
            continue
        except OSError:
            pass
        if can_write_in(folder):
            return _download(address, file)
    raise DownloadError(f"No cache can take {name}. Set PYMDR_CACHE_DIR to a folder that you can write in.")


def _download(address: str, file: Path) -> Path | None:
    pauses = list(_PAUSES)
    while True:
        try:
            return _attempt(address, file)
        except _TryAgain as failure:
            if not pauses:
                raise DownloadError(f"The download of {address} failed; try again later. {failure.reason}") from None
            time.sleep(max(pauses.pop(0), min(failure.seconds, _LONGEST_PAUSE)))


def _attempt(address: str, file: Path) -> Path | None:
    with _request(address) as response:
        if response.status_code in _ABSENT:
            return None
        _require_success(response, address)
        try:
            with atomic_path(file) as draft:
                _save(response, draft)
                _require_whole_table(draft, address)
                draft.chmod(0o644)  # the data are public, and a shared cache has other users
        except PermissionError:
            if not file.is_file():  # else another user of the cache was quicker
                raise
    return file


def _request(address: str) -> requests.Response:
    try:
        return requests.get(address, stream=True, timeout=_TIMEOUTS, headers={"Accept-Encoding": "identity"})
    except requests.ReadTimeout:
        raise _TryAgain("The server does not answer.") from None
    except requests.exceptions.SSLError as error:
        raise DownloadError(
            f"No secure connection to {address}. Behind a proxy, name its certificate in REQUESTS_CA_BUNDLE."
        ) from error
    except requests.RequestException as error:
        if "Connection aborted" in str(error):
            raise _TryAgain("The server broke the connection off.") from None
        raise DownloadError(
            f"Cannot reach {address}. Is this machine offline, or does it need a proxy? "
            "You can download the file elsewhere and read it from here."
        ) from error


def _require_success(response: requests.Response, address: str) -> None:
    answer = f"{response.status_code} {response.reason}"
    if response.status_code in _BUSY:
        asked = response.headers.get("Retry-After", "")
        raise _TryAgain(f"The server is busy ({answer}).", int(asked) if asked.isdecimal() else 0)
    if response.status_code != 200:
        raise DownloadError(f"The server refused {address} ({answer}). A proxy or firewall may be in the way.")


def _save(response: requests.Response, draft: Path) -> None:
    length = response.headers.get("Content-Length", "")
    total = int(length) if length.isdecimal() else None
    with draft.open("wb") as content, bar(draft.name, total=total, at_once=True, in_bytes=True) as progress:
        try:
            for part in response.iter_content(2**16):
                progress.update(content.write(part))
        except requests.RequestException:
            raise _TryAgain("The transfer broke off.") from None


def _require_whole_table(draft: Path, address: str) -> None:
    """A server may end a transfer early, or send an error page, and call it a success. gzip's checksum tells."""
    with draft.open("rb") as content:
        start = content.read(len(_GZIP))
    if not start:
        raise _TryAgain("The answer was empty.")
    if start != _GZIP:
        raise DownloadError(
            f"{address} answered with a web page instead of the file. A login page of your network, or maintenance "
            "at NCBI, may be the cause."
        )
    if not is_whole_gzip(draft):
        raise _TryAgain("The file arrived incomplete.")


def _why_missing(accession: str, folder: str) -> str:
    try:
        listing = requests.get(folder, timeout=_TIMEOUTS)
        choices = set(re.findall(r"(GSE\d+(?:-GPL\d+)?)_series_matrix", listing.text)) if listing.ok else set()
    except requests.RequestException:
        choices = set()
    if choices:
        return f"{accession} has one table for each platform. Name one of: {', '.join(sorted(choices))}."
    return f"GEO has no {accession} at {folder}. Is the accession right, and public?"
