# `pymdr install-r` runs this file on its own, before the package exists.

.writable_library <- function() {
  if (file.access(.libPaths()[1], 2) == 0) return(.libPaths()[1])
  path.expand(strsplit(Sys.getenv("R_LIBS_USER"), .Platform$path.sep)[[1]][1])
}

# Installs the package in `folder`, records its Python, and returns the library used.
.install_package <- function(folder, python, lib = .writable_library()) {
  dir.create(lib, showWarnings = FALSE, recursive = TRUE)
  .libPaths(c(lib, .libPaths()))
  if (!nzchar(system.file(package = "reticulate"))) {
    if (identical(unname(getOption("repos")["CRAN"]), "@CRAN@")) utils::chooseCRANmirror(ind = 1)
    utils::install.packages("reticulate", lib)
    if (!nzchar(system.file(package = "reticulate"))) stop("the R package reticulate could not be installed")
  }
  command <- c("CMD", "INSTALL", "-l", shQuote(lib), shQuote(folder))
  log <- suppressWarnings(system2(file.path(R.home("bin"), "R"), command, stdout = TRUE, stderr = TRUE))
  if (!is.null(attr(log, "status"))) stop(paste(log, collapse = " "))
  writeLines(python, file.path(lib, "pymdr", "python-path"))
  normalizePath(lib)
}
