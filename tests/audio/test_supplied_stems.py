import numpy as np
import pytest
import soundfile

from audio_files import encode, tone
from merflow.audio.signal import RATE
from merflow.audio.stems import drums, no_drums, no_vocals, vocals
from merflow.audio.supplied_stems import read_stems
from merflow.errors import InputError, UnusableError

HERTZ = {"vocals": 440, "drums": 100, "bass": 55, "other": 900, "piano": 1300, "guitar": 700}
MIX = tone(2, RATE, 440, 0.3) + tone(2, RATE, 100, 0.3)
INSIDE = slice(2000, -2000)


def write(folder, names, suffix="wav", codec="pcm_s16le", seconds=2):
    for name in names:
        part = tone(seconds, 44_100, HERTZ.get(name.lower(), 200), 0.3)
        encode(folder / f"{name}.{suffix}", [part, part], 44_100, codec)
    return folder


@pytest.mark.parametrize(
    ("count", "suffix", "codec"),
    [(4, "wav", "pcm_s16le"), (5, "m4a", "aac"), (6, "MP3", "libmp3lame"), (4, "flac", "flac")],
)
def test_stems_line_up_with_the_mix(tmp_path, count, suffix, codec):
    stems = read_stems(write(tmp_path, list(HERTZ)[:count], suffix, codec), MIX)
    voice, kit = tone(2, RATE, 440, 0.3), tone(2, RATE, 100, 0.3)
    found = [vocals(stems), no_drums(MIX, stems), drums(stems), no_vocals(MIX, stems)]
    for stem, part in zip(found, [voice, voice, kit, kit], strict=True):
        assert (stem - part)[INSIDE].std() < 0.02


def test_stems_may_be_silent_or_above_full_scale(tmp_path):
    soundfile.write(tmp_path / "Vocals.wav", np.zeros(2 * RATE - 100), RATE)
    soundfile.write(tmp_path / "Drums.wav", 3 * MIX, RATE, "FLOAT")
    stems = read_stems(tmp_path, MIX)
    assert np.array_equal(stems.vocals, np.zeros_like(MIX))
    assert np.allclose(stems.drums, 3 * MIX)


def test_hidden_and_side_files_are_ignored(tmp_path):
    for name in ("._vocals.wav", "vocals.txt", "drums.wav.asd", "drums.mid"):
        (tmp_path / name).write_text("not audio")
    assert read_stems(write(tmp_path, ["vocals", "drums"]), MIX).vocals.any()


@pytest.mark.parametrize("remainder", ["accompaniment", "no_vocals"])
def test_two_stems_stop_the_run_with_the_way_out(tmp_path, remainder):
    with pytest.raises(InputError, match=r"no drums.*four"):
        read_stems(write(tmp_path, ["vocals", remainder]), MIX)


def test_a_missing_stem_skips_the_song(tmp_path):
    with pytest.raises(UnusableError, match="no file named vocals"):
        read_stems(write(tmp_path, ["drums", "bass", "other"]), MIX)


def test_two_files_for_one_stem_are_named(tmp_path):
    write(write(tmp_path, ["vocals", "drums"]), ["drums"], "flac", "flac")
    with pytest.raises(UnusableError, match=r"drums\.flac and drums\.wav"):
        read_stems(tmp_path, MIX)


def test_stems_of_another_length_are_refused(tmp_path):
    with pytest.raises(UnusableError, match=r"lasts 3\.0 s, but the song lasts 2\.0 s"):
        read_stems(write(tmp_path, ["vocals", "drums"], seconds=3), MIX)


@pytest.mark.parametrize(("kept", "cause"), [(0, "empty"), (340_000, "damaged")])
def test_a_bad_stem_is_named(tmp_path, kept, cause):
    file = write(tmp_path, ["vocals", "drums"]) / "drums.wav"
    file.write_bytes(file.read_bytes()[:kept])
    with pytest.raises(UnusableError, match=rf"drums\.wav .*{cause}"):
        read_stems(tmp_path, MIX)
