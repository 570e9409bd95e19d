target = merflow.work("model")


rule model:
    """Fit a study's best model, or one that `save` names, on all songs, and write its file."""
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


target = merflow.work("library_shard")


rule library_shard:
    """Label some songs of a library with a saved model."""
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
