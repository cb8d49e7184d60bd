"""Several steps at once, in the one order that the command line, R and study files share."""

from anndata import AnnData

from pymdr.pp import counts, filters, transforms

STEPS = (
    "drop_incomplete_genes",
    "impute",
    "log_cpm",
    "normalize_library_size",
    "log",
    "floor",
    "force_log",
    "most_variable_genes",
    "standardize",
)


def apply_steps(
    adata: AnnData,
    *,
    drop_incomplete_genes: bool = False,
    impute: bool = False,
    log_cpm: bool = False,
    normalize_library_size: bool = False,
    log: bool = False,
    floor: float | None = None,
    force_log: bool = False,
    most_variable_genes: int | None = None,
    standardize: bool = False,
    layer: str | None = None,
) -> None:
    if floor is not None and not log:
        raise ValueError("floor belongs to the step log; ask for both.")
    if force_log and not (log or log_cpm):
        raise ValueError("force_log belongs to the step log or log_cpm; ask for both.")
    if log_cpm and (log or normalize_library_size):
        raise ValueError("log_cpm scales the libraries and takes the logarithm itself; ask for it alone.")
    if drop_incomplete_genes:
        filters.drop_incomplete_genes(adata, layer=layer)
    if impute:
        transforms.impute(adata, layer=layer)
    if log_cpm:
        counts.log_cpm(adata, force=force_log, layer=layer)
    if normalize_library_size:
        transforms.normalize_library_size(adata, layer=layer)
    if log:
        transforms.log(adata, floor=floor, force=force_log, layer=layer)
    if most_variable_genes is not None:
        filters.most_variable_genes(adata, most_variable_genes, subset=True, layer=layer)
    if standardize:
        transforms.standardize(adata, layer=layer)
