"""Times merflow on a small and a large input, beside the fastest peer, and prints the tables.

    MERFLOW_DATA=... python benchmarks/run.py [--profile] [NAME...]

A name is a case or a whole table. Without one, everything runs. The peers are the `bench` extra.
"""

import argparse
import os
import sys

from merflow.jobs.running.pool import WORKER_SETTINGS


def main():
    # Both sides run as a worker does, on one thread. Libraries read these settings as they load.
    if not WORKER_SETTINGS.items() <= os.environ.items():
        os.execve(sys.executable, [sys.executable, *sys.argv], os.environ | WORKER_SETTINGS)
    from speed import applying, audio, commands, learning, notes, tables, words
    from speed.profiling import print_profile
    from speed.table import print_table

    cases_of = {
        "audio": audio.CASES, "midi": notes.CASES, "lyrics": words.CASES, "tables": tables.CASES,
        "learning": learning.CASES, "studies": commands.CASES, "applying": applying.CASES,
    }  # fmt: skip
    names = {table: [case.name for case in cases] for table, cases in cases_of.items()}
    parser = argparse.ArgumentParser(
        description=__doc__,
        epilog="\n".join(f"{table}: {' '.join(cases)}" for table, cases in names.items()),
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("names", nargs="*", metavar="NAME")
    parser.add_argument("--profile", action="store_true", help="say where merflow's time goes")
    options = parser.parse_args()
    wanted = set(options.names or cases_of)
    if unknown := wanted.difference(cases_of, *names.values()):
        parser.error(f"no such case: {', '.join(sorted(unknown))}. --help lists them.")
    if "MERFLOW_DATA" not in os.environ:
        parser.error("set MERFLOW_DATA to the folder that holds the public datasets.")
    for table, cases in cases_of.items():
        chosen = [case for case in cases if wanted & {table, case.name}]
        if options.profile:
            for case in chosen:
                print_profile(case)
        elif chosen:
            print_table(table, chosen)


if __name__ == "__main__":
    main()
