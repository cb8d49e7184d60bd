"""What `study.run` returns."""

from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from pymdr.findings import Finding
from pymdr.study.comparison import study_findings
from pymdr.study.page import study_page
from pymdr.viewer import Answering, Page


@dataclass(frozen=True, repr=False)
class StudyResult(Answering):
    """The tidy `tables` of a study by name, and the path of its `report`."""

    tables: dict[str, pd.DataFrame]
    report: Path

    def found(self) -> list[Finding]:
        return study_findings(self.tables)

    def page(self) -> Page:
        return study_page(self.tables, {}, self.report.parent)
