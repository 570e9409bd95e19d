import os
import tracemalloc
from contextlib import suppress
from pathlib import Path

import numpy as np
import pytest
import soundfile
from hypothesis import given
from hypothesis import strategies as st

from audio_files import encode, tone
from merflow.audio import reader
from merflow.audio.decode import decode
from merflow.audio.signal import RATE
from merflow.errors import UnusableError

FORMATS = [
    ("a.wav", "pcm_u8", 8_000, 1),
    ("a.wav", "pcm_s16le", 22_050, 1),
    ("a.wav", "pcm_s24le", 96_000, 2),
    ("a.wav", "pcm_f32le", 48_000, 6),
    ("a.wav", "pcm_f64le", 44_100, 8),
    ("a.aiff", "pcm_s16be", 44_100, 2),
    ("a.flac", "flac", 44_100, 6),
    ("a.MP3", "libmp3lame", 44_100, 2),
    ("a.mp3", "libmp3lame", 8_000, 1),
    ("a.m4a", "aac", 44_100, 2),
    ("a.m4a", "alac", 44_100, 2),
    ("a.aac", "aac", 44_100, 2),
    ("a.opus", "libopus", 48_000, 1),
    ("a.ogg", "libopus", 48_000, 2),
    ("a.webm", "libopus", 48_000, 2),
]


def pitch_and_level(signal):
    """The frequency and the amplitude of a sine wave, away from its ends."""
    middle = signal[len(signal) // 2 - RATE // 2 :][:RATE]
    return np.abs(np.fft.rfft(middle)).argmax(), middle.std() * np.sqrt(2)


def mp3(path, seconds=6, rate=44_100, channels=2, hertz=440, **keywords):
    return encode(path, [tone(seconds, rate, hertz)] * channels, rate, "libmp3lame", **keywords)


@pytest.mark.parametrize(("name", "codec", "rate", "channels"), FORMATS)
def test_every_format_gives_the_same_tone(tmp_path, name, codec, rate, channels):
    recording = decode(encode(tmp_path / name, [tone(3, rate)] * channels, rate, codec))
    assert pitch_and_level(recording.signal) == (440, pytest.approx(0.5, rel=0.06))
    assert len(recording.signal) / RATE == pytest.approx(3, abs=0.06)
    assert recording.signal.dtype == np.float32
    assert np.array_equal(recording.signal * 2**15, np.rint(recording.signal * 2**15))
    assert recording.remark == ""


def test_vorbis_is_read(tmp_path):
    soundfile.write(tmp_path / "a.ogg", tone(3, 44_100), 44_100)
    assert pitch_and_level(decode(tmp_path / "a.ogg").signal) == (440, pytest.approx(0.5, rel=0.05))


def test_a_file_in_the_standard_form_is_unchanged(tmp_path):
    integers = np.random.default_rng(0).integers(-(2**15), 2**15, 3 * RATE).astype(np.int16)
    soundfile.write(tmp_path / "a.wav", integers, RATE)
    assert np.array_equal(decode(tmp_path / "a.wav").signal * 2**15, integers)


def test_channels_are_averaged(tmp_path):
    path = encode(tmp_path / "a.wav", [tone(2, RATE), np.zeros(2 * RATE)], RATE, "pcm_f32le")
    assert np.allclose(decode(path).signal, tone(2, RATE) / 2, atol=2**-15)


def test_what_lies_above_the_new_nyquist_frequency_does_not_fold_back(tmp_path):
    samples = tone(2, 96_000, level=0.4) + tone(2, 96_000, 15_000, level=0.4)
    signal = decode(encode(tmp_path / "a.wav", samples, 96_000, "pcm_f32le")).signal
    assert np.allclose(signal[500:-500], tone(2, RATE, level=0.4)[500:-500], atol=1e-4)


def test_a_master_above_full_scale_is_not_clipped(tmp_path):
    soundfile.write(tmp_path / "a.wav", tone(2, RATE, level=1.7), RATE, "FLOAT")
    assert np.allclose(decode(tmp_path / "a.wav").signal, tone(2, RATE, level=1.7), atol=1e-4)


def test_cover_art_is_passed_over(tmp_path):
    with_art = mp3(tmp_path / "art.mp3", cover=True)
    assert b"PNG" in with_art.read_bytes()
    assert np.array_equal(decode(with_art).signal, decode(mp3(tmp_path / "plain.mp3")).signal)


def test_tags_in_a_legacy_encoding_do_no_harm(tmp_path):
    with soundfile.SoundFile(tmp_path / "a.wav", "w", RATE, 1) as file:
        file.title = "Cafe"
        file.write(tone(2, RATE))
    (tmp_path / "b.wav").write_bytes((tmp_path / "a.wav").read_bytes().replace(b"Cafe", b"Caf\xe9"))
    assert len(decode(tmp_path / "b.wav").signal) == 2 * RATE


@pytest.mark.parametrize(
    ("samples", "reason"),
    [
        (np.zeros(88_200), "silent"),
        (np.full(88_200, 0.25), "silent"),
        (np.random.default_rng(0).integers(-1, 2, 88_200) / 2**15, "silent"),
        (np.stack([tone(2, 44_100), -tone(2, 44_100)], axis=1), "cancel"),
        (tone(0.2, 44_100), "too short: 0.2 s"),
        (np.zeros(0), "decoded"),
        (np.full(88_200, np.nan), "not finite"),
    ],
)
def test_audio_without_music_is_refused_with_the_reason(tmp_path, samples, reason):
    soundfile.write(tmp_path / "a.wav", samples, 44_100, "FLOAT")
    with pytest.raises(UnusableError, match=reason):
        decode(tmp_path / "a.wav")


def test_very_quiet_music_is_not_silence(tmp_path):
    soundfile.write(tmp_path / "a.wav", tone(2, RATE, level=0.001), RATE)
    assert pitch_and_level(decode(tmp_path / "a.wav").signal)[0] == 440


@pytest.mark.parametrize("suffix", ["mp3", "wav", "flac", "m4a", "ogg"])
@pytest.mark.parametrize(
    ("content", "reason"),
    [(b"", "empty"), (b"<!DOCTYPE html><html><body>Not found</body></html>\n" * 99, "audio")],
    ids=["empty", "web page"],
)
def test_other_files_are_refused_with_the_reason(tmp_path, suffix, content, reason):
    (tmp_path / f"a.{suffix}").write_bytes(content)
    with pytest.raises(UnusableError, match=reason):
        decode(tmp_path / f"a.{suffix}")


def test_a_missing_file_is_not_taken_for_a_bad_song(tmp_path):
    with pytest.raises(FileNotFoundError):
        decode(tmp_path / "gone.mp3")


@pytest.mark.parametrize("name", ["list.mp3", "list.m3u8"])
@pytest.mark.parametrize(
    "playlist",
    [
        "ffconcat version 1.0\nfile real.mp3\n",
        "#EXTM3U\n#EXT-X-TARGETDURATION:6\n#EXTINF:6,\nreal.mp3\n#EXT-X-ENDLIST\n",
    ],
    ids=["concat", "hls"],
)
def test_a_playlist_is_not_followed(tmp_path, name, playlist):
    mp3(tmp_path / "real.mp3")
    (tmp_path / name).write_text(playlist)
    with pytest.raises(UnusableError):
        decode(tmp_path / name)


@pytest.mark.parametrize(
    "name",
    ["concat:other.wav", "file:other.wav", "Live: 1999.wav", "-i $(x) {é} 歌 %d?#.wav"],
)
def test_a_name_is_only_a_name(tmp_path, monkeypatch, name):
    monkeypatch.chdir(tmp_path)
    soundfile.write(tmp_path / "other.wav", tone(2, RATE, 880), RATE)
    soundfile.write(tmp_path / name, tone(2, RATE), RATE)
    assert pitch_and_level(decode(Path(name)).signal)[0] == 440


def test_a_name_need_not_be_unicode(tmp_path):
    path = mp3(tmp_path / "a.mp3").rename(tmp_path / os.fsdecode(b"caf\xe9.mp3"))
    assert pitch_and_level(decode(path).signal)[0] == 440


@pytest.mark.parametrize(
    ("name", "codec"), [("a.mp3", "libmp3lame"), ("a.flac", "flac"), ("a.wav", "pcm_s16le")]
)
def test_a_file_cut_short_gives_what_is_left_and_says_so(tmp_path, name, codec):
    path = encode(tmp_path / name, tone(6, 44_100), 44_100, codec)
    path.write_bytes(path.read_bytes()[: path.stat().st_size // 2])
    recording = decode(path)
    assert len(recording.signal) / RATE == pytest.approx(3, abs=0.4)
    assert "of 6.0 s" in recording.remark or "cut off" in recording.remark


@pytest.mark.parametrize(
    ("name", "codec"),
    [("a.mp3", "libmp3lame"), ("a.flac", "flac"), ("a.m4a", "aac"), ("a.opus", "libopus")],
)
def test_decoding_goes_on_past_damage(tmp_path, name, codec):
    samples = np.concatenate([tone(4, 48_000), tone(4, 48_000, 880)])
    path = encode(tmp_path / name, samples, 48_000, codec)
    content = bytearray(path.read_bytes())
    content[len(content) // 2 : len(content) // 2 + 1000] = bytes(1000)
    path.write_bytes(content)
    recording = decode(path)
    assert 5.9 < len(recording.signal) / RATE < 8
    assert pitch_and_level(recording.signal[-RATE:])[0] == 880
    assert recording.remark


def test_a_stray_tag_at_the_end_is_no_damage(tmp_path):
    path = mp3(tmp_path / "a.mp3")
    path.write_bytes(path.read_bytes() + b"LYRICSBEGIN" + b"la " * 200 + b"LYRICS200")
    assert decode(path).remark == ""


def test_invalid_samples_are_zeroed_and_reported(tmp_path):
    samples = tone(2, 44_100)
    samples[1000:1441] = np.resize([np.nan, np.inf, -1e30], 441)
    soundfile.write(tmp_path / "a.wav", samples, 44_100, "FLOAT")
    recording = decode(tmp_path / "a.wav")
    assert np.allclose(recording.signal[1000:-500], tone(2, RATE)[1000:-500], atol=1e-4)
    assert recording.remark.startswith("10.00 ms of invalid samples")


def test_rate_and_channels_may_change_midway(tmp_path):
    bare = {"write_xing": "0", "id3v2_version": "0"}
    first = mp3(tmp_path / "1.mp3", 3, 44_100, 2, 440, options=bare)
    second = mp3(tmp_path / "2.mp3", 3, 32_000, 1, 880, options=bare)
    (tmp_path / "a.mp3").write_bytes(first.read_bytes() + second.read_bytes())
    recording = decode(tmp_path / "a.mp3")
    assert len(recording.signal) / RATE == pytest.approx(6, abs=0.15)
    assert pitch_and_level(recording.signal[: 3 * RATE]) == (440, pytest.approx(0.5, rel=0.06))
    assert pitch_and_level(recording.signal[3 * RATE :]) == (880, pytest.approx(0.5, rel=0.06))
    assert recording.remark == ""


def test_a_long_file_is_refused_before_it_is_decoded(tmp_path, monkeypatch):
    soundfile.write(tmp_path / "a.wav", np.zeros(31 * 60 * 1000, np.int16), 1000)
    monkeypatch.delattr(reader, "_frames")
    with pytest.raises(UnusableError, match="longer than 30 minutes"):
        decode(tmp_path / "a.wav")


def test_the_limit_holds_without_a_header(tmp_path, monkeypatch):
    monkeypatch.setattr(reader, "MAX_MINUTES", 0.05)
    with pytest.raises(UnusableError, match="longer than"):
        decode(mp3(tmp_path / "a.mp3", options={"write_xing": "0"}))


def test_memory_follows_the_result_and_not_the_file(tmp_path):
    path = encode(tmp_path / "a.wav", [tone(20, 96_000)] * 6, 96_000, "pcm_s16le")
    tracemalloc.start()
    signal = decode(path).signal
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < 5 * signal.nbytes


@pytest.mark.parametrize(("name", "codec", "rate", "channels"), FORMATS[1::2])
def test_any_damage_gives_a_finite_signal_or_a_reason(tmp_path, name, codec, rate, channels):
    path = encode(tmp_path / name, [tone(1.5, rate)] * channels, rate, codec)
    intact = path.read_bytes()

    @given(st.integers(0, 100) | st.integers(0, len(intact)), st.binary(min_size=1, max_size=40))
    def check(place, junk):
        path.write_bytes(intact[:place] + junk + intact[place + len(junk) :])
        with suppress(UnusableError):
            assert np.isfinite(decode(path).signal).all()

    check()


def test_real_clips_decode_without_remark(data):
    for path in sorted((data / "4qaed").rglob("*.opus"))[::300]:
        recording = decode(path)
        assert len(recording.signal) / RATE == pytest.approx(
            soundfile.info(path).duration, abs=0.01
        )
        assert recording.remark == ""
