# merflow: from songs and labels to a report on which features and models recognise emotion.

import sys

from snakemake.utils import min_version

min_version("9.27")

sys.path.insert(0, f"{workflow.basedir}/workflow/scripts")

from merflow.jobs.scheduling.workflow import Run

merflow = Run(workflow, config)


wildcard_constraints:
    key="[0-9a-f]+",
    name="[^/]+",


rule all:
    """Every dataset's report and tables."""
    input:
        merflow.published(),


include: "rules/weights.smk"
include: "rules/mt3.smk"
include: "rules/songs.smk"
include: "rules/merge.smk"
include: "rules/learn.smk"
include: "rules/clusters.smk"
include: "rules/apply.smk"
include: "rules/transfer.smk"
include: "rules/publish.smk"


onstart:
    merflow.start()
