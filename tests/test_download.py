"""GEO accessions, against a local server with GEO's layout."""

import gzip
import os
import socket
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from types import SimpleNamespace
from urllib.parse import parse_qs, urlsplit

import pytest
from test_reading import SERIES

import pymdr
from pymdr.errors import DownloadError
from pymdr.io import download


@pytest.fixture
def geo(tmp_path, monkeypatch):
    series = SERIES.format("p1\t1\t2\n")
    files = {
        "series/GSE2nnn/GSE2034/matrix/GSE2034_series_matrix.txt.gz": series,
        "series/GSEnnn/GSE12/matrix/GSE12-GPL1_series_matrix.txt.gz": series,
        "series/GSEnnn/GSE12/matrix/GSE12-GPL2_series_matrix.txt.gz": SERIES.format("p2\t3\t4\n"),
        "datasets/GDSnnn/GDS507/soft/GDS507.soft.gz": "^DATASET = GDS507\n!dataset_table_begin\nID_REF\tGSM1\np3\t5\n!dataset_table_end\n",
    }

    def put(name, text):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_bytes(gzip.compress(text.encode()))

    for name, text in files.items():
        put(name, text)

    class Handler(SimpleHTTPRequestHandler):
        def do_GET(self):
            server.requests.append(self.path)
            if self.path.startswith("/download/?"):
                self.path = "/download/" + parse_qs(urlsplit(self.path).query)["file"][0]
            if not server.faults:
                return super().do_GET()
            fault, content = server.faults.pop(0), Path(self.translate_path(self.path)).read_bytes()
            if fault == "no answer":
                return None
            self.send_response(fault if isinstance(fault, int) else 200)
            if fault == 429:
                self.send_header("Retry-After", "7")
            if fault == "cut, with a length":
                self.send_header("Content-Length", str(len(content)))
            self.end_headers()
            self.wfile.write(content[:40] if str(fault).startswith("cut") else b"<html>Sorry</html>")

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), partial(Handler, directory=tmp_path)) as server:
        server.requests, server.faults, server.pauses, server.put = [], [], [], put
        monkeypatch.setattr(download, "time", SimpleNamespace(sleep=server.pauses.append))
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        monkeypatch.setenv("PYMDR_GEO_URL", f"http://127.0.0.1:{server.server_port}")
        monkeypatch.setenv("PYMDR_CACHE_DIR", str(tmp_path / "cache"))
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        yield server
        server.shutdown()


def test_an_accession_is_downloaded_once(geo):
    assert pymdr.read("GSE2034").obs["age"].tolist() == pymdr.read("gse2034").obs["age"].tolist() == [31, 40]
    assert sum("series_matrix" in path for path in geo.requests) == 1
    assert pymdr.read("GDS507").X.tolist() == [[5]]


def test_a_series_with_several_platforms_needs_a_choice(geo):
    with pytest.raises(ValueError, match="Name one of: GSE12-GPL1, GSE12-GPL2"):
        pymdr.read("GSE12")
    assert pymdr.read("GSE12-GPL2").var_names.tolist() == ["p2"]


def test_a_missing_accession_is_named(geo):
    with pytest.raises(ValueError, match=r"GEO has no GSE123456 at .*/series/GSE123nnn/"):
        pymdr.read("GSE123456")


@pytest.mark.parametrize(
    ("fault", "message", "attempts"),
    [
        ("cut, with a length", "failed; try again", 5),
        ("cut", "failed; try again", 5),
        ("no answer", "failed; try again", 5),
        (503, "busy .503", 5),
        (403, "refused .*403", 1),
        ("page", "web page", 1),
    ],
)
def test_a_failure_is_named_and_never_cached(geo, fault, message, attempts, tmp_path):
    geo.faults = [fault] * attempts
    with pytest.raises(DownloadError, match=message):
        pymdr.read("GSE2034")
    assert list((tmp_path / "cache").iterdir()) == [] and len(geo.requests) == attempts
    assert pymdr.read("GSE2034").shape == (2, 1)


def test_a_busy_server_is_asked_again_after_growing_pauses(geo):
    geo.faults = [503, "cut", 429, 502]
    assert pymdr.read("GSE2034").shape == (2, 1)
    assert geo.pauses == [0.5, 1, 7, 4]


def test_offline_is_told_from_a_missing_accession(geo, monkeypatch):
    cached = download.fetch("GSE2034")
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        monkeypatch.setenv("PYMDR_GEO_URL", f"http://127.0.0.1:{deaf.getsockname()[1]}")
        assert download.fetch("GSE2034") == cached
        with pytest.raises(DownloadError, match="offline"):
            download.fetch("GDS507")


def test_an_error_page_in_the_cache_is_replaced(geo):
    download.fetch("GSE2034").write_text("<html>Sorry</html>")
    assert pymdr.read("GSE2034").shape == (2, 1)


def test_a_shared_cache_serves_all_its_users(geo, tmp_path, monkeypatch):
    before = os.umask(0o077)
    try:
        shared = download.fetch("GSE2034")
    finally:
        os.umask(before)
    assert shared.stat().st_mode & 0o444 == 0o444
    monkeypatch.setattr(download.platformdirs, "user_cache_path", lambda name: tmp_path)
    monkeypatch.setattr(download, "can_write_in", lambda folder: folder != shared.parent)
    assert download.fetch("GSE2034") == shared and download.fetch("GDS507").parent == tmp_path


def test_annotations_and_counts_are_fetched_where_they_exist(geo):
    geo.put("platforms/GPL1nnn/GPL1261/annot/GPL1261.annot.gz", "probes")
    geo.put("download/GSE12_raw_counts_GRCh38.p13_NCBI.tsv.gz", "counts")
    geo.put("download/Human.GRCh38.p13.annot.tsv.gz", "genes")
    files = [
        download.fetch_platform("GPL1261"),
        download.fetch_counts("GSE12-GPL2"),
        download.fetch_counts_annotation(),
    ]
    assert [gzip.decompress(file.read_bytes()) for file in files] == [b"probes", b"counts", b"genes"]
    assert parse_qs(urlsplit(geo.requests[1]).query)["acc"] == ["GSE12"]
    assert download.fetch_platform("GPL2") is download.fetch_platform("../x") is download.fetch_counts("GSE3") is None
