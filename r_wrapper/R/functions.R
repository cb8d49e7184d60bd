# Generated from pymdr/r/api by `python -m pymdr.codegen`. Do not edit.

.METHOD_TITLES <- c(
  pca = "PCA",
  kernel_pca = "Kernel PCA",
  isomap = "Isomap",
  isomap_mod = "Modified Isomap",
  lle = "LLE",
  laplacian_eigenmaps = "Laplacian eigenmaps",
  diffusion_map = "Diffusion map",
  mvu = "MVU",
  tsne = "t-SNE",
  umap = "UMAP",
  local_diffusion_map = "Local diffusion map"
)

PCA <- function(data, dim = 2, metric = "euclidean", solver = "auto", rng = 0,
                assay = NULL, samples_in = NULL) {
  arguments <- list(
    data = data,
    dim = dim,
    metric = metric,
    solver = solver,
    rng = rng,
    assay = assay,
    samples_in = samples_in
  )
  .call_python("PCA", arguments)
}

KernelPCA <- function(data, dim = 2, sigma = NULL, metric = "euclidean", solver = "auto",
                      rng = 0, assay = NULL, samples_in = NULL) {
  arguments <- list(
    data = data,
    dim = dim,
    sigma = sigma,
    metric = metric,
    solver = solver,
    rng = rng,
    assay = assay,
    samples_in = samples_in
  )
  .call_python("KernelPCA", arguments)
}

Isomap <- function(data, dims = 2, k, mod = FALSE, plotResiduals = FALSE, verbose = TRUE,
                   assay = NULL, solver = "auto") {
  arguments <- list(
    data = data,
    dims = dims,
    k = if (missing(k)) 5 else k,
    mod = mod,
    plotResiduals = plotResiduals,
    verbose = verbose,
    assay = assay,
    solver = solver
  )
  .isomap(arguments)
}

ModifiedIsomap <- function(data, dim = 2, k = NULL, metric = "euclidean", solver = "auto", rng = 0,
                           assay = NULL, samples_in = NULL) {
  arguments <- list(
    data = data,
    dim = dim,
    k = k,
    metric = metric,
    solver = solver,
    rng = rng,
    assay = assay,
    samples_in = samples_in
  )
  .call_python("ModifiedIsomap", arguments)
}

LLE <- function(data, dim = 2, k, assay = NULL, solver = "auto") {
  arguments <- list(
    data = data,
    dim = dim,
    k = if (missing(k)) 5 else k,
    assay = assay,
    solver = solver
  )
  .call_python("LLE", arguments)
}

LaplacianEigenmaps <- function(data, dim = 2, k = NULL, sigma = NULL, metric = "euclidean",
                               solver = "auto", rng = 0, assay = NULL, samples_in = NULL) {
  arguments <- list(
    data = data,
    dim = dim,
    k = k,
    sigma = sigma,
    metric = metric,
    solver = solver,
    rng = rng,
    assay = assay,
    samples_in = samples_in
  )
  .call_python("LaplacianEigenmaps", arguments)
}

DiffusionMap <- function(data, dim = 2, sigma = NULL, t = 1, alpha = 0, metric = "euclidean",
                         solver = "auto", rng = 0, assay = NULL, clip_outliers = NULL,
                         samples_in = NULL) {
  arguments <- list(
    data = data,
    dim = dim,
    sigma = sigma,
    t = t,
    alpha = alpha,
    metric = metric,
    solver = solver,
    rng = rng,
    assay = assay,
    clip_outliers = clip_outliers,
    samples_in = samples_in
  )
  .call_python("DiffusionMap", arguments)
}

MVU <- function(data, dim = 2, k = NULL, allow_shrink = NULL, metric = "euclidean",
                solver = "auto", rng = 0, assay = NULL, cut_shortcuts = NULL,
                samples_in = NULL) {
  arguments <- list(
    data = data,
    dim = dim,
    k = k,
    allow_shrink = allow_shrink,
    metric = metric,
    solver = solver,
    rng = rng,
    assay = assay,
    cut_shortcuts = cut_shortcuts,
    samples_in = samples_in
  )
  .call_python("MVU", arguments)
}

TSNE <- function(data, dim = 2, metric = "euclidean", solver = "auto", rng = 0,
                 assay = NULL, samples_in = NULL) {
  arguments <- list(
    data = data,
    dim = dim,
    metric = metric,
    solver = solver,
    rng = rng,
    assay = assay,
    samples_in = samples_in
  )
  .call_python("TSNE", arguments)
}

UMAP <- function(data, dim = 2, k = NULL, metric = "euclidean", solver = "auto", rng = 0,
                 assay = NULL, min_dist = 0.1, samples_in = NULL) {
  arguments <- list(
    data = data,
    dim = dim,
    k = k,
    metric = metric,
    solver = solver,
    rng = rng,
    assay = assay,
    min_dist = min_dist,
    samples_in = samples_in
  )
  .call_python("UMAP", arguments)
}

LocalDiffusionMap <- function(data, dim = 2, k = NULL, metric = "euclidean", solver = "auto", rng = 0,
                              assay = NULL, samples_in = NULL) {
  arguments <- list(
    data = data,
    dim = dim,
    k = k,
    metric = metric,
    solver = solver,
    rng = rng,
    assay = assay,
    samples_in = samples_in
  )
  .call_python("LocalDiffusionMap", arguments)
}

DBIndex <- function(data, labels, assay = NULL) {
  arguments <- list(
    data = data,
    labels = if (missing(labels)) NULL else labels,
    assay = assay
  )
  .call_python("DBIndex", arguments)
}

generateData <- function(samples = 50, genes = 10000, diffgenes = 200, blocksize = 50,
                         cov1 = 0.2, cov2 = 0, diff = 0.6, diffsamples) {
  arguments <- list(
    samples = samples,
    genes = genes,
    diffgenes = diffgenes,
    blocksize = blocksize,
    cov1 = cov1,
    cov2 = cov2,
    diff = diff,
    diffsamples = if (missing(diffsamples)) NULL else diffsamples,
    .seed = sample.int(.Machine$integer.max, 1)
  )
  .call_python("generateData", arguments)
}

SwissRoll <- function(N = 2000, Height = 30, Plot = FALSE) {
  arguments <- list(
    N = N,
    Height = Height,
    Plot = Plot,
    .seed = sample.int(.Machine$integer.max, 1)
  )
  .swiss_roll(arguments)
}

plotDR <- function(data, labels, axesLabels = c("x", "y", "z"), legend = FALSE, text, col,
                   pch, ..., assay = NULL, name = NULL) {
  arguments <- list(
    data = data,
    labels = if (missing(labels)) NULL else labels,
    axesLabels = axesLabels,
    legend = legend,
    text = if (missing(text)) NULL else text,
    col = if (missing(col)) NULL else col,
    pch = if (missing(pch)) NULL else pch,
    assay = assay,
    name = name
  )
  .plot_dr(arguments, ...)
}

runDR <- function(x, method, dim = 2, sigma = NULL, k = NULL, t = NULL, alpha = NULL,
                  allow_shrink = NULL, metric = "euclidean", solver = "auto", rng = 0,
                  assay = NULL, use_rep = NULL, mask_var = NULL, name = NULL,
                  n_pcs = NULL, cut_shortcuts = NULL, clip_outliers = NULL,
                  min_dist = NULL) {
  arguments <- list(
    x = x,
    method = method,
    dim = dim,
    sigma = sigma,
    k = k,
    t = t,
    alpha = alpha,
    allow_shrink = allow_shrink,
    metric = metric,
    solver = solver,
    rng = rng,
    assay = assay,
    use_rep = use_rep,
    mask_var = mask_var,
    name = name,
    n_pcs = n_pcs,
    cut_shortcuts = cut_shortcuts,
    clip_outliers = clip_outliers,
    min_dist = min_dist
  )
  .call_python("runDR", arguments)
}

axisGenes <- function(x, embedding, n_genes = 10, assay = NULL, samples_in = NULL) {
  arguments <- list(
    x = x,
    embedding = embedding,
    n_genes = n_genes,
    assay = assay,
    samples_in = samples_in
  )
  .call_python("axisGenes", arguments)
}

exploreDR <- function(x, labels = NULL, samples = NULL, groups = NULL, report = NULL,
                      assay = NULL, prepare = TRUE, mask_var = NULL, use_rep = NULL,
                      n_pcs = NULL, metric = "euclidean", progress = TRUE, rng = 0,
                      design = NULL, gene_sets = NULL, sample = NULL, by = NULL, batch = NULL,
                      ignore = NULL, reference = NULL, contrasts = NULL, samples_in = NULL) {
  arguments <- list(
    x = x,
    labels = labels,
    samples = samples,
    groups = groups,
    report = report,
    assay = assay,
    prepare = prepare,
    mask_var = mask_var,
    use_rep = use_rep,
    n_pcs = n_pcs,
    metric = metric,
    progress = progress,
    rng = rng,
    design = design,
    gene_sets = gene_sets,
    sample = sample,
    by = by,
    batch = batch,
    ignore = ignore,
    reference = reference,
    contrasts = contrasts,
    samples_in = samples_in
  )
  .call_python("exploreDR", arguments)
}

handoverDR <- function(x, folder = NULL, labels = NULL, samples = NULL, design = NULL,
                       groups = NULL, assay = NULL, prepare = TRUE, mask_var = NULL,
                       use_rep = NULL, n_pcs = NULL, metric = "euclidean", progress = TRUE,
                       rng = 0, sample = NULL, by = NULL, batch = NULL, ignore = NULL,
                       reference = NULL, contrasts = NULL, as = NULL, overwrite = FALSE,
                       samples_in = NULL) {
  arguments <- list(
    x = x,
    folder = folder,
    labels = labels,
    samples = samples,
    design = design,
    groups = groups,
    assay = assay,
    prepare = prepare,
    mask_var = mask_var,
    use_rep = use_rep,
    n_pcs = n_pcs,
    metric = metric,
    progress = progress,
    rng = rng,
    sample = sample,
    by = by,
    batch = batch,
    ignore = ignore,
    reference = reference,
    contrasts = contrasts,
    as = as,
    overwrite = overwrite,
    samples_in = samples_in
  )
  .handover(arguments)
}

differentialGenes <- function(x, labels = NULL, samples = NULL, design = NULL, expect = NULL,
                              report = NULL, assay = NULL, prepare = TRUE, progress = TRUE,
                              groups = NULL, batch = NULL, ignore = NULL, reference = NULL,
                              contrasts = NULL, sample = NULL, by = NULL, fdr = 0.05,
                              hidden_factors = NULL, gene_sets = NULL, rng = 0, samples_in = NULL) {
  arguments <- list(
    x = x,
    labels = labels,
    samples = samples,
    design = design,
    expect = expect,
    report = report,
    assay = assay,
    prepare = prepare,
    progress = progress,
    groups = groups,
    batch = batch,
    ignore = ignore,
    reference = reference,
    contrasts = contrasts,
    sample = sample,
    by = by,
    fdr = fdr,
    hidden_factors = hidden_factors,
    gene_sets = gene_sets,
    rng = rng,
    samples_in = samples_in
  )
  .call_python("differentialGenes", arguments)
}

auditDR <- function(x, embeddings = NULL, labels = NULL, use_rep = NULL, report = NULL,
                    assay = NULL, mask_var = NULL, prepare = TRUE, progress = TRUE,
                    batch = NULL, preserve = NULL, sample = NULL, n_pcs = NULL,
                    metric = NULL, n_neighbors = NULL, rng = 0, samples_in = NULL) {
  arguments <- list(
    x = x,
    embeddings = embeddings,
    labels = labels,
    use_rep = use_rep,
    report = report,
    assay = assay,
    mask_var = mask_var,
    prepare = prepare,
    progress = progress,
    batch = batch,
    preserve = preserve,
    sample = sample,
    n_pcs = n_pcs,
    metric = metric,
    n_neighbors = n_neighbors,
    rng = rng,
    samples_in = samples_in
  )
  .call_python("auditDR", arguments)
}

benchmarkDR <- function(x, labels = NULL, methods = NULL, dims = c(2, 3, "auto"),
                        n_splits = NULL, protocol = "nested", groups = NULL, sigma = NULL,
                        k = NULL, t = NULL, alpha = NULL, allow_shrink = NULL, select = FALSE,
                        embeddings = NULL, n_permutations = 0, max_samples = 500,
                        metric = "euclidean", assay = NULL, use_rep = NULL, mask_var = NULL,
                        report = NULL, rng = 0, n_jobs = NULL, scheduler = NULL,
                        checkpoint = NULL, progress = TRUE, n_pcs = NULL, prepare = TRUE,
                        design = NULL, sample = NULL, batch = NULL, ignore = NULL,
                        cut_shortcuts = NULL, clip_outliers = NULL, min_dist = NULL,
                        samples = NULL, samples_in = NULL) {
  arguments <- list(
    x = x,
    labels = labels,
    methods = methods,
    dims = dims,
    n_splits = n_splits,
    protocol = protocol,
    groups = groups,
    sigma = sigma,
    k = k,
    t = t,
    alpha = alpha,
    allow_shrink = allow_shrink,
    select = select,
    embeddings = embeddings,
    n_permutations = n_permutations,
    max_samples = max_samples,
    metric = metric,
    assay = assay,
    use_rep = use_rep,
    mask_var = mask_var,
    report = report,
    rng = rng,
    n_jobs = n_jobs,
    scheduler = scheduler,
    checkpoint = checkpoint,
    progress = progress,
    n_pcs = n_pcs,
    prepare = prepare,
    design = design,
    sample = sample,
    batch = batch,
    ignore = ignore,
    cut_shortcuts = cut_shortcuts,
    clip_outliers = clip_outliers,
    min_dist = min_dist,
    samples = samples,
    samples_in = samples_in
  )
  .call_python("benchmarkDR", arguments)
}

reportDR <- function(x, file, evaluation = NULL) {
  arguments <- list(
    x = x,
    file = file,
    evaluation = evaluation
  )
  invisible(.call_python("reportDR", arguments))
}

selectGenes <- function(x, labels = NULL, n_genes = NULL, threshold = NULL, n_components = NULL,
                        components = NULL, coefficient_threshold = NULL, variance = NULL,
                        C = NULL, standardize = TRUE, split = NULL, n_resamples = 50,
                        assay = NULL, mask_var = NULL, rng = 0, progress = TRUE, groups = NULL,
                        prepare = TRUE, n_jobs = NULL, sample = NULL, design = NULL,
                        batch = NULL, ignore = NULL, gene_sets = NULL, samples = NULL,
                        samples_in = NULL) {
  arguments <- list(
    x = x,
    labels = labels,
    n_genes = n_genes,
    threshold = threshold,
    n_components = n_components,
    components = components,
    coefficient_threshold = coefficient_threshold,
    variance = variance,
    C = C,
    standardize = standardize,
    split = split,
    n_resamples = n_resamples,
    assay = assay,
    mask_var = mask_var,
    rng = rng,
    progress = progress,
    groups = groups,
    prepare = prepare,
    n_jobs = n_jobs,
    sample = sample,
    design = design,
    batch = batch,
    ignore = ignore,
    gene_sets = gene_sets,
    samples = samples,
    samples_in = samples_in
  )
  .call_python("selectGenes", arguments)
}

evaluateSelection <- function(x, labels = NULL, n_genes = NULL, threshold = NULL, n_components = NULL,
                              components = NULL, coefficient_threshold = NULL, variance = NULL,
                              C = NULL, standardize = TRUE, split = NULL, dims = c(3, 5, 7, 15),
                              n_splits = 20, train_size = NULL, groups = NULL, assay = NULL,
                              mask_var = NULL, rng = 0, n_jobs = NULL, progress = TRUE,
                              prepare = TRUE, sample = NULL, design = NULL, batch = NULL,
                              ignore = NULL, balanced = TRUE, samples = NULL, samples_in = NULL) {
  arguments <- list(
    x = x,
    labels = labels,
    n_genes = n_genes,
    threshold = threshold,
    n_components = n_components,
    components = components,
    coefficient_threshold = coefficient_threshold,
    variance = variance,
    C = C,
    standardize = standardize,
    split = split,
    dims = dims,
    n_splits = n_splits,
    train_size = train_size,
    groups = groups,
    assay = assay,
    mask_var = mask_var,
    rng = rng,
    n_jobs = n_jobs,
    progress = progress,
    prepare = prepare,
    sample = sample,
    design = design,
    batch = batch,
    ignore = ignore,
    balanced = balanced,
    samples = samples,
    samples_in = samples_in
  )
  .call_python("evaluateSelection", arguments)
}

qualityDR <- function(x, embedding, k = NULL, metric = "euclidean", max_samples = 3000,
                      assay = NULL, samples_in = NULL) {
  arguments <- list(
    x = x,
    embedding = embedding,
    k = k,
    metric = metric,
    max_samples = max_samples,
    assay = assay,
    samples_in = samples_in
  )
  .call_python("qualityDR", arguments)
}

noiseDR <- function(x, labels, variances = c(0, 0.02, 0.04, 0.06, 0.08, 0.1),
                    methods = NULL, dims = 2, n_splits = NULL, protocol = "nested",
                    groups = NULL, assay = NULL, rng = 0, n_jobs = NULL, scheduler = NULL,
                    checkpoint = NULL, progress = TRUE, mask_var = NULL, use_rep = NULL,
                    n_pcs = NULL, metric = "euclidean", prepare = TRUE, select = FALSE,
                    embeddings = NULL, n_permutations = 0, max_samples = 500, design = NULL,
                    sample = NULL, batch = NULL, ignore = NULL, sigma = NULL, k = NULL,
                    cut_shortcuts = NULL, t = NULL, alpha = NULL, clip_outliers = NULL,
                    allow_shrink = NULL, min_dist = NULL, samples_in = NULL) {
  arguments <- list(
    x = x,
    labels = if (missing(labels)) NULL else labels,
    variances = variances,
    methods = methods,
    dims = dims,
    n_splits = n_splits,
    protocol = protocol,
    groups = groups,
    assay = assay,
    rng = rng,
    n_jobs = n_jobs,
    scheduler = scheduler,
    checkpoint = checkpoint,
    progress = progress,
    mask_var = mask_var,
    use_rep = use_rep,
    n_pcs = n_pcs,
    metric = metric,
    prepare = prepare,
    select = select,
    embeddings = embeddings,
    n_permutations = n_permutations,
    max_samples = max_samples,
    design = design,
    sample = sample,
    batch = batch,
    ignore = ignore,
    sigma = sigma,
    k = k,
    cut_shortcuts = cut_shortcuts,
    t = t,
    alpha = alpha,
    clip_outliers = clip_outliers,
    allow_shrink = allow_shrink,
    min_dist = min_dist,
    samples_in = samples_in
  )
  .call_python("noiseDR", arguments)
}

simulationDR <- function(n_diff_genes = c(10, 25, 50, 75, 100, 150, 200, 300, 400, 500),
                         variances = 0, n_sets = 100, methods = c("pca", "lle", "isomap"),
                         dims = c(2, 3), protocol = "nested", n_splits = 5, n_samples = 50,
                         n_genes = 10000, rng = 0, n_jobs = NULL, scheduler = NULL,
                         checkpoint = NULL, progress = TRUE) {
  arguments <- list(
    n_diff_genes = n_diff_genes,
    variances = variances,
    n_sets = n_sets,
    methods = methods,
    dims = dims,
    protocol = protocol,
    n_splits = n_splits,
    n_samples = n_samples,
    n_genes = n_genes,
    rng = rng,
    n_jobs = n_jobs,
    scheduler = scheduler,
    checkpoint = checkpoint,
    progress = progress
  )
  .call_python("simulationDR", arguments)
}

compareDR <- function(results, dim = 2) {
  arguments <- list(
    results = results,
    dim = dim
  )
  .call_python("compareDR", arguments)
}

studyDR <- function(file, output, data_dir = NULL, n_jobs = NULL, scheduler = NULL,
                    progress = TRUE, overwrite = FALSE) {
  arguments <- list(
    file = file,
    output = output,
    data_dir = data_dir,
    n_jobs = n_jobs,
    scheduler = scheduler,
    progress = progress,
    overwrite = overwrite
  )
  .call_python("studyDR", arguments)
}

readAnnData <- function(file, as = NULL, for_scater = FALSE) {
  arguments <- list(
    file = file,
    as = as,
    for_scater = for_scater
  )
  .call_python("readAnnData", arguments)
}

readExpression <- function(file, samples = NULL, as = "ExpressionSet", samples_in = NULL,
                           sheet = NULL, decimal = NULL, annotations = NULL, columns = NULL,
                           na_values = NULL, genes = NULL, assay = NULL, keep_transcripts = FALSE) {
  arguments <- list(
    file = file,
    samples = samples,
    as = as,
    samples_in = samples_in,
    sheet = sheet,
    decimal = decimal,
    annotations = annotations,
    columns = columns,
    na_values = na_values,
    genes = genes,
    assay = assay,
    keep_transcripts = keep_transcripts
  )
  .call_python("readExpression", arguments)
}

writeAnnData <- function(x, file, assay = NULL, samples_in = NULL) {
  arguments <- list(
    x = x,
    file = file,
    assay = assay,
    samples_in = samples_in
  )
  invisible(.call_python("writeAnnData", arguments))
}

datasetDR <- function(name = "golub", as = "ExpressionSet") {
  arguments <- list(
    name = name,
    as = as
  )
  .call_python("datasetDR", arguments)
}

preprocessDR <- function(x, drop_incomplete_genes = FALSE, impute = FALSE,
                         normalize_library_size = FALSE, log = FALSE, floor = NULL,
                         most_variable_genes = NULL, standardize = FALSE, like = NULL,
                         assay = NULL, log_cpm = FALSE, force_log = FALSE, prepare = FALSE,
                         remove_batch = NULL, keep = NULL, samples_in = NULL) {
  arguments <- list(
    x = x,
    drop_incomplete_genes = drop_incomplete_genes,
    impute = impute,
    normalize_library_size = normalize_library_size,
    log = log,
    floor = floor,
    most_variable_genes = most_variable_genes,
    standardize = standardize,
    like = like,
    assay = assay,
    log_cpm = log_cpm,
    force_log = force_log,
    prepare = prepare,
    remove_batch = remove_batch,
    keep = keep,
    samples_in = samples_in
  )
  .call_python("preprocessDR", arguments)
}

pseudobulkDR <- function(x, sample, by = NULL, func = NULL, assay = NULL, samples = NULL,
                         samples_in = NULL) {
  arguments <- list(
    x = x,
    sample = sample,
    by = by,
    func = func,
    assay = assay,
    samples = samples,
    samples_in = samples_in
  )
  .call_python("pseudobulkDR", arguments)
}

projectDR <- function(new, reference, name, assay = NULL, labels = NULL, samples_in = NULL) {
  arguments <- list(
    new = new,
    reference = reference,
    name = name,
    assay = assay,
    labels = labels,
    samples_in = samples_in
  )
  .call_python("projectDR", arguments)
}
