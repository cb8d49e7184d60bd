"""Full disks, Ctrl-C, kills and other runs leave every output whole."""

import os
import resource
import signal
import subprocess
import sys
import textwrap
from pathlib import Path

import psutil
import pytest

from pymdr._support.output_folder import output_folder
from pymdr._support.runner import Runner

NAMES = ["report.html", "scores.csv", "genes.csv", "reports/*.html"]


def content(folder):
    files = (file for file in folder.rglob("*") if file.is_file() and file.name != ".pymdr-outputs")
    return {file.relative_to(folder).as_posix(): file.read_text() for file in files}


def write(folder, names, text, inputs=()):
    with output_folder(folder, NAMES, inputs) as out:
        for name in names:
            (out.draft / name).parent.mkdir(exist_ok=True)
            (out.draft / name).write_text(text)


def test_stale_outputs_go_and_the_users_files_stay(tmp_path):
    write(tmp_path, ["report.html", "scores.csv", "reports/a.html", "edited.csv", "input.h5ad"], "old")
    for name in ("genes.csv", "edited.csv"):
        (tmp_path / name).write_text("mine")
    write(tmp_path, ["report.html"], "new", [tmp_path / "input.h5ad", None, "golub"])
    assert content(tmp_path) == {"report.html": "new", "genes.csv": "mine", "edited.csv": "mine", "input.h5ad": "old"}
    assert not (tmp_path / "reports").exists() and not (tmp_path / ".pymdr-work").exists()


@pytest.mark.parametrize(("report", "stays"), [("made by pymdr", False), ("mine", True)])
def test_outputs_without_a_list_are_known_by_their_report(report, stays, tmp_path):
    (tmp_path / "report.html").write_text(report)
    (tmp_path / "scores.csv").write_text("old")
    write(tmp_path, ["report.html"], "new")
    assert (tmp_path / "scores.csv").exists() == stays


def test_an_input_is_never_replaced(tmp_path):
    (tmp_path / "genes.csv").write_text("mine")
    with pytest.raises(ValueError, match="replace the input"), output_folder(tmp_path, NAMES, [tmp_path / "genes.csv"]):
        pytest.fail("the work began")


@pytest.mark.parametrize("failing_move", range(7))
def test_old_and_new_never_meet_and_a_failed_swap_is_undone(failing_move, tmp_path, monkeypatch):
    write(tmp_path, ["report.html", "scores.csv", "genes.csv"], "old")
    before, moves, replace = content(tmp_path), [], Path.replace

    def move(source, target):
        replace(source, target)
        moves.append({file.read_text() for name in NAMES for file in tmp_path.glob(name)})
        if len(moves) == failing_move + 1:
            raise KeyboardInterrupt

    monkeypatch.setattr(Path, "replace", move)
    with pytest.raises(KeyboardInterrupt):
        write(tmp_path, ["report.html", "scores.csv"], "new")
    assert content(tmp_path) == before and {"old", "new"} not in moves


def test_a_failed_run_leaves_no_new_folder(tmp_path):
    with pytest.raises(ZeroDivisionError), output_folder(tmp_path / "a/b", NAMES) as out:
        (out.draft / "scores.csv").write_text(str(1 / 0))
    assert list(tmp_path.iterdir()) == []


def test_a_second_run_is_refused_while_the_first_lasts(tmp_path):
    with output_folder(tmp_path, NAMES) as out:
        (out.draft / "scores.csv").write_text("first")
        with pytest.raises(ValueError, match="Another run is writing"):
            write(tmp_path, ["scores.csv"], "second")
    assert content(tmp_path) == {"scores.csv": "first"}


def test_a_run_removes_only_its_own_checkpoints(tmp_path):
    calls = []

    def compute(out, data):
        Runner(1, checkpoint=out.checkpoint).for_inputs(data).map(calls.append, [(data,)], "Units")

    with pytest.raises(KeyboardInterrupt), output_folder(tmp_path, NAMES) as out:
        compute(out, "interrupted")
        raise KeyboardInterrupt
    for data in ("other", "interrupted"):
        with output_folder(tmp_path, NAMES) as out:
            compute(out, data)
    assert calls == ["interrupted", "other"] and not out.checkpoint.exists()


@pytest.mark.parametrize(
    ("command", "old"),
    [
        ("simulate -o old.h5ad", "old.h5ad"),
        ("benchmark golub -l class -m pca --n-splits 2 -j 1 -q -o .", "scores.csv"),
    ],
)
def test_a_full_disk_gives_one_line_and_changes_nothing(command, old, tmp_path):
    def limit():
        resource.setrlimit(resource.RLIMIT_FSIZE, (100 * 1024, 100 * 1024))

    (tmp_path / old).write_text("old")
    words = [sys.executable, "-m", "pymdr", *command.split()]
    done = subprocess.run(words, cwd=tmp_path, preexec_fn=limit, capture_output=True, text=True, timeout=300)
    (line,) = done.stderr.splitlines()
    assert done.returncode == 1 and line.startswith("pymdr: error: Cannot write") and "too large" in line
    assert {file.name: file.read_text() for file in tmp_path.iterdir() if file.name != ".pymdr-units"} == {old: "old"}


STUCK = {
    "in one endless step": "print(flush=True); sum(range(10**15))",
    "where the interrupt is swallowed": """
        while True:
            try:
                print(flush=True); time.sleep(600)
            except KeyboardInterrupt:
                pass
    """,
    "in workers": """
        from pymdr._support.runner import Runner
        import os
        def wait(caller):
            if os.getpid() != caller:
                print(flush=True)
            time.sleep(600)
        Runner(2).map(wait, [(os.getpid(),)] * 2, "Waiting")
    """,
}


@pytest.mark.parametrize(
    ("place", "number", "status", "words"),
    [(place, signal.SIGINT, 130, "pymdr: interrupted\n") for place in STUCK] + [("in workers", signal.SIGKILL, -9, "")],
)
def test_a_signal_ends_the_command_and_all_its_workers(place, number, status, words):
    body = textwrap.indent(textwrap.dedent(STUCK[place]), "    ")
    start = "import signal, sys, time\nfrom pymdr.cli.supervisor import supervised\nsignal.signal(2, signal.SIG_DFL)\n"
    code = f"{start}def command():\n{body}\nsys.exit(supervised(command))"
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", code], text=True, start_new_session=True, **pipes) as process:
        process.stdout.readline()
        family = psutil.Process(process.pid).children(recursive=True)
        (os.killpg if number == signal.SIGINT else os.kill)(process.pid, number)  # a terminal signals the whole group
        try:
            errors = process.communicate(timeout=60)[1]  # every worker holds the pipes open
        except subprocess.TimeoutExpired:
            os.killpg(process.pid, signal.SIGKILL)
            raise
    assert family and (process.returncode, errors) == (status, words)
