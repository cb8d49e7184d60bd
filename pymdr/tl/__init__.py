"""Tools: they read an AnnData and store their results in it.

Each loads on first use, so that an embedding does not wait for the libraries of the benchmark or of a report.
"""

from importlib import import_module
from typing import TYPE_CHECKING

from pymdr.tl import methods
from pymdr.tl.methods import *  # noqa: F403

if TYPE_CHECKING:
    from pymdr.tl.auditing import audit, stored_audit  # noqa: F401
    from pymdr.tl.benchmarking import benchmark, stored_benchmark  # noqa: F401
    from pymdr.tl.differential import differential_genes, stored_differential_genes  # noqa: F401
    from pymdr.tl.embedding import embed, embedding_table  # noqa: F401
    from pymdr.tl.evaluation import evaluate_selection, stored_evaluation  # noqa: F401
    from pymdr.tl.exploration import (  # noqa: F401
        explore,
        handover,
        stored_exploration,
    )
    from pymdr.tl.gene_axes import axis_genes  # noqa: F401
    from pymdr.tl.genes import f_test_genes, selected_genes  # noqa: F401
    from pymdr.tl.projection import project  # noqa: F401
    from pymdr.tl.selection import select_genes  # noqa: F401
    from pymdr.tl.selection_report import report_selection, stored_selection  # noqa: F401

_HOME_OF = {
    "explore": "exploration",
    "stored_exploration": "exploration",
    "handover": "exploration",
    "differential_genes": "differential",
    "stored_differential_genes": "differential",
    "embed": "embedding",
    "embedding_table": "embedding",
    "project": "projection",
    "benchmark": "benchmarking",
    "stored_benchmark": "benchmarking",
    "audit": "auditing",
    "stored_audit": "auditing",
    "axis_genes": "gene_axes",
    "select_genes": "selection",
    "selected_genes": "genes",
    "f_test_genes": "genes",
    "evaluate_selection": "evaluation",
    "stored_evaluation": "evaluation",
    "stored_selection": "selection_report",
    "report_selection": "selection_report",
}
__all__ = [*methods.__all__, *_HOME_OF]


def __getattr__(name: str) -> object:
    if name in _HOME_OF:
        return getattr(import_module(f"{__name__}.{_HOME_OF[name]}"), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__
