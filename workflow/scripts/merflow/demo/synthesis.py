"""Notes to sound: a singing voice, two wavetable instruments and a drum kit."""

from collections.abc import Mapping

import numpy as np
from numpy.typing import NDArray

from merflow.audio import drum_keys
from merflow.audio.note_rows import Note, rows
from merflow.audio.notes import Notes
from merflow.audio.signal import RATE, Signal

_Wave = NDArray[np.floating]

# The first three formants of a, e, i, o and u, roughly, in Hz.
_VOWELS = (
    (800, 1200, 2700),
    (500, 1900, 2600),
    (320, 2400, 3100),
    (500, 850, 2600),
    (350, 800, 2500),
)
_FORMANT_WIDTHS = (130, 160, 220)
_TABLE = 4096
_HIGHEST_PARTIAL = 8000.0
_FADE = 0.02
_GLIDE = 0.035
# RMS of a part's note at full velocity. The sum of the parts stays below full scale.
_LEVELS = {"vocals": 0.10, "bass": 0.10, "harmony": 0.055, "drums": 0.30}


def render(parts: Mapping[str, Notes], artist: int = 0) -> dict[str, Signal]:
    """A stem for each of `compose`'s parts. Their sum is the mix.

    `artist` seeds the timbres and the balance, which so tell nothing of the mood.
    """
    players = {"vocals": _sing, "bass": _pluck, "harmony": _pluck, "drums": _drum}
    stems = {}
    for name, notes in parts.items():
        rng = np.random.default_rng([artist, list(players).index(name)])
        gain = _LEVELS[name] * rng.uniform(0.75, 1.25)
        stems[name] = (gain * players[name](notes, rng)).astype(np.float32)
    return stems


def _hertz(pitch: float) -> float:
    return float(440 * 2 ** ((pitch - 69) / 12))


def _harmonics(pitch: int) -> NDArray[np.int64]:
    return np.arange(1, int(_HIGHEST_PARTIAL / _hertz(pitch)) + 1)


def _oscillate(amplitudes: _Wave, cycles: _Wave) -> _Wave:
    """Harmonics with these amplitudes and an RMS of 1, at phases given in cycles."""
    # Phases that grow with the square of the harmonic's number keep the crest low.
    phases = np.exp(0.3j * np.arange(amplitudes.size) ** 2)
    table = np.fft.irfft(np.concatenate([[0], amplitudes * phases]), _TABLE)
    table /= table.std()
    return np.asarray(table[(cycles * _TABLE).astype(np.int64) & (_TABLE - 1)])


def _clock(note: Note) -> _Wave:
    return np.arange(round((note.end - note.start) * RATE)) / RATE


def _fades(clock: _Wave, attack: float) -> _Wave:
    return np.asarray(np.minimum(clock / attack, clock[::-1] / _FADE).clip(max=1))


def _add(track: _Wave, note: Note, sound: _Wave) -> None:
    window = track[round(note.start * RATE) :][: sound.size]
    window += note.velocity / 127 * sound[: window.size]


def _sing(notes: Notes, rng: np.random.Generator) -> _Wave:
    """A vowel a note, with a glide from the note before, a vibrato that sets in, and breath."""
    tract, tilt, breath = rng.uniform(0.9, 1.15), rng.uniform(1.0, 1.5), rng.uniform(0.01, 0.06)
    vibrato_rate, vibrato_depth = rng.uniform(5, 6.8), rng.uniform(0.15, 0.45)
    track = np.zeros(round(notes.duration * RATE))
    previous = None
    for note in rows(notes):
        clock = _clock(note)
        onset = np.clip((clock - 0.1) / 0.15, 0, 1)
        bend = vibrato_depth * onset * np.sin(2 * np.pi * vibrato_rate * clock)
        if previous and note.start - previous.end < 0.06:
            bend += (previous.pitch - note.pitch) * np.exp(-((clock / _GLIDE) ** 2))
        harmonics = _harmonics(note.pitch)
        partials, amplitudes = harmonics * _hertz(note.pitch), harmonics**-tilt
        for formant, width in zip(_VOWELS[rng.integers(5)], _FORMANT_WIDTHS, strict=True):
            amplitudes *= 1 + 5 / (1 + ((partials - tract * formant) / width) ** 2)
        cycles = np.cumsum(np.exp2(bend / 12)) * _hertz(note.pitch) / RATE
        sound = _oscillate(amplitudes, cycles) + breath * rng.uniform(-1, 1, clock.size)
        _add(track, note, sound * _fades(clock, _FADE))
        previous = note
    return track


def _pluck(notes: Notes, rng: np.random.Generator) -> _Wave:
    """A decaying tone whose spectrum is that of a string plucked somewhere along its length."""
    tilt, place, decay = rng.uniform(1.2, 2.0), rng.uniform(0.15, 0.4), rng.uniform(0.6, 2.0)
    track = np.zeros(round(notes.duration * RATE))
    for note in rows(notes):
        clock, harmonics = _clock(note), _harmonics(note.pitch)
        amplitudes = harmonics**-tilt * np.sin(np.pi * place * harmonics)
        sound = _oscillate(amplitudes, clock * _hertz(note.pitch))
        _add(track, note, sound * np.exp(-clock / decay) * _fades(clock, 0.005))
    return track


def _drum(notes: Notes, rng: np.random.Generator) -> _Wave:
    tuning, ring = rng.uniform(0.85, 1.2), rng.uniform(0.8, 1.3)

    def skin(hertz: float, drop: float, decay: float) -> _Wave:
        """A membrane, whose pitch falls by the factor `1 + drop` as it settles."""
        clock = np.arange(round(6 * decay * ring * RATE)) / RATE
        cycles = tuning * hertz * (clock + drop * 0.02 * (1 - np.exp(-clock / 0.02)))
        return np.asarray(np.sin(2 * np.pi * cycles) * np.exp(-clock / (decay * ring)))

    def hiss(low: float, high: float, decay: float) -> _Wave:
        size = 2048 * int(np.ceil(6 * decay * ring * RATE / 2048))
        hertz = np.fft.rfftfreq(size, 1 / RATE) + 1
        band = 1 / (1 + (tuning * low / hertz) ** 4) / (1 + (hertz / high) ** 4)
        noise = np.fft.irfft(np.fft.rfft(rng.standard_normal(size)) * band)
        return np.asarray(noise / noise.std() * np.exp(-np.arange(size) / (decay * ring * RATE)))

    kit = {
        drum_keys.KICK: (skin(55, 1.5, 0.07), 0.08 * hiss(500, 3000, 0.005)),
        drum_keys.SNARE: (0.45 * skin(190, 0.3, 0.04), 0.3 * hiss(700, 6000, 0.05)),
        drum_keys.LOW_TOM: (0.8 * skin(110, 0.4, 0.11), 0.06 * hiss(400, 2500, 0.01)),
        drum_keys.HIGH_TOM: (0.8 * skin(175, 0.4, 0.09), 0.06 * hiss(400, 2500, 0.01)),
        drum_keys.CLOSED_HI_HAT: (0.12 * hiss(6000, 12000, 0.018),),
        drum_keys.OPEN_HI_HAT: (0.1 * hiss(6000, 12000, 0.12),),
        drum_keys.CRASH: (0.13 * hiss(2500, 10000, 0.4),),
    }
    track = np.zeros(round(notes.duration * RATE))
    for note in rows(notes):
        for sound in kit[note.pitch]:
            _add(track, note, sound)
    return track
