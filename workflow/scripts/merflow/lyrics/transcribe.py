"""Lyrics from a vocal stem, or nothing where nobody sings."""

from collections.abc import Iterator

import numpy as np
import soxr

from merflow.audio.signal import RATE, Signal
from merflow.checkpoints import fetch_checked
from merflow.lyrics.clean import clean
from merflow.lyrics.whisper import Heard, load

# Root mean square of the loudest tenth of a second: 50 dB under full scale.
_SILENCE = 10 ** (-50 / 20)
_FRAME_SECONDS = 0.1
# A window ends at the quietest moment of its last fifth, so that no word is cut in two.
_CUT_SHARE = 0.2
# A "30 s" clip often lasts 30.06 s. Less than this holds no line, and costs a whole window.
_SHORTEST_SECONDS = 1.0
# Whisper's own rule drops a window only if both signs are bad. Music fools either one alone.
_MOST_NO_SPEECH = 0.5
_LEAST_CONFIDENCE = -1.0


def fetch(model: str) -> str:
    """The local folder of a Whisper model, downloaded if need be, and seen to load."""
    return fetch_checked(model, load, "lyrics.whisper")


def transcribe(vocals: Signal, *, weights: str, device: str) -> str:
    """The words that are sung, a line for each window of up to 30 s. "" if there are none.

    Each window is heard on its own, so that a mistake in one cannot spread to the next.
    """
    whisper = load(weights, device)
    sound = soxr.resample(vocals, RATE, whisper.rate)
    heard = (
        whisper.hear(window)
        for window in windows(sound, whisper.rate, whisper.window)
        if _levels(window, whisper.rate).max() > _SILENCE
    )
    return clean("\n".join(window.text for window in heard if _is_sung(window)))


def _is_sung(heard: Heard) -> bool:
    """Whether to believe a window's words. Whisper writes some for any sound."""
    return heard.no_speech < _MOST_NO_SPEECH and heard.confidence > _LEAST_CONFIDENCE


def windows(sound: Signal, rate: int, longest: int) -> Iterator[Signal]:
    """Consecutive parts of at most `longest` samples."""
    shortest, earliest = int(_SHORTEST_SECONDS * rate), int((1 - _CUT_SHARE) * longest)
    while len(sound) >= shortest:
        end = longest
        if len(sound) >= longest + shortest:
            quietest = _levels(sound[earliest:longest], rate).argmin()
            end = earliest + int((quietest + 0.5) * _FRAME_SECONDS * rate)
        yield sound[:end]
        sound = sound[end:]


def _levels(sound: Signal, rate: int) -> Signal:
    frame = int(_FRAME_SECONDS * rate)
    frames = sound[: len(sound) // frame * frame].reshape(-1, frame)
    return np.asarray(np.sqrt(np.square(frames).mean(axis=1)))
