"""Python's collector of cycles, set for a process that is merflow's own."""

import atexit
import gc


def collect_seldom(objects: int = 20_000) -> None:
    """Search for cycles only after so many new objects, and not at exit.

    Imports make a million objects that all stay. The default of 700 searches them over and over,
    which with the search at exit is a fifth of a short command.
    """
    gc.set_threshold(objects)
    atexit.register(gc.freeze)
