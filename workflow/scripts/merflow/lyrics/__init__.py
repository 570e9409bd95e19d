"""Text in, clean text or tokens out. Lyrics from a vocal stem."""
