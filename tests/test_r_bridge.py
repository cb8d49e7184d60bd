"""The converter from Python's side, and the R package as a process. r_wrapper/tests has R's side."""

import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import anndata
import numpy as np
import pandas as pd
import pytest
from anndata import AnnData
from helpers import METHODS, QUICK, ROOT, SHARED, classes, estimator, require_startable_python, shared, unavailable
from scipy import sparse

import pymdr
from pymdr.cli import main
from pymdr.errors import ConversionWarning
from pymdr.io.r.session import call_r, find_rscript, rinterface
from pymdr.r import from_anndata, to_anndata
from pymdr.r.install import install_r_package, rpy2_requirement
from pymdr.reducers import all_methods

pytestmark = pytest.mark.filterwarnings("ignore:.*names are not unique")


@pytest.fixture(scope="module", autouse=True)
def r():
    try:
        evaluate = rinterface().evalr
    except ImportError as error:
        unavailable(str(error))
    if not evaluate('suppressMessages(requireNamespace("SingleCellExperiment", quietly = TRUE))')[0]:
        unavailable("needs the R package SingleCellExperiment")
    return evaluate


@pytest.fixture(scope="module")
def rscript(tmp_path_factory):
    """Starts R with the package installed and no variable that names a Python."""
    require_startable_python()
    library = tmp_path_factory.mktemp("library with space")
    install_r_package(library)
    base = {name: value for name, value in os.environ.items() if "PYTHON" not in name and "R_SESSION" not in name}
    base |= {"R_LIBS": str(library), "R_USER_CONFIG_DIR": str(library)}

    def start(code, cwd=None, **variables):
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
        return subprocess.Popen([find_rscript(), "-e", code], env=base | variables, cwd=cwd, **pipes)

    start.variables = base
    return start


def assert_equal(actual, expected):
    if isinstance(expected, AnnData | anndata.Raw):
        assert_equal(actual.X, expected.X)
        slots = ("obs", "obsm", "obsp", "varp", "layers", "uns", "raw") if isinstance(expected, AnnData) else ()
        for slot in ("var", "varm", *slots):
            assert_equal(getattr(actual, slot), getattr(expected, slot))
    elif isinstance(expected, pd.DataFrame):
        pd.testing.assert_frame_equal(
            actual, expected, check_exact=True, check_index_type=False, check_column_type=False
        )
    elif hasattr(expected, "keys") and not sparse.issparse(expected):
        assert set(actual) == set(expected)
        for key in expected:
            assert_equal(actual[key], expected[key])
    elif sparse.issparse(expected):
        assert actual.format == expected.format
        assert_equal(actual.toarray(), expected.toarray())
    elif isinstance(expected, pd.api.extensions.ExtensionArray):
        pd.testing.assert_extension_array_equal(actual, expected)
    else:
        if isinstance(expected, np.ndarray) and expected.dtype.kind != "U":
            assert actual.dtype == expected.dtype
        assert np.shape(actual) == np.shape(expected)
        np.testing.assert_array_equal(actual, expected)


def awkward():
    rng = np.random.default_rng(0)
    obs = pd.DataFrame(
        {
            "big": [2**31, -(2**31), 2**53, 0],
            "small": np.arange(4),
            "unsigned": np.array([0, 1, 2, 2**32 - 1], "uint32"),
            "single": np.array([0.1, np.nan, 3, 4], "float32"),
            "nullable": pd.array([1, None, 3, 2**40], "Int64"),
            "flag": pd.array([True, None, False, True], "boolean"),
            "text": ["a", "a", "NA", "é"],
            "gaps": pd.array(["a", None, "NA", ""], "string"),
            "cluster": pd.Categorical([2, 0, None, 2], [2, 1, 0], ordered=True),
            "a/b": 1.0,
            "_index": True,
        },
        pd.Index(["x", "x", "y z", "ü"], name="cell"),
    )
    X = sparse.csr_matrix((np.array([1, 2, 3], "uint16"), [4, 0, 2], [0, 2, 2, 3, 3]), (4, 6))  # unsorted
    adata = AnnData(X, obs, pd.DataFrame(index=list("uvwxyz")))
    adata.raw = AnnData(rng.random((4, 9), "float32"), var=pd.DataFrame({"n": range(9)}, list("abcdefghi")))
    adata.layers.update(logcounts=rng.random((4, 6), "float32"), columns=sparse.csc_matrix(X, dtype=bool))
    adata.obsm.update(X_pca=rng.random((4, 2), "float32"), PCA=rng.random((4, 1)), table=obs[["small", "text"]])
    adata.varm.update(PCs=rng.random((6, 2)), other=rng.random((6, 3)))
    adata.obsp["knn"], adata.varp["dense"] = sparse.csr_matrix(np.eye(4, k=1, dtype="float32")), np.eye(6)
    adata.uns.update(
        pca={"variance_ratio": np.array([0.3, 0.1], "float32"), "variance": np.array([3.0, 1.0])},
        ranks=np.array([("a", 1.5), ("b", 2.5)], [("name", object), ("score", "float32")]),
        log1p={"base": None},
        nested={"z": 1, "a": {"one": np.array([2.0]), "text": "x", "none": {}}, "big": 2**40},
    )
    return adata


def test_an_awkward_anndata_comes_back_in_memory_and_from_files(tmp_path):
    assert_equal(to_anndata(from_anndata(awkward())), awkward())
    for suffix in ("h5ad", "rds", "rda"):
        pymdr.write(awkward(), path := tmp_path / f"data.{suffix}")
        assert_equal(pymdr.read(path), awkward())
    assert anndata.read_h5ad(tmp_path / "data.h5ad").obs["text"].tolist() == ["a", "a", "NA", "é"]


def test_times_and_huge_integers_come_back():
    adata = classes((1, 1))
    adata.obs["when"] = pd.to_datetime(["2020-01-02 03:04:05.678", None])
    adata.obs["huge"] = np.array([2**53 + 1, 2**64 - 1], "uint64")
    with pytest.warns(ConversionWarning, match=r"obs\$huge \(integers above 2\^53, now text\)"):
        assert_equal(to_anndata(from_anndata(adata)), adata)


@pytest.mark.parametrize("r_class", ["SummarizedExperiment", "ExpressionSet"])
def test_smaller_classes_name_what_they_cannot_hold(r_class):
    adata = awkward()[1:].copy()
    with pytest.warns(ConversionWarning, match="obsp .*varp .*raw") as caught:
        back = to_anndata(from_anndata(adata, r_class))
    assert [warning.category for warning in caught].count(ConversionWarning) == 1
    for slot in ("X", "obs", "obsm", "varm", "layers", "uns"):
        assert_equal(getattr(back, slot), getattr(adata, slot))


@pytest.mark.parametrize("name", ["anndata_v0.7.0", "anndata_v0.11.4", "anndataR_example", "zellkonverter_krumsiek11"])
def test_public_h5ad_files_come_back(name, tmp_path):
    original = pymdr.read(shared(f"data/files/{name}.h5ad"))
    pymdr.write(to_anndata(from_anndata(original)), tmp_path / "back.h5ad")
    assert_equal(pymdr.read(tmp_path / "back.h5ad"), original)


def test_a_dense_matrix_is_viewed_not_copied(r):
    r("m <- matrix(rnorm(600), 200); n <- m; colnames(n) <- letters[1:3]; e <- Biobase::ExpressionSet(n)")
    matrix, renamed, in_container = (to_anndata(r(name)).X for name in "mne")
    assert np.shares_memory(matrix, renamed) and not matrix.flags.writeable
    assert np.shares_memory(in_container, to_anndata(r("Biobase::exprs(e)")).X)
    expected = matrix.copy()
    r("m[] <- 0; rm(m, n, e); gc()")
    assert (matrix == expected).all() and (in_container == expected.T).all()


def test_scaters_pca_is_where_scanpy_looks_and_survives_plain_anndata(r, tmp_path):
    sce = r("""
        x <- SingleCellExperiment::SingleCellExperiment(list(logcounts = matrix(rnorm(60), 10, dimnames = list(letters[1:10], NULL))))
        x$text <- rep(c("a", "b"), 3)
        rotation <- matrix(1:4 / 2, 2, dimnames = list(c("c", "a"), NULL))
        SingleCellExperiment::reducedDim(x, "PCA") <- structure(matrix(1:12 / 2, 6), rotation = rotation, percentVar = c(50, 25))
        x""")
    to_anndata(sce).write_h5ad(tmp_path / "plain.h5ad")
    adata = anndata.read_h5ad(tmp_path / "plain.h5ad")
    assert adata.varm["PCs"][:3, 0].tolist() == [1, 0, 0.5] and adata.uns["pca"]["variance_ratio"].tolist() == [
        0.5,
        0.25,
    ]
    assert call_r("all.equal", from_anndata(adata), sce)[0] is True
    assert list(call_r("dim", from_anndata(adata[:4, :2]))) == [2, 4]


def test_convert_goes_both_ways(r, tmp_path, capfd):
    assert main(["convert", str(shared("data/r/Golub_Merge.rda")), str(tmp_path / "g.h5ad")]) == 0
    assert (pymdr.read(tmp_path / "g.h5ad").X == pymdr.read(SHARED / "data/sets/golub.h5ad").X).all()
    assert main(["convert", str(tmp_path / "g.h5ad"), "-o", str(tmp_path / "g.rds")]) == 0
    assert call_r("class", call_r("readRDS", str(tmp_path / "g.rds")))[0] == "ExpressionSet"
    (tmp_path / "bad.rds").write_text("not R")
    capfd.readouterr()
    assert main(["convert", str(tmp_path / "bad.rds"), str(tmp_path / "g.h5ad")]) == 1
    assert len(capfd.readouterr().err.splitlines()) == 1


def test_r_and_python_give_identical_numbers(rscript, tmp_path):
    adata = classes(shift=0.6)
    pymdr.write(adata, tmp_path / "in.h5ad")
    calls = "".join(
        f'x <- runDR(x, "{m}"); x${m} <- {all_methods()[m].class_name}(x{", k = 10" * (m in ("isomap", "lle"))}){"$dim2" * (m == "isomap")};'
        for m in METHODS
    )
    calls = calls.replace("x$", "SingleCellExperiment::reducedDims(x)$direct_")
    code = f"""library(pymdr); x <- readAnnData("in.h5ad"); {calls} writeAnnData(x, "out.h5ad")
        write.csv(benchmarkDR(x, "class", c("pca", "mvu"), n_splits = 3, rng = 0, n_jobs = 2)$scores, "scores.csv")"""
    output, _ = rscript(code, cwd=tmp_path).communicate(timeout=200)
    assert "Error" not in output and "Warning" not in output
    from_r = pymdr.read(tmp_path / "out.h5ad")
    for method in METHODS:
        expected = estimator(method).fit_transform(adata.X)
        assert (from_r.obsm[method] == expected).all() and (from_r.obsm[f"direct_{method}"] == expected).all()
    assert np.allclose(pymdr.tl.project(adata, from_r, "isomap", copy=True).obsm["X_isomap"], from_r.obsm["isomap"])
    scores = pymdr.tl.benchmark(adata, "class", ["pca", "mvu"], n_splits=3, **QUICK).scores
    np.testing.assert_allclose(pd.read_csv(tmp_path / "scores.csv")["svm_C"], scores["svm_C"], rtol=1e-13)


def test_loading_starts_nothing_and_a_call_loads_only_what_it_needs(rscript):
    code = """before <- options(); library(pymdr)
        cat(identical(before, options()), "reticulate" %in% loadedNamespaces(), "")
        invisible(LLE(matrix(sin((1:600)^2), 20)))
        cat(reticulate::py_eval("str({'pandas', 'anndata', 'sklearn', 'numba'} & set(__import__('sys').modules))"))"""
    assert rscript(code).communicate(timeout=100)[0] == "TRUE FALSE set()"


@pytest.mark.skipif(sys.platform == "win32", reason="R cannot fork there")
@pytest.mark.filterwarnings("ignore:.*[Zz]arr")
def test_a_forked_r_can_repeat_every_call_that_uses_threads_or_workers(rscript, tmp_path):
    classes().write_zarr(tmp_path / "in.zarr")
    code = """library(pymdr); set.seed(1); d <- generateData(24, 300, 150); roll <- SwissRoll(20500)
        tall <- matrix(rnorm(20000), 1000)
        calls <- list(
            zarr = function() dim(suppressMessages(readExpression("in.zarr"))),
            sklearn = function() LaplacianEigenmaps(tall, solver = "approximate"),
            threads = function() LaplacianEigenmaps(roll),
            joblib = function() benchmarkDR(d$data, d$labels, "pca", 2, 4, n_jobs = 2, rng = 1, progress = FALSE)$scores)
        expected <- lapply(calls, function(call) call())
        cat(reticulate::py_eval("__import__('threading').active_count()"), "")
        for (name in names(calls)) {
            child <- parallel::mcparallel(calls[[name]]())
            found <- parallel::mccollect(child, wait = FALSE, timeout = 40)
            if (is.null(found)) tools::pskill(child$pid, tools::SIGKILL)
            cat(name, identical(found[[1]], expected[[name]]), "")
        }"""
    output, _ = rscript(code, cwd=tmp_path).communicate(timeout=300)
    assert output == "1 zarr TRUE sklearn TRUE threads TRUE joblib TRUE "


def test_reticulate_python_wins(rscript):
    output, _ = rscript("pymdr::SwissRoll(3)", RETICULATE_PYTHON="/no/such/python").communicate(timeout=100)
    assert "/no/such/python" in output and "install_pymdr()" in output


def test_use_python_wins_and_another_version_is_named(rscript, tmp_path):
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", tmp_path / "env"], check=True)
    (next(tmp_path.glob("env/**/site-packages")) / "pymdr.py").write_text("__version__ = '0.0.7'")
    output, _ = rscript('reticulate::use_virtualenv("./env"); pymdr::SwissRoll(3)', cwd=tmp_path).communicate(
        timeout=100
    )
    assert f"The R package is pymdr {pymdr.__version__}" in output and "has pymdr 0.0.7" in output


@pytest.mark.parametrize(
    "code",
    [
        "edgeR::DGEList(m, group = g)",
        "methods::new(methods::getClass('EList', where = asNamespace('limma')), list(E = m, targets = data.frame(group = g)))",
        "list(x = t(m), group = rev(stats::setNames(g, colnames(m))))",
    ],
)
@pytest.mark.parametrize("name", ["x.rds", "x.RData"])
def test_other_r_objects_are_read_from_files_with_their_sample_tables(r, tmp_path, code, name):
    if not r('suppressMessages(requireNamespace("edgeR", quietly = TRUE))')[0]:
        unavailable("needs the R package edgeR")
    r("m <- matrix(1:20, 5, dimnames = list(letters[1:5], LETTERS[1:4])); g <- factor(c('u', 'u', 'u', 'v'))")
    call_r("write_object", r(code), str(tmp_path / name), None if name.endswith("rds") else "x")
    adata = pymdr.read(tmp_path / name)
    assert adata.X.tolist() == np.arange(1, 21).reshape(4, 5).tolist()
    assert adata.obs["group"].to_dict() == {"A": "u", "B": "u", "C": "u", "D": "v"}
    assert list(adata.var_names) == list("abcde")


def test_a_file_that_r_cut_short_in_silence_never_replaces_the_old_one(tmp_path, monkeypatch):
    def with_full_disk(name, *arguments):
        value = call_r(name, *arguments)
        if name == "write_object":
            os.truncate(arguments[1], Path(arguments[1]).stat().st_size - 20)
        return value

    (path := tmp_path / "data.rds").write_text("old")
    monkeypatch.setattr("pymdr.io.r.containers.call_r", with_full_disk)
    with pytest.raises((OSError, ValueError), match="Cannot write"):
        pymdr.write(classes(), path)
    assert path.read_text() == "old"


def test_a_saved_dist_is_distances_and_another_list_names_its_parts(r, tmp_path):
    call_r("saveRDS", r("d <- dist(matrix(sin((1:60)^2), 10), 'manhattan')"), str(tmp_path / "d.rds"))
    scores = pymdr.tl.pca(pymdr.read(tmp_path / "d.rds"), 2, copy=True).obsm["X_pca"]
    np.testing.assert_allclose(abs(scores), abs(to_anndata(r("cmdscale(d)")).X), atol=1e-10)
    call_r("saveRDS", r("list(counts = diag(3), length = diag(3))"), str(tmp_path / "l.rds"))
    with pytest.raises(ValueError, match=r"list of counts \(matrix, 3 x 3\), length"):
        pymdr.read(tmp_path / "l.rds")


@pytest.mark.skipif(sys.platform == "win32", reason="sends a POSIX signal")
def test_ctrl_c_stops_a_long_call_and_r_lives_on(rscript):
    code = """library(pymdr); d <- generateData(150, 500)
        cat(tryCatch(benchmarkDR(d$data, d$labels, n_splits = 5000, n_jobs = 2), interrupt = function(i) "\\nstopped"), "")
        cat(dim(PCA(d$data)), "\\n"); flush(stdout())
        cat(tryCatch(Sys.sleep(60), interrupt = function(i) "R too"))"""
    process, seen = rscript(code), ""
    for awaited in (" after 00:", "stopped 150 2 \n"):  # first any line of progress
        while awaited not in seen:
            seen += (character := process.stdout.read(1))
            assert character, seen
        time.sleep(0.5)
        process.send_signal(signal.SIGINT)
    assert process.communicate(timeout=30)[0] == "R too"


def test_doctor_passes_and_names_the_fix_without_r(rscript):
    def doctor(**variables):
        command = [sys.executable, "-m", "pymdr", "doctor"]
        return subprocess.run(command, env=rscript.variables | variables, capture_output=True, text=True)

    assert (healthy := doctor()).returncode == 0 and f"R reaches {sys.executable}" in healthy.stdout
    assert (broken := doctor(PATH="", R_HOME="")).returncode == 1 and "Fix: Install R" in broken.stdout


def test_without_rpy2_the_rest_works_and_r_calls_say_what_to_install():
    code = "import sys; sys.modules['rpy2'] = None; import pymdr.r; a = pymdr.datasets.golub(); pymdr.tl.pca(a); pymdr.r.from_anndata(a)"
    assert (
        "RUnavailableError: This needs rpy2. Run `pymdr install-r`"
        in subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stderr
    )
    assert rpy2_requirement((4, 2, 2)).endswith("<3.6.6") and not rpy2_requirement((4, 5, 0)).endswith("<3.6.6")


@pytest.mark.parametrize("number", [1, 2])
def test_r_types_stored_in_any_format_come_back(number):
    eset = from_anndata(pymdr.read(ROOT / f"tests/data/format_{number}_from_r.h5ad"))
    check = 'function(x) is.integer(Biobase::exprs(x)) && identical(x$day, as.Date(c("2020-02-29", NA))) && identical(x$text, c("a", NA))'
    assert rinterface().evalr(check)(eset)[0] is True


def test_a_saved_matrix_is_turned_by_its_sample_table(r, tmp_path):
    call_r(
        "saveRDS", r("matrix(1:6 / 2, 3, dimnames = list(letters[1:3], c('s', 't')))"), str(path := tmp_path / "m.rds")
    )
    with pytest.raises(ValueError, match="3 named rows .* samples_in"):
        pymdr.read(path)
    assert pymdr.read(path, samples_in="rows").shape == (3, 2)
    assert pymdr.read(path, pd.DataFrame({"class": [1, 2]}, ["t", "s"])).obs["class"].tolist() == [2, 1]


def test_a_renamed_x_is_still_x_and_dates_survive_a_file(r, tmp_path):
    adata = classes((2, 1))
    adata.obs["when"] = pd.to_datetime(["2020-01-02", "2021-03-04", "2022-05-06"])
    renamed = r("function(x) { SummarizedExperiment::assayNames(x) <- 'logcounts'; x }")(from_anndata(adata))
    pymdr.write(to_anndata(renamed), tmp_path / "data.h5ad")
    for slot in ("X", "obs"):
        assert_equal(getattr(pymdr.read(tmp_path / "data.h5ad"), slot), getattr(adata, slot))


def test_scater_gets_no_share_of_variance_from_a_subset():
    adata = pymdr.tl.pca(AnnData(np.random.default_rng(0).normal(size=(12, 5))), copy=True)
    shares = rinterface().evalr('function(x) c(-1, attr(SingleCellExperiment::reducedDim(x, "X_pca"), "percentVar"))')
    assert list(shares(from_anndata(adata)))[1:] == pytest.approx(100 * adata.uns["pca"]["variance_ratio"])
    assert list(shares(from_anndata(adata[:6].copy()))) == [-1]
