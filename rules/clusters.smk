target = merflow.work("clusters")


rule clusters:
    """Reduce the features, try each method's grid, and test the clusters against noise."""
    input:
        target.inputs,
    output:
        target.output,
    log:
        target.log,
    resources:
        mem_mb=merflow.memory,
        runtime=merflow.minutes,
    run:
        merflow.make(output, log, threads)


target = merflow.work("placer")


rule placer:
    """Train the network that places new songs in the clusters."""
    input:
        target.inputs,
    output:
        target.output,
    log:
        target.log,
    resources:
        mem_mb=merflow.memory,
        runtime=merflow.minutes,
    run:
        merflow.make(output, log, threads)


target = merflow.work("cluster_explanation")


rule cluster_explanation:
    """What sets each cluster apart, how well songs are placed, and how labels agree."""
    input:
        target.inputs,
    output:
        target.output,
    log:
        target.log,
    resources:
        mem_mb=merflow.memory,
        runtime=merflow.minutes,
    run:
        merflow.make(output, log, threads)
