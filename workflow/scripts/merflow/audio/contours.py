"""The `contours` transcriber: notes from pitch contours, and drums from classified attacks.

It tells parts by their role and not by their timbre, so each role has one General MIDI program.
"""

from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from merflow.audio.attacks import find_attacks
from merflow.audio.drum_hits import find_hits, velocity
from merflow.audio.note_rows import Note, gather
from merflow.audio.notes import Notes
from merflow.audio.pitch import track
from merflow.audio.pitch_track import FRAME_RATE, Contour, to_midi
from merflow.audio.segmentation import segment, tuning
from merflow.audio.signal import RATE, Signal

BASS, HARMONY, LEAD = 33, 0, 65
"""Electric Bass (finger), Acoustic Grand Piano and Alto Sax: three Hornbostel-Sachs classes."""

# From just under E1, a bass guitar's lowest string, to G3.
_BASS_HZ = (39.0, 200.0)
_UPPER_HZ = (120.0, 2100.0)
# 93 ms resolves chords. A longer window blurs the bass's onsets by more than it gains.
_WINDOW = 2048
# Seconds by which a contour may begin before or after the attack that caused it.
_EARLY, _LATE = 0.09, 0.13
# A note is struck again at an attack if its salience rises by this factor, within these frames.
_RESTRIKE = 1.25
_RESTRIKE_FRAMES = 4
_SHORTEST = 0.06
# A lead note is the highest that sounds, and no chord starts with it.
_LOWEST_LEAD = 55
_CHORD_SECONDS = 0.05
_CHORD_SALIENCE = 0.6
_LEAD_SHARE = 0.6


class _Tone(NamedTuple):
    start: float
    end: float
    midi: float
    salience: float


def transcribe(no_vocals: Signal, drums: Signal) -> Notes:
    """Bass, harmony, lead and drums, timed to the millisecond as `write_midi` stores them."""
    pitched = no_vocals - drums
    attacks = find_attacks(pitched)
    low = track(
        pitched, lowest_hz=_BASS_HZ[0], highest_hz=_BASS_HZ[1], window=_WINDOW, equal_loudness=False
    )
    high = track(pitched, lowest_hz=_UPPER_HZ[0], highest_hz=_UPPER_HZ[1], window=_WINDOW)
    bass = _tones(Contour(0, low.melody, low.salience), attacks)
    upper = sorted(
        tone
        for contour in high.contours()
        if not _doubles_bass(contour, low.melody)
        for tone in _tones(contour, attacks)
    )
    tones = bass + upper
    programs = [BASS] * len(bass) + [LEAD if leads else HARMONY for leads in _leading(upper)]
    _, _, midi, salience = _columns(tones)
    offset = tuning(midi, salience)
    found = [
        Note(tone.start, tone.end, round(tone.midi - offset), velocity(tone.salience), program)
        for tone, program in zip(tones, programs, strict=True)
    ]
    duration = round(no_vocals.size / RATE, 3)
    timed = [
        note._replace(start=round(note.start, 3), end=min(round(note.end, 3), duration))
        for note in found + find_hits(drums)
    ]
    return gather(_without_overlaps(timed), duration)


def _columns(tones: list[_Tone]) -> NDArray[np.float64]:
    return np.array(tones, dtype=np.float64).reshape(-1, len(_Tone._fields)).T


def _tones(contour: Contour, attacks: NDArray[np.float64]) -> list[_Tone]:
    """The contour's notes, begun on their attacks and split where they are struck again."""
    tones = []
    for first, stop, midi, salience in zip(*segment(contour.hz, contour.salience), strict=True):
        start, end = float(contour.start + first), float(contour.start + stop)
        start, end = start / FRAME_RATE, end / FRAME_RATE
        low, high = np.searchsorted(attacks, [start - _LATE, start + _EARLY])
        if high > low:
            start = min(attacks[low:high].tolist(), key=lambda attack: abs(attack - start))
        edges = [start]
        for attack in attacks[high : np.searchsorted(attacks, end - _SHORTEST)].tolist():
            frame = round(attack * FRAME_RATE) - contour.start
            before = contour.salience[max(frame - _RESTRIKE_FRAMES, first) : frame + 1].min()
            after = contour.salience[frame : min(frame + _RESTRIKE_FRAMES + 1, stop)].max()
            if attack - edges[-1] >= _SHORTEST and after > _RESTRIKE * before:
                edges.append(attack)
        tones += [
            _Tone(begin, finish, float(midi), float(salience))
            for begin, finish in pairwise([*edges, end])
            if finish - begin >= _SHORTEST
        ]
    return tones


def _doubles_bass(contour: Contour, bass_hz: NDArray[np.float32]) -> bool:
    """Whether it is mostly the bass line itself, where the two ranges overlap."""
    below = bass_hz[contour.start : contour.start + contour.hz.size]
    interval = to_midi(contour.hz) - to_midi(np.maximum(below, 1))
    return bool(np.mean(np.abs(interval) < 0.5) > 0.5)


def _leading(tones: list[_Tone]) -> list[bool]:
    """Whether each tone, in order of onset, is a tune's: on top, strong, and not in a chord."""
    start, end, midi, salience = _columns(tones)
    latest_end = np.maximum.accumulate(end)
    leading = []
    for tone in tones:
        middle = (tone.start + tone.end) / 2
        near = np.arange(np.searchsorted(latest_end, middle), np.searchsorted(start, middle))
        others = near[(end[near] > middle) & (midi[near] != tone.midi)]
        rivals = others[salience[others] > _CHORD_SALIENCE * tone.salience]
        chord = np.count_nonzero(np.abs(start[rivals] - tone.start) < _CHORD_SECONDS) >= 2
        strong = tone.salience >= _LEAD_SHARE * salience[others].max(initial=0)
        on_top = tone.midi >= midi[rivals].max(initial=_LOWEST_LEAD)
        leading.append(bool(on_top and strong and not chord))
    return leading


def _without_overlaps(notes: list[Note]) -> list[Note]:
    """Ends each note by the time that its instrument plays that pitch again, or the bass any."""
    following: dict[tuple[bool, int, int], float] = {}
    kept = []
    for note in sorted(notes, reverse=True):
        key = (note.is_drum, note.program, 0 if note.program == BASS else note.pitch)
        end = min(note.end, following.get(key, note.end))
        following[key] = note.start
        if end > note.start:
            kept.append(note._replace(end=end))
    return kept
