"""Progress by stage, read from the timings that jobs record, so it follows cluster jobs too."""

import threading
import time
from collections import Counter
from datetime import timedelta

from rich import progress
from rich.console import Console

from merflow.jobs.job import Job, count_by_rule
from merflow.jobs.running.costs import Costs

_SECONDS_BETWEEN_LOOKS = 1.0
_SECONDS_BETWEEN_LINES = 60.0
# Looking takes at most this share of one core.
_DUTY = 0.01
# Until this much work is done, the pace is that of starting workers.
_SETTLED_SECONDS = 10.0


class Progress:
    """Bars on a terminal; in a log file, a line a minute."""

    def __init__(self, pending: list[Job]) -> None:
        self._jobs = [job for job in pending if not job.rule.endswith("_batch")]
        self._waiting = {job.output: job for job in self._jobs}
        self._totals = count_by_rule(self._jobs)
        self._costs = Costs()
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
        self._whole = self._bars.add_task("[bold]whole run", note="")
        self._started = self._last_line = time.monotonic()
        self._closed = threading.Event()
        self._bars.start()
        self._thread = threading.Thread(target=self._follow, daemon=True)
        self._thread.start()

    def print(self, text: str) -> None:
        """Write above the bars, which would otherwise draw over it."""
        self._bars.console.out(text, highlight=False)

    def close(self) -> None:
        self._closed.set()
        self._thread.join()
        self._waiting = {path: job for path, job in self._waiting.items() if not job.done}
        self._look()
        self._bars.stop()

    def _follow(self) -> None:
        pause = 0.0
        while not self._closed.wait(pause):
            started = time.thread_time()
            self._look()
            pause = max(_SECONDS_BETWEEN_LOOKS, (time.thread_time() - started) / _DUTY)

    def _look(self) -> None:
        for output in self._costs.update():
            self._waiting.pop(output, None)
        waiting = Counter(job.rule for job in self._waiting.values())
        notes = []
        for rule, total in self._totals.items():
            done = total - waiting[rule]
            self._bars.update(self._tasks[rule], completed=done, note=f"{done}/{total}")
            notes += [f"{rule} {done}/{total}"] if 0 < done < total else []
        now = time.monotonic()
        work = sum(map(self._costs.seconds, self._jobs))
        left = sum(map(self._costs.seconds, self._waiting.values()))
        note = ""
        if left and work - left > _SETTLED_SECONDS and not self._closed.is_set():
            seconds = (now - self._started) * left / (work - left)
            notes.append(note := f"about {timedelta(seconds=round(seconds))} left")
        self._bars.update(self._whole, total=work, completed=work - left, note=note, refresh=True)
        if not self._bars.console.is_terminal and now - self._last_line > _SECONDS_BETWEEN_LINES:
            self._last_line = now
            done = len(self._jobs) - len(self._waiting)
            self.print(", ".join([f"{done}/{len(self._jobs)} jobs", *notes]))
