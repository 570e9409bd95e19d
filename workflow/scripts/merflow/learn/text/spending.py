"""The account of what has been spent at endpoints, shared by all jobs and runs."""

import fcntl
from dataclasses import dataclass
from pathlib import Path

from merflow.drafts import drafting
from merflow.errors import InputError


@dataclass(frozen=True)
class Account:
    """A request's greatest possible cost is booked before it is sent, and corrected afterwards.

    So neither jobs that run at once nor one that is killed can pass the cap.
    """

    folder: Path
    cap: float

    def reserve(self, amount: float) -> None:
        """Raises InputError if the amount would pass the cap."""
        self._add(amount, capped=True)

    def correct(self, amount: float) -> None:
        self._add(amount, capped=False)

    def _add(self, amount: float, *, capped: bool) -> None:
        if not amount:
            return
        file = self.folder / "spent"
        with (self.folder / "spent.lock").open("a") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            spent = float(file.read_text()) if file.exists() else 0.0
            if capped and not spent + amount <= self.cap:
                raise InputError(
                    f"The endpoint has cost {spent:.4g} (see {file}), and the next request could "
                    f"pass the cap of {self.cap:g}. Raise `evaluation.text.endpoint_cap` and run "
                    "again: the answers so far are kept."
                )
            with drafting(file) as draft:
                draft.write_text(repr(spent + amount))
