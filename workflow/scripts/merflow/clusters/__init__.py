"""Embedding in few dimensions, clustering and explanation."""
