"""Labels from tags, and the dataset builder."""
