"""Synthetic songs in four moods, for a study that needs no download."""
