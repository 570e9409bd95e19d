"""The pieces of the `spectral` separator."""
