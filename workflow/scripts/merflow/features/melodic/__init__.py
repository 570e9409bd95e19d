"""Features of the melody, its notes and the multi-F0 contours."""
