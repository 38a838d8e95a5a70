# The half of bench_kohonen.py that runs in R: Rscript bench_kohonen.R FOLDER SPLITS
# It writes each task's table, its splits, and what xyf predicts. The settings are those of the
# package's own examples.
library(kohonen)
folder <- commandArgs(TRUE)[1]
splits <- as.integer(commandArgs(TRUE)[2])
data(wines)
data(nir)

run <- function(task, X, Y, side, size, scaled = FALSE, first = NULL, ...) {
  path <- function(part) file.path(folder, paste0(task, "-", part, ".csv"))
  write.csv(data.frame(X, y = Y), path("table"), row.names = FALSE)
  found <- NULL
  for (split in seq_len(splits)) {
    set.seed(split)
    train <- if (split == 1 && !is.null(first)) which(first) else sample(nrow(X), size)
    Z <- if (scaled) scale(X, colMeans(X[train, ]), apply(X[train, ], 2, sd)) else X
    known <- if (is.factor(Y)) Y[train] else matrix(Y[train])
    map <- xyf(Z[train, ], known, grid = somgrid(side, side, "hexagonal"), ...)
    means <- predict(map, Z[-train, ], whatmap = 1)
    codes <- getCodes(map, 2)[means$unit.classif, , drop = FALSE]
    found <- rbind(found, data.frame(
      split = split,
      row = seq_len(nrow(X))[-train] - 1,
      means = means$predictions[[2]],
      codes = if (is.factor(Y)) colnames(codes)[max.col(codes, "first")] else codes[, 1]
    ))
  }
  write.csv(setNames(found, c("split", "row", "means", "codes")), path("xyf"), row.names = FALSE)
}

run("wines", wines, vintages, 5, 120, scaled = TRUE)
size <- sum(nir$training)
for (part in colnames(nir$composition))
  run(part, nir$spectra, nir$composition[, part], 6, size, first = nir$training, rlen = 500)
run("temperature", nir$spectra, nir$temperature, 6, size, first = nir$training, rlen = 500,
    user.weights = c(1, 3))
