import numpy as np
import pytest
import soundfile
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from audio_files import tone
from merflow.audio import flac
from merflow.audio.signal import RATE


def test_each_channel_keeps_its_level_and_its_precision(tmp_path):
    loud, quiet = tone(1, RATE, level=2.5), tone(1, RATE, level=0.01)
    flac.write(tmp_path / "stems.tmp", [loud, quiet, 0 * quiet], 'a "remark", 歌\n')
    channels, remark = flac.read(tmp_path / "stems.tmp")
    assert np.abs(channels[0] - loud).max() <= 2 * flac.STEP
    assert np.abs(channels[1] - quiet).max() <= flac.STEP / 2
    assert not channels[2].any()
    assert remark == 'a "remark", 歌\n'


def test_the_file_is_ordinary_flac(tmp_path):
    flac.write(tmp_path / "a", [tone(1, RATE)])
    samples, rate = soundfile.read(tmp_path / "a")
    assert rate == RATE
    assert np.allclose(samples, tone(1, RATE), atol=flac.STEP)


def test_samples_that_are_not_finite_are_not_stored(tmp_path):
    with pytest.raises(ValueError, match="not finite"):
        flac.write(tmp_path / "a", [np.array([0, np.nan], np.float32)])


@given(arrays(np.float32, st.integers(1, 50), elements=st.floats(-4, 4, width=32)))
def test_a_quantised_signal_is_stored_exactly(tmp_path_factory, signal):
    path = tmp_path_factory.getbasetemp() / "quantised.flac"
    flac.write(path, [signal, flac.quantise(signal)])
    for channel in flac.read(path)[0]:
        assert np.array_equal(channel, flac.quantise(signal))
        assert np.allclose(channel, signal, rtol=0, atol=4 * flac.STEP)
