"""The config keys of a dataset that is built from tags."""

from typing import Annotated, Literal, Self

from pydantic import Field, NonNegativeInt, PositiveInt, StringConstraints, model_validator

from merflow.datasets.settings import Paths, UserPath
from merflow.settings import Settings

Share = Annotated[float, Field(ge=0, le=1)]
Emotion = Literal["joy", "trust", "fear", "surprise", "sadness", "disgust", "anger", "anticipation"]
# A listener's name becomes part of a file's name.
Listener = Annotated[str, StringConstraints(pattern=r"^\w[\w .-]{0,59}$")]

_OWN_KEYS = {
    "warriner": ("moods", "centre", "centre_shape", "similarity", "per_quadrant", "listeners"),
    "wordnet_affect": ("wordnet", "emotions", "min_songs", "min_support", "min_confidence"),
}


class TagColumns(Settings):
    """Names of columns, needed only where the usual names leave doubt."""

    id: str | None = None
    """The column of song ids, by which the tables are joined."""
    tags: str | None = None
    """The column of tags: lists, dicts of weights, or separated text."""
    weight: str | None = None
    """The column of weights, in a table with a row for each tag of each song."""
    genres: str | None = None
    """The column of genres, in any of the forms that tags may have."""
    artist: str | None = None
    """The column of artists."""
    title: str | None = None
    """The column of titles."""
    lyrics: str | None = None
    """The column that holds the lyrics themselves."""


class Listeners(Settings):
    """Who validates the quadrants. Each song goes to one listener and one reader."""

    audio: list[Listener] = []
    """The names of those who listen to the songs."""
    lyrics: list[Listener] = []
    """The names of those who read the lyrics."""
    songs: Literal["balanced", "complete"] = "balanced"
    """The set that is dealt out."""
    folder: UserPath | None = None
    """Where the sheets are kept, outside `results`. Default: `sheets/<name>`."""

    @property
    def by_medium(self) -> dict[str, list[str]]:
        """The names for each of "audio" and "lyrics" that has some."""
        names = {"audio": self.audio, "lyrics": self.lyrics}
        return {medium: list(dict.fromkeys(own)) for medium, own in names.items() if own}


class Build(Settings):
    """A dataset to build from tags. Its one lexicon decides which labels it gets."""

    tables: Annotated[Paths, Field(min_length=1)]
    """A table of songs with tags, or several that are joined by id."""
    warriner: UserPath | None = None
    """Warriner's ratings of words, for labels that are Russell's quadrants."""
    wordnet_affect: UserPath | None = None
    """WordNet-Affect, for Plutchik's emotions: the folder `wn-affect-1.1`, or a table of words."""
    wordnet: UserPath | None = None
    """The folder of WordNet 1.6, which holds the words that `wn-affect-1.1` points to."""
    columns: TagColumns = TagColumns()
    """Names of columns, needed only where the usual names leave doubt."""
    separator: Annotated[str, StringConstraints(min_length=1)] | None = None
    """What separates tags and genres in plain text. Default: any of `;`, `,`, `|`, a new line."""
    audio: UserPath | None = None
    """A folder of audio, for the listeners' pages and for `require`."""
    lyrics: UserPath | None = None
    """A folder of lyrics, for the readers' pages and for `require`."""
    require: list[Literal["genre", "lyrics", "audio"]] = []
    """Remove the songs that lack one of these."""
    weights_above: float = 5
    """A tag that has a weight counts only if the weight is above this."""
    ignore: list[str] = []
    """Words or whole tags to ignore, beside the built-in ambiguous ones."""
    seed: NonNegativeInt = 0
    """Decides the balanced set, the random draws that it is compared with, and the deal."""

    moods: list[str] = []
    """Quadrants: use these tags and no others. Default: all but genres, opinions and the like."""
    centre: Share = 0.2
    """Quadrants: remove songs this near the centre of a plane that runs from −1 to 1."""
    centre_shape: Literal["square", "cross"] = "square"
    """Quadrants: remove a song if both valence and arousal are that near (`square`), or either."""
    similarity: Annotated[float, Field(ge=0.5, le=1)] = 0.88
    """Quadrants: how alike artists, and titles, are in duplicates: 1 − edits / letters."""
    per_quadrant: PositiveInt | None = None
    """Quadrants: the most songs for each in a balanced set. Default: as the smallest has."""
    listeners: Listeners = Listeners()
    """Quadrants: who validates them."""

    emotions: dict[str, Emotion] = {}
    """Emotions: words with the emotion that they are to give, whatever the lexicon says."""
    min_songs: PositiveInt = 1
    """Emotions: leave one with fewer songs out of the single-label set, as a study would need."""
    min_support: Share = 0.05
    """Emotions: the smallest share of songs for which an association rule holds."""
    min_confidence: Share = 0.05
    """Emotions: the smallest confidence of an association rule."""

    @model_validator(mode="after")
    def _has_one_lexicon(self) -> Self:
        if bool(self.warriner) == bool(self.wordnet_affect):
            raise ValueError(
                "a build needs one lexicon: `warriner` for quadrants, or `wordnet_affect` for "
                "Plutchik's emotions. For both, make two builds"
            )
        unused = "wordnet_affect" if self.warriner else "warriner"
        for key in _OWN_KEYS[unused]:
            if getattr(self, key) != type(self).model_fields[key].default:
                raise ValueError(f"`{key}` has no effect without `{unused}`: remove it")
        if self.lyrics and self.columns.lyrics:
            raise ValueError("give lyrics as a folder or as `columns.lyrics`, not as both")
        if "audio" in self.require and not self.audio:
            raise ValueError("`require: [audio]` needs the folder, as `audio`")
        return self

    @property
    def label_tables(self) -> list[str]:
        """The names of the tables that it makes for studies to read."""
        if self.wordnet_affect:
            return ["single", "multi"]
        media = list(self.listeners.by_medium)
        sets = ["", *(f"{name}_" for name in media + ["bimodal"] * (len(media) == 2))]
        return [prefix + size for prefix in sets for size in ("complete", "balanced")]
