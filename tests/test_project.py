"""The project's promises: its examples run, its architecture holds, and stored results open."""

import gzip
import os
import pkgutil
import re
import shlex
import shutil
import subprocess
import sys
from graphlib import TopologicalSorter
from pathlib import Path

import grimp
import numpy as np
import pandas as pd
import pytest
from helpers import METHODS, ROOT, assert_close, classes, require_startable_python

import pymdr
from pymdr.cli import build_parser, main
from pymdr.io.r.session import find_rscript
from pymdr.r.install import install_r_package

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def examples(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text("utf-8"), re.MULTILINE | re.DOTALL)


def pages_with(language):
    return pytest.mark.parametrize("page", [p for p in PAGES if examples(p, language)], ids=lambda page: page.name)


@pytest.fixture(autouse=True)
def in_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def run_r(code, **variables):
    require_startable_python()
    variables = {**os.environ, "RETICULATE_PYTHON": sys.executable, "R_SESSION_INITIALIZED": "", **variables}
    done = subprocess.run([find_rscript(), "-"], input=code, env=variables, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout


@pytest.mark.filterwarnings("ignore:.*non-interactive", "ignore::pymdr.errors.DisconnectedGraphWarning")
@pages_with("python")
def test_python_examples_run(page):
    exec("\n".join(examples(page, "python")), namespace := {})
    assert {"adata", "reference", "cells", "METHOD"} & set(namespace)


def write_the_readers_files(args):
    """Counts with a clear effect, under the file and column names that an example command uses."""
    adata = classes((6, 6), p=120)
    counts = pd.DataFrame(np.random.default_rng(0).poisson(99 * np.exp(adata.X)), adata.obs_names, adata.var_names).T
    labels = adata.obs["class"].rename(getattr(args, "labels", None) or "class")
    if "series_matrix" in args.data:
        header = {
            "!Sample_geo_accession": labels.index,
            "!Sample_characteristics_ch1": [f"{labels.name}: {label}" for label in labels],
        }
        text = "".join("\t".join([name, *cells]) + "\n" for name, cells in header.items())
        table = counts.to_csv(sep="\t", index_label="ID_REF")
        with gzip.open(args.data, "wt") as file:
            file.write(
                f"!Series_title\tAn example\n{text}!series_matrix_table_begin\n{table}!series_matrix_table_end\n"
            )
    else:
        counts.to_csv(args.data)
    if args.samples:
        labels.to_csv(args.samples)


@pages_with("sh")
def test_shell_examples_run(page):
    commands = [shlex.split(line, comments=True) for block in examples(page, "sh") for line in block.splitlines()]
    for program, *arguments in filter(None, commands):
        if program == "make":
            assert f"\n{arguments[0]}:" in (ROOT / "Makefile").read_text()
            continue
        assert program == "pymdr", "this test cannot check the command"
        args = build_parser().parse_args(arguments)
        if arguments[0] == "install-r":  # it would change the machine
            continue
        if "." in getattr(args, "data", "") and (args.samples or not Path(args.data).exists()):
            write_the_readers_files(args)
        quick = ["--n-splits", "3", "--n-jobs", "1"] if hasattr(args, "n_splits") else []
        assert main([*arguments, *quick]) == 0
        output = Path(args.output)
        assert (output / "report.html" if output.is_dir() else output).stat().st_size > 0


@pages_with("toml")
def test_study_examples_run(page, tmp_path):
    (tmp_path / "study.toml").write_text(examples(page, "toml")[0])
    assert "comparison" in pymdr.study.run("study.toml", "out", n_jobs=1, progress=False).tables


@pages_with("r")
def test_r_examples_run(page, tmp_path):
    require_startable_python()
    printed = run_r("\n".join(examples(page, "r")), R_LIBS=install_r_package(tmp_path / "library"))
    assert re.search("drives the samples|genes differ|shows the classes|Balanced accuracy", printed)


def test_one_new_file_adds_a_reducer_everywhere(tmp_path):
    for folder in ("pymdr", "r_wrapper"):
        shutil.copytree(ROOT / folder, tmp_path / folder)
    (tmp_path / "pymdr/reducers/weighted_mds.py").write_text(examples(ROOT / "docs/architecture.md", "python")[0])
    subprocess.run([sys.executable, "-m", "pymdr.codegen"], check=True)
    code = """if True:
        import pymdr, pymdr.cli, pymdr.r.install
        adata = pymdr.datasets.simulate(20, 300)
        pymdr.tl.weighted_mds(adata, power=1)
        assert abs(adata.obsm["X_weighted_mds"] - pymdr.WeightedMDS(power=1).fit_transform(adata.X)).max() == 0
        pymdr.write(adata, "data.h5ad")
        assert pymdr.cli.main("embed data.h5ad -m weighted_mds --power 0.7 -o out.h5ad".split()) == 0
        assert pymdr.cli.main("benchmark data.h5ad -l class -o out --n-splits 1 --dims 2 -k 5 -j 1".split()) == 0
        if pymdr.io.r.session.find_rscript():
            pymdr.r.install.install_r_package("library")"""
    assert "weighted_mds" in subprocess.check_output([sys.executable, "-c", code], text=True)
    assert pymdr.read("out.h5ad").uns["weighted_mds"]["params"]["power"] == 0.7
    code = "library(pymdr); x <- SwissRoll(30); cat(all.equal(WeightedMDS(x, power = 1), PCA(x)), length(help(WeightedMDS)))"
    assert run_r(code, R_LIBS=str(tmp_path / "library"), PYTHONPATH=str(tmp_path)) == "TRUE 1"


def test_results_stored_in_format_1_open(tmp_path):
    adata = pymdr.read(ROOT / "tests/data/format_1.h5ad")
    for key in [*(f"X_{method}" for method in METHODS if f"X_{method}" in adata.obsm), "X_landmark"]:
        assert_close(pymdr.tl.project(adata, adata, key, key_added="again", copy=True).obsm["again"], adata.obsm[key])
    assert pymdr.pl.compare(adata).axes[-1].get_title() == "MVU"
    labelled, unlabelled = pymdr.tl.stored_benchmark(adata), pymdr.tl.stored_benchmark(adata, "unlabelled")
    assert (len(labelled.scores), len(labelled.permutations), len(unlabelled.scores)) == (18, 8, 3)
    assert len(pymdr.tl.selected_genes(adata)) == 8 and len(pymdr.tl.stored_evaluation(adata).summary()) == 12
    for report in (labelled.report, unlabelled.report, lambda path: pymdr.tl.report_selection(adata, path)):
        assert "most_variable_genes" in report(tmp_path / "report.html").read_text("utf-8")
    original = pymdr.datasets.simulate(18, 30, 15, block_size=10, shift=2)
    gap = original[:1, adata.var_names].copy()
    assert_close(pymdr.pp.like(original, adata, copy=True)[:, adata.var_names].X, adata.X)
    gap.X[:] = np.nan  # the stored medians fill it
    assert_close(pymdr.pp.like(gap, adata, copy=True).X[0], np.median(adata.X, axis=0))


@pytest.mark.parametrize("version", [2, 3, 4])
def test_stored_results_open(version):
    adata, counts = (pymdr.read(ROOT / f"tests/data/format_{version}{end}.h5ad") for end in ("", "_counts"))
    for key in [*(f"X_{method}" for method in METHODS if f"X_{method}" in adata.obsm), "X_landmark"]:
        assert_close(pymdr.tl.project(adata, adata, key, key_added="again", copy=True).obsm["again"], adata.obsm[key])
    assert (
        pymdr.tl.stored_benchmark(adata).p_value < 0.05
        and len(pymdr.tl.stored_benchmark(adata, "unlabelled").scores) == 3
    )
    assert pymdr.tl.stored_exploration(adata).drivers["column"].tolist() == ["class"]
    assert "not evaluated" not in repr(pymdr.tl.stored_selection(adata))
    for reopen in (pymdr.tl.stored_benchmark, pymdr.tl.stored_selection, pymdr.tl.stored_audit):
        assert "most_variable_genes" in reopen(adata).page().html()
    assert pymdr.tl.stored_exploration(counts).before.batches == ["batch"]
    with pytest.raises(ValueError, match="batch"):  # the leak guard still knows what the correction kept
        pymdr.tl.benchmark(counts, "class")


@pytest.mark.parametrize("version", [3, 4])
def test_stored_results_on_cells_open(version):
    cells = pymdr.read(ROOT / f"tests/data/format_{version}_cells.h5ad")
    explored, audited = pymdr.tl.stored_exploration(cells), pymdr.tl.stored_audit(cells)
    assert (explored.cell_types["expression_p"] < 0.05).tolist() == [True, False]
    assert audited.summary.set_index("embedding")["passes"].to_dict() == {"X_fixed": True, "X_pca": False}
    assert all("out of date" not in result.page().html() for result in (explored, audited))
    genes = (pymdr.tl.differential_genes if version == 3 else pymdr.tl.stored_differential_genes)(cells).genes
    assert sorted(genes.query("listed")["gene"]) == list("01234")


def test_a_newer_format_is_a_clear_error():
    adata = pymdr.read(ROOT / "tests/data/format_1.h5ad")
    for entry in adata.uns.values():
        if isinstance(entry, dict):
            entry["format_version"] = 99
    readers = [
        pymdr.tl.stored_benchmark,
        pymdr.tl.selected_genes,
        pymdr.tl.stored_evaluation,
        pymdr.pl.residual_variance,
        pymdr.pp.standardize,
    ]
    for reader in readers:
        with pytest.raises(ValueError, match="format 99.*Upgrade pymdr"):
            reader(adata)


def test_no_modules_import_each_other_in_a_circle():
    graph = grimp.build_graph("pymdr", exclude_type_checking_imports=True, cache_dir=None)
    imports = {name: graph.find_modules_directly_imported_by(name) - {name} for name in graph.modules}
    assert len(list(TopologicalSorter(imports).static_order())) == len(graph.modules)


@pytest.mark.parametrize(
    "path",
    [
        "pymdr.exploration.result.ExplorationResult",
        "pymdr.viewer.page.Answering",
        "pymdr.benchmark.result.Result",
    ],
)
def test_the_import_paths_of_the_last_manual_still_work(path):
    assert pkgutil.resolve_name(path).__name__ == path.rpartition(".")[2]
