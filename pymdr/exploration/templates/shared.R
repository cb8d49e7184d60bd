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

{% macro run_in_folders(rows, has_folders, has_types) %}
{% if has_folders %}
folders <- read.csv(file.path(here, "folders.csv"), colClasses = "character", na.strings = character())
folders <- folders[folders$rows == "{{ rows }}", ]
tables <- lapply(file.path(here, folders$folder), function(folder) do.call(rbind, test_genes(folder)))
{% if has_types %}
tables <- Map(cbind, tables, cell_type = folders$cell_type)
{% endif %}
{% else %}
tables <- test_genes(here)
{% endif %}
{% endmacro %}
