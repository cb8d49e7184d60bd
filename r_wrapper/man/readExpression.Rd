% Generated from pymdr/r/api by `python -m pymdr.codegen`. Do not edit.
\name{readExpression}
\alias{readExpression}
\title{Read an expression table}
\description{
Reads CSV or TSV (also compressed), xlsx, a GEO series matrix or GDS SOFT file, GCT, RES or featureCounts output,
with its sample annotation. A GEO accession is downloaded once.
}
\usage{
readExpression(file, samples = NULL, as = "ExpressionSet", samples_in = NULL,
  sheet = NULL, decimal = NULL, annotations = NULL)
}
\arguments{
  \item{file}{The file to read, or a GEO accession.}
  \item{samples}{A table of the samples, as a file or a data frame, which is joined by name; a CLS file; or a series matrix.}
  \item{as}{The class to return, as in \code{readAnnData}.}
  \item{samples_in}{\code{"columns"} or \code{"rows"} of a plain table. By default the names in the sample table decide, else
    columns.}
  \item{sheet}{The worksheet, if several hold a matrix.}
  \item{decimal}{The decimal mark, if the values leave it in doubt.}
  \item{annotations}{Columns that annotate although they hold numbers. Text columns and names such as Length are recognised.}
}
\value{
A container with genes in rows, or a matrix or data frame with samples in rows.
}
\examples{
file <- tempfile(fileext = ".csv")
write.csv(t(generateData(10, 300)$data), file)
dim(readExpression(file, as = "matrix"))
}
