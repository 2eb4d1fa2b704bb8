# Seurat's steps for `dendrolab cells` on a 10x folder, with the reference settings of cells.py.
# Usage: Rscript seurat.R FOLDER OUT REPLICATES. Prints the seconds that the jackstraw took.
suppressMessages({
  library(Seurat)
  library(ggplot2)
})
arguments <- commandArgs(trailingOnly = TRUE)
out <- arguments[2]
save_plot <- function(name, plot) ggsave(file.path(out, name), plot, width = 6.4, height = 4.8, dpi = 120)

cells <- CreateSeuratObject(Read10X(arguments[1], gene.column = 1), min.cells = 3)
cells <- NormalizeData(cells, verbose = FALSE)
cells <- FindVariableFeatures(
  cells, selection.method = "mean.var.plot", mean.cutoff = c(0.01, 5),
  dispersion.cutoff = c(1, Inf), verbose = FALSE
)
cells <- RunPCA(ScaleData(cells, verbose = FALSE), npcs = 30, verbose = FALSE)
jackstraw <- system.time(cells <- JackStraw(
  cells, dims = 30, num.replicate = as.integer(arguments[3]), prop.freq = 0.1, verbose = FALSE
))
cells <- ScoreJackStraw(cells, dims = 1:30)
p_values <- JS(cells[["pca"]], "overall")[, "Score"]
kept <- seq_len(max(2, sum(cumprod(p_values <= 0.05))))

cells <- FindNeighbors(cells, dims = kept, k.param = 30, verbose = FALSE)
cells <- FindClusters(cells, algorithm = 3, resolution = 0.8, verbose = FALSE)
cells <- RunTSNE(cells, dims = kept)
widths <- cluster::silhouette(as.integer(Idents(cells)), dist(Embeddings(cells, "pca")[, kept]))

write.table(cells[[]], file.path(out, "cells.tsv"), sep = "\t")
save_plot("mean_dispersion.png", VariableFeaturePlot(cells))
save_plot("jackstraw.png", JackStrawPlot(cells, dims = kept))
save_plot("tsne.png", DimPlot(cells, reduction = "tsne"))
png(file.path(out, "figure%d.png"), width = 1300, height = 750)
DimHeatmap(cells, dims = kept, cells = 200)
plot(widths)
invisible(dev.off())
cat(jackstraw[["elapsed"]], "\n")
