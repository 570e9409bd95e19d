"""Signals to signals and notes: decode, separate, track pitch, transcribe."""
