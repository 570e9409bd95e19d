"""From the files of a song to its features. `stages` lists the steps."""
