target = merflow.work("weights")


rule weights:
    """Fetch a pretrained model once, where there is a network, and check that it loads."""
    input:
        target.inputs,
    output:
        target.output,
    log:
        target.log,
    priority: 3
    retries: 0
    localrule: True
    resources:
        mem_mb=merflow.memory,
        runtime=merflow.minutes,
    run:
        merflow.make(output, log, threads)
