"""One run at a time in a results folder. The kernel frees the lock however the run ends."""

import fcntl
import os
import socket
from contextlib import suppress
from typing import IO

from merflow.errors import InputError
from merflow.jobs.job import RESULTS, WORK


def lock_results() -> IO[str]:
    """The lock is held until the returned file is closed."""
    WORK.mkdir(parents=True, exist_ok=True)
    file = (WORK / "lock").open("a+")
    try:
        fcntl.lockf(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except (BlockingIOError, PermissionError):
        with file:
            file.seek(0)
            raise InputError(
                f"Another run ({file.read()}) is using {RESULTS.absolute()}. "
                "Wait for it, or end it."
            ) from None
    except OSError as error:
        file.close()
        raise InputError(
            f"{RESULTS.absolute()} cannot be locked against other runs ({error.strerror}). Use a "
            "folder whose file system has locks: NFS with its lock service, Lustre with `flock`."
        ) from None
    # The name is only for the message above, and `merflow clean` must work on a full disk.
    with suppress(OSError):
        file.truncate(0)
        os.write(file.fileno(), f"process {os.getpid()} on {socket.gethostname()}".encode())
    return file
