"""The probe: a short synthetic song that a model carries, with its features at training time.

A fingerprint changes with any edit or upgrade. The probe tells whether the features did.
"""

import io
import math
import tempfile
from collections.abc import Collection, Mapping
from pathlib import Path

from merflow.apply.description import Ingredient

# Two moods, each long enough for a section, so that features of form and change are defined.
_MOODS, _SECONDS = ("Q4", "Q2"), 5.0
# Not the rate of analysis, so that resampling is probed too.
_RATE = 24_000
_LYRICS = """\
[Verse]
The rain kept falling on the empty street,
and I was crying where we used to meet.

[Chorus]
But now the sun is up, we're dancing, free!
I love this morning, come and sing with me.
"""
# Rounding in single precision differs between machines and libraries by far less than these.
SHARE_OF_SD, SHARE_OF_VALUE = 0.01, 1e-4
# An encoder runs in half precision where it can. Between precisions, Whisper's columns differ by a
# root mean square of 0.02 standard deviations, and with a tenth of the song cut off by 0.57.
ENCODER_SHARE_OF_SD = 0.1


def probe_files(media: Collection[str]) -> dict[str, bytes]:
    """The probe as files of the given kinds. Each one's name, or its folder's, is its kind."""
    import numpy as np
    import soundfile
    import soxr

    from merflow.audio.midi import write_midi
    from merflow.audio.signal import RATE, Signal
    from merflow.demo.compose import compose
    from merflow.demo.synthesis import render

    def flac(signal: Signal) -> bytes:
        samples = soxr.resample(signal, RATE, _RATE)
        soundfile.write(stream := io.BytesIO(), samples, _RATE, "PCM_16", format="FLAC")
        return stream.getvalue()

    files = {"lyrics.txt": _LYRICS.encode()} if "lyrics" in media else {}
    if "audio" in media:
        halves = [render(compose(mood, 0, _SECONDS)) for mood in _MOODS]
        stems = {name: np.concatenate([half[name] for half in halves]) for name in halves[0]}
        files["audio.flac"] = flac(np.sum(list(stems.values()), axis=0))
        if "stems" in media:
            files |= {f"stems/{name}.flac": flac(stems[name]) for name in ("vocals", "drums")}
    if "midi" in media:
        from merflow.apply.excerpts import together

        with tempfile.TemporaryDirectory() as scratch:
            parts = compose(_MOODS[0], 0, 2 * _SECONDS)
            write_midi(path := Path(scratch, "probe.mid"), together(list(parts.values())))
            files["midi.mid"] = path.read_bytes()
    return files


def unpack(files: Mapping[str, bytes], folder: Path) -> dict[str, Path]:
    """Write the probe's files into a folder, and return their paths by kind."""
    for name, data in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(data)
    tops = {Path(Path(name).parts[0]) for name in files}
    return {top.stem: folder / top for top in sorted(tops)}


def fault(part: Ingredient, now: Mapping[str, float | str | None]) -> str:
    """Why today's features of the probe do not vouch for an extractor, if they do not."""
    differing = [
        name
        for name, column in part.columns.items()
        if name not in now or not _agree(column.probe, now[name], column.sd or 0)
    ]
    if differing and not (part.dense and part.weights and _rounded_otherwise(part, now, differing)):
        share = f"{len(differing)} of its {len(part.columns)} features"
        return f"no longer gives the same for {share}, such as {differing[0]}"
    if {column.probe for column in part.columns.values()} == {None}:
        return "gives only nulls, and so cannot be checked"
    return ""


def _rounded_otherwise(
    part: Ingredient, now: Mapping[str, float | str | None], differing: list[str]
) -> bool:
    """Whether an encoder's vector, as a whole, is as near as another precision leaves it."""
    shifts = []
    for name in differing:
        column, value = part.columns[name], now.get(name)
        if not (isinstance(column.probe, float) and isinstance(value, float) and column.sd):
            return False
        shifts.append((value - column.probe) / column.sd)
    return math.hypot(*shifts) <= ENCODER_SHARE_OF_SD * math.sqrt(len(part.columns))


def _agree(was: float | str | None, now: float | str | None, sd: float) -> bool:
    if isinstance(was, float) and isinstance(now, float):
        return math.isclose(was, now, rel_tol=SHARE_OF_VALUE, abs_tol=SHARE_OF_SD * sd)
    return was == now
