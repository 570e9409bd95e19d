"""Progress by stage, read from the files that exist, so that it follows cluster jobs too."""

import threading
import time
from datetime import timedelta

from rich import progress
from rich.console import Console

from merflow.jobs.job import Job

_SECONDS_BETWEEN_LOOKS = 1.0
_SECONDS_BETWEEN_LINES = 60.0
# Looking for files takes at most this share of one core.
_DUTY = 0.02


class Progress:
    """Bars on a terminal; in a log file, a line a minute."""

    def __init__(self, pending: list[Job]) -> None:
        self._waiting: dict[str, list[Job]] = {}
        for job in reversed(pending):
            if not job.rule.endswith("_batch"):
                self._waiting.setdefault(job.rule, []).append(job)
        self._totals = {rule: len(jobs) for rule, jobs in self._waiting.items()}
        self._work = self._work_left()
        self._bars = progress.Progress(
            progress.TextColumn("{task.description}"),
            progress.BarColumn(),
            progress.TextColumn("{task.fields[note]}"),
            console=Console(stderr=True),
            auto_refresh=False,
        )
        self._tasks = {
            rule: self._bars.add_task(rule, total=total, note="")
            for rule, total in self._totals.items()
        }
        self._whole = self._bars.add_task("[bold]whole run", total=self._work, note="")
        self._started = self._last_line = time.monotonic()
        self._closed = threading.Event()
        self._bars.start()
        self._thread = threading.Thread(target=self._follow, daemon=True)
        self._thread.start()

    def close(self) -> None:
        self._closed.set()
        self._thread.join()
        self._look()
        self._bars.stop()

    def _follow(self) -> None:
        pause = 0.0
        while not self._closed.wait(pause):
            started = time.monotonic()
            self._look()
            pause = max(_SECONDS_BETWEEN_LOOKS, (time.monotonic() - started) / _DUTY)

    def _work_left(self) -> float:
        return sum(job.seconds for jobs in self._waiting.values() for job in jobs)

    def _look(self) -> None:
        under_way = []
        for rule, total in self._totals.items():
            self._waiting[rule] = [job for job in self._waiting[rule] if not job.done]
            done = total - len(self._waiting[rule])
            self._bars.update(self._tasks[rule], completed=done, note=f"{done}/{total}")
            under_way += [f"{rule} {done}/{total}"] if 0 < done < total else []
        now, left = time.monotonic(), self._work_left()
        note = ""
        if 0 < left < self._work:
            seconds = (now - self._started) * left / (self._work - left)
            note = f"about {timedelta(seconds=round(seconds))} left"
        self._bars.update(self._whole, completed=self._work - left, note=note, refresh=True)
        if not self._bars.console.is_terminal and now - self._last_line > _SECONDS_BETWEEN_LINES:
            self._last_line = now
            self._bars.console.print(", ".join([*under_way, note]), soft_wrap=True)
