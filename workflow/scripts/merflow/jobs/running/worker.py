"""A warm process. It calls the functions that its parent sends, until the parent is gone.

This file is run as a script, because MT3's environment does not have merflow installed.
"""

import importlib.util
import os
import pickle
import pkgutil
import resource
import signal
import sys
import traceback
from multiprocessing.connection import Connection
from pathlib import Path


def main() -> None:
    parent = Connection(int(sys.argv[1]))
    _end_with_parent(parent)
    _import_own_package()
    from merflow.collector import collect_seldom

    collect_seldom()
    while True:
        try:
            request = parent.recv_bytes()
            started = _cpu_seconds()
            outcome, message = _serve(request)
            parent.send((outcome, message, _cpu_seconds() - started))
        except (EOFError, ConnectionError):
            os._exit(0)


def _serve(request: bytes) -> tuple[str, str]:
    """`done`, `refused` (the user's input is at fault) or `failed`, and why."""
    from merflow.errors import InputError

    try:
        function, target, arguments = pickle.loads(request)
        pkgutil.resolve_name(function)(target, **arguments)
    except InputError as error:
        return "refused", str(error)
    except Exception:
        return "failed", traceback.format_exc().rstrip()
    return "done", ""


def _cpu_seconds() -> float:
    """Of this process, and of those that its jobs have started and waited for."""
    used = map(resource.getrusage, (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN))
    return sum(usage.ru_utime + usage.ru_stime for usage in used)


def _end_with_parent(parent: Connection) -> None:
    """Leave a watcher that ends this process and all that it starts.

    Standard input is a pipe from the parent, which closes however the parent ends. A thread could
    not do the watching, since compiled code may keep the interpreter's lock for hours.
    """
    if os.fork() == 0:
        parent.close()
        os.read(0, 1)
        os.killpg(0, signal.SIGKILL)
    with Path(os.devnull).open("rb") as nothing:
        os.dup2(nothing.fileno(), 0)


def _import_own_package() -> None:
    """Import the copy of merflow that this file is in, and nothing else that lies beside it."""
    spec = importlib.util.spec_from_file_location(
        "merflow", Path(__file__).parents[2] / "__init__.py"
    )
    assert spec and spec.loader
    sys.modules["merflow"] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(sys.modules["merflow"])


if __name__ == "__main__":
    main()
