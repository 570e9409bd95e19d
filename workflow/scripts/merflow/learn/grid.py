"""A search for models with a few ordered settings and a smooth loss."""

from collections.abc import Callable, Sequence
from functools import cache


def descend(
    cost: Callable[[tuple[int, ...]], float], lengths: Sequence[int], start: tuple[int, ...]
) -> tuple[int, ...]:
    """Moves along one axis of a grid at a time, to a point that no neighbour improves on."""
    cost = cache(cost)
    cost(start)
    point, before = start, None
    while point != before:
        before = point
        for axis, length in enumerate(lengths):
            for step in (1, -1):
                while 0 <= point[axis] + step < length:
                    neighbour = (*point[:axis], point[axis] + step, *point[axis + 1 :])
                    if not cost(neighbour) < cost(point):
                        break
                    point = neighbour
    return point
