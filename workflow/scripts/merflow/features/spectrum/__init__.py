"""Frames, spectra and their shapes, for the standard and the percussion features."""
