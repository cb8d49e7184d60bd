"""How well selected genes classify, on an AnnData."""

from anndata import AnnData

from pymdr._support.options import takes
from pymdr.selection.options import EvaluationOptions
from pymdr.selection.result import SelectionEvaluation
from pymdr.selection.run import evaluate_from, selection_input
from pymdr.store.codec import decode
from pymdr.store.entries import EVALUATION, result_entry


@takes(EvaluationOptions)
def evaluate_selection(adata: AnnData, options: EvaluationOptions) -> SelectionEvaluation:
    """Estimate how well genes selected like this classify new samples; stored in ``uns["selection_evaluation"]``.

    A lattice network, two SVMs and an extreme learning machine classify on the first principal components of all
    genes, of the selected genes, and of as many genes chosen by the F-test. Everything is fitted on training samples.

    Parameters
    ----------
    adata
        Samples by genes.
    {parameters}

    Examples
    --------
    >>> import pymdr
    >>> adata = pymdr.datasets.simulate(20, 200, 20, shift=3)
    >>> evaluate_selection(adata, "class", dims=3, n_splits=3, n_jobs=1, progress=False).beats_chance
    True
    """
    return evaluate_from(selection_input(adata, options), adata, options)


def stored_evaluation(adata: AnnData, key: str = EVALUATION) -> SelectionEvaluation:
    """The result that `evaluate_selection` stored in ``uns[key]``.

    Examples
    --------
    >>> import pymdr
    >>> adata = pymdr.datasets.simulate(12, 100, 20, shift=3)
    >>> result = evaluate_selection(adata, "class", dims=3, n_splits=1, n_jobs=1, progress=False)
    >>> stored_evaluation(adata).verdict() == result.verdict()
    True
    """
    return decode(SelectionEvaluation, result_entry(adata.uns, key, EVALUATION))
