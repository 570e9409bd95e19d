"""Other libraries' ways to do the audio stages."""

import tempfile
from functools import cache

import numpy as np
import soundfile
import soxr

from merflow.audio.pitch_track import HOP
from merflow.audio.signal import RATE

LOWEST_HZ, HIGHEST_HZ = 80, 1760


def soundfile_and_soxr(path):
    samples, rate = soundfile.read(path, dtype="float32", always_2d=True)
    channels = samples.shape[1]
    return soxr.resample(samples @ np.full(channels, 1 / channels, np.float32), rate, RATE)


def ffmpeg(path):
    """FFmpeg's decoder and its own resampler, through PyAV."""
    import av

    resampler = av.AudioResampler("flt", "mono", RATE, frame_size=1 << 15)
    with av.open(path) as container:
        frames = [part for frame in container.decode(audio=0) for part in resampler.resample(frame)]
    return np.hstack([frame.to_ndarray() for frame in [*frames, *resampler.resample(None)]])[0]


def librosa_load(path):
    import librosa

    return librosa.load(path)


def _passages(signal):
    """These recipes compare all frames, so a song is cut up as merflow cuts it."""
    return np.array_split(signal, max(round(len(signal) / RATE / 30), 1))


def separation(mix):
    """The drums and the vocals."""
    from speed.librosa_recipes import hpss, neighbour_filter

    return [
        np.concatenate([stem for part in _passages(mix) for _, stem in recipe(part)])
        for recipe in (hpss, neighbour_filter)
    ]


def percussion(signal):
    from speed import librosa_recipes

    return [librosa_recipes.percussion(part) for part in _passages(signal)]


def block_patterns(signal):
    from speed import librosa_recipes

    return librosa_recipes.block_patterns(signal)


def _essentia():
    import essentia

    essentia.log.infoActive = essentia.log.warningActive = False
    import essentia.standard

    return essentia.standard


def melodia(signal, hop=HOP):
    """With the paper's window of 46 ms. Gives a value for each of merflow's frames."""
    options = {"sampleRate": RATE, "frameSize": 1024, "hopSize": hop}
    options |= {"minFrequency": LOWEST_HZ, "maxFrequency": HIGHEST_HZ}
    melody = _essentia().PredominantPitchMelodia(**options)(signal)[0]
    pitches = _essentia().MultiPitchMelodia(**options)(signal)
    return melody[:: HOP // hop], pitches[:: HOP // hop]


def melodia_notes(pitched, drums):
    """The notes of one line, the pitches of the others, and the onsets of the drums."""
    melody, pitches = melodia(pitched)
    notes = _essentia().PitchContourSegmentation(hopSize=HOP, sampleRate=RATE)(melody, pitched)
    return notes, pitches, _essentia().SuperFluxExtractor(sampleRate=RATE)(drums)


def chromaprint(signal):
    return _essentia().Chromaprinter(sampleRate=RATE)(signal)


def music_extractor(signal):
    """It reads only files."""
    with tempfile.NamedTemporaryFile(suffix=".wav") as file:
        soundfile.write(file.name, signal, RATE, "FLOAT")
        return _essentia().MusicExtractor()(file.name)[0]


@cache
def _smile(name):
    import opensmile

    return opensmile.Smile(opensmile.FeatureSet[name], opensmile.FeatureLevel.Functionals)


def emobase(signal):
    return _smile("emobase")(signal, RATE).ravel()


def egemaps(signal):
    return _smile("eGeMAPSv02")(signal, RATE).ravel()


def all_features(path):
    """The set `all`, but for its melodic and MIDI features, which no library has."""
    mix = soundfile_and_soxr(path)
    drums, vocals = separation(mix)
    return (
        [music_extractor(signal) for signal in (mix, drums, mix - drums)],
        [melodia(signal) for signal in (mix, vocals)],
        melodia_notes(mix - vocals - drums, drums),
        egemaps(vocals),
        percussion(drums),
    )


@cache
def _whisper(folder):
    """In the precision that merflow chooses for this processor."""
    import transformers

    from merflow.checkpoints import load_network

    network = load_network(transformers.WhisperForConditionalGeneration, folder, "cpu")
    return network, transformers.WhisperFeatureExtractor.from_pretrained(folder)


def _whisper_windows(signal, folder):
    sound, (network, hear) = soxr.resample(signal, RATE, 16_000), _whisper(folder)
    for window in np.array_split(sound, round(len(sound) / 16_000 / 30)):
        yield hear(window, sampling_rate=16_000, return_tensors="pt").input_features.to(
            network.dtype
        )


def whisper_states(signal, folder):
    import torch

    encoder = _whisper(folder)[0].model.encoder
    with torch.inference_mode():
        return [
            torch.std_mean(state, dim=1)
            for bands in _whisper_windows(signal, folder)
            for state in encoder(bands, output_hidden_states=True).hidden_states[3:6]
        ]


def whisper_words(signal, folder):
    """Greedy, and with as many tokens at most as merflow allows."""
    network, _ = _whisper(folder)
    return [network.generate(b, max_new_tokens=224) for b in _whisper_windows(signal, folder)]
