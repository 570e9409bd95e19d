"""Reduction, ranking, models, search, protocols and significance. Knows nothing of music."""
