"""Other people's machines: logs and terminals, containers and clusters, and folders that cannot be written."""

import errno
import io
import os
import subprocess
import sys
import tempfile
import textwrap
from itertools import count

import pytest

import pymdr
from pymdr._support import machine, memory, progress
from pymdr._support.compiled import compiled
from pymdr._support.runner import Runner
from pymdr.cli import main
from pymdr.errors import TooLargeError


class Terminal(io.StringIO):
    def isatty(self):
        return True


class Notebook(io.StringIO):
    __module__ = "ipykernel.iostream"


def run_python(code, **environment):
    command = [sys.executable, "-c", textwrap.dedent(code)]
    done = subprocess.run(command, env={**os.environ, **environment}, capture_output=True, text=True, timeout=300)
    assert (done.returncode, done.stderr) == (0, "")
    return done.stdout


@pytest.mark.parametrize("stream", [Terminal, Notebook])
def test_a_person_sees_a_bar(stream, monkeypatch):
    monkeypatch.setattr(sys, "stderr", stream())
    Runner(1, progress=False).map(abs, [(1,), (2,)], "Scoring")
    assert sys.stderr.getvalue() == ""
    Runner(1).map(abs, [(1,), (2,)], "Scoring")
    assert "\rScoring:   0%" in sys.stderr.getvalue()


def test_the_log_of_an_hour_has_a_few_plain_lines(monkeypatch, capsys):
    with monkeypatch.context() as patch:
        patch.setattr(progress.time, "monotonic", count().__next__)
        assert len(list(progress.bar("Scoring", range(3600)))) == 3600
    lines = capsys.readouterr().err.split("\n")
    assert lines[0] == "Scoring: 5 of 3,600 after 00:05" and len(lines) == 11


def test_quiet_silences_the_numerical_loops(monkeypatch, capsys, tmp_path):
    monkeypatch.setattr(progress, "_SECONDS_BEFORE_SHOWING", 0)
    command = ["embed", "golub", "-m", "mvu", "-o", str(tmp_path / "e.h5ad")]
    assert main(command) == 0 and "after 00:0" in capsys.readouterr().err
    assert main([*command, "--quiet"]) == 0 and capsys.readouterr().err == ""


@pytest.mark.parametrize(
    ("own", "files"),
    [
        (
            "0::/job/step",
            {
                "job/step/memory.max": "max",
                "job/memory.max": "300000000",
                "job/memory.current": "250000000",
                "job/memory.stat": "anon 100000000\ninactive_file 100000000\nactive_file 50000000",
            },
        ),
        (
            "5:cpu:/other\n4:memory:/docker/1f\n0::/",
            {
                "memory/other/memory.limit_in_bytes": "1",
                "memory/memory.limit_in_bytes": "300000000",
                "memory/memory.usage_in_bytes": "150000000",
                "memory/memory.stat": "inactive_file 1\ntotal_inactive_file 50000000",
            },
        ),
    ],
)
def test_a_containers_memory_limit_counts(own, files, tmp_path, monkeypatch):
    for name, content in {**files, "own": own}.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(content + "\n")
    monkeypatch.setattr(memory, "_OWN_GROUPS", tmp_path / "own")
    monkeypatch.setattr(memory, "_GROUPS", tmp_path)
    assert memory.free_bytes() == 200_000_000
    with pytest.raises(TooLargeError, match="0.2 GB are free"):
        pymdr.datasets.simulate(2000)


@pytest.mark.parametrize(
    ("variables", "fits"),
    [
        ({"SLURM_MEM_PER_NODE": "200"}, False),
        ({"SLURM_MEM_PER_CPU": "100", "SLURM_CPUS_ON_NODE": "2"}, False),
        ({"SLURM_MEM_PER_CPU": "100", "SLURM_CPUS_ON_NODE": "200"}, True),
        ({"SLURM_MEM_PER_NODE": "0"}, True),
    ],
)
def test_a_slurm_jobs_memory_limit_counts(variables, fits, monkeypatch):
    monkeypatch.setattr(os, "environ", variables)
    assert (memory.free_bytes() > 200 * 2**20) == fits


def test_the_thread_limit_covers_later_libraries_and_is_undone():
    code = """
        import os
        from threadpoolctl import threadpool_info
        from pymdr._support.threads import one_thread

        def threads(api):
            return {library["num_threads"] for library in threadpool_info() if library["user_api"] == api}

        assert not threads("openmp")
        environment = dict(os.environ)
        with one_thread():
            import sklearn.cluster
            print(threads("openmp"), threads("blas"))
        print(threads("openmp"), all(os.environ[name] == value for name, value in environment.items()))
        with one_thread():
            print(threads("openmp"))
        print(threads("openmp"))
    """
    assert run_python(code, OMP_NUM_THREADS="3").splitlines() == ["{1} {1}", "{3} True", "{1}", "{3}"]


def test_compiling_and_drawing_need_no_writable_installation_or_home(tmp_path):
    # A file in a folder's place stops even root.
    (tmp_path / "__pycache__").touch()
    (tmp_path / "kernel.py").write_text(
        "from pymdr._support.compiled import compiled\n@compiled\ndef twice(x):\n    return 2 * x\n"
    )
    code = f"""
        import os, sys
        for name in ("XDG_CACHE_HOME", "XDG_CONFIG_HOME", "MPLCONFIGDIR", "NUMBA_CACHE_DIR"):
            os.environ.pop(name, None)
        sys.path.append({str(tmp_path)!r})
        from pymdr._support.machine import give_matplotlib_a_cache
        give_matplotlib_a_cache()
        import kernel, matplotlib
        print(kernel.twice(2), len(kernel.twice.stats.cache_hits), matplotlib.get_cachedir().startswith({str(tmp_path)!r}))
    """
    environment = {"HOME": str(tmp_path / "__pycache__/home"), "TMPDIR": str(tmp_path)}
    assert [run_python(code, **environment) for _ in range(2)] == ["4 0 True\n", "4 1 True\n"]


def test_a_spare_cache_that_others_can_write_is_not_used(tmp_path, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    find = machine.spare_cache.__wrapped__
    usual = find()
    assert find() == usual
    usual.chmod(0o777)
    assert find() != usual


def test_a_full_disk_under_numbas_cache_stops_nothing(monkeypatch):
    def full(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr("numba.core.caching.IndexDataCacheFile.save", full)
    assert compiled(lambda number: number + 1)(1) == 2
