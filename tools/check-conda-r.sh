#!/bin/sh
# The R package on conda-forge's current R and reticulate. That stack has no Biobase, so those tests skip.
set -eu
root=$(cd "$(dirname "$0")/.." && pwd)
prefix="$root/.conda-r"
[ -d "$prefix" ] || micromamba create -y -q -p "$prefix" --override-channels -c conda-forge \
    r-base r-reticulate r-testthat r-matrix r-jsonlite python=3.12 rpy2 pip
export PATH="$prefix/bin:$PATH" PYMDR_SHARED="$root/../shared" PYMDR_MATRICES_ONLY=true R_LIBS_USER="$prefix/lib/R/library"
unset R_HOME R_LIBS RETICULATE_PYTHON
python -m pip install --quiet "$root"
pymdr install-r --no-vignette
pymdr doctor
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cp -R "$root/r_wrapper/tests" "$scratch" && cd "$scratch/tests" && Rscript testthat.R
