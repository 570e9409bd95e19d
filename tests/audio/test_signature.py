import numpy as np
import pytest

from audio_files import encode, tone
from merflow.audio.decode import decode
from merflow.audio.signal import RATE
from merflow.audio.signature import find_copies, signature
from merflow.demo.compose import MOODS, compose
from merflow.demo.synthesis import render


@pytest.fixture(scope="module")
def songs():
    """Eight different songs, played on the same instruments."""
    mixes = [sum(render(compose(mood, seed, 20)).values()) for mood in MOODS for seed in (1, 2)]
    return [(0.8 * mix / np.abs(mix).max()).astype(np.float32) for mix in mixes]


@pytest.fixture(scope="module")
def signatures(songs):
    return [signature(song) for song in songs]


def test_a_quieter_reencoded_excerpt_is_a_copy_and_other_songs_are_not(songs, signatures, tmp_path):
    late = 0.1 * songs[2][6 * RATE + 1157 :]
    copy = decode(encode(tmp_path / "copy.mp3", late, RATE, "libmp3lame")).signal
    clips = [*signatures[:2], signature(songs[2][: 14 * RATE]), *signatures[3:], signature(copy)]
    assert find_copies(clips) == [(2, 8)]


def test_parts_of_a_song_that_hardly_overlap_are_not_copies():
    noise = np.random.default_rng(0).normal(0, 0.1, 20 * RATE).astype(np.float32)
    first = signature(noise[: 10 * RATE])
    assert find_copies([first, signature(noise[8 * RATE :])]) == []
    assert find_copies([first, signature(noise[4 * RATE :])]) == [(0, 1)]


def test_many_copies_are_all_connected(signatures):
    pairs = find_copies([signatures[0]] * 30 + [signatures[1]])
    assert {(clip, clip + 1) for clip in range(29)} <= set(pairs)
    assert max(other for _, other in pairs) == 29


def test_silence_and_scraps_match_nothing():
    scraps = [np.zeros(5 * RATE, np.float32)] * 2 + [tone(0.01, RATE), tone(0.5, RATE)] * 2
    assert find_copies([signature(scrap) for scrap in scraps]) == []
    assert find_copies([]) == []


def test_a_signature_stays_small_even_for_a_steady_tone(signatures):
    assert max(peaks.nbytes for peaks in [*signatures, signature(tone(20, RATE, 430.66))]) <= 2000


def test_4qaeds_copies_are_found_and_a_cover_version_is_not(data):
    pairs = ["MT0000523076", "MT0000941301", "MT0002161109", "MT0033415296"]
    covers = ["MT0003390733", "MT0014650360"]
    paths = [next((data / "4qaed").rglob(f"{song}.*")) for song in pairs + covers]
    assert find_copies([signature(decode(path).signal) for path in paths]) == [(0, 1), (2, 3)]
