"""Audio files of any format, made for tests."""

import av
import numpy as np


def tone(seconds, rate, hertz=440.0, level=0.5):
    """A sine wave as float32."""
    times = np.arange(round(seconds * rate)) / rate
    return (level * np.sin(2 * np.pi * hertz * times)).astype(np.float32)


def encode(path, samples, rate, codec, *, container=None, cover=False, options=None):
    """Write samples of shape (length,) or (channels, length) with FFmpeg, and return the path."""
    samples = np.atleast_2d(samples).astype(np.float32)
    layout = {1: "mono", 2: "stereo", 6: "5.1", 8: "7.1"}[len(samples)]
    with av.open(f"file:{path}", "w", format=container, options=options) as output:
        if cover:
            picture = output.add_stream("png", width=16, height=16, pix_fmt="rgb24")
            picture.disposition = av.stream.Disposition.attached_pic
        stream = output.add_stream(codec, rate=rate, layout=layout)
        if cover:
            image = av.VideoFrame.from_ndarray(np.zeros((16, 16, 3), np.uint8), format="rgb24")
            output.mux(picture.encode(image) + picture.encode(None))
        frame = av.AudioFrame.from_ndarray(samples.T.reshape(1, -1).copy(), "flt", layout)
        frame.rate, frame.pts = rate, 0
        output.mux(stream.encode(frame) + stream.encode(None))
    return path
