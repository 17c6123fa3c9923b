"""2-D layouts: shipped ones, UMAP in a worker process, and PCA meanwhile. Internal."""
