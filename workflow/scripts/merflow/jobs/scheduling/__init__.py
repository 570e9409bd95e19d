"""A plan as Snakemake sees it. `workflow` is all that the rules call."""
