"""The General MIDI keys of a standard drum kit."""

KICK = 36
SNARE = 38
CLOSED_HI_HAT = 42
LOW_TOM = 45
OPEN_HI_HAT = 46
HIGH_TOM = 50
CRASH = 49
