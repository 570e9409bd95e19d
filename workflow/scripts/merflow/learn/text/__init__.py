"""Models that read lyrics themselves, from counts of words to language models."""
