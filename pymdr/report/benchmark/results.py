"""The results that users get: a benchmark's numbers, with the answer in words and the report."""

from abc import ABC
from collections.abc import Callable
from dataclasses import fields
from typing import cast

import pandas as pd

from pymdr.benchmark import result as plain
from pymdr.benchmark.findings import benchmark_findings
from pymdr.exploration.findings import side_findings
from pymdr.findings import Finding
from pymdr.report.exploration.tables import flags_table
from pymdr.viewer import Page, Reportable


class Result(Reportable, plain.Result, ABC):
    """What every benchmark's result can say. Printing it gives the answer in words, and `report` writes the page.

    Examples
    --------
    >>> import pymdr
    >>> adata = pymdr.datasets.simulate(8, 200, 50, shift=3)
    >>> pymdr.tl.benchmark(adata, "class", "pca", n_splits=2, n_jobs=1, progress=False).verdict()[0]
    "'class' separates the samples: the classes case and control differ (p = 0.029)."
    """

    @property
    def flags(self) -> pd.DataFrame:
        """The samples that need a second look, as in `pymdr.tl.explore`: `sample`, `kind`, `reason` and `partner`."""
        if self.checks is None:
            raise ValueError("A result stored by pymdr 0.1 holds no checks of the samples. Run the benchmark again.")
        return flags_table(self.checks)

    def found(self) -> list[Finding]:
        return benchmark_findings(self) + ([] if self.checks is None else side_findings(self.checks))

    def page(self) -> Page:
        from pymdr.report.benchmark.page import benchmark_page  # here for the start-up time: it loads matplotlib

        return benchmark_page(self, self.answer())


class BenchmarkResult(Result, plain.BenchmarkResult):
    """What `pymdr.tl.benchmark` found with classes."""


class RegressionResult(Result, plain.RegressionResult):
    """What `pymdr.tl.benchmark` found with a continuous label."""


class QualityResult(Result, plain.QualityResult):
    """What `pymdr.tl.benchmark` found without labels."""


def in_words(result: plain.Result) -> Result:
    kind = next(kind for kind in (BenchmarkResult, RegressionResult, QualityResult) if issubclass(kind, type(result)))
    return cast(Callable[..., Result], kind)(**{part.name: getattr(result, part.name) for part in fields(result)})
