"""Saving a study's models, and running the workflow's stages on new music for them."""
