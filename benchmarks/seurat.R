# Prints the seconds that Seurat's jackstraw takes, with the reference settings of cells.py.
# Usage: Rscript seurat.R TENX_FOLDER REPLICATES
suppressMessages(library(Seurat))
arguments <- commandArgs(trailingOnly = TRUE)

cells <- CreateSeuratObject(Read10X(arguments[1], gene.column = 1), min.cells = 3)
cells <- NormalizeData(cells, verbose = FALSE)
cells <- FindVariableFeatures(
  cells, selection.method = "mean.var.plot", mean.cutoff = c(0.01, 5),
  dispersion.cutoff = c(1, Inf), verbose = FALSE
)
cells <- RunPCA(ScaleData(cells, verbose = FALSE), npcs = 30, verbose = FALSE)
jackstraw <- system.time(cells <- JackStraw(
  cells, dims = 30, num.replicate = as.integer(arguments[2]), prop.freq = 0.1, verbose = FALSE
))
cat(jackstraw[["elapsed"]], "\n")
