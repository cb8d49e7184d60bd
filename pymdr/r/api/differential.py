"""Testing each gene in R."""

from dataclasses import replace

from pymdr._support.options import within_allocation
from pymdr._support.progress import showing_progress
from pymdr.differential.options import DifferentialOptions
from pymdr.io.r.values import RValue, Simple
from pymdr.r.api import declaration as shared
from pymdr.r.api.benchmarks import REPORT, checked_report
from pymdr.r.api.declaration import arguments_of, r_function
from pymdr.r.api.exploration import data_and_exploration
from pymdr.r.api.values import answer_fields, as_r_result


@r_function(
    "differentialGenes",
    "Which genes differ, and what does each decision do to them?",
    "Tests every gene in the model that `exploreDR` finds, by a moderated linear model with weights for counts. It "
    "allows for hidden factors where that helps, and says of each gene whether it holds under every other reasonable "
    "analysis and survives the loss of any one sample.",
    replace(shared.X, help=f"A result of `exploreDR`, or data. {shared.X.help}"),
    *arguments_of(DifferentialOptions, ["labels", shared.SAMPLES, "design", "expect", REPORT, shared.ASSAY]),
    specification=DifferentialOptions,
    value="A list of class `pymdr_differential`, with `print`, `summary`, `as.data.frame`, `plot` and `autoplot` "
    "methods: `verdict`, the answer in words; `design`, the formula; and the data frames `genes`, `summary`, "
    "`choices`, `on_off`, `expected`, `hidden_factors`, `gene_set_tests` and `findings`.",
    examples=shared.SIMULATED + "result <- differentialGenes(d$data, d$labels)\nresult\nhead(result$genes)",
)
def differential_genes(
    x: RValue, samples: RValue, assay: Simple, report: Simple, options: DifferentialOptions
) -> RValue:
    # Imported here for the start-up time.
    from pymdr.differential.run import run_differential
    from pymdr.store.entries import DIFFERENTIAL

    path = checked_report(report)
    adata, explored = data_and_exploration(x, assay, samples, options.sets_the_model)
    with showing_progress(options.progress), within_allocation():
        result = run_differential(adata, options, explored)
    if path is not None:
        result.report(path)
    part, contrast = result.pairs[0]
    content = {
        **answer_fields(result),
        "design": result.formula,
        **result.tables(),
        "first": {"contrast": contrast.name, "cell_type": part.cell_type},
        "stored": adata.uns[DIFFERENTIAL],
    }
    return as_r_result(content, "pymdr_differential")
