"""What the jobs of a study run, from its feature table to its scores and clusters."""
