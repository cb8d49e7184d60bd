#!/bin/sh
# One step of check-debian.sh, inside the new root. Usage: check-debian-steps.sh bare|dev|tests
set -eu
cd /root
packages() { apt-get update -qq && apt-get install -y -qq --no-install-recommends "$@" >/dev/null 2>&1; }
r_package() { Rscript -e 'install.packages("pymdr/r_wrapper", repos = NULL, type = "source", quiet = TRUE)'; }
fails_with() {
    if Rscript -e "$2" >output 2>&1 || ! grep -q "$1" output; then
        cat output && echo "Expected a failure that says: $1" && exit 1
    fi
    cat output
}
calls_print_nothing_stray() {
    Rscript -e 'library(pymdr); x <- runDR(datasetDR("golub"), "isomap"); cat(length(x$isomap_1))' >output 2>&1 || true
    [ "$(cat output)" = 38 ] || { cat output && exit 1; }
}

case $1 in
bare)
    packages r-base-core r-cran-reticulate r-bioc-biobase
    r_package
    fails_with "Run pymdr::install_pymdr()" 'pymdr::SwissRoll(5)'
    fails_with "apt-get install.* make" 'pymdr::install_pymdr()'
    packages python3-venv libpython3.13 make git
    if command -v cc; then echo "This root has a compiler, so it proves nothing." && exit 1; fi
    Rscript -e 'pymdr::install_pymdr()'
    calls_print_nothing_stray
    echo "not a wheel" >pymdr-9-py3-none-any.whl
    fails_with "Installing pymdr failed" 'pymdr::install_pymdr("pymdr-9-py3-none-any.whl")'
    calls_print_nothing_stray
    ;;
dev)
    packages r-base-dev
    r_package
    Rscript -e 'pymdr::install_pymdr("file:///root/pymdr")'
    calls_print_nothing_stray
    .local/share/R/pymdr/venv/bin/pymdr doctor
    ;;
tests)
    packages pandoc r-cran-testthat r-cran-rmarkdown r-cran-jsonlite r-cran-ggplot2 r-cran-seuratobject r-cran-rgl \
        r-bioc-singlecellexperiment r-bioc-rhdf5 r-bioc-scater r-bioc-edger r-bioc-deseq2
    r_package
    Rscript -e 'pymdr::install_pymdr(); stopifnot(file.exists(with(vignette("pymdr"), file.path(Dir, "doc", PDF))))'
    CI=true sh pymdr/tools/check-r.sh .local/share/R/pymdr/venv/bin/python
    ;;
esac
