\name{install_pymdr}
\alias{install_pymdr}
\title{Install pymdr's Python side}
\description{
pymdr computes in Python. This sets that up once, in a folder of its own, and remembers it for later sessions.
It is not needed after \code{pymdr install-r}.
}
\details{
Before it downloads anything, it names all that the machine lacks, with the command that supplies it. No compiler is
needed. It ends with one real call, and only then replaces an earlier installation.

A Python that you choose with \code{RETICULATE_PYTHON}, \code{reticulate::use_python} or
\code{reticulate::use_virtualenv} is used instead of this one.
}
\usage{
install_pymdr(source = NULL, python = NULL,
  envdir = file.path(tools::R_user_dir("pymdr"), "venv"), vignette = TRUE)
}
\arguments{
  \item{source}{A clone of pymdr, a wheel or a git URL. By default the clone or URL that this package was installed
    from. It is never looked up by name on PyPI.}
  \item{python}{A Python of version 3.11 or later; by default one from the PATH. \code{"download"} fetches one, through
    uv if that is on the PATH and otherwise through \code{reticulate::install_python}.}
  \item{envdir}{The folder of the environment. If it is a Python environment of your own, pymdr is added to it.}
  \item{vignette}{Also build the tutorial, \code{vignette("pymdr")}. This needs rmarkdown and pandoc.}
}
\value{
The path of the environment's Python, invisibly.
}
\examples{
if (interactive()) install_pymdr()
}
