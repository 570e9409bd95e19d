"""What a report says about a study that its result tables do not hold."""

from dataclasses import dataclass, field
from typing import Literal


@dataclass(frozen=True)
class About:
    """The facts of one study."""

    dataset: str
    kind: Literal["single", "multi", "continuous", "none"]
    classes: tuple[str, ...] = ()
    """The classes, the labels of multi-label data, or the continuous dimensions."""
    baseline: str | None = None
    """The feature set that the others are tested against."""
    synthetic: bool = False
    label_sources: tuple[str, ...] = ()
    """What the label table says of its own origin, such as "model-labelled, by …"."""
    labels_from: str | None = None
    """The dataset whose model labelled the songs."""
    train_on: str | None = None
    """The dataset that the models were trained on, if it is another."""
    back_ends: dict[str, str] = field(default_factory=dict)
    """The method of each stage that offers a choice, such as `separator: spectral`."""
    versions: dict[str, str] = field(default_factory=dict)
    config: str = ""
    """YAML."""
    meanings: dict[str, str] = field(default_factory=dict)
    """The one-line meaning of each ranked feature, by name."""
