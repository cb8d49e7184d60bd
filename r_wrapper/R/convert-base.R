# The files convert-*.R are the R half of the converter. Python loads them into an environment of their own
# (pymdr/io/r/session.py), so they work without this package, and may use only each other and base R.

`%||%` <- function(value, otherwise) if (is.null(value)) otherwise else value

# R prints an error that reaches rpy2 even if Python catches it, so none may.
guarded <- function(name, arguments) {
  cautions <- character()
  failure <- character()
  value <- tryCatch(
    withCallingHandlers(
      do.call(get(name), arguments, quote = TRUE),
      warning = function(condition) {
        cautions <<- c(cautions, conditionMessage(condition))
        invokeRestart("muffleWarning")
      },
      packageStartupMessage = function(condition) invokeRestart("muffleMessage")
    ),
    error = function(condition) {
      failure <<- conditionMessage(condition)
      NULL
    }
  )
  list(value, failure, cautions)
}

# Text crosses as one block of UTF-8: string by string, 50,000 gene names take longer than an embedding.
pack_text <- function(x) {
  x <- as.vector(unclass(x))
  foreign <- Encoding(x) == "latin1" | !validUTF8(x)
  x[foreign] <- enc2utf8(x[foreign])
  list(writeBin(x, raw(), useBytes = TRUE), is.na(x))
}

unpack_text <- function(bytes, missing) {
  x <- readBin(bytes, "character", length(missing))
  Encoding(x) <- "UTF-8"
  x[missing] <- NA
  x
}

need <- function(package) {
  if (!requireNamespace(package, quietly = TRUE)) {
    stop("This needs the R package ", package, ". Install it with BiocManager::install(\"", package, "\").")
  }
}

# Loads the package of an S4 object's class without attaching it, which dispatch on the object would do.
is_a <- function(x, what) {
  if (!isS4(x)) return(FALSE)
  package <- attr(class(x), "package")
  if (!is.null(package) && package != ".GlobalEnv") need(package)
  methods::is(x, what)
}

drop_empty <- function(entries) entries[lengths(entries) > 0]

write_console <- function(text) {
  cat(text, file = stderr())
  flush(stderr())
}

# The one expression object in an .rds or .rda file.
read_object <- function(path, is_workspace) {
  if (!is_workspace) return(readRDS(path))
  place <- new.env()
  objects <- mget(load(path, place), place)
  usable <- Filter(is_container, objects)
  if (!length(usable)) usable <- Filter(function(x) length(dim(x)) == 2, objects)
  if (!length(usable)) usable <- Filter(function(x) is_plain_list(x) || is_distances(x), objects)
  if (length(usable) != 1) {
    stop("It must hold one matrix, data frame or container, but holds ", toString(names(objects)),
         ". Save the one you mean with saveRDS().")
  }
  usable[[1]]
}

write_object <- function(x, path, name) {
  if (is.null(name)) return(saveRDS(x, path))
  save(list = name, file = path, envir = list2env(structure(list(x), names = name)))
}
