"""MIDI files to notes, and back."""

import struct
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from merflow.audio.notes import Notes
from merflow.errors import UnusableError

LONGEST_SECONDS = 3600
LARGEST_BYTES = 8_000_000

# 500 ticks a quarter note, of half a second.
_TICKS_A_SECOND, _DIVISION, _TEMPO = 1000, 500, b"\x00\xff\x51\x03\x07\xa1\x20"
_PORT, _END_OF_TRACK = b"\x00\xff\x21\x01", b"\xff\x2f\x00"
_NOTE_ON, _PROGRAM = 0x90, 0xC0
_DRUM_CHANNEL = 9
_PITCHED_CHANNELS = [channel for channel in range(16) if channel != _DRUM_CHANNEL]


def read_midi(path: Path, *, allow_empty: bool = False) -> Notes:
    """The notes as they sound, so held on by the sustain pedal. Pitched notes need a length.

    A file is refused if a note starts after `LONGEST_SECONDS`. Other events that late are taken
    for damage and ignored.
    """
    # MT3's environment only writes notes, and has no numba.
    from merflow.audio.midi_events import read_events
    from merflow.audio.midi_playing import perform

    if path.stat().st_size > LARGEST_BYTES:
        raise UnusableError(f"the MIDI file is larger than the limit of {LARGEST_BYTES:,} bytes")
    events = read_events(path.read_bytes())
    if events.has_note_after(LONGEST_SECONDS):
        raise UnusableError(f"the MIDI file plays for longer than the limit of {LONGEST_SECONDS} s")
    notes = perform(events.until(LONGEST_SECONDS))
    if not notes.start.size and not allow_empty:
        raise UnusableError("the MIDI file has no notes that last")
    return notes


def write_midi(path: Path, notes: Notes) -> None:
    """A track a program, timed to the millisecond. Past 15 programs, further ports are used."""
    start = np.rint(notes.start * _TICKS_A_SECOND).astype(np.int64)
    end = np.maximum(np.rint(notes.end * _TICKS_A_SECOND).astype(np.int64), start + 1)
    instrument = notes.is_drum * 128 + notes.program
    # An event is one number: instrument, tick, velocity, pitch. A velocity of 0 is a note-off, and
    # sorts before the note-on of a repeated note.
    key = instrument << 48 | notes.pitch
    events = np.sort(np.concatenate([key | start << 16 | notes.velocity << 8, key | end << 16]))
    counts = 2 * np.bincount(instrument)
    used = np.flatnonzero(counts)
    firsts = np.cumsum(counts)[used] - counts[used]
    ticks = events >> 16 & 0xFFFFFFFF
    delays = np.diff(ticks, prepend=0)
    delays[firsts] = ticks[firsts]
    messages, sizes = _messages(delays, (events & 0xFF) << 8 | events >> 8 & 0xFF, 2)
    edges = [0, *np.cumsum(np.add.reduceat(sizes, firsts))]

    length, _ = _messages(np.array([round(notes.duration * _TICKS_A_SECOND)]), np.array([0]), 0)
    tracks = [_TEMPO + length + _END_OF_TRACK]
    pitched = int(np.count_nonzero(used < 128))
    for index, number in enumerate(used.tolist()):
        port, place = divmod(index, len(_PITCHED_CHANNELS))
        channel = _PITCHED_CHANNELS[place]
        if index >= pitched:
            port, channel = index - pitched, _DRUM_CHANNEL
        body = messages[edges[index] : edges[index + 1]]
        # Only the first event needs a status, which stands between its delay and its two values.
        at = int(sizes[firsts[index]]) - 2
        opening = _PORT + bytes([port, 0, _PROGRAM | channel, number % 128])
        status = bytes([_NOTE_ON | channel])
        tracks.append(opening + body[:at] + status + body[at:] + b"\x00" + _END_OF_TRACK)
    header = struct.pack(">4sIHHH", b"MThd", 6, 1, len(tracks), _DIVISION)
    path.write_bytes(header + b"".join(struct.pack(">4sI", b"MTrk", len(t)) + t for t in tracks))


def _messages(
    delays: NDArray[np.int64], values: NDArray[np.int64], width: int
) -> tuple[bytes, NDArray[np.int64]]:
    """Each delay as a variable-length number, with a value of `width` bytes; and their sizes."""
    digits, sizes = delays & 0x7F, np.full(len(delays), 1 + width)
    for place in range(1, 4):
        long = np.flatnonzero(delays >= 1 << 7 * place)
        digits[long] |= (delays[long] >> 7 * place & 0x7F | 0x80) << 8 * place
        sizes[long] += 1
    words = (digits << 8 * width | values).astype(">u8").view(np.uint8)
    # A 1 for each of the last `sizes` bytes of a word.
    kept = (np.uint64(0x0101010101010101) >> (64 - 8 * sizes).astype(np.uint64)).astype(">u8")
    return words.compress(kept.view(np.bool_)).tobytes(), sizes
