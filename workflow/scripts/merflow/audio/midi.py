"""MIDI files to notes, and back."""

from collections import Counter, defaultdict
from pathlib import Path

import mido
import numpy as np

from merflow.audio.midi_events import (
    CHANNELS,
    CONTROL,
    DEFAULT_TEMPO,
    NOTE_OFF,
    NOTE_ON,
    PROGRAM,
    read_events,
)
from merflow.audio.note_rows import Note, gather, rows
from merflow.audio.notes import Notes
from merflow.errors import UnusableError

LONGEST_SECONDS = 3600
LARGEST_BYTES = 8_000_000

_TICKS_A_SECOND = 1000
_DRUM_CHANNEL = 9
_PITCHED_CHANNELS = [channel for channel in range(CHANNELS) if channel != _DRUM_CHANNEL]
_SUSTAIN, _ALL_SOUND_OFF, _RESET_CONTROLS, _ALL_NOTES_OFF = 64, 120, 121, 123
_PEDAL_DOWN = 64
# Drum sounds ignore note-offs, so files often give a hit none, or no length.
_HIT_SECONDS = 0.01


def read_midi(path: Path, *, allow_empty: bool = False) -> Notes:
    """The notes as they sound, so held on by the sustain pedal. Pitched notes need a length.

    A file is refused if a note starts after `LONGEST_SECONDS`. Other events that late are taken
    for damage and ignored.
    """
    if path.stat().st_size > LARGEST_BYTES:
        raise UnusableError(f"the MIDI file is larger than the limit of {LARGEST_BYTES:,} bytes")
    times, events = read_events(path.read_bytes())
    _, kinds, _, _, values = events.T
    in_time = times <= LONGEST_SECONDS
    if np.any(~in_time & (kinds == NOTE_ON) & (values > 0)):
        raise UnusableError(f"the MIDI file plays for longer than the limit of {LONGEST_SECONDS} s")
    duration = float(times[in_time].max(initial=0))
    notes = _perform(times[in_time].tolist(), events[in_time].tolist(), duration)
    if not notes and not allow_empty:
        raise UnusableError("the MIDI file has no notes that last")
    return gather(notes, max([duration, *(note.end for note in notes)]))


class _Voice:
    """The keys and the pedal of one channel in one track."""

    def __init__(self, is_drum: bool, finished: list[Note]) -> None:
        self.is_drum = is_drum
        self.finished = finished
        self.program = 0
        self.pedal = False
        self.sounding: dict[int, tuple[float, int, int]] = {}
        """Pitch to start, velocity and program."""
        self.presses: Counter[int] = Counter()
        """Note-ons that still await their note-off."""
        self.released: dict[int, float] = {}
        self.sustained: set[int] = set()

    def press(self, time: float, pitch: int, velocity: int) -> None:
        self.finish(time, pitch)
        self.sounding[pitch] = (time, velocity, self.program)
        self.presses[pitch] += 1

    def release(self, time: float, pitch: int) -> None:
        """Where presses of a key overlap, the latest lasts until the last of their note-offs."""
        if self.presses[pitch]:
            self.presses[pitch] -= 1
            if self.pedal and not self.is_drum:
                self.released.pop(pitch, None)
                self.sustained.add(pitch)
            else:
                self.released[pitch] = time

    def control(self, time: float, number: int, value: int) -> None:
        if number in (_ALL_SOUND_OFF, _ALL_NOTES_OFF):
            for pitch in self.sounding.keys() - self.released.keys():
                self.release(time, pitch)
            self.presses.clear()
        if number in (_SUSTAIN, _RESET_CONTROLS):
            self.pedal = number == _SUSTAIN and value >= _PEDAL_DOWN
        if not self.pedal or number == _ALL_SOUND_OFF:
            self.released.update(dict.fromkeys(self.sustained, time))
            self.sustained.clear()

    def finish(self, time: float, pitch: int) -> None:
        """Records the key's last note, which ends now if it has not already."""
        if pitch not in self.sounding:
            return
        start, velocity, program = self.sounding.pop(pitch)
        self.sustained.discard(pitch)
        end = self.released.pop(pitch, start if self.is_drum else time)
        if self.is_drum and end == start:
            end += _HIT_SECONDS
        if end > start:
            self.finished.append(Note(start, end, pitch, velocity, program, self.is_drum))


def _perform(times: list[float], events: list[list[int]], duration: float) -> list[Note]:
    """Plays the events.

    Programs and controls reach every track on their channel, save those that have their own: a
    file with more than 15 instruments may share a channel between tracks.
    """
    notes: list[Note] = []
    channels: dict[int, dict[int, _Voice]] = defaultdict(dict)
    for track, channel in sorted({(row[0], row[2]) for row in events if row[1] == NOTE_ON}):
        channels[channel][track] = _Voice(channel % CHANNELS == _DRUM_CHANNEL, notes)
    senders = {
        (track, kind, channel, first if kind == CONTROL else 0)
        for track, kind, channel, first, _ in events
    }
    for time, (track, kind, channel, first, second) in zip(times, events, strict=True):
        voices = channels[channel]
        if kind == NOTE_ON and second:
            voices[track].press(time, first, second)
        elif kind in (NOTE_ON, NOTE_OFF) and track in voices:
            voices[track].release(time, first)
        elif kind in (PROGRAM, CONTROL):
            topic = (kind, channel, first if kind == CONTROL else 0)
            for listener, voice in voices.items():
                if listener != track and (listener, *topic) in senders:
                    continue
                if kind == PROGRAM:
                    voice.program = first
                else:
                    voice.control(time, first, second)
    for voices in channels.values():
        for voice in voices.values():
            for pitch in list(voice.sounding):
                voice.finish(duration, pitch)
    return notes


def write_midi(path: Path, notes: Notes) -> None:
    """A track a program, timed to the millisecond. Past 15 programs, further ports are used."""
    instruments: dict[tuple[bool, int], list[Note]] = defaultdict(list)
    for note in rows(notes):
        instruments[note.is_drum, note.program].append(note)
    file = mido.MidiFile(ticks_per_beat=_TICKS_A_SECOND * DEFAULT_TEMPO // 1_000_000)
    file.add_track().extend(
        [
            mido.MetaMessage("set_tempo", tempo=DEFAULT_TEMPO),
            mido.MetaMessage("end_of_track", time=round(notes.duration * _TICKS_A_SECOND)),
        ]
    )
    for is_drum, choices in ((False, _PITCHED_CHANNELS), (True, [_DRUM_CHANNEL])):
        programs = sorted(program for drum, program in instruments if drum == is_drum)
        for index, program in enumerate(programs):
            port, place = divmod(index, len(choices))
            file.tracks.append(_track(instruments[is_drum, program], port, choices[place]))
    file.save(path)


def _track(notes: list[Note], port: int, channel: int) -> list[object]:
    # A velocity of 0 is a note-off, and sorts before the note-on of a repeated note.
    changes = []
    for note in notes:
        start = round(note.start * _TICKS_A_SECOND)
        end = max(round(note.end * _TICKS_A_SECOND), start + 1)
        changes += [(start, note.velocity, note.pitch), (end, 0, note.pitch)]
    messages = [
        mido.MetaMessage("midi_port", port=port),
        mido.Message("program_change", channel=channel, program=notes[0].program),
    ]
    now = 0
    for tick, velocity, pitch in sorted(changes):
        messages.append(
            mido.Message("note_on", channel=channel, note=pitch, velocity=velocity, time=tick - now)
        )
        now = tick
    return messages
