"""Reading a 54,675 x 461 table against pandas.read_csv, and a folder of 1,000 samples against 100. Linux only."""

import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
import pyarrow.csv
from timing import expression_like, in_turns, seconds, verdict

import pymdr

PEAK = """import sys, pymdr.io.formats, psutil
before = psutil.Process().memory_info().rss
adata = pymdr.read(sys.argv[1], verbose=False)
peak = next(int(line.split()[1]) for line in open("/proc/self/status") if line.startswith("VmHWM"))
print((1024 * peak - before) / adata.X.nbytes)"""


def read(path: Path | list[Path]) -> None:
    pymdr.read(path, verbose=False)


def one_table(folder: Path) -> None:
    X, _ = expression_like()
    whole, tenth = folder / "whole.csv", folder / "tenth.csv"
    for kind, values in (("counts", (2**X).astype(int)), ("4 decimals", X.round(4)), ("15 decimals", X.round(15))):
        table = pd.DataFrame(values.T).add_prefix("s").rename(index="g{}".format).reset_index(names="gene")
        for path, rows in ((whole, table), (tenth, table[: len(table) // 10])):
            pyarrow.csv.write_csv(pyarrow.Table.from_pandas(rows), path)
        ours, theirs = in_turns(lambda: read(whole), lambda: pd.read_csv(whole, index_col=0), repeats=3)
        growth = ours / seconds(lambda: read(tenth), 3)
        memory = float(subprocess.check_output([sys.executable, "-c", PEAK, whole]))
        print(
            f"{kind}: {ours:.1f} s = {ours / theirs:.2f} x pandas, peak {memory:.1f} x the matrix, "
            f"{growth:.1f} x the time of a tenth: {verdict(ours <= 1.2 * theirs and memory < 3 and growth <= 12)}"
        )


def one_file_for_each_sample(folder: Path) -> None:
    counts = np.random.default_rng(0).poisson(50, 20_000)
    rows = "".join(f"ENST{row:011}\t900\t750.5\t{count / 7:.6f}\t{count:.3f}\n" for row, count in enumerate(counts))
    (folder / "quant.sf").write_text("Name\tLength\tEffectiveLength\tTPM\tNumReads\n" + rows)
    for n_samples in (100, 1000):
        for sample in range(n_samples):
            (home := folder / str(n_samples) / f"s{sample}").mkdir(parents=True)
            (home / "quant.sf").hardlink_to(folder / "quant.sf")
    few, many = seconds(lambda: read(folder / "100"), 2), seconds(lambda: read(folder / "1000"), 1)
    print(
        f"1,000 Salmon files of 20,000 rows: {many:.1f} s = {many / few:.1f} x 100 files: {verdict(many <= 11 * few)}"
    )


for measure in (one_table, one_file_for_each_sample):
    with TemporaryDirectory() as scratch:
        measure(Path(scratch))
