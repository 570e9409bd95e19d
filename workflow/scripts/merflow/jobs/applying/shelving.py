"""Adding a model's answers to a library's file, with what a reader should know of the model."""

import fcntl
from collections.abc import Sequence
from pathlib import Path

from merflow.apply.cataloguing import with_tracks
from merflow.apply.description import Description
from merflow.apply.library import Library, Track, read_library, write_library
from merflow.datasets.files import examples
from merflow.datasets.songs import Song
from merflow.errors import InputError
from merflow.jobs.applying.bench import name_of
from merflow.jobs.applying.cache import read_entry
from merflow.jobs.applying.model import Model
from merflow.jobs.songs.stages import SIGNATURE
from merflow.report import wording


def about(description: Description) -> str:
    """The model's origin and score, and any reason to distrust them."""
    protocol = wording.PROTOCOLS.get(description.protocol)
    measured = protocol.phrase if protocol else description.protocol
    text = (
        f"The model ({description.model} on {description.feature_set}) was trained on "
        f"{wording.count(description.songs, 'song')} of {description.dataset}. Its "
        f"{wording.METRICS.get(description.metric, description.metric)} is "
        f"{wording.number(description.score)} {measured}."
    )
    if description.synthetic:
        text += " Its songs were synthetic, so it says little about real music."
    return text + "".join(f" Its labels were {source}." for source in description.label_sources)


def shelve(path: Path, model: Model, tracks: Sequence[Track]) -> Library:
    """Commands that run at once take turns here, so that none undoes what another added."""

    def signature_of(track: Track) -> list[int]:
        entry = model.cache.entry(Song("", {}, track.keys), name_of(SIGNATURE))
        return list(read_entry(entry)) if entry.exists() else []

    fitted = model.saved.fitted
    scale = fitted.origin.tolist(), fitted.unit.tolist()
    library = Library(model.key, about(model.description), fitted.kind, fitted.classes, *scale, [])
    model.cache.libraries.mkdir(parents=True, exist_ok=True)
    with (model.cache.libraries / "lock").open("a") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        earlier = read_library(path) if path.exists() else library
        if earlier.model == model.key:
            library = earlier
        else:
            _check_all_judged_again(path, earlier, tracks)
        library = with_tracks(library, tracks, signature_of)
        write_library(path, library)
    return library


def _check_all_judged_again(path: Path, earlier: Library, tracks: Sequence[Track]) -> None:
    """Answers of two models cannot be compared, so another model's must all be replaced."""
    left = {track.path for track in earlier.tracks} - {track.path for track in tracks}
    if lost := sorted(song for song in left if Path(song).exists()):
        raise InputError(
            f"{path} is left as it was. It holds another model's answers, and would lose those "
            f"for {examples(lost)}. Predict those songs too, or choose another `--library`."
        )
