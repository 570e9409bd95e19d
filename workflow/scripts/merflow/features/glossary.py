"""What features mean. Each feature module lists its own in a constant named `GLOSSARY`."""

from typing import NamedTuple


class Term(NamedTuple):
    """One family of features, for the reference page and for explanations."""

    name: str
    """`dimension.feature`, without stem or statistic. A `*` stands for an index or a name."""
    unit: str
    meaning: str
    item: str = ""
    """The numbered item of Redinho (2023) that it implements, such as `3.2.6 (12)`."""
    differs: str = ""
    """Where our definition departs from the thesis's, or settles what that leaves open."""
