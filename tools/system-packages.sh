#!/bin/sh
# Install the system packages that the tests need, with apt where there is apt; elsewhere name them.
set -eu
missing=""
have() { command -v "$1" >/dev/null; }
have chromium || have chromium-browser || have google-chrome || missing="chromium"
have pdftotext || missing="$missing poppler-utils"
have pandoc || missing="$missing pandoc"
have Rscript && have gcc && [ -d "$(Rscript -e 'cat(R.home("include"))')" ] || missing="$missing r-base-dev"
if have dpkg && have Rscript && [ "$(command -v Rscript)" = /usr/bin/Rscript ] && ! dpkg -s r-base-dev >/dev/null 2>&1; then
    missing="$missing r-base-dev"
fi

installed=""
if have Rscript; then installed=$(Rscript -e 'cat(tolower(.packages(all.available = TRUE)))'); fi
for package in cran-reticulate cran-testthat cran-matrix cran-knitr cran-rmarkdown cran-jsonlite cran-rgl \
    cran-ggplot2 cran-seuratobject cran-vegan bioc-deseq2 bioc-sva bioc-bladderbatch cran-statmod \
    bioc-biobase bioc-summarizedexperiment bioc-singlecellexperiment bioc-rhdf5 bioc-scater bioc-edger bioc-limma; do
    case " $installed " in *" ${package#*-} "*) ;; *) missing="$missing r-$package" ;; esac
done
[ -n "$missing" ] || exit 0

if ! have apt-get; then
    echo "Some tests need, and are skipped without (Debian's names): $missing"
    exit 0
fi
echo "Installing with apt-get: $missing"
sudo=""
[ "$(id -u)" = 0 ] || sudo=sudo
$sudo apt-get update -qq
# shellcheck disable=SC2086
$sudo env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends $missing >/dev/null
