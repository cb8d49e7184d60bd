# Whole installations are proved by `make test-debian`. These stand-ins for Python download nothing.

stand_in <- function(folder, name, ...) {
  dir.create(folder, showWarnings = FALSE, recursive = TRUE)
  writeLines(c("#!/bin/sh", ...), file.path(folder, name))
  Sys.chmod(file.path(folder, name), "755")
  file.path(folder, name)
}

with_variables <- function(code, ...) withr::with_envvar(c(...), code)

test_that("all that is missing is named at once, before anything is made", {
  skip_on_os(c("windows", "mac"))
  folder <- tempfile()
  stand_in(folder, "python3", "echo 3.11; echo False; echo False")
  attempt <- function() install_pymdr("https://example.org/pymdr.git", envdir = file.path(folder, "venv"))
  invisible(file.symlink(Sys.which("which"), folder))
  expect_error(with_variables(attempt(), PATH = folder), "apt-get install python3.11-venv libpython3.11 make git$")
  stand_in(folder, "python3", "echo 3.9; echo True; echo True")
  expect_error(with_variables(attempt(), PATH = folder), 'Python 3.11 or later .* is 3.9.*python = "download"')
  expect_false(dir.exists(file.path(folder, "venv")))
})

test_that("a failure leaves the earlier installation, and no folder of the user's is replaced", {
  skip_on_os("windows")
  folder <- tempfile()
  python <- stand_in(folder, "python3", 'if [ "$1" = - ]; then echo 3.11; echo True; echo True; else echo full; exit 1; fi')
  file.create(wheel <- file.path(folder, "pymdr.whl"))
  earlier <- stand_in(file.path(folder, "R/pymdr/venv/bin"), "python", "")
  attempt <- function(...) {
    with_variables(suppressMessages(install_pymdr(wheel, python, ...)), R_USER_DATA_DIR = folder, R_USER_CONFIG_DIR = folder)
  }
  expect_error(attempt(), "Making the environment failed:\n  full")
  expect_true(file.exists(earlier))
  expect_identical(dir(file.path(folder, "R/pymdr"), "venv"), "venv")
  expect_error(attempt(envdir = folder), "holds other files")
})

test_that("a Python is fetched through uv when asked for", {
  skip_on_os("windows")
  folder <- tempfile()
  python <- stand_in(folder, "fetched", "echo 3.11; echo True; echo True")
  stand_in(folder, "uv", paste('if [ "$2" = find ]; then echo', python, "; fi"))
  path <- paste(folder, Sys.getenv("PATH"), sep = ":")
  expect_message(found <- with_variables(pymdr:::.choose_python("download", FALSE), PATH = path), "Fetching Python")
  expect_identical(found$path, python)
})

test_that("install_pymdr never asks PyPI for a name", {
  expect_error(install_pymdr("pymdr"), "^source must be a clone")
  expect_identical(pymdr:::.pip_source("https://example.org/pymdr.git"), "git+https://example.org/pymdr.git")
})
