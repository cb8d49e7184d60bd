#!/bin/sh
# Install pymdr in a new environment, and use it from another folder. Usage: check-install.sh PYTHON [wheel|sdist|git]...
set -eu
root=$(cd "$(dirname "$0")/.." && pwd)
python="$(cd "$(dirname "$1")" && pwd)/$(basename "$1")"
shift
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
"$python" -m build --outdir "$scratch/dist" "$root" >/dev/null
cd "$scratch"
unset RETICULATE_PYTHON PYTHONPATH
for form in "$@"; do
    case $form in
    wheel) source=$(ls dist/*.whl) ;;
    sdist) source=$(ls dist/*.tar.gz) ;;
    git) source="git+file://$root" ;;
    esac
    "$python" -m venv "$form"
    "$form/bin/python" -m pip install --quiet "$source"
    "$form/bin/pymdr" benchmark golub --labels class -o "$form/demo" --quiet | tail -n 1
    if command -v Rscript >/dev/null; then
        "$form/bin/pymdr" install-r --no-vignette --library "$form/r"
        R_LIBS="$scratch/$form/r" R_USER_CONFIG_DIR="$scratch" "$form/bin/pymdr" doctor | grep "R reaches .*/$form/bin/"
    fi
    echo "The $form installs and runs."
done
