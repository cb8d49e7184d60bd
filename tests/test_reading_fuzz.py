"""Damaged and hostile files give a result or a clear error. PYMDR_FUZZ=20000 tries that many of each format."""

import bz2
import gzip
import io
import lzma
import os
import random
import subprocess
import sys
import warnings
import zipfile
from pathlib import Path

import openpyxl
import pytest
from test_reading import CLEAN, SERIES
from test_reading_formats import GTF, MAP, PLATFORM, TOOLS
from test_reading_pipelines import COUNTS, FAMILIES, LOGS, SHEET, P, families

import pymdr
from pymdr.errors import PymdrWarning

ROUNDS = int(os.environ.get("PYMDR_FUZZ", "10"))
SMALL = LOGS.iloc[:12, :4]
SEEDS = {
    "data.csv": CLEAN,
    "statistics.tsv": "# title\n" + SMALL.assign(padj=P[:12], odd=P[:12], name="x").to_csv(sep="\t") + "Total\t1\t2\t3\t4\t5\t6\t\n",
    "families.csv": families(**FAMILIES["MAS5"]).iloc[:12, :6].to_csv(),
    "headers.txt": "\ts1\t\ts2\t\ngene\tcount\ttpm\tcount\ttpm\nclass\ta\ta\tb\tb\n" + SMALL.to_csv(sep="\t", header=False),
    "series.txt": SERIES.format("p1\t1\t2\np2\t3\tnull\n"),
    "data.soft": "^DATASET = GDS1\n^SUBSET = a\n!subset_description = x\n!subset_sample_id = GSM1\n!subset_type = k\n!dataset_table_begin\nID_REF\tIDENTIFIER\tGSM1\np\tq\t5\n!dataset_table_end\n",
    "data.gct": "#1.3\n2\t2\t1\t1\nid\tsize\ta\tb\ndose\t-666\t1\t5\ng\t1\t2\t7.1\nh\t3\t8\t8.4\n",
    "data.res": "Description\tAccession\ta\t\tb\n\tx\t\ty\n2\nd\tg\t1\tP\t2\tA\ne\th\t3\tM\t4\tP\n",
    "data.cls": "3 2 1\n# a b\n0 1 0\n",
    "numeric.cls": "#numeric\n#dose\n1 2 3\n",
    "data.mtx": "%%MatrixMarket matrix coordinate real general\n3 2 2\n1 2 1.5\n3 1 4\n",
    "samples.csv": SHEET[:4].assign(lane=1).to_csv() + "5,s01,ctl,2\n",
    "genes.csv": MAP[:12].to_csv(index=False),
    "genes.gtf": GTF[:500],
    "genes.annot": PLATFORM.replace("p1", "GX001"),
    **{f"one{i}.txt": "".join(make(COUNTS["s01"].to_numpy()).splitlines(True)[:8]) for i, make in enumerate(list(TOOLS.values())[2:6])},
}  # fmt: skip
PIECES = [*(bytes([byte]) for byte in b'\t\n\r,;"# .-0e\x00\xff!^*:'), b"NA", b"inf", b"1e999", b"9" * 30, "²٣é".encode(), b"class", b"\n\n"]  # fmt: skip
# What these modules raise by themselves is worded for a user. Any other place of origin is an accident.
OURS = str(Path(pymdr.__file__).parent)


def mutated(content, rng):
    for _ in range(rng.randint(1, 3)):
        place, lines, kind = rng.randrange(len(content) + 1), content.split(b"\n"), rng.randrange(6)
        if kind < 3:
            content = content[:place] + rng.choice([b"", rng.choice(PIECES), rng.choice(PIECES)]) + content[place + rng.choice([0, 1, 1, 8]) :]  # fmt: skip
        elif kind == 3:
            content = content[:place]
        else:
            line = lines.pop(rng.randrange(len(lines)))
            for _ in range(rng.randrange(3)):
                lines.insert(rng.randrange(len(lines) + 1), line)
            content = b"\n".join(lines)
    return content


def is_deliberate(error):
    """Raised by a `raise` of ours, through however many others that put the file's name before it."""
    while str(error).startswith("Cannot read") and error.__cause__:
        error = error.__cause__
    trace = error.__traceback__
    while trace.tb_next:
        trace = trace.tb_next
    code = trace.tb_frame.f_code
    return code.co_filename.startswith(OURS) and "raise " in Path(code.co_filename).read_text("utf-8").splitlines()[trace.tb_lineno - 1]  # fmt: skip


@pytest.mark.parametrize("name", SEEDS)
def test_a_damaged_file_gives_a_result_or_a_clear_error(name, tmp_path):
    rng, path, data = random.Random(name), tmp_path / name, tmp_path / "clean.csv"
    SMALL.to_csv(data)
    for _ in range(ROUNDS):
        path.write_bytes(content := mutated(SEEDS[name].encode(), rng))
        role = name.partition(".")[0]
        arguments = {"path": data, role: path} if role in ("samples", "genes") else {"path": [path] if role.startswith("one") else path}  # fmt: skip
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", PymdrWarning)
            try:
                assert pymdr.read(**arguments, verbose=False).obs_names.inferred_type in ("string", "empty"), content
            except Exception as error:
                if not (isinstance(error, ValueError) and is_deliberate(error)):
                    raise AssertionError(content) from error


def workbook_with(path, sheet, strings=b""):
    book, plain = openpyxl.Workbook(), io.BytesIO()
    book.active.append(["x"])
    book.save(plain)
    with zipfile.ZipFile(plain) as source, zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED, compresslevel=3) as target:
        for name in source.namelist():
            content = source.read(name).replace(b"</sheetData>", sheet + b"</sheetData>")
            target.writestr(name, content.replace(b"</sst>", strings + b"</sst>"))


@pytest.mark.skipif(sys.platform != "linux", reason="caps memory as Linux does")
def test_every_container_is_refused_under_a_cap_on_memory_and_time(tmp_path):
    lines, header = (b"0" * 999 + b"\n") * 4000, b"%%MatrixMarket matrix coordinate real general\n"
    for name, content in {
        "lines.csv.bz2": bz2.compress(lines, 1) * 900,
        "lines.csv.xz": lzma.compress(lines, preset=0) * 900,
        "commas.csv.gz": gzip.compress(b"a," * 10**7 + b"\n", 1) * 30,
        "zeros.rds": gzip.compress(bytes(10**7)) * 900,
        "claim.mtx": header + b"1000000 1000000 100000000000\n1 1 1\n",
        "tail.mtx.gz": gzip.compress(header + b"2 2 1\n1 1 1\n") + gzip.compress(b" " * 10**7) * 900,
    }.items():
        (tmp_path / name).write_bytes(content)
    workbook_with(tmp_path / "repeats.xlsx", b"<row><c><v>0</v></c></row>" * 10**6)
    workbook_with(
        tmp_path / "wide.xlsx", b"".join(b'<row r="%d"><c r="XFD%d"/></row>' % (r, r) for r in range(2, 9999))
    )
    workbook_with(tmp_path / "long.xlsx", b'<row r="2000000000"><c><v>0</v></c></row>')
    code = """if True:
        import pathlib, resource, psutil, openpyxl, scipy.io, pymdr.io.formats
        resource.setrlimit(resource.RLIMIT_AS, (psutil.Process().memory_info().vms + 3 * 10**8,) * 2)
        resource.setrlimit(resource.RLIMIT_CPU, (60, 60))
        for path in pathlib.Path().iterdir():
            try:
                pymdr.read(path)
            except pymdr.errors.TooLargeError as error:
                print(path if isinstance(error.__cause__, pymdr.errors.TooLargeError) else "")"""
    refused = subprocess.check_output([sys.executable, "-c", code], cwd=tmp_path, text=True).split()
    assert sorted(refused) == sorted(path.name for path in tmp_path.iterdir())
