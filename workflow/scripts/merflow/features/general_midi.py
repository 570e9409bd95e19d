"""General MIDI's instruments, and their classes after Hornbostel and Sachs (1914).

The thesis names the classes but not their members. By its definition, whatever needs an amplifier
is an electrophone. Voices are with the aerophones, and sound effects are miscellaneous.
"""

import re

from pretty_midi import note_number_to_drum_name, program_to_instrument_name

GROUPS = (
    "idiophones",
    "chordophones",
    "membranophones",
    "aerophones",
    "electrophones",
    "miscellaneous",
)

# Spans of programs, first and last, counted from 1 as in the thesis's table 3.7.
_PROGRAM_SPANS = {
    "idiophones": ((9, 15), (109, 109), (113, 116), (120, 120)),
    "chordophones": (
        *((1, 2), (4, 4), (7, 7), (16, 16), (25, 26), (33, 33)),
        *((41, 47), (49, 50), (105, 108), (111, 111)),
    ),
    "membranophones": ((48, 48), (117, 118)),
    "aerophones": ((20, 24), (53, 54), (57, 62), (65, 80), (110, 110), (112, 112)),
    "electrophones": (
        *((3, 3), (5, 6), (8, 8), (17, 19), (27, 32), (34, 40)),
        *((51, 52), (55, 56), (63, 64), (81, 104), (119, 119)),
    ),
    "miscellaneous": ((121, 128),),
}
# Spans of keys, as in its table 3.8. The side stick sounds by its wood, and the tambourine by its
# jingles.
_DRUM_SPANS = {
    "idiophones": (
        *((37, 37), (39, 39), (42, 42), (44, 44), (46, 46), (49, 49)),
        *((51, 59), (67, 70), (73, 77), (80, 81)),
    ),
    "membranophones": (
        *((35, 36), (38, 38), (41, 41), (43, 43), (45, 45)),
        *((47, 48), (50, 50), (60, 66), (78, 79)),
    ),
    "aerophones": ((71, 72),),
    "electrophones": ((40, 40),),
    "miscellaneous": ((0, 34), (82, 127)),
}


def _groups(spans: dict[str, tuple[tuple[int, int], ...]]) -> list[str]:
    found = {
        number: group
        for group, members in spans.items()
        for first, last in members
        for number in range(first, last + 1)
    }
    return [found[number] for number in sorted(found)]


def _slug(name: str) -> str:
    return "_".join(re.findall("[a-z0-9]+", name.lower()))


PROGRAM_GROUPS = _groups(_PROGRAM_SPANS)
"""The class of each program, from 0."""
DRUM_GROUPS = _groups(_DRUM_SPANS)
"""The class of each of the drum channel's 128 keys."""
PROGRAM_NAMES = {program: _slug(program_to_instrument_name(program)) for program in range(128)}
DRUM_NAMES = {key: _slug(note_number_to_drum_name(key)) for key in range(35, 82)}
