# A rule for each stage that the config needs. merflow/jobs/songs/stages.py says what each reads.
for stage, target in merflow.stages():

    rule:
        """One stage of one song."""
        name:
            target.name
        input:
            target.inputs,
        output:
            target.output,
        log:
            target.log,
        priority: merflow.priority(stage)
        threads: merflow.threads if stage.weights else 1
        resources:
            gpu=merflow.gpu if stage.weights else 0,
            mem_mb=merflow.memory,
            runtime=merflow.minutes,
        run:
            merflow.make(output, log, threads)
