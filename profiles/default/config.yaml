# Snakemake reads this by itself, from any working directory.

# Jobs hand their work to warm processes, which Snakemake's own process holds.
force-use-threads: true

# A result's path says what it is and it appears whole, so its existence is all that counts.
rerun-triggers: [mtime, params]
rerun-incomplete: true
max-checksum-file-size: 0
latency-wait: 5

# merflow takes a lock of its own, which a killed run cannot leave behind.
nolock: true

# Jobs are short and alike, so choosing well among thousands costs more than it gains.
scheduler: greedy
scheduler-subsample: 64
max-jobs-per-timespan: 10000/1s
