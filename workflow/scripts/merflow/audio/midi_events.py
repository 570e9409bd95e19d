"""The bytes of a Standard MIDI File as events in playing order.

Files in the wild break the standard often, and general parsers refuse them whole. This one keeps
what precedes the damage in each track, and counts data bytes above 127 as 127. A part is one
channel of one track.
"""

import struct
from collections.abc import Iterator
from typing import NamedTuple, TypeAlias

import numpy as np
from numba import njit
from numpy.typing import NDArray

from merflow.errors import UnusableError

Integers: TypeAlias = NDArray[np.int64]
Floats: TypeAlias = NDArray[np.float64]

_NOTE_ON, _CONTROL, _PROGRAM, _PRESSURE = 0x90, 0xB0, 0xC0, 0xD0
_SYSTEM, _TIME_CODE, _POSITION, _SONG, _SYSEX_ESCAPE, _META = 0xF0, 0xF1, 0xF2, 0xF3, 0xF7, 0xFF
_PORT, _END_OF_TRACK, _TEMPO = 0x21, 0x2F, 0x51
_PORTS, _CHANNELS = 256, 16
_DEFAULT_TEMPO = 500_000  # microseconds a quarter note
_SEQUENTIAL_TRACKS = 2
_HEADER = struct.Struct(">8xH2xh")
_CHUNK = struct.Struct(">4xI")
# An event is parsed before it is known to end within its track, and reads fewer bytes than these.
_OVERRUN = bytes(16)


class Events(NamedTuple):
    seconds: Floats
    rows: NDArray[np.int32]
    """Kind, part, first and second value. A kind under 0x80 is that of a meta event."""
    channels: Integers
    """Each part's: 16 times its port, plus its own."""

    def until(self, seconds: float) -> "Events":
        count = self.seconds.searchsorted(seconds, "right")
        return Events(self.seconds[:count], self.rows[:count], self.channels)

    def has_note_after(self, seconds: float) -> bool:
        kinds, _, _, velocities = self.rows[self.seconds.searchsorted(seconds, "right") :].T
        return bool(np.any((kinds == _NOTE_ON) & (velocities > 0)))


def read_events(content: bytes) -> Events:
    """Those that decide the notes, the changes of tempo, and the ends of the tracks."""
    # A RIFF or MacBinary wrapper may come first.
    header = content.find(b"MThd")
    if header < 0 or len(content) < header + _HEADER.size:
        raise UnusableError("not a MIDI file")
    layout, division = _HEADER.unpack_from(content, header)
    if division == 0 or (division < 0 and not division & 0xFF):
        raise UnusableError("the MIDI header gives a tick no length")
    spans = np.array(list(_tracks(content, header + _HEADER.size)), np.int64).reshape(-1, 2)
    most = len(content) // 2
    ticks, channels = np.empty((2, most), np.int64)
    rows = np.empty((most, 4), np.int32)
    data = np.frombuffer(content + _OVERRUN, np.uint8)
    latest = np.full(_PORTS * _CHANNELS, -1)
    count, parts = _parse(data, spans, layout == _SEQUENTIAL_TRACKS, ticks, rows, channels, latest)
    order = np.argsort(ticks[:count], kind="stable")
    rows, times = rows.take(order, axis=0), ticks.take(order).astype(np.float64)
    if division < 0:
        frames_a_second = 29.97 if division >> 8 == -29 else -(division >> 8)
        times /= frames_a_second * (division & 0xFF)
    else:
        _apply_tempi(times, rows, division)
    return Events(times, rows, channels[:parts])


def _tracks(content: bytes, position: int) -> Iterator[tuple[int, int]]:
    while 0 <= (position := content.find(b"MTrk", position)) <= len(content) - _CHUNK.size:
        (size,) = _CHUNK.unpack_from(content, position)
        position += _CHUNK.size
        yield position, min(position + size, len(content))
        position += size


@njit(cache=True)
def _quantity(data: NDArray[np.uint8], position: int) -> tuple[int, int]:
    """A variable-length number, and the position after it."""
    value = 0
    # The standard allows four bytes. Programs that write a negative delay use five.
    for _ in range(5):
        byte = data[position]
        position += 1
        value = value << 7 | byte & 0x7F
        if byte < 0x80:
            break
    return value, position


@njit(cache=True)
def _parse(
    data: NDArray[np.uint8],
    spans: Integers,
    sequential: bool,
    ticks: Integers,
    rows: NDArray[np.int32],
    channels: Integers,
    latest: Integers,
) -> tuple[int, int]:
    """Fills the arrays, and counts the events and parts. `latest` is each channel's last part."""
    count = parts = 0
    for track in range(len(spans)):
        position, end = spans[track, 0], spans[track, 1]
        tick = ticks[count - 1] if count and sequential else 0
        first_part, port, status, kind = parts, 0, 0, 0
        while position < end and kind != _END_OF_TRACK:
            delay, position = _quantity(data, position)
            tick += delay
            byte = data[position]
            position += byte >= 0x80
            kind = part = first = second = 0
            if byte < _SYSTEM:
                status = byte if byte >= 0x80 else status
                if not status:
                    break
                kind, first = status & 0xF0, min(data[position], 127)
                position += 1
                if kind != _PROGRAM and kind != _PRESSURE:
                    second = min(data[position], 127)
                    position += 1
                if position > end or not (kind <= _NOTE_ON or _CONTROL <= kind <= _PROGRAM):
                    continue
                channel = _CHANNELS * port + (status & 0x0F)
                if latest[channel] < first_part:
                    latest[channel], channels[parts] = parts, channel
                    parts += 1
                part = latest[channel]
            elif byte == _META:
                kind = data[position]
                position += 1
                if kind != _END_OF_TRACK:
                    size, at = _quantity(data, position)
                    position = at + size
                    port = data[at] if kind == _PORT and size else port
                    first = data[at] << 16 | data[at + 1] << 8 | data[at + 2]
                    if kind != _TEMPO or size != 3 or not first:
                        continue
            else:
                if byte in (_SYSTEM, _SYSEX_ESCAPE):
                    size, position = _quantity(data, position)
                    position += size
                position += (_TIME_CODE <= byte <= _SONG) + (byte == _POSITION)
                continue
            if position <= end:
                ticks[count], rows[count, 0], rows[count, 1] = tick, kind, part
                rows[count, 2], rows[count, 3] = first, second
                count += 1
    return count, parts


@njit(cache=True)
def _apply_tempi(times: Floats, rows: NDArray[np.int32], division: int) -> None:
    """Turns ticks into seconds, by the changes of tempo in every track."""
    since, before, tempo = 0.0, 0.0, _DEFAULT_TEMPO
    for event in range(len(times)):
        elapsed = before + (times[event] - since) * tempo
        if rows[event, 0] == _TEMPO:
            since, before, tempo = times[event], elapsed, rows[event, 2]
        times[event] = elapsed / (division * 1e6)
