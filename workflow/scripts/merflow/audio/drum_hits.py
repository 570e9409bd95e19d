"""General MIDI drums from a drum stem: each attack is named by the sound that it adds."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray
from scipy.fft import rfft, rfftfreq

from merflow.audio import drum_keys
from merflow.audio.attacks import find_attacks
from merflow.audio.note_rows import Note
from merflow.audio.signal import RATE, Signal

_WINDOW = 1024
_HZ = rfftfreq(_WINDOW, 1 / RATE)
_BANDS = {"boom": (30, 100), "body": (100, 400), "rattle": (900, 4000), "sizzle": (6000, 10500)}
# Seconds from an attack to the centres of the windows before it, on it, and on its ring.
_BEFORE, _ON, _RING = -0.03, 0.015, (0.06, 0.11, 0.17, 0.24)

# dB of full scale. What a separator leaves in the drums of a song that has none lies below.
_SILENCE = -60.0
# dB by which a hit may be weaker, in its own band, than the song's strong hits are there.
_RANGE = {"boom": 10.0, "body": 15.0, "rattle": 10.0, "sizzle": 28.0}
# dB between two bands of one hit. All of these were chosen on benchmarks/transcription.py's
# tuning material.
_KICK_BOOM_OVER_BODY = -7.0
_KICK_BOOM_OVER_RATTLE = -6.0
_SNARE_RATTLE_OVER_SKIN = -15.0
_SNARE_BODY_OVER_SIZZLE = -3.0
_METAL_SIZZLE_OVER_RATTLE = -10.0
_CRASH_RATTLE_OVER_SIZZLE = -13.0
# dB lost between a hit and its ring, by what rings on: for 0.11 s, or a crash for 0.24 s.
_TOM_FALL = 15.0
_CYMBAL_FALL = 12.0
_CRASH_FALL = 14.0
_HIGH_TOM_HZ = 160
# A hit's note has a nominal length, which is below the time between two attacks.
_SECONDS = 0.03
_FULL_VELOCITY_DB = -8.0


def find_hits(drums: Signal) -> list[Note]:
    """Kick, snare, two toms, closed and open hi-hat and crash. An attack may be several of them."""
    times = find_attacks(drums)
    if not times.size:
        return []
    before, on = _power(drums, times + _BEFORE), _power(drums, times + _ON)
    earlier = _rise(before, 0 * before)
    level = _rise(on, before)
    # A kick's pitch drops into its band only after the attack.
    level["boom"] = np.maximum(level["boom"], _rise(_power(drums, times + 2 * _ON), before)["boom"])
    # The least of several moments, so that a following hit is not taken for this one's ring.
    later = [_rise(_power(drums, times + delay), before) for delay in _RING]
    fall = {band: level[band] - np.min([one[band] for one in later[:2]], axis=0) for band in _BANDS}
    long_fall = level["rattle"] - np.min([one["rattle"] for one in later], axis=0)
    struck = {
        band: (values > max(_SILENCE, np.percentile(values, 95) - _RANGE[band]))
        & (values > earlier[band])
        for band, values in level.items()
    }
    boom, body, rattle, sizzle = level.values()

    kick = struck["boom"] & (boom > body + _KICK_BOOM_OVER_BODY)
    kick &= boom > rattle + _KICK_BOOM_OVER_RATTLE
    snare = struck["rattle"] & (rattle > np.maximum(boom, body) + _SNARE_RATTLE_OVER_SKIN)
    snare &= body > sizzle + _SNARE_BODY_OVER_SIZZLE
    tom = struck["body"] & ~kick & ~snare & (fall["body"] < _TOM_FALL) & (body > rattle)
    high = _HZ[(on - before).argmax(axis=1)] > _HIGH_TOM_HZ
    metal = struck["sizzle"] & (sizzle > rattle + _METAL_SIZZLE_OVER_RATTLE)
    rings = metal & (fall["sizzle"] < _CYMBAL_FALL)
    crash = rings & (rattle > sizzle + _CRASH_RATTLE_OVER_SIZZLE) & (long_fall < _CRASH_FALL)
    kit = {
        drum_keys.KICK: (kick, boom),
        drum_keys.SNARE: (snare & ~crash, np.maximum(body, rattle)),
        drum_keys.LOW_TOM: (tom & ~high, body),
        drum_keys.HIGH_TOM: (tom & high, body),
        drum_keys.CLOSED_HI_HAT: (metal & ~rings, sizzle),
        drum_keys.OPEN_HI_HAT: (rings & ~crash, sizzle),
        drum_keys.CRASH: (crash, sizzle),
    }
    return [
        Note(time, time + _SECONDS, key, velocity(10 ** (decibels / 20)), is_drum=True)
        for key, (found, strength) in kit.items()
        for time, decibels in zip(times[found], strength[found], strict=True)
    ]


def velocity(amplitude: float) -> int:
    """General MIDI's curve, on which amplitude goes with the square of velocity."""
    return min(max(round(127 * (amplitude / 10 ** (_FULL_VELOCITY_DB / 20)) ** 0.5), 1), 127)


def _power(signal: Signal, times: NDArray[np.float64]) -> NDArray[np.float64]:
    """Times × bins, scaled so that a spectrum sums to the mean square."""
    frames = sliding_window_view(np.pad(signal, 3 * _WINDOW // 2), _WINDOW)
    taper = np.hanning(_WINDOW)
    starts = np.minimum(np.rint(times * RATE).astype(np.int64) + _WINDOW, len(frames) - 1)
    return np.asarray(np.abs(rfft(frames[starts] * taper)) ** 2 * 2 / (_WINDOW * taper @ taper))


def _rise(now: NDArray[np.float64], before: NDArray[np.float64]) -> dict[str, NDArray[np.float64]]:
    """dB of the power that each band has gained."""
    gain = now - before
    return {
        band: 10 * np.log10(np.maximum(gain[:, (low <= _HZ) & (high > _HZ)].sum(axis=1), 1e-12))
        for band, (low, high) in _BANDS.items()
    }
