\name{pymdr_embedding}
\alias{pymdr_embedding}
\alias{plot.pymdr_embedding}
\alias{autoplot.pymdr_embedding}
\alias{print.pymdr_embedding}
\title{Draw an embedding}
\description{
An embedding gives each sample a place in a picture. \code{\link{PCA}} and the other reducers return it as a matrix that
also knows its method and the container's sample columns. \code{plot} draws it with base graphics. ggplot2's
\code{autoplot} takes the same arguments and returns a ggplot, whose data hold every sample column.

Both also take a container in which an embedding is stored, with its \code{name}. \code{autoplot} takes the plain
matrices of \code{\link{Isomap}} and \code{\link{LLE}} too. \code{as.matrix}, subsetting and arithmetic give a plain matrix.
}
\usage{
\method{plot}{pymdr_embedding}(x, y, ...)
\method{print}{pymdr_embedding}(x, n = 10, ...)
}
\arguments{
  \item{x}{An embedding.}
  \item{y}{Short for \code{colour}; numbers are drawn against a single axis, as for any matrix.}
  \item{n}{Samples to print.}
  \item{...}{Any of the following. The rest go to \code{plot} or \code{geom_point}.
    \describe{
      \item{\code{colour} (or \code{color}), \code{shape}, \code{label}}{The name of a sample column, or a value for each
        sample. Measurements get a colour scale. \code{label = TRUE} writes the samples' names.}
      \item{\code{axes}}{The two axes to draw; \code{1:2} by default.}
      \item{\code{data}}{A data frame or container with further sample columns, matched by name.}
    }}
}
\value{
\code{autoplot} returns a ggplot; \code{plot} and \code{print} return \code{x} invisibly. A unit is as long on both axes,
so that distances are true.
}
\examples{
d <- generateData(samples = 30, genes = 500, diffgenes = 100, diff = 1)
low <- PCA(d)
low
plot(low, colour = "labels")
if (requireNamespace("ggplot2", quietly = TRUE)) {
  ggplot2::autoplot(low, colour = "labels", label = TRUE)
}
}
