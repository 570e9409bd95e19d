# A rule for each stage that the config needs: merflow/jobs/stages.py says what each one reads.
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
        resources:
            gpu=merflow.gpus(stage.weights is not None),
        run:
            merflow.make(output, log, threads)
