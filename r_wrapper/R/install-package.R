# `pymdr install-r` runs this file on its own, before the package exists.

.writable_library <- function() {
  if (file.access(.libPaths()[1], 2) == 0) return(.libPaths()[1])
  path.expand(strsplit(Sys.getenv("R_LIBS_USER"), .Platform$path.sep)[[1]][1])
}

# Installs the package in `folder`, records its Python, and returns the library used.
.install_package <- function(folder, python, lib) {
  .libPaths(c(lib, .libPaths()))
  command <- c("CMD", "INSTALL", "-l", shQuote(lib), shQuote(folder))
  log <- suppressWarnings(system2(file.path(R.home("bin"), "R"), command, stdout = TRUE, stderr = TRUE))
  if (!is.null(attr(log, "status"))) stop(paste(log, collapse = " "))
  writeLines(python, file.path(lib, "pymdr", "python-path"))
  normalizePath(lib)
}
