"""MT3's environment, whose libraries cannot be installed beside the others."""

from merflow.config import WORKFLOW, Mt3
from merflow.jobs.fingerprint import digest
from merflow.jobs.job import WORK, Job


def environment_job(settings: Mt3) -> Job:
    """Its output holds the path of the environment's Python."""
    name = digest((WORKFLOW / "envs" / "mt3.yaml").read_text(), settings.python)
    output = WORK / "mt3_environment" / f"{name}.txt"
    return Job("mt3_environment", output, "merflow.jobs.environment:record", {"settings": settings})
