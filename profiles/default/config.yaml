# Snakemake reads this by itself, from any working directory.

cores: all

# A result's path says what it is and it appears whole, so its existence is all that counts.
rerun-triggers: mtime
ignore-incomplete: true
drop-metadata: true
latency-wait: 5

# merflow takes a lock of its own, which a killed run cannot leave behind.
nolock: true

# Jobs are short and alike, so choosing well among thousands costs more than it gains.
scheduler: greedy
scheduler-subsample: 16
