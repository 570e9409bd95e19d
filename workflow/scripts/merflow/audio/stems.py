"""The parts of a song. Two are stored, and the other two are what they leave of the mix."""

from dataclasses import dataclass

from merflow.audio.signal import Signal


@dataclass(frozen=True)
class Stems:
    """What a separator finds. Each stem is as long as the mix, and at its level in the mix."""

    vocals: Signal
    drums: Signal


def vocals(stems: Stems) -> Signal:
    """The voices alone."""
    return stems.vocals


def drums(stems: Stems) -> Signal:
    """The drums alone."""
    return stems.drums


def no_vocals(mix: Signal, stems: Stems) -> Signal:
    """Everything but the voices."""
    return mix - stems.vocals


def no_drums(mix: Signal, stems: Stems) -> Signal:
    """Everything but the drums."""
    return mix - stems.drums
