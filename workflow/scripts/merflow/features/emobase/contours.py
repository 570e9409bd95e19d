"""The 26 low-level descriptors, a hundred times a second."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from scipy import fft

from merflow.audio.signal import RATE, Signal
from merflow.features.spectrum.frames import SILENCE, Array
from merflow.features.spectrum.mel import triangles
from merflow.features.standard.prediction import ORDER, levinson, line_spectrum
from merflow.features.standard.series import is_peak, vertex

HOP = 220
FRAME, PITCH_FRAME = 551, 882
"""25 ms; and 40 ms for pitch, which needs two periods. Both have the same centres."""
COEFFICIENTS = 12
NAMES = (
    "dynamics.intensity",
    "dynamics.loudness",
    *(f"timbre.mfcc.{number}" for number in range(1, COEFFICIENTS + 1)),
    *(f"timbre.lsp.{number}" for number in range(ORDER)),
    "timbre.zero_crossings",
    "melody.voicing",
    "melody.f0",
    "melody.f0_envelope",
)

_FFT = 1024
# This many frames and their spectra stay in the processor's cache.
_CHUNK = 128
# Stevens's power law, above a threshold of hearing that is put 60 dB under full scale.
_THRESHOLD, _EXPONENT = 1e-6, 0.3
# The front end of HTK (Young and others): pre-emphasis, mel bands up to 8 kHz, and a sine lifter.
_EMPHASIS, _MEL_BANDS, _TOP_HZ, _LIFTER = 0.97, 26, 8000, 22
# White noise 60 dB down keeps a pure tone's predictor well conditioned, and silence's flat.
_NOISE = 1e-6
# Periods of 500 to 50 Hz, in samples.
_SHORTEST, _LONGEST = RATE // 500, RATE // 50
# Room for the longest period, so that the correlation does not wrap round.
_PITCH_FFT = fft.next_fast_len(PITCH_FRAME + _LONGEST + 2, real=True)
_VOICED = 0.55
# The share by which the envelope moves towards each voiced frame's pitch.
_FOLLOWING = 0.25


def contours(signal: Signal) -> Array:
    """The descriptors of `NAMES`, (descriptors, frames), for at least `PITCH_FRAME` samples."""
    wide = sliding_window_view(signal, PITCH_FRAME)[::HOP]
    mel_bands, cosines = _cepstral_weights()
    parts = []
    for start in range(0, len(wide), _CHUNK):
        chunk = wide[start : start + _CHUNK]
        # With the sample before each frame, which pre-emphasis needs.
        led = chunk[:, (PITCH_FRAME - FRAME) // 2 - 1 :][:, : FRAME + 1]
        frames, emphasised = led[:, 1:], led[:, 1:] - _EMPHASIS * led[:, :-1]
        bands = _power(emphasised, _FFT) @ mel_bands
        columns = (
            *_energy(frames),
            np.log(np.maximum(bands, SILENCE**2)) @ cosines,
            _line_spectrum(emphasised),
            np.count_nonzero(np.diff(frames < 0), axis=1) / (FRAME - 1),
            *_pitch(chunk),
        )
        parts.append(np.column_stack(columns))
    values = np.concatenate(parts).T
    return np.vstack([values, _envelope(values[-1])])


def _hamming(size: int) -> Array:
    return np.hamming(size).astype(np.float32)


def _power(frames: Array, size: int) -> Array:
    result: Array = np.abs(fft.rfft(frames * _hamming(frames.shape[1]), size)) ** 2
    return result


def _energy(frames: Array) -> tuple[Array, Array]:
    window = _hamming(FRAME)
    intensity = (frames * frames) @ window / window.sum()
    return intensity, (intensity / _THRESHOLD) ** _EXPONENT


def _cepstral_weights() -> tuple[Array, Array]:
    """From power to mel bands, and from their logarithms to liftered coefficients."""
    edges = np.geomspace(700, 700 + _TOP_HZ, _MEL_BANDS + 2) - 700
    orders = np.arange(1, COEFFICIENTS + 1)
    cosines = np.cos(np.pi * np.outer(np.arange(_MEL_BANDS) + 0.5, orders) / _MEL_BANDS)
    lifter = 1 + _LIFTER / 2 * np.sin(np.pi * orders / _LIFTER)
    return triangles(edges, _FFT // 2 + 1), cosines * lifter * np.sqrt(2 / _MEL_BANDS)


def _line_spectrum(frames: Array) -> Array:
    exact = frames.astype(np.float64)
    products = [np.vecdot(exact[:, lag:], exact[:, : FRAME - lag]) for lag in range(ORDER + 1)]
    correlation = np.column_stack(products)
    correlation[:, 0] += _NOISE * (correlation[:, 0] + SILENCE**2)
    return line_spectrum(levinson(correlation))


def _pitch(frames: Array) -> tuple[Array, Array]:
    """The height of the autocorrelation's highest peak, and its frequency or 0 where it is low."""
    power = _power(frames - frames.mean(axis=1, keepdims=True), _PITCH_FFT)
    correlation = fft.irfft(power, _PITCH_FFT)
    energy = correlation[:, 0]
    curve = correlation[:, _SHORTEST - 1 : _LONGEST + 2]
    peaks = curve * is_peak(curve)
    rows, best = np.arange(len(curve)), peaks[:, 1:-1].argmax(axis=1) + 1
    offset, _ = vertex(*(curve[rows, best + step] for step in (-1, 0, 1)))
    silent = energy <= PITCH_FRAME * SILENCE**2
    voicing = np.maximum(peaks[rows, best], 0) / np.where(silent, np.inf, energy)
    return voicing, np.where(voicing >= _VOICED, RATE / (_SHORTEST - 1 + best + offset), 0)


def _envelope(f0: Array) -> Array:
    """Follows the pitch slowly and holds it through unvoiced frames, from the first voiced one."""
    held = float(f0[np.argmax(f0 > 0)])
    envelope = []
    for hz in f0.tolist():
        if hz:
            held += _FOLLOWING * (hz - held)
        envelope.append(held)
    return np.array(envelope)
