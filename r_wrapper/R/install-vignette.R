# The tutorial runs Python, which an installation from source does not have yet. So it is built afterwards.

# Builds it from the package's source `folder` into the installed package, and returns a sentence on the outcome.
.install_vignette <- function(folder) {
  installed <- system.file(package = "pymdr")
  if (!requireNamespace("rmarkdown", quietly = TRUE) || !rmarkdown::pandoc_available()) {
    return("The tutorial was left out: it needs pandoc and the R package rmarkdown.")
  }
  if (file.access(installed, 2) != 0) return("The tutorial was left out: the R package's folder is read-only.")
  dir.create(draft <- tempfile())
  on.exit(unlink(draft, recursive = TRUE))
  file.copy(file.path(folder, "vignettes", "pymdr.Rmd"), draft)
  built <- tools::buildVignette(file.path(draft, "pymdr.Rmd"), draft, quiet = TRUE)
  dir.create(file.path(installed, "doc"), showWarnings = FALSE)
  file.copy(file.path(draft, c("pymdr.Rmd", built)), file.path(installed, "doc"), overwrite = TRUE)
  # The index from which vignette() and browseVignettes() read.
  index <- data.frame(File = "pymdr.Rmd", Title = tools::vignetteInfo(file.path(draft, "pymdr.Rmd"))$title,
                      PDF = "pymdr.html", R = "pymdr.R", Depends = I(list(character())), Keywords = I(list(character())))
  saveRDS(index, file.path(installed, "Meta", "vignette.rds"))
  'The tutorial is vignette("pymdr").'
}
