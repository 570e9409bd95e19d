"""Which stages there are, and what each reads. Costs are for a 30 s clip on one core."""

from dataclasses import dataclass
from operator import attrgetter
from pathlib import Path

from merflow.config import Config
from merflow.datasets.keys import Hashes
from merflow.jobs.songs.environment import environment_job
from merflow.jobs.songs.own_extractors import parameters
from merflow.jobs.songs.stage import Stage
from merflow.jobs.songs.weights import Weights, identify

STEMS = ("mix", "vocals", "no_vocals", "drums", "no_drums")
STEM_EXTRACTORS = ("standard", "melodic", "voice", "embedding")
# The second thesis's sets of audio features: each one's module, and its cost.
SUITES = {
    "blocks": ("blocks.extractor", 0.03),
    "emobase": ("emobase.extractor", 0.06),
    "essentia": ("essentia_set", 0.8),
}

MIX = Stage(
    "mix", "merflow.audio.decode:decode", {"path": "audio"}, "mix",
    screens=True, seconds=0.05, megabytes=0.9,
)  # fmt: skip
SIGNATURE = Stage(
    "signature", "merflow.audio.signature:signature", {"signal": MIX}, "array",
    seconds=0.015, megabytes=0.004,
)  # fmt: skip


class Pretrained:
    """The config's weights, each identified when a stage first needs it."""

    def __init__(self, config: Config, hashes: Hashes, folder: Path) -> None:
        self.config = config
        self._folder = folder
        self.hashes = hashes
        self.used: dict[str, Weights] = {}

    def get(self, key: str, fetcher: str, otherwise: str) -> Weights:
        """`key` is the config's, such as `demucs.model`."""
        if key not in self.used:
            ways_out = (
                "Run once on a machine that reaches huggingface.co, or set "
                f"`{key}` to a folder that holds the weights, or {otherwise}."
            )
            model = str(attrgetter(key)(self.config))
            self.used[key] = identify(model, fetcher, self.hashes, self._folder, ways_out)
        return self.used[key]


@dataclass(frozen=True)
class Stages:
    """The stages of one choice of back ends."""

    pretrained: Pretrained
    separator: str
    transcriber: str

    def stems(self) -> Stage:
        name = f"stems.{self.separator}"
        inputs: dict[str, Stage | str]
        if self.separator == "supplied":
            function = "merflow.audio.supplied_stems:read_stems"
            inputs = {"folder": "stems", "mix": MIX}
            return Stage(name, function, inputs, "stems", screens=True, seconds=0.2, megabytes=1.4)
        if self.separator == "spectral":
            function = "merflow.audio.spectral:separate"
            inputs = {"mix": MIX, "pitch": self.pitch("mix")}
            return Stage(name, function, inputs, "stems", seconds=0.3, megabytes=1.4)
        otherwise = "give ready `stems`, or set `separator: spectral`, which needs no weights"
        weights = self.pretrained.get("demucs.model", "merflow.audio.demucs:fetch", otherwise)
        function, inputs = "merflow.audio.demucs:separate", {"source": "audio", "mix": MIX}
        return Stage(name, function, inputs, "stems", weights=weights, seconds=27, megabytes=1.4)

    def signal(self, stem: str) -> Stage:
        if stem == "mix":
            return MIX
        inputs = {"stems": self.stems()} | ({"mix": MIX} if stem.startswith("no_") else {})
        return Stage(f"{stem}.{self.separator}", f"merflow.audio.stems:{stem}", inputs, None)

    def pitch(self, stem: str) -> Stage:
        signal = self.signal(stem)
        return Stage(
            f"pitch.{signal.name}", "merflow.audio.pitch:track", {"signal": signal}, "pitch",
            seconds=0.05, megabytes=0.06,
        )  # fmt: skip

    def notes(self) -> Stage:
        if self.transcriber == "supplied":
            function = "merflow.audio.midi:read_midi"
            return Stage(
                "notes.supplied", function, {"path": "midi"}, "notes", screens=True, seconds=0.02
            )
        name = f"notes.{self.transcriber}.{self.separator}"
        inputs = {stem: self.signal(stem) for stem in ("no_vocals", "drums")}
        if self.transcriber == "mt3":
            otherwise = "give ready `midi`, or set `transcriber: contours`, which needs no weights"
            weights = self.pretrained.get("mt3.model", "merflow.audio.mt3:fetch", otherwise)
            return Stage(
                name, "merflow.audio.mt3:transcribe", {"no_vocals": inputs["no_vocals"]}, "notes",
                weights=weights, interpreter=environment_job(self.pretrained.config.mt3),
                seconds=60,
            )  # fmt: skip
        return Stage(name, "merflow.audio.contours:transcribe", inputs, "notes", seconds=0.15)

    def lyrics(self, *, sung: bool) -> Stage:
        """The text that models read: the user's lyrics, or those heard in the vocal stem."""
        function = "merflow.lyrics.prepare:prepare"
        settings = {"preprocessing": self.pretrained.config.lyrics.preprocessing}
        if not sung:
            return Stage("lyrics", function, {"lyrics": "lyrics"}, "text", settings, screens=True)
        otherwise = "turn `lyrics.transcribe` off"
        weights = self.pretrained.get(
            "lyrics.whisper", "merflow.lyrics.transcribe:fetch", otherwise
        )
        heard = Stage(
            f"heard.{self.separator}", "merflow.lyrics.transcribe:transcribe",
            {"vocals": self.signal("vocals")}, "text", weights=weights, seconds=8,
        )  # fmt: skip
        return Stage(f"lyrics.{heard.name}", function, {"lyrics": heard}, "text", settings)

    def encoded(self, lyrics: Stage) -> Stage:
        otherwise = "choose the model `tfidf`, which needs no weights"
        weights = self.pretrained.get("lyrics.model", "merflow.features.lyrics:fetch", otherwise)
        return Stage(
            f"encoding.{lyrics.name}", "merflow.features.lyrics:extract", {"text": lyrics},
            weights=weights, seconds=0.7, megabytes=0.05,
        )  # fmt: skip

    def extractor(self, name: str) -> Stage:
        """The stage behind `<stem>.<extractor>`, `percussion`, `midi.*` or one of `SUITES`."""
        if name == "essentia":
            from merflow.features.essentia_set import require_essentia

            require_essentia()
        if name in SUITES:
            module, seconds = SUITES[name]
            function = f"merflow.features.{module}:extract"
            return Stage(name, function, {"signal": MIX}, seconds=seconds, megabytes=0.2)
        if name in ("midi.instruments", "midi.score"):
            notes = self.notes()
            module = "midi" if name == "midi.instruments" else "score"
            label = f"{module}{notes.name.removeprefix('notes')}"
            function = f"merflow.features.{module}:extract"
            return Stage(label, function, {"notes": notes}, seconds=0.01, megabytes=0.07)
        stem, _, kind = ("drums.percussion" if name == "percussion" else name).partition(".")
        signal = self.signal(stem)
        label = f"{kind}.{signal.name}"
        if kind == "embedding":
            otherwise = "leave out the sets `embedding` and `fusion`"
            weights = self.pretrained.get(
                "embedding.model", "merflow.features.encoders:fetch", otherwise
            )
            settings = self.pretrained.config.embedding.model_dump(exclude={"model"})
            return Stage(
                label, "merflow.features.embedding:extract", {"signal": signal},
                settings=settings, weights=weights, seconds=0.75, megabytes=0.25,
            )  # fmt: skip
        module, reads, seconds = {
            "standard": ("standard.extractor", ["signal"], 0.1),
            "melodic": ("melodic.extractor", ["pitch"], 0.006),
            "voice": ("voice", ["signal", "pitch"], 0.035),
            "percussion": ("percussion", ["signal"], 0.06),
        }[kind]
        inputs = {what: signal if what == "signal" else self.pitch(stem) for what in reads}
        function = f"merflow.features.{module}:extract"
        return Stage(label, function, inputs, seconds=seconds, megabytes=0.05)

    def own_extractor(self, file: Path) -> Stage:
        """A user's extractor. The names of its parameters say what it reads."""
        offered = [*STEMS, *(f"{stem}_pitch" for stem in STEMS), "notes", "lyrics"]
        inputs = {}
        for name in parameters(file, offered):
            stem = name.removesuffix("_pitch")
            make = self.signal if name == stem else self.pitch
            if name == "lyrics":
                inputs[name] = self.lyrics(sung=False)
            else:
                inputs[name] = self.notes() if name == "notes" else make(stem)
        return Stage(f"own.{file.stem}", f"{file.resolve()}:extract", inputs, seconds=0.1)
