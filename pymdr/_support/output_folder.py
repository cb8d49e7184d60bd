"""A command's output folder, which changes as a whole or not at all."""

import hashlib
import json
import shutil
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from dataclasses import dataclass, field
from pathlib import Path

from pymdr.files import CHECKPOINT, StrPath, naming_write_errors

_WORK = ".pymdr-work"  # holds the lock and the drafts while a run lasts
_LIST = ".pymdr-outputs"  # the last run's files, with their checksums
_REPORT = "report.html"
_SECONDS_FOR_LOCK = 1  # a run that was just killed may still hold it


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
def output_folder(path: StrPath, names: Collection[str], inputs: Iterable[object] = ()) -> Iterator[OutputFolder]:
    """What the block writes to `draft` replaces the last run's outputs, if the block ends without an error.

    `names` are all files that the command may write, as glob patterns. Those of `inputs` that are files are never
    replaced or removed, and neither is any other file of the user's.
    """
    folder = OutputFolder(Path(path).expanduser())
    if folder.path.exists() and not folder.path.is_dir():
        raise ValueError(f"The output must be a folder, and {folder.path} is a file.")
    given = [Path(name).expanduser() for name in inputs if isinstance(name, str | Path)]
    protected = [file for file in given if file.is_file()]
    named = [file for pattern in names for file in folder.path.glob(pattern)]
    _require_replaceable(named, protected)

    token = _OPEN.set(folder)
    try:
        with naming_write_errors(folder.path), _reserved(folder):
            yield folder
            _publish(folder, names, protected)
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


def _require_replaceable(files: Iterable[Path], protected: Collection[Path]) -> None:
    for file in files:
        if file.is_dir():
            raise ValueError(f"Cannot write {file}: it is a folder.")
        if _is_among(file, protected):
            raise ValueError(f"The output {file} would replace the input. Name another output folder.")


def _is_among(file: Path, others: Collection[Path]) -> bool:
    return file.exists() and any(file.samefile(other) for other in others)


@contextmanager
def _reserved(folder: OutputFolder) -> Iterator[None]:
    """An empty draft, and no other run. The system frees the lock of a run that was killed."""
    from filelock import FileLock, Timeout  # here, for the start-up time of workers and of the help

    work = folder.path / _WORK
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


def _publish(folder: OutputFolder, names: Collection[str], protected: Collection[Path]) -> None:
    """All old files leave before the first new one comes, so not even a kill leaves the two side by side."""
    drafts = [file.relative_to(folder.draft).as_posix() for file in folder.draft.rglob("*") if file.is_file()]
    _require_replaceable([folder.path / name for name in drafts], protected)
    (folder.draft / _LIST).write_text(json.dumps({name: _checksum(folder.draft / name) for name in sorted(drafts)}))
    stale = [name for name in _earlier_outputs(folder.path, names) if not _is_among(folder.path / name, protected)]

    def rank(name: str) -> tuple[bool, bool, str]:
        # The list is there whenever one of its files is, and the report only when all are.
        return name != _LIST, name == _REPORT, name

    coming = sorted([_LIST, *drafts], key=rank)
    leaving = sorted((name for name in {*coming, *stale} if (folder.path / name).exists()), key=rank, reverse=True)
    for name in set(coming) & set(leaving):
        shutil.copymode(folder.path / name, folder.draft / name)
    old = folder.path / _WORK / "old"
    _move_all_or_none(
        [(folder.path / name, old / name) for name in leaving]
        + [(folder.draft / name, folder.path / name) for name in coming]
    )
    _remove_if_empty({(folder.path / name).parent for name in leaving})


def _earlier_outputs(path: Path, names: Collection[str]) -> list[str]:
    """A file that was edited since has become the user's."""
    try:
        listed = dict(json.loads((path / _LIST).read_text()))
    except (OSError, ValueError, TypeError):
        # Version 0.1 left no list, but its report shows that it wrote here.
        report = path / _REPORT
        if not report.is_file() or b"pymdr" not in report.read_bytes():
            return []
        return [file.relative_to(path).as_posix() for pattern in names for file in path.glob(pattern)]
    inside = [name for name in listed if (path / name).resolve().is_relative_to(path.resolve())]
    return [name for name in inside if (path / name).is_file() and _checksum(path / name) == listed[name]]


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


def _checksum(file: Path) -> str:
    with file.open("rb") as content:
        return hashlib.file_digest(content, "sha256").hexdigest()


def _remove_if_empty(folders: Iterable[Path]) -> None:
    for folder in folders:
        with suppress(OSError):
            folder.rmdir()
