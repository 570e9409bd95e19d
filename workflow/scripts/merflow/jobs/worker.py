"""A warm process. It calls the functions that its parent sends, until the parent is gone.

This file is run as a script, because MT3's environment does not have merflow installed.
"""

import importlib
import importlib.util
import os
import signal
import sys
import threading
import time
import traceback
from multiprocessing.connection import Connection
from pathlib import Path


def main() -> None:
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    threading.Thread(target=_end_with_parent, daemon=True).start()
    _import_own_package()
    from merflow.errors import InputError

    parent = Connection(int(sys.argv[1]))
    while True:
        try:
            function, target, arguments = parent.recv()
        except (EOFError, ConnectionError):
            os._exit(0)
        started = time.process_time()
        outcome, message = "done", ""
        try:
            module, _, name = function.partition(":")
            getattr(importlib.import_module(module), name)(target, **arguments)
            with target.open("rb") as written:
                os.fsync(written.fileno())
        except InputError as error:
            outcome, message = "refused", str(error)
        except Exception:
            outcome, message = "failed", traceback.format_exc()
        sys.stdout.flush()
        parent.send((outcome, message, time.process_time() - started))


def _end_with_parent() -> None:
    """Standard input is a pipe from the parent, which closes however the parent ends."""
    os.read(0, 1)
    os._exit(0)


def _import_own_package() -> None:
    """Import the copy of merflow that this file is in, and nothing else that lies beside it."""
    spec = importlib.util.spec_from_file_location(
        "merflow", Path(__file__).parents[1] / "__init__.py"
    )
    assert spec and spec.loader
    sys.modules["merflow"] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(sys.modules["merflow"])


if __name__ == "__main__":
    main()
