"""MIDI events as the notes that sound: keys, pedals and programs."""

import numpy as np
from numba import njit
from numpy.typing import NDArray

from merflow.audio.midi_events import Events, Floats, Integers
from merflow.audio.notes import Notes

_NOTE_OFF, _NOTE_ON, _CONTROL = 0x80, 0x90, 0xB0
_SUSTAIN, _ALL_SOUND_OFF, _RESET_CONTROLS, _ALL_NOTES_OFF = 64, 120, 121, 123
_PEDAL_DOWN = 64
_CHANNELS, _DRUM_CHANNEL, _KEYS = 16, 9, 128
# Drum sounds ignore note-offs, so files often give a hit none, or no length.
_HIT_SECONDS = 0.01
# The end of a note whose key or pedal is still down.
_OPEN = -1.0
# A note's row. Its sound is whether it is a drum, its program and its pitch, in 7 bits each. It is
# replaced at the event that strikes its key again, or else after the last event.
_START, _END, _SOUND, _VELOCITY, _REPLACED = range(5)


def perform(events: Events) -> Notes:
    """Pitched notes without a length are left out."""
    parts = len(events.channels)
    notes = np.empty((len(events.rows), 5))
    keys = np.zeros((parts, 3, _KEYS), np.int32)
    sends = np.zeros((parts, _KEYS + 1), np.bool_)
    state, heads = np.zeros((3, parts), np.int64), np.full(events.channels.max(initial=0) + 1, -1)
    count = _play(*events, notes, keys, sends, state, heads)
    last = float(events.seconds[-1]) if len(events.seconds) else 0.0
    order = np.empty(count, np.int64)
    start, end, sound, velocity, _ = notes.take(order[: _close(notes, last, order)], axis=0).T
    sound = sound.astype(np.int64)
    return Notes(
        start=start.copy(),
        end=end.copy(),
        pitch=sound & 127,
        velocity=velocity.astype(np.int64),
        program=sound >> 7 & 127,
        is_drum=sound >= 1 << 14,
        duration=float(end.max(initial=last)),
    )


@njit(cache=True)
def _play(
    seconds: Floats,
    rows: NDArray[np.int32],
    channels: Integers,
    notes: Floats,
    keys: NDArray[np.int32],
    sends: NDArray[np.bool_],
    state: Integers,
    heads: Integers,
) -> int:
    """Fills `notes` in order of onset, and counts them.

    Programs and controls reach every part on their channel, save those that send their own: a
    file with more than 15 instruments may share a channel between tracks.
    """
    # Of each key: one more than its latest note, its note-ons that await a note-off, and whether
    # the pedal holds it.
    latest, presses, held = keys[:, 0], keys[:, 1], keys[:, 2]
    programs, pedals, following = state[0], state[1], state[2]
    for part in range(len(channels)):
        following[part], heads[channels[part]] = heads[channels[part]], part
    for event in range(len(rows)):
        if rows[event, 0] >= _CONTROL:
            sends[rows[event, 1], rows[event, 2] if rows[event, 0] == _CONTROL else _KEYS] = True

    count = 0
    for event in range(len(rows)):
        kind, part, key, value = rows[event, 0], rows[event, 1], rows[event, 2], rows[event, 3]
        if kind < _NOTE_OFF:
            continue
        now, is_drum = seconds[event], channels[part] % _CHANNELS == _DRUM_CHANNEL
        if kind == _NOTE_ON and value:
            before = latest[part, key] - 1
            if before >= 0:
                notes[before, _REPLACED] = event
                if notes[before, _END] == _OPEN and not is_drum:
                    notes[before, _END] = now
            notes[count, _START], notes[count, _END] = now, _OPEN
            notes[count, _SOUND] = is_drum << 14 | programs[part] << 7 | key
            notes[count, _VELOCITY], notes[count, _REPLACED] = value, len(rows) + part
            count += 1
            latest[part, key], held[part, key] = count, False
            presses[part, key] += 1
        elif kind <= _NOTE_ON:
            # Where presses of a key overlap, the latest lasts until the last of their note-offs.
            if presses[part, key]:
                presses[part, key] -= 1
                held[part, key] = pedals[part] and not is_drum
                notes[latest[part, key] - 1, _END] = _OPEN if held[part, key] else now
        else:
            topic, other = key if kind == _CONTROL else _KEYS, heads[channels[part]]
            while other >= 0:
                if other == part or not sends[other, topic]:
                    if kind != _CONTROL:
                        programs[other] = key
                    elif key == _SUSTAIN or key >= _ALL_SOUND_OFF:
                        down = pedals[other]
                        pedals[other] = _control(key, value, now, down, is_drum, keys[other], notes)
                other = following[other]
    return count


@njit(cache=True)
def _control(
    number: int,
    value: int,
    now: float,
    pedal: int,
    is_drum: bool,
    keys: NDArray[np.int32],
    notes: Floats,
) -> int:
    """Ends the notes of a part that a control releases, and says whether its pedal is down."""
    silences = number in (_ALL_SOUND_OFF, _ALL_NOTES_OFF)
    was_down = pedal
    if number in (_SUSTAIN, _RESET_CONTROLS):
        pedal = number == _SUSTAIN and value >= _PEDAL_DOWN
    if silences or (was_down and not pedal):
        holds = pedal and not is_drum and number != _ALL_SOUND_OFF
        for key in range(_KEYS):
            latest, presses, held = keys[0, key] - 1, keys[1, key], keys[2, key]
            if held or (silences and presses and notes[latest, _END] == _OPEN):
                keys[2, key] = holds
                notes[latest, _END] = _OPEN if holds else now
            if silences:
                keys[1, key] = 0
    return pedal


@njit(cache=True)
def _close(notes: Floats, last: float, order: Integers) -> int:
    """Ends the open notes. Puts those that last in `order`, sorted, and counts them."""
    count = first = 0
    for note in range(len(order)):
        start = notes[note, _START]
        if notes[note, _SOUND] >= 1 << 14 and notes[note, _END] <= start:
            notes[note, _END] = start + _HIT_SECONDS
        elif notes[note, _END] == _OPEN:
            notes[note, _END] = last
        if notes[note, _END] > start:
            order[count] = note
            count += 1
    for stop in range(1, count + 1):
        if stop < count and notes[order[stop], _START] == notes[order[first], _START]:
            continue
        # Shell's sort of the notes that start together: usually a few, but maybe all.
        gap = stop - first
        while gap > 1:
            gap = (gap + 1) // 3
            for place in range(first + gap, stop):
                note = order[place]
                while place - gap >= first and _precedes(notes, note, order[place - gap]):
                    order[place] = order[place - gap]
                    place -= gap
                order[place] = note
        first = stop
    return count


@njit(cache=True, inline="always")
def _precedes(notes: Floats, one: int, other: int) -> bool:
    field = _SOUND
    if notes[one, _SOUND] == notes[other, _SOUND]:
        field = _REPLACED if notes[one, _END] == notes[other, _END] else _END
    return notes[one, field] < notes[other, field]  # type: ignore[no-any-return]
