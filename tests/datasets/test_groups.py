import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.sparse.csgraph import connected_components

from dataset_files import by_id, load, write
from merflow.datasets.artists import artists_of
from merflow.datasets.groups import merge_groups


def share(one, other):
    return bool(set(artists_of([one])) & set(artists_of([other])))


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("Beyoncé", "BEYONCE feat. Jay-Z"),
        ("Jay Z", "Beyoncé (Ft. JAY-Z)"),
        ("Hardwell, Amba Shepherd", "Tiësto & Hardwell"),
        ("Xavier Cugat", "Xavier Cugat & His Orchestra"),
        ("Eddie Heywood", "Eddie Heywood and His Orchestra"),
        ("Harry Connick; Jr.", "Harry Connick Jr"),
        ("Earth; Wind & Fire", "Earth, Wind and Fire"),
        ("The Beatles", "Beatles, The"),
        ("['Drake', 'Future']", "Future"),
        ("The Band", "the band"),
        ("!!!", "!!!"),
        ("周杰倫、費玉清", "周杰倫"),
    ],
)
def test_credits_that_share_an_artist(one, other):
    assert share(one, other)


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("Harry Connick; Jr.", "Sammy Davis; Jr."),
        ("Xavier Cugat & His Orchestra", "Eddie Heywood & His Orchestra"),
        ("Earth; Wind & Fire", "Earth"),
        ("Mumford & Sons", "Ray & Sons"),
        ("Leonard Feather", "Leonard"),
        ("Lil Nas X", "Lil Nas"),
        *((nobody, nobody) for nobody in ("", "-", "Unknown", "[unknown artist]", "N/A")),
        ("Various Artists", "Various Artists"),
    ],
)
def test_credits_that_share_none(one, other):
    assert not share(one, other)


def test_artists_guests_the_users_group_and_copies_chain_together():
    write("audio/a_1.mp3", "audio/b_1.mp3", "audio/c_1.mp3", "audio/e_1.mp3")
    write("audio/c_2.mp3", "audio/d_1.mp3", text="one recording")
    rows = ["a_1,X,,p", "b_1,Y,Hi (feat. X),", "c_1,Y,,NA", "c_2,,,", "d_1,,,NA", "e_1,,,P"]
    write("t.csv", text="id,artist,title,album,mood\n" + "".join(f"{r},sad\n" for r in rows))
    table = load(audio="audio", labels="t.csv", group=r"^(.)_\d")
    assert list(by_id(table, "group").values()) == ["a_1"] * 5 + ["e_1"]
    assert "'c_2' and 'd_1' have the same audio, and share a fold." in table.remarks
    table = load(audio="audio", labels="t.csv", group="Album")
    assert list(by_id(table, "group").values()) == ["a_1"] * 3 + ["c_2"] * 2 + ["a_1"]


@given(
    st.lists(st.sampled_from("abcdefghij"), min_size=10, max_size=10),
    st.lists(st.tuples(st.integers(0, 9), st.integers(0, 9)), max_size=8),
)
def test_merged_groups_are_scipys_connected_components(groups, pairs):
    links = np.array(groups)[:, None] == np.array(groups)
    for pair in pairs:
        links[pair] = True
    _, components = connected_components(links, directed=False)
    expected = [min(np.array(groups)[components == own].tolist()) for own in components]
    assert merge_groups(groups, pairs) == expected
