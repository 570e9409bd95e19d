"""Demucs and the audio encoder at full size, on a GPU beside one CPU core.

The weights are random, so this needs no download. It measures time, and how far the two devices'
results differ; it says nothing of quality.
"""

import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np
import soundfile
import torch
import transformers
from demucs.htdemucs import HTDemucs

from merflow.audio import demucs
from merflow.audio.decode import decode
from merflow.audio.signal import RATE
from merflow.demo.compose import compose
from merflow.demo.synthesis import render
from merflow.features import embedding

HTDEMUCS = {"sources": ["drums", "bass", "other", "vocals"], "bottom_channels": 512, "segment": 7.8}
WHISPER_SMALL = {
    "d_model": 768, "encoder_layers": 12, "encoder_attention_heads": 12, "encoder_ffn_dim": 3072,
    "decoder_layers": 1, "decoder_attention_heads": 12,
}  # fmt: skip


def compare(name: str, run: Callable[[str], np.ndarray]) -> np.ndarray:
    run("cuda")
    seconds, results = {}, {}
    for device in ("cuda", "cpu"):
        if device == "cpu" and name != "Demucs":
            run(device)  # Loads the model, which is a small part of Demucs's time.
        started = time.perf_counter()
        results[device] = run(device)
        seconds[device] = time.perf_counter() - started
    error = np.linalg.norm(results["cuda"] - results["cpu"]) / np.linalg.norm(results["cpu"])
    print(
        f"{name}: {seconds['cuda']:.3f} s on the GPU, {seconds['cpu']:.2f} s on one core "
        f"({seconds['cpu'] / seconds['cuda']:.0f} times); relative difference {error:.1e}; "
        f"repeatable on the GPU: {np.array_equal(results['cuda'], run('cuda'))}"
    )
    return results["cuda"]


def main() -> None:
    torch.set_num_threads(1)
    torch.manual_seed(0)
    print(torch.cuda.get_device_name())
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        song, checkpoint = folder / "song.wav", folder / "random.th"
        soundfile.write(song, sum(render(compose("Q1", 0, 30.0)).values()), RATE)
        mix = decode(song).signal
        state = HTDemucs(**HTDEMUCS).state_dict()
        torch.save({"klass": HTDemucs, "args": (), "kwargs": HTDEMUCS, "state": state}, checkpoint)
        whisper = transformers.WhisperModel(transformers.WhisperConfig(**WHISPER_SMALL))
        for part in (whisper, transformers.WhisperFeatureExtractor()):
            part.save_pretrained(folder / "whisper")

        def separate(device: str) -> np.ndarray:
            stems = demucs.separate(song, mix, weights=str(checkpoint), device=device)
            return np.stack([stems.vocals, stems.drums])

        def embed(device: str) -> np.ndarray:
            features = embedding.extract(mix, weights=str(folder / "whisper"), device=device)
            return np.array(list(features.values()))

        compare("Whisper-small's encoder", embed)
        whole = compare("Demucs", separate)

        torch.cuda.empty_cache()
        torch.cuda.reset_peak_memory_stats()
        loaded = torch.cuda.memory_reserved()
        separate("cuda")
        needed = torch.cuda.max_memory_allocated()
        torch.cuda.empty_cache()
        allowed = (loaded + needed) / 2
        total = torch.cuda.get_device_properties(0).total_memory
        torch.cuda.set_per_process_memory_fraction(allowed / total)
        cramped = separate("cuda")
        print(
            f"Demucs needs {needed / 1e9:.2f} GB. With {allowed / 1e9:.2f} GB it finishes too, "
            f"in shorter segments: {not np.array_equal(cramped, whole)}"
        )


if __name__ == "__main__":
    main()
