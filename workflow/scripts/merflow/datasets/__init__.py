"""The user's files in, one table of songs out."""
