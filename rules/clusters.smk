# The rules of clusters.
