"""From a config to a graph of jobs. It loads no heavy library, and nothing of Snakemake."""
