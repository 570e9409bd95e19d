target = merflow.work("survey")


rule survey:
    """Gather which of a shard's songs were skipped or damaged, and their signatures."""
    input:
        target.inputs,
    output:
        target.output,
    log:
        target.log,
    priority: 2
    threads: merflow.threads
    resources:
        mem_mb=merflow.memory,
        runtime=merflow.minutes,
    run:
        merflow.make(output, log, threads)


target = merflow.work("cohort")


rule cohort:
    """Leave out skipped songs, join copies of a recording, and stop if too many are lost."""
    input:
        target.inputs,
    output:
        target.output,
    log:
        target.log,
    priority: 2
    retries: 0
    localrule: merflow.light
    resources:
        mem_mb=merflow.memory,
        runtime=merflow.minutes,
    run:
        merflow.make(output, log, threads)


target = merflow.work("gpu_batch")


rule gpu_batch:
    """In batches only: a shard's GPU stages, on one device."""
    input:
        target.inputs,
    output:
        temp(target.output),
    log:
        target.log,
    priority: 1
    threads: merflow.threads
    resources:
        gpu=merflow.gpu,
        mem_mb=merflow.memory,
        runtime=merflow.minutes,
    run:
        merflow.make(output, log, threads)


target = merflow.work("shard")


rule shard:
    """Merge the features of the songs whose keys begin alike."""
    input:
        target.inputs,
    output:
        target.output,
    log:
        target.log,
    threads: merflow.threads
    resources:
        mem_mb=merflow.memory,
        runtime=merflow.minutes,
    run:
        merflow.make(output, log, threads)


target = merflow.work("features")


rule features:
    """Merge the shards into a dataset's feature table."""
    input:
        target.inputs,
    output:
        target.output,
    log:
        target.log,
    localrule: merflow.light
    resources:
        mem_mb=merflow.memory,
        runtime=merflow.minutes,
    run:
        merflow.make(output, log, threads)
