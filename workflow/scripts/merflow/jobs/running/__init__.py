"""Warm processes that run jobs, and what jobs cost. Nothing here knows of music."""
