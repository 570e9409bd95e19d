"""The emobase set of Eyben, Wöllmer and Schuller: 26 contours and their deltas, summarised."""
