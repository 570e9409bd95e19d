"""What stored models mean by the defaults of their day. Entries are only ever added."""

from typing import Any

WEIGHTS = {
    "demucs.model": ("adefossez/HTDemucs",),
    "mt3.model": ("gudgud1014/MR-MT3",),
    "embedding.model": ("openai/whisper-small",),
    "lyrics.model": ("FacebookAI/roberta-base", "FacebookAI/roberta-large"),
    "lyrics.whisper": ("openai/whisper-base",),
    "evaluation.text.lora_model": ("HuggingFaceTB/SmolLM2-135M-Instruct",),
}
"""By key of the config, every name that has been its default. A model may choose among these."""

SETTINGS: dict[str, dict[str, Any]] = {"embedding": {"clap_padding": "repeatpad"}}
"""By section, the settings that older models lack, with the values that do as was done for them."""
