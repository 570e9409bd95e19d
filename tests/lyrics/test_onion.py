import pytest

from merflow.lyrics.onion import preprocess
from merflow.lyrics.prepare import prepare


@pytest.mark.parametrize(
    ("plain", "stemmed"),
    [
        ("Slowly, the deadly envy\nDecides I'm lonely", "slowli dead envi decid lone"),
        ("I can't, won't and didn't; she'd dance", "would danc"),
        ("We're gonna keep runnin' 'cause it's mine", "go keep run mine"),
        ("Children with knives and cold feet got stuck", "child knife cold foot got stuck"),
        ("7 days, 21 nights", "seven day twenti one night"),
        ("1,000,000 miles in 1999", "one million mile one thousand nine hundr nineti nine"),
        ("Rock-and-roll!!! *Yeah*", "rock roll yeah"),
        ("Corazón, तुम कहाँ", "corazón तुम कहाँ"),
        ("dancing flowers", "danc flower"),
        ("You and I", ""),
    ],
)
def test_the_steps_of_music4all_onion(plain, stemmed):
    assert preprocess(plain) == stemmed


def test_stems_are_not_stemmed_again():
    stemmed = preprocess("Please, I'm willing to wait all night, hold my hand, run far, look back")
    assert stemmed.startswith("pleas will ")
    assert preprocess(stemmed) == stemmed


def test_real_lyrics_pass_through_a_second_time_unchanged(data):
    files = sorted((data / "mirex/lyrics").glob("*.txt"))
    once = [prepare(file, preprocessing="onion") for file in files]
    same = [prepare(text, preprocessing="onion") == text for text in once]
    assert sum(same) >= 0.97 * len(files) > 0
