for publication, target in merflow.publications():

    rule:
        """A dataset's report and tables, or the page that compares datasets."""
        name:
            target.name
        input:
            target.inputs,
        output:
            target.output,
            publication.files,
        log:
            target.log,
        localrule: merflow.light
        resources:
            mem_mb=merflow.memory,
            runtime=merflow.minutes,
        run:
            merflow.make(output, log, threads)
