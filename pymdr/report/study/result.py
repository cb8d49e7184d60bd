"""What `study.run` returns."""

from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from pymdr.report.study.page import study_page
from pymdr.report.study.verdict import verdict
from pymdr.report.viewer.notebook import notebook_html


@dataclass(frozen=True, repr=False)
class StudyResult:
    """The tidy `tables` of a study by name, and the path of its `report`."""

    tables: dict[str, pd.DataFrame]
    report: Path

    def verdict(self) -> list[str]:
        return verdict(self.tables)

    def __repr__(self) -> str:
        return "\n".join(self.verdict())

    def _repr_html_(self) -> str:
        return notebook_html(study_page(self.tables, {}))
