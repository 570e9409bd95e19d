import os
import random
import re
import shutil
from pathlib import Path

import numpy as np
import pytest

from audio_files import tone
from merflow.audio.mt3_notes import to_notes
from merflow.audio.note_rows import rows
from merflow.audio.signal import RATE
from merflow.errors import InputError
from mt3_calls import RIFF, mt3_process, needs_mt3, tokens

pytestmark = needs_mt3


@pytest.fixture(scope="module")
def call(tmp_path_factory):
    with mt3_process(tmp_path_factory.mktemp("answers")) as call:
        yield call


@pytest.fixture(scope="module")
def riff(call, tmp_path_factory):
    return call("fetch", call("write", tmp_path_factory.mktemp("riff"), RIFF))


@pytest.fixture(scope="module")
def untrained(call, tmp_path_factory):
    return call("fetch", call("write", tmp_path_factory.mktemp("untrained")))


@pytest.fixture
def copy(riff, tmp_path):
    return shutil.copytree(riff, tmp_path / "copy")


def test_programs_and_drums_come_out_at_their_times_in_each_segment(call, riff):
    notes = call("transcribe", tone(5.5, RATE), weights=riff, device="cpu")
    assert notes.duration == 5.5
    assert notes.start.tolist() == [0.1, 0.1, 1.0, 2.14, 2.14, 3.04, 4.19, 4.19, 5.09]
    assert notes.end.tolist() == [0.5, 0.11, 1.8, 2.54, 2.15, 3.84, 4.59, 4.2, 5.5]
    assert notes.pitch.tolist() == [40, 36, 76] * 3
    assert notes.program.tolist() == [33, 0, 40] * 3
    assert notes.is_drum.tolist() == [False, True, False] * 3


def test_a_long_song_keeps_time_across_batches(call, riff):
    notes = call("transcribe", np.zeros(40 * RATE, np.float32), weights=riff, device="cpu")
    assert notes.start[notes.is_drum] == pytest.approx(0.095 + 2.048 * np.arange(20), abs=0.0051)


def test_the_network_hears_the_spectrogram_that_it_was_trained_on(call, riff):
    """MT3's definition: Hann frames of 2,048 from each hop on, magnitudes, and mel triangles."""
    heard = call("spectrograms_heard", tone(3, RATE, 440, 0.1) + tone(3, RATE, 5000, 1.2), riff)
    assert heard.shape == (2, 256, 512)
    assert heard[1, 118].any() and not heard[1, 119:].any()
    audio = tone(3, 16_000, 440, 0.1) + tone(3, 16_000, 5000, 1.2)
    # The last frame of a segment sees only one hop, and then silence.
    for frame, samples in ((100, 2048), (255, 128)):
        windowed = audio[frame * 128 :][:samples] * np.hanning(2049)[:samples]
        mels = np.log1p(np.fft.rfftfreq(2048, 1 / 16_000) / 700)
        edges = np.linspace(np.log1p(20 / 700), np.log1p(7600 / 700), 514)
        triangles = np.maximum(0, 1 - abs(mels[:, None] - edges[1:-1]) / (edges[1] - edges[0]))
        bands = abs(np.fft.rfft(windowed, 2048)) @ triangles
        loud = bands > bands.max() / 50
        assert heard[0, frame, loud] == pytest.approx(np.log(bands[loud]), abs=0.02)


def test_decoding_agrees_with_the_library_as_segments_end_one_by_one(call, untrained):
    audio = np.concatenate([tone(2.048, 16_000, 110 * n, 0.5**n) for n in range(1, 7)])
    ours, theirs = call("decode_both_ways", untrained, audio, limit=40)
    assert ours == theirs
    assert len({len(segment) for segment in ours}) >= 3


def test_a_network_that_never_ends_is_stopped(call, copy):
    call("edit", copy, {"lm_head.weight": np.zeros((1536, 512), np.float32)})
    assert call("tokens_said", tone(1, RATE), str(copy)) == [[0] * 1024]


def test_notes_agree_with_the_decoder_of_mt3s_authors(call):
    chance = random.Random(0)
    words = tokens("tie on on off pitch:60 pitch:61 pitch:62 program:0 program:9 drum:36 at:3")
    starts, compared = [0, 204, 409], 0
    for _ in range(200):
        segments = [
            [
                token
                for step in sorted(chance.sample(range(210), 8))
                for token in (*chance.choices([*words, 2, 1400], k=5), *tokens(f"at:{step}"))
            ]
            for _ in starts
        ]
        # Theirs is told where the music ends by a further segment, which ties nothing.
        theirs = call("reference_notes", [*segments, tokens("tie")], [*starts, 600])
        ours = [
            (round(n.start * 100), round(n.end * 100), n.pitch, n.program, n.is_drum)
            for n in rows(to_notes(segments, starts, 6.0))
        ]
        assert sorted(ours) == sorted(note for note in theirs if note[0] < 600)
        compared += len(ours)
    assert compared > 1000


def test_batches_shrink_when_memory_runs_out_and_the_notes_stay(call, riff):
    notes, tried = call("transcribe_within", 5, tone(20, RATE), riff)
    assert tried == [10, 8, 4, 4, 2]
    assert rows(notes) == rows(call("transcribe", tone(20, RATE), weights=riff, device="cpu"))


def test_the_model_stays_loaded_and_says_the_same_again(call, untrained, tmp_path):
    weights = str(shutil.copytree(untrained, tmp_path / "copy"))
    first = call("tokens_said", tone(3, RATE), weights)
    shutil.rmtree(weights)
    assert any(first) and call("tokens_said", tone(3, RATE), weights) == first


@pytest.mark.parametrize(
    ("changes", "reason"),
    [
        ({"lm_head.weight": None}, "lacks 1 of .* lm_head.weight"),
        ({"memory.weight": np.ones(3)}, "the model has no memory.weight"),
        ({"lm_head.weight": np.ones((388, 512))}, r"shape \(388, 512\), not \(1536, 512\)"),
        ({"proj.weight": np.full((512, 512), np.nan)}, "not finite"),
        ({"proj.weight": np.ones((512, 512), np.int8)}, "no tensor of floats"),
    ],
)
def test_a_checkpoint_that_does_not_fit_is_refused_by_name(call, copy, changes, reason):
    call("edit", copy, changes)
    with pytest.raises(InputError, match=f"{re.escape(str(copy))}/mt3.pth does not fit.*{reason}"):
        call("fetch", str(copy))


def test_a_bare_file_must_have_the_published_size(call, riff):
    with pytest.raises(InputError, match="does not fit the MT3 model: it lacks"):
        call("fetch", f"{riff}/mt3.pth")


@pytest.mark.parametrize("content", [b"", b"version https://git-lfs", b"PK\x03\x04 cut short"])
def test_junk_is_refused_by_name(call, tmp_path, content):
    (tmp_path / "junk.pth").write_bytes(content)
    with pytest.raises(InputError, match=r"junk\.pth cannot be read.*transcriber: contours"):
        call("fetch", str(tmp_path / "junk.pth"))


def test_a_checkpoint_of_something_else_is_refused(call, tmp_path):
    call("save", tmp_path / "list.pth", [1, 2])
    with pytest.raises(InputError, match=r"list\.pth holds no named tensors"):
        call("fetch", str(tmp_path / "list.pth"))


def test_code_in_a_checkpoint_is_not_run(call, tmp_path):
    call("save_call", tmp_path / "code.pth", os.mkdir, str(tmp_path / "ran"))
    with pytest.raises(InputError, match="holds more than tensors"):
        call("fetch", str(tmp_path / "code.pth"))
    assert not (tmp_path / "ran").exists()


@pytest.mark.parametrize("text", ["{", "[]", '{"d_ff": "wide"}', '{"feed_forward_proj": "x"}'])
def test_a_wrong_description_is_refused_by_name(call, copy, text):
    (copy / "config.json").write_text(text)
    with pytest.raises(InputError, match=r"config\.json does not describe an MT3 model"):
        call("fetch", str(copy))


def test_a_folder_without_the_checkpoint_is_refused(call, tmp_path):
    with pytest.raises(InputError, match=r"mt3\.pth cannot be read.*No such file"):
        call("fetch", str(tmp_path))


def test_a_hub_name_gives_the_full_size_checkpoint_of_the_cached_commit(call, tmp_path):
    repository, commit = tmp_path / "models--someone--mt3", "c" * 40
    call("write", repository / "snapshots" / commit, tokens("tie on drum:38"), sizes={})
    (repository / "refs").mkdir()
    (repository / "refs" / "main").write_text(commit)
    weights = call("fetch_offline", "someone/mt3", tmp_path)
    assert Path(weights).parts[-2:] == (commit, "mt3.pth")
    assert call("transcribe", tone(1, RATE), weights=weights, device="cpu").pitch.tolist() == [38]
    shutil.rmtree(repository)


def test_weights_that_cannot_be_had_name_the_ways_out(call, tmp_path):
    with pytest.raises(InputError, match=r"'someone/absent' are no file.*mt3\.model.*contours"):
        call("fetch_offline", "someone/absent", tmp_path)
