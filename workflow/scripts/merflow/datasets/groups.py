"""Songs that must share a fold: the connected components of what they have in common."""

from collections.abc import Hashable, Iterable, Iterator, Sequence


def merge_groups(groups: Sequence[str], pairs: Iterable[tuple[int, int]]) -> list[str]:
    """Each song's group once the paired songs' groups are joined, under the first name of them."""
    parents = {group: group for group in groups}

    def root(group: str) -> str:
        while parents[group] != group:
            parents[group] = parents[parents[group]]
            group = parents[group]
        return group

    for one, other in pairs:
        first, last = sorted((root(groups[one]), root(groups[other])))
        parents[last] = first
    return [root(group) for group in groups]


def sharing(traits: Iterable[Iterable[Hashable]]) -> Iterator[tuple[int, int]]:
    """Pairs of positions, enough to connect all songs that have a trait in common."""
    first_with: dict[Hashable, int] = {}
    for position, own in enumerate(traits):
        for trait in own:
            if (first := first_with.setdefault(trait, position)) != position:
                yield first, position
