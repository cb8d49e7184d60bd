"""The rest of Bartenhagen et al. 2010: noise, simulation, and the comparison across data sets.

Each part returns a tidy table. `pymdr.pl` draws them, `report` puts any of them on one page, and `run` does all
that a TOML file asks for.
"""

from pymdr.report.study.page import report
from pymdr.study.comparison import compare, tabulate
from pymdr.study.plan import run
from pymdr.study.sweeps import noise, simulation

__all__ = ["compare", "noise", "report", "run", "simulation", "tabulate"]
