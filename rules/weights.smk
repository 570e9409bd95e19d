target = merflow.work("weights")


rule weights:
    """Fetch a pretrained model once, where there is a network, and check that it loads."""
    input:
        target.inputs,
    output:
        target.output,
    log:
        target.log,
    localrule: True
    priority: 3
    run:
        merflow.make(output, log, threads)
