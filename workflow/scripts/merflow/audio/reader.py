"""Any audio file as samples at a chosen rate, with an account of what damage cost."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import chain, groupby
from pathlib import Path
from typing import Any

import av
import numpy as np
import soxr
from av.container import InputContainer
from numpy.typing import NDArray

from merflow.errors import UnusableError

MAX_MINUTES = 30
"""Longer files are albums or broadcasts, and their analysis would not fit in memory."""

# Only containers that hold their own audio: a playlist would make FFmpeg open other things.
_CONTAINERS = "aac,ac3,aiff,ape,asf,au,caf,eac3,flac,matroska,mov,mp3,mpc,mpc8,ogg,tta,w64,wav,wv"
# Bare streams, whose length FFmpeg guesses from the size of the file and its first frames.
_BARE_STREAMS = ("aac", "ac3", "eac3", "mp3")
# Encoders pad by up to three frames of 1,024 samples, which headers may or may not count.
_PADDING_SAMPLES = 3 * 1024
# 36 dB above full scale is not music, but bytes misread as floating-point numbers.
_MAX_SAMPLE = 64.0
_BLOCK_SAMPLES = 1 << 15


@dataclass
class _Tally:
    """What has been read so far, and what has been lost."""

    seconds: float = 0.0
    invalid_seconds: float = 0.0
    damaged_frames: int = 0
    cut_off: bool = False


def read_audio(path: Path, *, rate: int, channels: int = 1) -> tuple[NDArray[np.float32], str]:
    """Samples of shape (channels, length) at `rate` Hz, and a remark on any loss, or "".

    A file with another number of channels gives their mean in each. Frames that do not decode
    are left out. Raises `UnusableError` if the file holds no audio, or more than `MAX_MINUTES`.
    """
    tally = _Tally()
    with _open(path) as container:
        stream = _audio_stream(container)
        stated = _stated_seconds(container, stream)
        _refuse_long(stated)
        padding = _PADDING_SAMPLES / stream.rate
        blocks: list[NDArray[np.float32]] = []
        for (*_, own_rate), frames in groupby(_frames(container, stream, path, tally), _form):
            resampler = soxr.ResampleStream(own_rate, rate, channels)
            for block in _blocks(frames, own_rate, tally):
                blocks.append(resampler.resample_chunk(_fold(block, channels)))
            blocks.append(resampler.resample_chunk(np.empty((0, channels), np.float32), last=True))
    if not tally.seconds:
        raise UnusableError("none of its audio can be decoded")
    if tally.invalid_seconds > tally.seconds / 2:
        raise UnusableError("most of its samples are not finite, or far above full scale")
    return np.concatenate(blocks).T, _remark(tally, stated, padding)


def _open(path: Path) -> InputContainer:
    if path.stat().st_size == 0:
        raise UnusableError("the file is empty")
    options = {"format_whitelist": _CONTAINERS, "protocol_whitelist": "file"}
    try:
        # Without the prefix, FFmpeg takes whatever stands before a colon for a protocol.
        return av.open(f"file:{path.absolute()}", "r", options=options, metadata_errors="ignore")
    except av.FFmpegError as error:
        _raise_if_system_fault(error, path)
        raise UnusableError("it is not an audio file, or its header is damaged") from error


def _raise_if_system_fault(error: av.FFmpegError, path: Path) -> None:
    """Let through the errors that are the machine's and not the file's."""
    if isinstance(error, MemoryError):
        raise error
    if isinstance(error, OSError):
        # FFmpeg also gives system error codes for bad data. A real fault shows in a plain read.
        with path.open("rb") as file:
            while file.read(1 << 20):
                pass


def _audio_stream(container: InputContainer) -> av.AudioStream:
    for stream in container.streams.audio:
        if stream.codec_context is not None and stream.rate > 0:
            return stream
    raise UnusableError("it has no audio that can be decoded")


def _stated_seconds(container: InputContainer, stream: av.AudioStream) -> float:
    """The length according to the header, or 0 if there is none to trust."""
    # An MP3 with a start time has a LAME header, which counts the frames.
    guessed = container.format.name in _BARE_STREAMS and not stream.start_time
    if guessed or stream.duration is None or stream.time_base is None:
        return 0.0
    return float(stream.duration * stream.time_base)


def _refuse_long(seconds: float) -> None:
    if seconds > 60 * MAX_MINUTES:
        raise UnusableError(f"it is longer than {MAX_MINUTES} minutes: cut it into songs")


def _frames(
    container: InputContainer, stream: av.AudioStream, path: Path, tally: _Tally
) -> Iterator[av.AudioFrame]:
    """Every frame that decodes, past any damage."""
    # Failures count once audio follows them: at the very end they are usually a stray tag.
    failures = 0
    try:
        for packet in container.demux(stream):
            try:
                frames = packet.decode()
            except av.FFmpegError as error:
                if isinstance(error, MemoryError):
                    raise
                failures += 1
                continue
            if frames:
                tally.damaged_frames += failures
                failures = 0
            if packet.size:
                tally.cut_off = packet.is_corrupt
            yield from frames
    except av.FFmpegError as error:
        _raise_if_system_fault(error, path)
        tally.cut_off = True


def _form(frame: av.AudioFrame) -> tuple[str, str, int]:
    """What may change midway in a stream that was joined from several."""
    return frame.format.name, frame.layout.name, frame.sample_rate


def _blocks(
    frames: Iterable[av.AudioFrame], rate: int, tally: _Tally
) -> Iterator[NDArray[np.float32]]:
    """Frames of one form as blocks of shape (length, channels), with invalid samples zeroed."""
    for block in _floats(_joined(frames)):
        tally.seconds += len(block) / rate
        _refuse_long(tally.seconds)
        if not -_MAX_SAMPLE <= block.min() <= block.max() <= _MAX_SAMPLE:
            valid = np.abs(block) <= _MAX_SAMPLE
            tally.invalid_seconds += (1 - valid.mean()) * len(block) / rate
            block = np.where(valid, block, np.float32(0))
        yield block


def _floats(frames: Iterable[av.AudioFrame]) -> Iterator[NDArray[Any]]:
    converter = av.AudioResampler(format="flt")
    for frame in chain(frames, [None]):
        if frame and frame.format.name == "fltp" and frame.layout.nb_channels <= 2:
            # What lossy codecs give. Interleaving it would cost a quarter as much as decoding.
            yield frame.to_ndarray().T
            continue
        for converted in converter.resample(frame):
            yield converted.to_ndarray().reshape(converted.samples, -1)


def _joined(frames: Iterable[av.AudioFrame]) -> Iterator[av.AudioFrame]:
    """Long frames. Converting each short one would cost half as much as decoding it."""
    queue = av.AudioFifo()
    for frame in frames:
        frame.pts = None  # The queue would refuse the gap that damage leaves.
        queue.write(frame)
        if joined := queue.read(_BLOCK_SAMPLES):
            yield joined
    if joined := queue.read():
        yield joined


def _fold(block: NDArray[np.float32], channels: int) -> NDArray[np.float32]:
    """Change the number of channels and keep their mean. FFmpeg's downmix changes the level."""
    own = block.shape[1]
    if own == channels:
        return np.ascontiguousarray(block)
    return block @ np.full((own, channels), 1 / own, np.float32)


def _remark(tally: _Tally, stated: float, padding: float) -> str:
    losses = []
    if tally.damaged_frames:
        losses.append(f"damaged frames left out: {tally.damaged_frames}")
    if stated - tally.seconds > padding:
        losses.append(f"only {tally.seconds:.1f} s of {stated:.1f} s could be decoded")
    elif tally.cut_off:
        losses.append(f"the audio is cut off after {tally.seconds:.1f} s")
    if tally.invalid_seconds:
        losses.append(f"{1000 * tally.invalid_seconds:.2f} ms of invalid samples set to zero")
    return "; ".join(losses)
