"""A command's outputs: which files it may replace, and a folder that changes as a whole or not at all.

Each folder that holds outputs has a hidden list of them, with one line of JSON for each run.
"""

import hashlib
import json
import shutil
from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from dataclasses import dataclass, field
from pathlib import Path

from pymdr._support.option_kinds import StrPath
from pymdr._support.wording import spelling
from pymdr.files import CHECKPOINT, naming_write_errors, require_writable

OUTPUT_LIST = ".pymdr-outputs"

_WORK = ".pymdr-work"  # holds the lock and the drafts while a run lasts
_REPORT = "report.html"
_SECONDS_FOR_LOCK = 1  # a run that was just killed may still hold it


@dataclass(frozen=True)
class Written:
    command: str
    checksum: str


@dataclass(frozen=True)
class Writer:
    """One run of a command. Its `inputs`, which are files or folders, are safe even from `overwrite`."""

    command: str
    inputs: Collection[Path] = ()
    overwrite: bool = False

    def require_replaceable(self, file: Path, written: Written | None) -> None:
        if file.is_dir():
            raise ValueError(f"Cannot write {file}: it is a folder.")
        if not file.exists():
            return
        if self.reads(file, written):
            raise ValueError(f"The output {file} would replace the input. Name another output.")
        if self.overwrite or self.owns(file, written):
            return
        if written is None:
            origin = f"was not written by pymdr {self.command}"
        elif written.command != self.command:
            origin = f"was written by {f'pymdr {written.command}' if written.command else 'another command'}"
        else:
            origin = f"was changed after pymdr {self.command} wrote it"
        insist = spelling().setting("overwrite", True)
        raise ValueError(
            f"{file} exists and {origin}. Name another output, move the file, or replace it with {insist}."
        )

    def owns(self, file: Path, written: Written | None) -> bool:
        return written is not None and file.is_file() and written == self.record_of(file)

    def reads(self, file: Path, written: Written | None) -> bool:
        """Any file in a folder of samples may be one, unless pymdr wrote it."""
        is_named = any(given.is_file() and file.samefile(given) for given in self.inputs)
        is_inside = any(given.is_dir() and file.resolve().is_relative_to(given.resolve()) for given in self.inputs)
        return is_named or (is_inside and written is None)

    def record_of(self, file: Path) -> Written:
        with file.open("rb") as content:
            return Written(self.command, hashlib.file_digest(content, "sha256").hexdigest())


def listed_outputs(folder: Path) -> dict[str, Written]:
    """By path from `folder`. A list that cannot be read proves nothing, so its files count as the user's."""
    outputs: dict[str, Written] = {}
    with suppress(OSError, ValueError, AttributeError):
        for line in (folder / OUTPUT_LIST).read_text().splitlines():
            run = json.loads(line)
            # Format 2 lists the checksums of one run, without its command.
            command, files = run.get("command", ""), run.get("files", run)
            outputs |= {name: Written(command, checksum) for name, checksum in files.items()}
    return {name: written for name, written in outputs.items() if ".." not in Path(name).parts and name[:1] != "/"}


def as_list_text(outputs: Mapping[str, Written]) -> str:
    by_command: dict[str, dict[str, str]] = {}
    for name, written in sorted(outputs.items()):
        by_command.setdefault(written.command, {})[name] = written.checksum
    return "".join(json.dumps({"command": command, "files": files}) + "\n" for command, files in by_command.items())


def without_outputs(files: Iterable[Path]) -> list[Path]:
    """The files that no command wrote, so that a rerun does not take its own tables for samples."""
    files = list(files)
    listed = {folder: listed_outputs(folder) for folder in {file.parent for file in files}}
    return [file for file in files if file.name not in listed[file.parent]]


@contextmanager
def output_files(writer: Writer, paths: Iterable[Path | None], kept_whole: Path | None = None) -> Iterator[None]:
    """Stop now unless the block may write these files, and list those that it then writes.

    `kept_whole` is an input that may be its own output, since nothing of it would be lost.
    """
    files = [path.expanduser() for path in paths if path is not None]
    targets = [file.resolve() for file in files]
    for file, target in zip(files, targets, strict=True):
        require_writable(file)
        if targets.count(target) > 1:
            raise ValueError(f"Two outputs are named {file}. Give each a name of its own.")
    if kept_whole is not None:  # it stays the user's file, so it is not listed either
        targets = [target for target in targets if target != kept_whole.expanduser().resolve()]
    for file in files:
        if (target := file.resolve()) in targets:
            writer.require_replaceable(file, listed_outputs(target.parent).get(target.name))
    before = {target: _identity(target) for target in targets}
    try:
        yield
    finally:
        for target in targets:
            if _identity(target) not in (None, before[target]):
                _add_to_list(target, writer.record_of(target))


def _identity(file: Path) -> tuple[int, int] | None:
    return (file.stat().st_ino, file.stat().st_mtime_ns) if file.exists() else None


def _add_to_list(file: Path, written: Written) -> None:
    """By appending, so that runs beside each other in one folder lose no line."""
    with suppress(OSError), (file.parent / OUTPUT_LIST).open("a+b") as lines:  # unlisted, it is merely safer
        lines.seek(max(lines.tell() - 1, 0))
        start = "" if lines.read(1) in (b"", b"\n") else "\n"
        lines.write((start + as_list_text({file.name: written})).encode())


@dataclass(frozen=True)
class OutputFolder:
    path: Path
    own_checkpoints: set[Path] = field(default_factory=set)

    @property
    def draft(self) -> Path:
        """Where to write. Its files move to `path` together."""
        return self.path / _WORK / "new"

    @property
    def checkpoint(self) -> Path:
        """Where a killed run resumes from."""
        return self.path / CHECKPOINT


_OPEN: ContextVar[OutputFolder | None] = ContextVar("output_folder", default=None)


@contextmanager
def output_folder(path: StrPath, names: Collection[str], writer: Writer) -> Iterator[OutputFolder]:
    """What the block writes to `draft` replaces this command's earlier outputs, if the block ends without an error.

    `names` are all files that the command may write. If one of them is not the command's to replace, it stops now.
    """
    folder = OutputFolder(Path(path).expanduser())
    if folder.path.exists() and not folder.path.is_dir():
        raise ValueError(f"The output must be a folder, and {folder.path} is a file.")
    listed = _listed(folder.path, names, writer)
    for name in names:
        writer.require_replaceable(folder.path / name, listed.get(name))
    token = _OPEN.set(folder)
    try:
        with naming_write_errors(folder.path), _reserved(folder):
            yield folder
            _publish(folder, _listed(folder.path, names, writer), writer)
            for checkpoint in folder.own_checkpoints:
                shutil.rmtree(checkpoint, ignore_errors=True)
    finally:
        _OPEN.reset(token)


def checkpoint_folder(root: StrPath, identity: str) -> Path:
    """The folder of one computation's finished units. In an output folder it lasts until that run has succeeded."""
    checkpoint, folder = Path(root).expanduser() / identity, _OPEN.get()
    checkpoint.mkdir(parents=True, exist_ok=True)
    if folder is not None and checkpoint.parent == folder.checkpoint:
        folder.own_checkpoints.add(checkpoint)
    return checkpoint


def _listed(path: Path, names: Collection[str], writer: Writer) -> dict[str, Written]:
    """A list without a command is this command's if it names only files that this command writes."""
    listed = listed_outputs(path)
    unsigned = {name: written for name, written in listed.items() if not written.command}
    if unsigned.keys() <= set(names):
        listed |= {name: Written(writer.command, written.checksum) for name, written in unsigned.items()}
    return listed


@contextmanager
def _reserved(folder: OutputFolder) -> Iterator[None]:
    """An empty draft, and no other run. The system frees the lock of a run that was killed."""
    from filelock import FileLock, Timeout  # here, for the start-up time of workers and of the help

    work = folder.path / _WORK
    # The target of a link is not ours to clear.
    if any(part.is_symlink() for part in (work, work / "lock", work / "old", folder.draft)):
        raise ValueError(
            f"{work} is or holds a symbolic link, where pymdr keeps its drafts. Remove it, or name another folder."
        )
    made = [path for path in (folder.path, *folder.path.parents) if not path.exists()]
    work.mkdir(parents=True, exist_ok=True)
    lock = FileLock(work / "lock")
    try:
        lock.acquire(_SECONDS_FOR_LOCK)
    except Timeout:
        raise ValueError(f"Another run is writing to {folder.path}. Wait for it, or name another folder.") from None
    try:
        shutil.rmtree(folder.draft, ignore_errors=True)
        folder.draft.mkdir()
        yield
    finally:
        for part in (folder.draft, work / "old"):
            shutil.rmtree(part, ignore_errors=True)
        with suppress(OSError):  # while it is held, or it might be the next run's
            (work / "lock").unlink()
        lock.release()
        _remove_if_empty([work, *folder.own_checkpoints, folder.checkpoint, *made])


def _publish(folder: OutputFolder, listed: dict[str, Written], writer: Writer) -> None:
    """All old files leave before the first new one comes, so not even a kill leaves the two side by side."""
    drafts = [file.relative_to(folder.draft).as_posix() for file in folder.draft.rglob("*") if file.is_file()]
    for name in drafts:  # again, since the work may have been long
        writer.require_replaceable(folder.path / name, listed.get(name))
    stale = [
        name
        for name, written in listed.items()
        if name not in drafts
        and writer.owns(folder.path / name, written)
        and not writer.reads(folder.path / name, written)
    ]
    staying = {name: written for name, written in listed.items() if name not in stale and (folder.path / name).exists()}
    new = {name: writer.record_of(folder.draft / name) for name in drafts}
    (folder.draft / OUTPUT_LIST).write_text(as_list_text(staying | new))

    def rank(name: str) -> tuple[bool, bool, str]:
        # The list is there whenever one of its files is, and the report only when all are.
        return name != OUTPUT_LIST, name == _REPORT, name

    coming = sorted([OUTPUT_LIST, *drafts], key=rank)
    leaving = sorted((name for name in {*coming, *stale} if (folder.path / name).exists()), key=rank, reverse=True)
    for name in set(coming) & set(leaving):
        shutil.copymode(folder.path / name, folder.draft / name)
    old = folder.path / _WORK / "old"
    _move_all_or_none(
        [(folder.path / name, old / name) for name in leaving]
        + [(folder.draft / name, folder.path / name) for name in coming]
    )
    _remove_if_empty({(folder.path / name).parent for name in leaving})


def _move_all_or_none(moves: list[tuple[Path, Path]]) -> None:
    begun = []
    try:
        for source, target in moves:
            target.parent.mkdir(parents=True, exist_ok=True)
            begun.append((source, target))
            source.replace(target)
    except BaseException:
        for source, target in reversed(begun):
            if not source.exists():
                target.replace(source)
        raise


def _remove_if_empty(folders: Iterable[Path]) -> None:
    for folder in folders:
        with suppress(OSError):
            folder.rmdir()
