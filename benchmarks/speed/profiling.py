"""Where a case's time goes."""

import cProfile
import pstats
import time
from pathlib import Path

SECONDS, SHOWN = 3, 8


def print_profile(case):
    """The functions that take most of the small size, by their own time. A command's are hidden."""
    values = case.inputs(False)
    case.ours(values[0])
    with cProfile.Profile() as profile:
        end = time.monotonic() + SECONDS
        while time.monotonic() < end:
            for value in values:
                case.ours(value)
    stats = pstats.Stats(profile)
    print(f"\n{case.name}")
    rows = sorted(stats.stats.items(), key=lambda item: -item[1][2])
    for (file, _, name), (_, _, own, *_) in rows[:SHOWN]:
        print(f"{own / stats.total_tt:5.0%}  {Path(file).stem} {name}")
