target = merflow.work("transfer")


rule transfer:
    """Label a dataset's songs with another dataset's best model."""
    input:
        target.inputs,
    output:
        target.output,
    log:
        target.log,
    threads: merflow.threads
    resources:
        gpu=merflow.gpu,
        mem_mb=merflow.memory,
        runtime=merflow.minutes,
    run:
        merflow.make(output, log, threads)
