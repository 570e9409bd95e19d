"""Extractors: from values to named numbers."""
