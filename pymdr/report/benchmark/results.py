"""The results that users get: a benchmark's numbers, with the answer in words and the report."""

from abc import ABC, abstractmethod
from pathlib import Path

from pymdr.benchmark import result as plain
from pymdr.files import StrPath
from pymdr.report.benchmark.quality_verdict import quality_verdict
from pymdr.report.benchmark.verdict import verdict


class Result(plain.Result, ABC):
    """What every benchmark's result can say.

    Examples
    --------
    >>> import pymdr
    >>> adata = pymdr.datasets.simulate(8, 200, 50, shift=3)
    >>> pymdr.tl.benchmark(adata, "class", "pca", n_splits=2, n_jobs=1, progress=False).verdict()[0]
    "'class' separates the samples: the classes case and control differ (p = 0.029)."
    """

    @abstractmethod
    def verdict(self) -> list[str]:
        """The answer in plain words: a headline, then the sentences that support it."""

    def report(self, path: StrPath) -> Path:
        """Write the report, one HTML file that works offline, and return its path."""
        from pymdr.report.benchmark.page import write_report  # here for the start-up time

        return write_report(self, self.verdict(), path)

    def __repr__(self) -> str:
        return "\n".join(self.verdict())


class BenchmarkResult(Result, plain.BenchmarkResult):
    """What `pymdr.tl.benchmark` found with classes."""

    def verdict(self) -> list[str]:
        return verdict(self)


class QualityResult(Result, plain.QualityResult):
    """What `pymdr.tl.benchmark` found without labels."""

    def verdict(self) -> list[str]:
        return quality_verdict(self)


def in_words(result: plain.Result) -> Result:
    kind = BenchmarkResult if isinstance(result, plain.BenchmarkResult) else QualityResult
    return kind(**vars(result))
