import pytest
import torch

from merflow.audio.devices import shrink_to_fit


def fits_in(room, tried):
    def attempt(size):
        tried.append(size)
        if size > room:
            raise torch.OutOfMemoryError
        return size

    return attempt


def test_the_size_is_halved_until_it_fits():
    tried = []
    assert shrink_to_fit(fits_in(5, tried), 16) == 4
    assert tried == [16, 8, 4]


def test_the_error_stands_when_the_smallest_size_does_not_fit():
    tried = []
    with pytest.raises(torch.OutOfMemoryError):
        shrink_to_fit(fits_in(0, tried), 8, smallest=3)
    assert tried == [8, 4, 3]


def test_other_errors_are_not_retried():
    with pytest.raises(ZeroDivisionError):
        shrink_to_fit(lambda size: 1 / (size - 8), 8)
