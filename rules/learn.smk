target = merflow.work("search")


rule search:
    """Reduce, rank, tune and score: one part of one feature set, model and protocol."""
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


target = merflow.work("contributions")


rule contributions:
    """Score each musical dimension and each stem alone, and the rest without it."""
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


target = merflow.work("fine_tuning")


rule fine_tuning:
    """Write labelled lyrics in the format in which a provider fine-tunes a chat model."""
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


target = merflow.work("search_batch")


rule search_batch:
    """In batches only: all searches of one feature set."""
    input:
        target.inputs,
    output:
        temp(target.output),
    log:
        target.log,
    threads: merflow.threads
    resources:
        mem_mb=merflow.memory,
        runtime=merflow.minutes,
    run:
        merflow.make(output, log, threads)


target = merflow.work("summary")


rule summary:
    """Scores, confusion matrices and significance, from a dataset's searches."""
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
