#!/bin/sh
# Build the R package and run R CMD check, with testthat, on the tarball. A warning or note fails. Usage: check-r.sh PYTHON
set -eu
if ! command -v Rscript >/dev/null; then
    echo "R is not installed, so the R package is not checked."
    [ -z "${CI:-}" ]
    exit
fi
root=$(cd "$(dirname "$0")/.." && pwd)
RETICULATE_PYTHON="$(cd "$(dirname "$1")" && pwd)/$(basename "$1")"
export RETICULATE_PYTHON PYMDR_SHARED="$root/../shared" _R_CHECK_FORCE_SUGGESTS_=false
export _R_CHECK_ELAPSED_TIMEOUT_=15m # a step that hangs fails, with its output
rm -rf "$root/build/r" && mkdir -p "$root/build/r" && cd "$root/build/r"
# An empty local repository: the check must not depend on reaching CRAN.
mkdir -p repository/src/contrib && touch repository/src/contrib/PACKAGES
echo 'options(repos = c(CRAN = paste0("file://", Sys.getenv("PYMDR_REPOSITORY"))))' > profile.R
export PYMDR_REPOSITORY="$PWD/repository" R_PROFILE_USER="$PWD/profile.R"
R CMD build "$root/r_wrapper"
# The build has just run the vignette.
R CMD check --no-manual --no-vignettes pymdr_*.tar.gz || { cat pymdr.Rcheck/tests/testthat.Rout*; exit 1; }
grep '^\[ FAIL' pymdr.Rcheck/tests/testthat.Rout | tail -n 1
# A suggested package that this machine lacks is no fault of the package.
! grep -E '^\* .* (NOTE|WARNING|ERROR)$' pymdr.Rcheck/00check.log | grep -v 'package dependencies ... NOTE'
