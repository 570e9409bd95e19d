"""What a run says: each error once and plainly, and beside the progress bars nothing else."""

import logging
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING

from snakemake.exceptions import WorkflowError
from snakemake.logging import LogEvent, logger

from merflow.errors import InputError

if TYPE_CHECKING:
    from merflow.jobs.scheduling.progress import Progress

# How Snakemake ends a failed run, twice over, after the errors themselves.
_ECHOES = ("Exiting because a job execution failed", "At least one job did not complete")
_RETRY = "Trying to restart job"
_NEEDLESS = "Assuming unrestricted shared filesystem"


class AlreadySaidError(WorkflowError):  # type: ignore[misc]
    """Fails a job or the run. Snakemake's account of it, a traceback, is left out."""


class Messages(logging.Filter):
    """Stands between Snakemake's logger and all that it writes to."""

    def __init__(self) -> None:
        super().__init__()
        self.brief = False
        """Whether to leave out Snakemake's account of each job."""
        self.on_cluster = False
        self.progress: Progress | None = None
        self._said: set[str] = set()
        self._guard = threading.Lock()
        logger.addFilter(self)

    def error(self, text: str, cause: str = "") -> None:
        """Say it, unless another job has failed for the same cause."""
        with self._guard:
            known = (cause or text) in self._said
            self._said.add(cause or text)
        if not known:
            logger.error(text)

    @contextmanager
    def plainly(self) -> Iterator[None]:
        try:
            yield
        except (InputError, OSError) as error:
            self.error(str(error))
            raise AlreadySaidError from None

    def filter(self, record: logging.LogRecord) -> bool:
        text, event = record.getMessage(), getattr(record, "event", None)
        if record.levelno < logging.WARNING and not text.startswith(_RETRY):
            return not (self.brief or text.startswith(_NEEDLESS))
        if event == LogEvent.ERROR and AlreadySaidError.__name__ in text:
            return False
        if event == LogEvent.JOB_ERROR and self.on_cluster:
            self._relay(record.__dict__)
        if self.brief and (event == LogEvent.JOB_ERROR or any(echo in text for echo in _ECHOES)):
            return False
        if self.progress:
            self.progress.print(text)
        return not self.progress

    def _relay(self, failure: dict[str, str]) -> None:
        """A cluster job's own message is in its log. Only the scheduler knows if it ended one."""
        text = ""
        with suppress(OSError, IndexError):
            text = Path(failure["log"][0]).read_text().strip()
        if text:
            # A job's message is a line that names it, and then the cause.
            self.error(text, text.partition("\n")[2])
        verdict = (failure["rule_msg"] or "").strip()
        if self.brief and verdict and not (text and "FAILED" in verdict):
            self.error(f"{failure['rule_name']}: {verdict} {', '.join(failure['log'][1:])}")
