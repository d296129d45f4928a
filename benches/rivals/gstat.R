# Rscript gstat.R JOB SETTING..., in a job's folder, runs the job once and prints its seconds and its quality.

suppressMessages(library(gstat))

# A row-major .npy file of doubles.
load_npy <- function(name, columns) {
  path <- paste0(name, ".npy")
  input <- file(path, "rb")
  on.exit(close(input))
  readBin(input, "raw", 8)
  readBin(input, "raw", readBin(input, "integer", size = 2, endian = "little"))
  values <- readBin(input, "double", file.size(path) / 8, endian = "little")
  as.data.frame(matrix(values, ncol = length(columns), byrow = TRUE, dimnames = list(NULL, columns)))
}

axes <- c("x", "y", "z")
samples <- cbind(load_npy("xyz", axes), load_npy("grade", "grade"))

jobs <- list(
  variogram = function(width, lags) {
    function() tail(variogram(grade ~ 1, ~ x + y + z, samples, width = width, cutoff = width * lags)$gamma, 1)
  },
  krige = function(nugget, sill, range, neighbours) {
    targets <- load_npy("targets", axes)
    model <- vgm(sill, "Sph", range, nugget)
    function() mean(krige(grade ~ 1, ~ x + y + z, samples, targets, model, nmax = neighbours, debug.level = 0)$var1.pred)
  }
)

arguments <- commandArgs(trailingOnly = TRUE)
run <- do.call(jobs[[arguments[1]]], as.list(as.numeric(arguments[-1])))
seconds <- system.time(quality <- run())[["elapsed"]]
cat(sprintf("%.3f %.15g\n", seconds, quality))
