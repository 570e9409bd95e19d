"""The events of a Standard MIDI File that decide its notes, with their times in seconds.

Files in the wild break the standard often, and general parsers refuse them whole. This one keeps
what precedes the damage in each track.
"""

import struct
from collections.abc import Iterator
from contextlib import suppress

import numpy as np
from numpy.typing import NDArray

from merflow.errors import UnusableError

NOTE_OFF, NOTE_ON, CONTROL, PROGRAM, _PRESSURE = 0x80, 0x90, 0xB0, 0xC0, 0xD0
CHANNELS = 16
DEFAULT_TEMPO = 500_000
"""Microseconds a quarter note."""

_SYSTEM, _SYSEX_ESCAPE, _META = 0xF0, 0xF7, 0xFF
_PORT, _END_OF_TRACK, _TEMPO = 0x21, 0x2F, 0x51
_SYSTEM_DATA_BYTES = {0xF1: 1, 0xF2: 2, 0xF3: 1}
_SEQUENTIAL_TRACKS = 2
_HEADER = struct.Struct(">8xH2xh")
_CHUNK = struct.Struct(">4xI")

_Event = tuple[int, int, int, int, int, int]


def read_events(content: bytes) -> tuple[NDArray[np.float64], NDArray[np.int64]]:
    """Times, and rows of (track, kind, channel, first value, second value), in playing order.

    A channel's number is 16 times its port, plus its own. Each track ends in an event whose kind
    is none of the public ones. Data bytes above 127 count as 127.
    """
    # A RIFF or MacBinary wrapper may come first.
    header = content.find(b"MThd")
    if header < 0 or len(content) < header + _HEADER.size:
        raise UnusableError("not a MIDI file")
    layout, division = _HEADER.unpack_from(content, header)
    events: list[_Event] = []
    for track, body in enumerate(_tracks(content, header + _HEADER.size)):
        first_tick = events[-1][0] if events and layout == _SEQUENTIAL_TRACKS else 0
        # Running off the end of a track that was cut short loses only its last event.
        with suppress(IndexError):
            _read_track(body, track, first_tick, events)
    table = np.array(events, dtype=np.int64).reshape(-1, 6)
    table = table[np.argsort(table[:, 0], kind="stable")]
    return _seconds(table, division), table[:, 1:]


def _tracks(content: bytes, position: int) -> Iterator[bytes]:
    while 0 <= (position := content.find(b"MTrk", position)) <= len(content) - _CHUNK.size:
        (size,) = _CHUNK.unpack_from(content, position)
        position += _CHUNK.size
        yield content[position : position + size]
        position += size


def _quantity(body: bytes, position: int) -> tuple[int, int]:
    """A variable-length number, and the position after it."""
    value = 0
    # The standard allows four bytes. Programs that write a negative delay use five.
    for _ in range(5):
        byte = body[position]
        position += 1
        value = value << 7 | byte & 0x7F
        if byte < 0x80:
            break
    return value, position


def _read_track(body: bytes, track: int, tick: int, events: list[_Event]) -> None:
    position = port = status = 0
    while True:
        delay, position = _quantity(body, position)
        tick += delay
        byte = body[position]
        position += byte >= 0x80
        if byte < _SYSTEM:
            if byte >= 0x80:
                status = byte
            elif not status:
                return
            kind, first, second = status & 0xF0, body[position], 0
            position += 1
            if kind not in (PROGRAM, _PRESSURE):
                second = body[position]
                position += 1
            if kind in (NOTE_ON, NOTE_OFF, CONTROL, PROGRAM):
                channel = CHANNELS * port + (status & 0x0F)
                events.append((tick, track, kind, channel, min(first, 127), min(second, 127)))
        elif byte == _META:
            kind = body[position]
            if kind == _END_OF_TRACK:
                events.append((tick, track, _END_OF_TRACK, 0, 0, 0))
                return
            size, position = _quantity(body, position + 1)
            payload = body[position : position + size]
            position += size
            if kind == _PORT and payload:
                port = payload[0]
            elif kind == _TEMPO and len(payload) == 3 and any(payload):
                events.append((tick, track, _TEMPO, 0, int.from_bytes(payload), 0))
        elif byte in (_SYSTEM, _SYSEX_ESCAPE):
            size, position = _quantity(body, position)
            position += size
        else:
            position += _SYSTEM_DATA_BYTES.get(byte, 0)


def _seconds(table: NDArray[np.int64], division: int) -> NDArray[np.float64]:
    """Applies the tempo changes of every track, or the SMPTE rate if the file has one."""
    ticks = table[:, 0].astype(np.float64)
    if division == 0 or (division < 0 and not division & 0xFF):
        raise UnusableError("the MIDI header gives a tick no length")
    if division < 0:
        frames_a_second = 29.97 if division >> 8 == -29 else -(division >> 8)
        return ticks / (frames_a_second * (division & 0xFF))
    changes = table[table[:, 2] == _TEMPO]
    since = np.concatenate([[0.0], changes[:, 0]])
    tempo = np.concatenate([[DEFAULT_TEMPO], changes[:, 4]])
    elapsed = np.concatenate([[0.0], np.cumsum(np.diff(since) * tempo[:-1])])
    span = np.searchsorted(since, ticks, side="right") - 1
    return np.asarray((elapsed[span] + (ticks - since[span]) * tempo[span]) / (division * 1e6))
