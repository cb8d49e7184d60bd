{% macro start() %}
# The script's own folder, whether it is run by Rscript or by source().
script <- c(unlist(lapply(rev(sys.frames()), get0, x = "ofile", inherits = FALSE)),
            gsub("~+~", " ", sub("^--file=", "", grep("^--file=", commandArgs(), value = TRUE)), fixed = TRUE), ".")
here <- dirname(script[1])

read_matrix <- function(folder, name) {
  file <- file.path(folder, name)
  types <- c("character", rep("numeric", ncol(read.csv(file, nrows = 1)) - 1))
  table <- read.csv(file, colClasses = types, check.names = FALSE, na.strings = "")
  structure(as.matrix(table[-1]), dimnames = list(table[[1]], names(table)[-1]))
}
{% endmacro %}
