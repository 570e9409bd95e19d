import subprocess
import sys

import pytest

from merflow.errors import InputError
from merflow.jobs.running.lock import lock_results

HOLD = (
    "from merflow.jobs.running.lock import lock_results; "
    "held = lock_results(); print(flush=True); input()"
)


def test_a_live_holder_is_named_and_a_killed_one_leaves_no_lock(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", HOLD], **pipes) as holder:
        holder.stdout.readline()
        for _ in range(2):  # A refusal leaves the holder's name as it was.
            with pytest.raises(InputError, match=f"process {holder.pid} on "):
                lock_results()
        holder.kill()
    lock_results().close()


def test_a_file_system_without_locks_is_named_as_the_cause(tmp_path, monkeypatch):
    def unsupported(*_):
        raise OSError(38, "Function not implemented")

    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("fcntl.lockf", unsupported)
    with pytest.raises(InputError, match=r"cannot be locked.*Function not implemented"):
        lock_results()
