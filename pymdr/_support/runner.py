"""Running independent units of work on several cores or a Dask cluster, with progress and saved results."""

import pickle
import warnings
from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import closing
from contextvars import ContextVar
from dataclasses import dataclass, replace
from functools import cache
from itertools import islice
from pathlib import Path
from typing import Generic, Self, TypeVar

import joblib

from pymdr._support.checks import whole_number
from pymdr._support.machine import usable_cores
from pymdr._support.option_kinds import StrPath
from pymdr._support.outputs import checkpoint_folder
from pymdr._support.progress import bar, showing_progress
from pymdr._support.threads import one_thread
from pymdr._support.wording import Spelling, spelled_as, spelling
from pymdr._support.workers import start_workers, with_workers
from pymdr.errors import OptionError
from pymdr.files import atomic_path

T = TypeVar("T")

_CONNECTION_SECONDS = 10
_worth_saving: ContextVar[bool] = ContextVar("worth_saving")


def do_not_save() -> None:
    """Called inside a unit: its result serves this run, but a resumed run must compute it again."""
    _worth_saving.set(False)


@dataclass(frozen=True)
class Runner:
    n_jobs: int | None = None  # None is every core; negative numbers count back from that, as in joblib
    progress: bool = True
    scheduler: str | None = None
    checkpoint: StrPath | None = None
    identity: str = ""  # stands for all that the units' results depend on

    def __post_init__(self) -> None:
        if self.n_jobs is not None and whole_number("n_jobs", self.n_jobs, -joblib.cpu_count()) == 0:
            raise OptionError("n_jobs", "must be a number of processes, or -1 for all cores; got 0.")

    @property
    def n_cores(self) -> int:
        asked = int(self.n_jobs or -1)
        return asked if asked > 0 else max(usable_cores() + 1 + asked, 1)

    def start_early(self, preparation: Callable[[], None]) -> None:
        """Let workers prepare for the coming units while the caller does something else."""
        if self.scheduler is None:
            start_workers(self.n_cores - 1, preparation)

    def for_inputs(self, *inputs: object) -> Self:
        """A runner that reuses saved units only if they came from these inputs and this code."""
        return replace(self, identity=joblib.hash((_code_identity(), inputs)) if self.checkpoint else "")

    def map(
        self,
        function: Callable[..., T],
        units: Iterable[tuple[object, ...]],
        description: str,
        total: int | None = None,
    ) -> list[T]:
        """Return [function(*unit) for unit in units]. Give `total` if the units are generated lazily."""
        if total is None:
            units = list(units)
            total = len(units)
        files = [self._file(description, index) for index in range(total)]
        results = {index: pickle.loads(file.read_bytes()) for index, file in enumerate(files) if file and file.exists()}
        done, front_end = set(results), spelling()
        jobs = (_Job(index, function, unit, front_end) for index, unit in enumerate(units) if index not in done)
        with (
            showing_progress(self.progress),
            bar(description, total=total, done=len(done), at_once=True) as progress,
            warnings.catch_warnings(),
            one_thread(),  # also for making the units, which happens beside the work on others
            closing(self._finished(jobs, total - len(done), function.__module__)) as finished,
        ):
            # loky replaces a worker whose memory has grown. No unit is lost, so there is nothing to tell.
            warnings.filterwarnings("ignore", "A worker stopped while some jobs")
            for index, result, is_worth_saving in finished:
                results[index] = result
                file = files[index]
                if file and is_worth_saving:
                    with atomic_path(file) as draft:
                        draft.write_bytes(pickle.dumps(result))
                progress.update()
        return [results[index] for index in range(total)]

    def _file(self, description: str, index: int) -> Path | None:
        if self.checkpoint is None or not self.identity:
            return None
        return checkpoint_folder(self.checkpoint, self.identity) / f"{description}-{index}.pickle"

    def _finished(
        self, jobs: Iterator["_Job[T]"], count: int, module: str
    ) -> Generator[tuple[int, T, bool], None, None]:
        if count and self.scheduler is not None:
            yield from _on_cluster(jobs, self.scheduler)
        elif count:
            yield from with_workers(jobs, count, min(self.n_cores, count) - 1, module)


def _on_cluster(jobs: Iterator["_Job[T]"], scheduler: str) -> Iterator[tuple[int, T, bool]]:
    """Through Dask's own client: joblib's Dask backend waits for ever if a task is lost for good."""
    try:
        from distributed import Client, as_completed  # an extra, and slow to import
    except ImportError as error:
        raise ImportError("A scheduler needs Dask. Install pymdr with its extra 'dask'.") from error
    with Client(scheduler, timeout=_CONNECTION_SECONDS, set_as_default=False) as client:
        # Each task carries its data, so the scheduler can give it to another worker if one dies.
        futures = (client.submit(job, pure=False) for job in jobs)
        pending = as_completed(list(islice(futures, 4 * max(sum(client.nthreads().values()), 2))), loop=client.loop)
        for future in pending:
            yield future.result()
            pending.update(list(islice(futures, 1)))


@dataclass(frozen=True)
class _Job(Generic[T]):
    index: int
    function: Callable[..., T]
    arguments: tuple[object, ...]
    front_end: Spelling  # the caller's, for the unit's messages

    def __call__(self) -> tuple[int, T, bool]:
        _worth_saving.set(True)
        # One BLAS thread: workers do not fight for cores, and sums are rounded alike wherever a unit runs.
        with one_thread(), spelled_as(self.front_end), showing_progress(False):
            result = self.function(*self.arguments)
        return self.index, result, _worth_saving.get()


@cache
def _code_identity() -> str:
    return joblib.hash([file.read_bytes() for file in sorted(Path(__file__).parents[1].rglob("*.py"))])
