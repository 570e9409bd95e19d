"""Each audio stage and extractor, called from Python on a clip and on a 5-minute song."""

from functools import cache
from pkgutil import resolve_name

from merflow.audio import contours, spectral, stems
from merflow.audio.decode import decode
from merflow.audio.pitch import track
from merflow.audio.signature import signature
from merflow.config import Config
from merflow.features import essentia_set, percussion, voice
from merflow.features.blocks import extractor as blocks
from merflow.features.emobase import extractor as emobase
from merflow.features.melodic import extractor as melodic
from merflow.features.standard import extractor as standard
from speed import audio_peers as peers
from speed.inputs import mp3s, signals
from speed.table import Case


@cache
def pitches(large):
    return [track(mix) for mix in signals(large)]


def separate(mix):
    """With the tracking of pitch that it needs."""
    return spectral.separate(mix, track(mix))


@cache
def separated(large):
    return [separate(mix) for mix in signals(large)]


def vocals(large):
    return [parts.vocals for parts in separated(large)]


def drums(large):
    return [parts.drums for parts in separated(large)]


def accompaniments(large):
    """The stems without vocals, and the drums."""
    pairs = zip(signals(large), separated(large), strict=True)
    return [(stems.no_vocals(mix, parts), parts.drums) for mix, parts in pairs]


@cache
def _encoder():
    return resolve_name("merflow.features.encoders:fetch")(Config().embedding.model)


@cache
def _whisper():
    return resolve_name("merflow.lyrics.transcribe:fetch")(Config().lyrics.whisper)


def embed(signal):
    from merflow.features.embedding import extract

    return extract(signal, weights=_encoder(), device="cpu")


def hear(signal):
    from merflow.lyrics.transcribe import transcribe

    return transcribe(signal, weights=_whisper(), device="cpu")


_DECODERS = {
    "soundfile and soxr": peers.soundfile_and_soxr,
    "FFmpeg": peers.ffmpeg,
    "librosa": peers.librosa_load,
}
_MUSIC_EXTRACTOR = {"Essentia's MusicExtractor": peers.music_extractor}

CASES = [
    Case("decode", mp3s, decode, _DECODERS),
    Case("signature", signals, signature, {"Chromaprint": peers.chromaprint}),
    Case("pitch", signals, track, {"Essentia's two MELODIAs": peers.melodia}),
    Case("spectral", signals, separate, {"librosa's HPSS and filter": peers.separation}),
    Case(
        "contours",
        accompaniments,
        lambda pair: contours.transcribe(*pair),
        {"Essentia's MELODIAs and onsets": lambda pair: peers.melodia_notes(*pair)},
    ),
    Case("standard", signals, standard.extract, _MUSIC_EXTRACTOR),
    Case("melodic", pitches, melodic.extract),
    Case(
        "voice",
        vocals,
        lambda signal: voice.extract(signal, track(signal)),
        {"openSMILE's eGeMAPS": peers.egemaps},
    ),
    Case("percussion", drums, percussion.extract, {"librosa": peers.percussion}),
    Case("blocks", signals, blocks.extract, {"librosa": peers.block_patterns}),
    Case("emobase", signals, emobase.extract, {"openSMILE": peers.emobase}),
    Case("essentia", signals, essentia_set.extract, _MUSIC_EXTRACTOR),
    Case(
        "embedding",
        signals,
        embed,
        {"transformers": lambda signal: peers.whisper_states(signal, _encoder())},
        large_peer=False,
    ),
    Case(
        "whisper",
        signals,
        hear,
        {"transformers": lambda signal: peers.whisper_words(signal, _whisper())},
        large_peer=False,
    ),
]
