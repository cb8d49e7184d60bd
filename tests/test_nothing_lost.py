"""Full disks, Ctrl-C, kills and other runs leave every output whole."""

import hashlib
import json
import os
import resource
import signal
import subprocess
import sys
import textwrap
from contextlib import nullcontext
from pathlib import Path

import pandas as pd
import psutil
import pytest
from helpers import classes

import pymdr
from pymdr._support.outputs import Writer, output_folder
from pymdr._support.runner import Runner
from pymdr.cli import main

NAMES = ["report.html", "scores.csv", "genes.csv", "reports/a.html"]


def content(folder):
    files = (file for file in folder.rglob("*") if file.is_file() and file.name != ".pymdr-outputs")
    return {file.relative_to(folder).as_posix(): file.read_text() for file in files}


def write(folder, names, text, inputs=(), allowed=NAMES):
    with output_folder(folder, allowed, Writer("test", inputs)) as out:
        for name in names:
            (out.draft / name).parent.mkdir(exist_ok=True)
            (out.draft / name).write_text(text)


def test_stale_outputs_go_and_the_users_files_stay(tmp_path):
    write(tmp_path, ["report.html", "scores.csv", "reports/a.html", "edited.csv", "input.h5ad"], "old")
    for name in ("genes.csv", "edited.csv"):
        (tmp_path / name).write_text("mine")
    write(tmp_path, ["report.html"], "new", [tmp_path / "input.h5ad", Path("golub")], ["report.html"])
    assert content(tmp_path) == {"report.html": "new", "genes.csv": "mine", "edited.csv": "mine", "input.h5ad": "old"}
    assert not (tmp_path / "reports").exists() and not (tmp_path / ".pymdr-work").exists()


@pytest.mark.parametrize(("other", "is_replaced"), [("scores.csv", True), ("flags.csv", False)])
def test_a_list_of_format_2_is_the_commands_that_writes_its_files(other, is_replaced, tmp_path):
    for name in ("report.html", other):
        (tmp_path / name).write_text("old")
    checksum = hashlib.sha256(b"old").hexdigest()
    (tmp_path / ".pymdr-outputs").write_text(json.dumps({"report.html": checksum, other: checksum}))
    with nullcontext() if is_replaced else pytest.raises(ValueError, match="another command"):
        write(tmp_path, ["report.html"], "new")
    assert content(tmp_path) == ({"report.html": "new"} if is_replaced else {"report.html": "old", other: "old"})


def test_an_input_is_never_replaced(tmp_path):
    (tmp_path / "genes.csv").write_text("mine")
    writer = Writer("test", [tmp_path / "genes.csv"], overwrite=True)
    with pytest.raises(ValueError, match="replace the input"), output_folder(tmp_path, NAMES, writer):
        pytest.fail("the work began")


@pytest.fixture
def shell(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    adata = classes((6, 6))
    pymdr.tl.pca(adata)
    adata.write_h5ad("e.h5ad")
    return lambda command: main(command.split())


QUICKLY = "-l class --n-splits 2 -j 1"


@pytest.mark.parametrize(
    ("command", "name"),
    [
        ("audit e.h5ad -o .", "samples.csv"),
        ("explore e.h5ad -o .", "annotations.csv"),
        (f"select-genes e.h5ad {QUICKLY} -o .", "genes.csv"),
        (f"benchmark e.h5ad {QUICKLY} -m pca -o .", "flags.csv"),
        ("embed e.h5ad -m lle -o xy.csv", "xy.csv"),
        ("embed e.h5ad -m lle -o xy.h5ad --genes genes.csv", "genes.csv"),
        ("project e.h5ad e.h5ad -o placed.csv", "placed.csv"),
        ("convert e.h5ad copy.h5ad", "copy.h5ad"),
        ("simulate -o made.h5ad --n-genes 500", "made.h5ad"),
    ],
)
def test_a_command_replaces_only_its_own_unchanged_files(command, name, shell, capsys):
    file = Path(name)
    file.write_text("mine")
    assert shell(command) == 1 and file.read_text() == "mine"
    printed = capsys.readouterr()
    assert printed.out == "" and name in printed.err and "--overwrite" in printed.err
    assert shell(f"{command} --overwrite") == 0 and file.read_bytes() != b"mine"
    assert shell(command) == 0
    file.write_text("edited")
    assert shell(command) == 1 and file.read_text() == "edited" and "was changed" in capsys.readouterr().err


def test_one_command_leaves_anothers_files(shell, capsys):
    assert shell(f"benchmark e.h5ad {QUICKLY} -m pca -o r") == 0
    scores = Path("r/scores.csv").read_bytes()
    assert shell("explore e.h5ad -o r") == 1 and "pymdr benchmark" in capsys.readouterr().err
    for flag in ("--overwrite", ""):
        assert shell(f"explore e.h5ad -o r {flag}") == 0 and Path("r/scores.csv").read_bytes() == scores


def test_two_outputs_cannot_share_a_name_and_flags_are_whole(shell, capsys):
    assert shell("embed e.h5ad -m lle -o a.csv --genes ./a.csv") == 1 and "Two outputs" in capsys.readouterr().err
    with pytest.raises(SystemExit):
        shell("embed e.h5ad -o a.csv --log --force")
    assert not Path("a.csv").exists()


@pytest.mark.parametrize("data", ["f", "f/*.csv", "list"])
def test_a_folder_of_samples_is_neither_replaced_nor_joined_by_outputs(data, shell):
    Path("f").mkdir()
    for name, values in classes((3, 3)).to_df().iterrows():
        values.rename("value").rename_axis("gene").to_csv(f"f/{name}.csv")
    before = Path("f/s1.csv").read_bytes()

    def run(command, flags):
        return shell(f"{command} {' '.join(map(str, Path('f').glob('*.csv'))) if data == 'list' else data} {flags}")

    assert run("embed", "-m pca -o f/s1.csv --overwrite") == 1 and Path("f/s1.csv").read_bytes() == before
    for _ in range(2):
        assert run("embed", "-m pca -o f/out.csv") == 0 and run("explore", "-o f") == 0
        assert len(pd.read_csv("f/out.csv")) == len(pd.read_csv("f/embeddings.csv")) == 6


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
    with pytest.raises(ZeroDivisionError), output_folder(tmp_path / "a/b", NAMES, Writer("test")) as out:
        (out.draft / "scores.csv").write_text(str(1 / 0))
    assert list(tmp_path.iterdir()) == []


def test_a_second_run_is_refused_while_the_first_lasts(tmp_path):
    with output_folder(tmp_path, NAMES, Writer("test")) as out:
        (out.draft / "scores.csv").write_text("first")
        with pytest.raises(ValueError, match="Another run is writing"):
            write(tmp_path, ["scores.csv"], "second")
    assert content(tmp_path) == {"scores.csv": "first"}


def test_a_run_removes_only_its_own_checkpoints(tmp_path):
    calls = []

    def compute(out, data):
        Runner(1, checkpoint=out.checkpoint).for_inputs(data).map(calls.append, [(data,)], "Units")

    with pytest.raises(KeyboardInterrupt), output_folder(tmp_path, NAMES, Writer("test")) as out:
        compute(out, "interrupted")
        raise KeyboardInterrupt
    for data in ("other", "interrupted"):
        with output_folder(tmp_path, NAMES, Writer("test")) as out:
            compute(out, data)
    assert calls == ["interrupted", "other"] and not out.checkpoint.exists()


@pytest.mark.parametrize(
    ("command", "old"),
    [
        ("simulate -o old.h5ad --overwrite", "old.h5ad"),
        ("benchmark golub -l class -m pca --n-splits 2 -j 1 -q -o . --overwrite", "scores.csv"),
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
