"""What every result that answers in words can do."""

from abc import ABC, abstractmethod
from pathlib import Path

from pymdr.files import StrPath
from pymdr.report.viewer.page import Page


class Reportable(ABC):
    """A result that prints as its verdict, shows itself in a notebook, and writes a report."""

    @abstractmethod
    def verdict(self) -> list[str]:
        """The answer, in sentences."""

    @abstractmethod
    def page(self) -> Page:
        """What the report shows."""

    def report(self, path: StrPath) -> Path:
        """Write the answer and its evidence as one HTML file that works offline, and return its path."""
        return self.page().write(path)

    def __repr__(self) -> str:
        return "\n".join(self.verdict())

    def _repr_html_(self) -> str:
        from pymdr.report.viewer.notebook import notebook_html  # imports matplotlib, which is slow to start

        return notebook_html(self.page())
