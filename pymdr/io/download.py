"""GEO accessions, downloaded once into a cache."""

import logging
import os
import re
from pathlib import Path

import pooch
import requests

from pymdr._support.caches import can_write_in, spare_cache
from pymdr.io.text import inspect_text

_GEO = "https://ftp.ncbi.nlm.nih.gov/geo"
_TIMEOUT = 60


def fetch(accession: str) -> Path:
    """The series matrix of GSE2034, of one platform of a series (GSE3494-GPL96), or the SOFT file of GDS507."""
    accession = accession.upper()
    entry = accession.partition("-")[0]
    # Entries lie in folders by thousands: GSE2034 in GSE2nnn, GDS507 in GDSnnn.
    place = f"{entry[:3]}{entry[3:-3]}nnn/{entry}"
    is_series, base = entry.startswith("GSE"), os.environ.get("PYMDR_GEO_URL", _GEO).rstrip("/")
    folder = f"{base}/series/{place}/matrix/" if is_series else f"{base}/datasets/{place}/soft/"
    name = f"{accession}_series_matrix.txt.gz" if is_series else f"{entry}.soft.gz"
    file = Path(os.environ.get("PYMDR_CACHE_DIR") or pooch.os_cache("pymdr")) / name
    if file.exists():
        return file
    if not os.environ.get("PYMDR_CACHE_DIR") and not can_write_in(file.parent):
        file = spare_cache() / name
    logger = pooch.get_logger()
    level = logger.level
    logger.setLevel(logging.WARNING)
    try:
        pooch.retrieve(folder + name, None, name, file.parent, downloader=pooch.HTTPDownloader(True, timeout=_TIMEOUT))
        inspect_text(file)  # a server may end a transfer early without saying so
    except (requests.RequestException, ValueError) as error:
        file.unlink(missing_ok=True)
        if getattr(getattr(error, "response", None), "status_code", None) == 404:
            raise ValueError(_why_missing(accession, folder)) from error
        raise ValueError(f"The download of {folder}{name} failed; try again. {error}") from error
    finally:
        logger.setLevel(level)
    return file


def _why_missing(accession: str, folder: str) -> str:
    listing = requests.get(folder, timeout=_TIMEOUT)
    if choices := sorted(set(re.findall(r"(GSE\d+(?:-GPL\d+)?)_series_matrix", listing.text))) if listing.ok else []:
        return f"{accession} has one table for each platform. Name one of: {', '.join(choices)}."
    return f"GEO has no {accession} at {folder}. Is the accession right, and public?"
