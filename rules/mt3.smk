target = merflow.work("mt3_environment")

if merflow.plan.config.mt3.python:

    rule mt3_environment:
        """Check the Python that `mt3.python` names, and record it for MT3's workers."""
        output:
            target.output,
        log:
            target.log,
        priority: 3
        localrule: True
        resources:
            mem_mb=merflow.memory,
            runtime=merflow.minutes,
        run:
            merflow.make(output, log, threads)

else:

    rule mt3_environment:
        """Have conda make MT3's environment, and record its Python for MT3's workers."""
        output:
            target.output,
        log:
            target.log,
        priority: 3
        localrule: True
        conda:
            "../envs/mt3.yaml"
        resources:
            mem_mb=merflow.memory,
            runtime=merflow.minutes,
        shell:
            "python -c 'import sys; print(sys.executable)' > {output:q} 2> {log:q}"
