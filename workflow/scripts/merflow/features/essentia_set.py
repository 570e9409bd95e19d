"""The numeric descriptors of Essentia's MusicExtractor (Quaranta 2025, 3.2.1.3).

Each keeps Essentia's name, under its musical dimension: `lowlevel.barkbands.stdev` gives
`timbre.barkbands.sd.0` to `timbre.barkbands.sd.26`.
"""

from collections.abc import Iterator
from importlib.util import find_spec
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import numpy as np
import soundfile
import soxr

from merflow.audio.signal import RATE, Signal
from merflow.errors import InputError
from merflow.features.glossary import Term
from merflow.features.spectrum.frames import Array
from merflow.features.standard.series import named
from merflow.features.statistics import Features

# The rate for which MusicExtractor's frames, bands and beat tracker are set.
_ANALYSIS_RATE = 44_100
# The window of short-term loudness. Essentia's rhythm of anything shorter is arbitrary.
_LEAST_SECONDS = 3

_WHOLE = {"": ""}
_MEAN = {".mean": ".mean"}
_FRAMES = {".mean": ".mean", ".stdev": ".sd"}
"""Endings of a descriptor's name: Essentia's, and ours."""


class _Group(NamedTuple):
    namespace: str
    dimension: str
    endings: dict[str, str]
    names: str


_BAND_SHAPES = " ".join(
    f"{scale}bands_{shape}"
    for scale in ("bark", "erb", "mel")
    for shape in ("crest", "flatness_db", "kurtosis", "skewness", "spread")
)
_GROUPS = (
    _Group("lowlevel", "dynamics", _WHOLE, """average_loudness dynamic_complexity
        loudness_ebu128.integrated loudness_ebu128.loudness_range"""),
    _Group("lowlevel", "dynamics", _FRAMES, """loudness_ebu128.momentary loudness_ebu128.short_term
        spectral_energy spectral_rms"""),
    _Group("lowlevel", "expressivity", _FRAMES,
        "silence_rate_20dB silence_rate_30dB silence_rate_60dB"),
    _Group("lowlevel", "melody", _FRAMES, "pitch_salience"),
    _Group("lowlevel", "timbre", _MEAN, "gfcc mfcc"),
    _Group("lowlevel", "timbre", _FRAMES, f"""barkbands erbbands melbands melbands128 {_BAND_SHAPES}
        dissonance hfc spectral_centroid spectral_complexity spectral_contrast_coeffs
        spectral_contrast_valleys spectral_decrease spectral_energyband_low
        spectral_energyband_middle_low spectral_energyband_middle_high spectral_energyband_high
        spectral_entropy spectral_flux spectral_kurtosis spectral_rolloff spectral_skewness
        spectral_spread spectral_strongpeak zerocrossingrate"""),
    _Group("rhythm", "rhythm", _WHOLE, """beats_count bpm bpm_histogram danceability onset_rate
        bpm_histogram_first_peak_bpm bpm_histogram_first_peak_weight bpm_histogram_second_peak_bpm
        bpm_histogram_second_peak_spread bpm_histogram_second_peak_weight"""),
    _Group("rhythm", "rhythm", _FRAMES, "beats_loudness beats_loudness_band_ratio"),
    _Group("tonal", "harmony", _WHOLE, """chords_changes_rate chords_histogram chords_number_rate
        key_edma.strength key_krumhansl.strength key_temperley.strength thpcp
        tuning_diatonic_strength tuning_equal_tempered_deviation tuning_frequency
        tuning_nontempered_energy_ratio"""),
    _Group("tonal", "harmony", _FRAMES, "chords_strength hpcp hpcp_crest hpcp_entropy"),
)  # fmt: skip
_LENGTHS = {
    "barkbands": 27, "erbbands": 40, "melbands": 40, "melbands128": 128, "gfcc": 13, "mfcc": 13,
    "spectral_contrast_coeffs": 6, "spectral_contrast_valleys": 6, "bpm_histogram": 250,
    "beats_loudness_band_ratio": 6, "chords_histogram": 24, "hpcp": 36, "thpcp": 36,
}  # fmt: skip
# Where one of these is 0, Essentia found none, and the names that start so hold made-up zeros.
_ABSENT_IF_ZERO = {
    "rhythm.bpm": ("rhythm.bpm",),
    "rhythm.beats_count": ("rhythm.beats_loudness",),
    "rhythm.bpm_histogram_first_peak_bpm": ("rhythm.bpm_histogram",),
    "rhythm.bpm_histogram_second_peak_bpm": (
        "rhythm.bpm_histogram_second_peak_bpm",
        "rhythm.bpm_histogram_second_peak_spread",
    ),
}

GLOSSARY = [
    Term("dynamics.average_loudness", "0 to 1", "Near 1 where the level is steadily high."),
    Term("dynamics.dynamic_complexity", "dB", "Mean distance of the level from the overall one."),
    Term("dynamics.loudness_ebu128", "LUFS or LU", "Loudness and its range, by EBU R 128."),
    Term("dynamics.spectral_energy", "", "A frame's energy, after levelling by ReplayGain."),
    Term("dynamics.spectral_rms", "", "The root mean square of a spectrum, after ReplayGain."),
    Term("expressivity.silence_rate_*dB", "0 to 1", "Frames this quiet, after ReplayGain."),
    Term("melody.pitch_salience", "0 to 1", "How harmonic the spectrum is."),
    Term("timbre.gfcc", "", "The cepstrum of gammatone bands: the shape of the spectrum."),
    Term("timbre.mfcc", "", "The cepstrum of mel bands: the shape of the spectrum."),
    Term("timbre.*bands", "", "Energy in each Bark, ERB or mel band, from the bass."),
    Term("timbre.melbands128", "", "Energy in each of 128 mel bands, from the bass."),
    Term("timbre.*bands_crest", "ratio", "The strongest band's energy over the mean."),
    Term("timbre.*bands_flatness_db", "0 to 1", "How unevenly the bands share the energy."),
    Term("timbre.*bands_kurtosis", "", "How peaked the energy is across the bands."),
    Term("timbre.*bands_skewness", "", "How far the energy leans to the low bands."),
    Term("timbre.*bands_spread", "bands²", "How widely the energy is spread over the bands."),
    Term("timbre.dissonance", "0 to 1", "Roughness from the beating of spectral peaks."),
    Term("timbre.hfc", "", "Energy weighted by frequency."),
    Term("timbre.spectral_centroid", "Hz", "The spectrum's centre of mass: brightness."),
    Term("timbre.spectral_complexity", "peaks", "The number of peaks in the spectrum."),
    Term("timbre.spectral_contrast_coeffs", "", "Peaks against valleys, in six bands."),
    Term("timbre.spectral_contrast_valleys", "", "The level between the peaks, in six bands."),
    Term("timbre.spectral_decrease", "", "The slope of the spectrum."),
    Term("timbre.spectral_energyband_*", "", "Energy in bands that meet at 150, 800 and 4,000 Hz."),
    Term("timbre.spectral_entropy", "bits", "How noise-like the spectrum is."),
    Term("timbre.spectral_flux", "", "How much the spectrum changes between frames."),
    Term("timbre.spectral_kurtosis", "", "How peaked the spectrum is about its centroid."),
    Term("timbre.spectral_rolloff", "Hz", "The frequency under which 85% of the energy lies."),
    Term("timbre.spectral_skewness", "", "How far the spectrum leans to low frequencies."),
    Term("timbre.spectral_spread", "Hz²", "The spectrum's variance about its centroid."),
    Term("timbre.spectral_strongpeak", "", "The height of the highest peak over its width."),
    Term("timbre.zerocrossingrate", "0 to 1", "The share of samples at which the sign changes."),
    Term("rhythm.beats_count", "beats", "The number of beats in the whole recording."),
    Term("rhythm.beats_loudness", "", "The energy at each beat."),
    Term("rhythm.beats_loudness_band_ratio", "0 to 1", "Each of six bands' share of that energy."),
    Term("rhythm.bpm", "BPM", "The tempo."),
    Term("rhythm.bpm_histogram", "0 to 1", "The share of the beats at each tempo in BPM."),
    Term("rhythm.bpm_histogram_*_peak_*", "BPM or share", "The two commonest tempos of the beats."),
    Term("rhythm.danceability", "0 to 3", "Regularity of the level, by detrended fluctuation."),
    Term("rhythm.onset_rate", "1/s", "Onsets in a second."),
    Term("harmony.chords_changes_rate", "0 to 1", "The share of frames at which chords change."),
    Term("harmony.chords_histogram", "%", "Time on each triad, in fifths from the key."),
    Term("harmony.chords_number_rate", "", "Different chords, over the number of frames."),
    Term("harmony.chords_strength", "correlation", "How well the best triad fits."),
    Term("harmony.hpcp", "0 to 1", "Pitch classes in thirds of a semitone, from A."),
    Term("harmony.hpcp_crest", "ratio", "The strongest pitch class over the mean."),
    Term("harmony.hpcp_entropy", "bits", "How evenly the pitch classes sound."),
    Term("harmony.key_*.strength", "correlation", "How well the best key of a profile fits."),
    Term("harmony.thpcp", "0 to 1", "The mean pitch classes, from the strongest."),
    Term("harmony.tuning_diatonic_strength", "correlation", "How well a diatonic scale fits."),
    Term("harmony.tuning_equal_tempered_deviation", "", "How far pitches lie from the semitones."),
    Term("harmony.tuning_frequency", "Hz", "The pitch of A4."),
    Term("harmony.tuning_nontempered_energy_ratio", "0 to 1", "Energy between the semitones."),
]


def extract(signal: Signal) -> Features:
    """The 1,024 features of `GLOSSARY`. Silence and clips under 3 s have only nulls."""
    require_essentia()
    found = _analyse(signal) if len(signal) >= _LEAST_SECONDS * RATE else {}
    for witness, absent in _ABSENT_IF_ZERO.items():
        if found.get(witness) == 0:
            found = {key: value for key, value in found.items() if not key.startswith(absent)}
    features: Features = {}
    for theirs, ours, shape in descriptors():
        dimension, _, name = ours.partition(".")
        features |= named(dimension, {name: np.broadcast_to(found.get(theirs, np.nan), shape)})
    return features


def descriptors() -> Iterator[tuple[str, str, tuple[int, ...]]]:
    """Each descriptor's name in Essentia, its name here, and its shape."""
    for namespace, dimension, endings, names in _GROUPS:
        for name in names.split():
            shape = (_LENGTHS[name],) if name in _LENGTHS else ()
            for theirs, ours in endings.items():
                yield f"{namespace}.{name}{theirs}", f"{dimension}.{name}{ours}", shape


def require_essentia() -> None:
    """Raise InputError unless Essentia is installed. It is not imported."""
    if not find_spec("essentia"):
        raise InputError(
            "The `essentia` features need Essentia (AGPL), which is not installed. Run "
            "`pip install 'merflow[essentia]'`, or take `essentia` out of `feature_sets`."
        )


def _analyse(signal: Signal) -> dict[str, float | Array]:
    """What MusicExtractor finds, by its own names: nothing in what it takes for silence."""
    import essentia

    essentia.log.infoActive = essentia.log.warningActive = False
    from essentia.standard import MusicExtractor

    moments = ["mean", "stdev"]
    extractor = MusicExtractor(
        lowlevelStats=moments,
        rhythmStats=moments,
        tonalStats=moments,
        mfccStats=["mean"],
        gfccStats=["mean"],
        # The default adds random noise to silent frames, so that no two runs agree.
        lowlevelSilentFrames="keep",
        tonalSilentFrames="keep",
    )
    with TemporaryDirectory() as folder:
        path = str(Path(folder, "clip.wav"))
        soundfile.write(path, soxr.resample(signal, RATE, _ANALYSIS_RATE), _ANALYSIS_RATE, "FLOAT")
        try:
            pool, _ = extractor(path)
        except RuntimeError as error:
            if "silent" not in str(error):
                raise
            return {}
    return {name: pool[name] for name in pool.descriptorNames()}
