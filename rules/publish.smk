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
        params:
            fingerprint=publication.job.output.name,
        run:
            merflow.make(output, log, threads)
