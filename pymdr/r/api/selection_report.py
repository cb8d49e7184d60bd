"""The report of the gene selection that an R container holds."""

import pymdr
from pymdr._support.spelling import spelling
from pymdr.errors import OptionError
from pymdr.io.r.values import RValue
from pymdr.r.api.annotated import stored_results, working_anndata


def report_selection(x: RValue, evaluation: RValue, path: str) -> None:
    """`evaluation` is NULL or a result of evaluateSelection; one that Python stored in `x` is found as well."""
    record = stored_results(x)["pca_selection"]["input"]
    # What Python calls a layer is an assay here, and the working copy holds that assay as its X.
    adata = working_anndata(x, record.get("assay", record.get("layer")), "x")
    adata.uns["pca_selection"]["input"].pop("layer", None)
    if evaluation.type != "NULL":
        if "pymdr_evaluation" not in evaluation.attr("class"):
            raise OptionError("evaluation", f"must be a result of {spelling().function('tl.evaluate_selection')}.")
        adata.uns = {"given_evaluation": stored_results(evaluation)["selection_evaluation"], **adata.uns}
    pymdr.tl.report_selection(adata, path)
