library(testthat)
library(pymdr)

test_check("pymdr", stop_on_warning = TRUE)
