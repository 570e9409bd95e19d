"""The features that are computed from the signal itself, by musical dimension."""
