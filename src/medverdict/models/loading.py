"""Finds a model's files, and readies it for its device. Importing this module imports torch."""

from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
import torch
import transformers
from transformers import AutoTokenizer

from medverdict.models.catalog import REVISIONS
from medverdict.models.lora import merge_adapter
from medverdict.models.protocols import Vectors
from medverdict.models.runtime import ModelSpec
from medverdict.models.speedups import pack_linear_layers, shrink_vocabulary, trim_relative_positions

Loaded = TypeVar("Loaded")

# Padding is wasted work on a CPU, so batches there are small and of like length.
_BATCH_TOKENS = {"cpu": 768}
_ACCELERATOR_BATCH_TOKENS = 16384


def choose_device(name: str) -> torch.device:
    if name != "auto":
        return torch.device(name)
    return torch.accelerator.current_accelerator(check_available=True) or torch.device("cpu")


def from_hub(load: Callable[..., Loaded], spec: ModelSpec, **options: Any) -> Loaded:
    """Load from disk if the files are there, so that a start needs no network; else download them."""
    options |= {"revision": REVISIONS.get(spec.name), "token": spec.token}
    try:
        transformers.logging.disable_progress_bar()  # type: ignore[no-untyped-call]
        return load(spec.name, local_files_only=True, **options)
    except (OSError, ValueError, TypeError, AttributeError):
        if Path(spec.name).is_dir():
            raise
        transformers.logging.enable_progress_bar()  # type: ignore[no-untyped-call]
        return load(spec.name, **options)


def _load_tokenizer(name: str, **options: Any) -> Any:
    tokenizer = AutoTokenizer.from_pretrained(name, **options)
    # With only the model's config on disk, transformers makes one that reads every word as unknown.
    if len(tokenizer) < 2 * len(tokenizer.all_special_ids):
        raise OSError("its tokenizer's files are missing")
    return tokenizer


def make_ready(model: Any, device: torch.device) -> None:
    model.eval().requires_grad_(False).to(device)
    trim_relative_positions(model)
    if device.type == "cpu":
        shrink_vocabulary(model)
        pack_linear_layers(model)


class Encoder:
    """A transformer with its tokenizer."""

    def __init__(self, spec: ModelSpec, model_class: Any) -> None:
        self.device = choose_device(spec.device)
        # Some checkpoints default to float16, which a CPU runs several times slower.
        self.model = from_hub(model_class.from_pretrained, spec, dtype=torch.float32)
        self.tokenizer: Any = from_hub(_load_tokenizer, spec)
        if spec.adapter:
            merge_adapter(self.model, spec.adapter)
        make_ready(self.model, self.device)
        self.max_tokens: int = min(512, getattr(self.model.config, "max_position_embeddings", 512))

    def run(
        self,
        firsts: Sequence[str],
        seconds: Sequence[str] | None,
        read: Callable[[Any], Any],
        truncation: str,
    ) -> Vectors:
        """One row for each text or pair, in their order; `read` takes it from the model's output."""
        encoded = self.tokenizer(
            list(firsts),
            None if seconds is None else list(seconds),
            truncation=truncation,
            max_length=self.max_tokens,
            # "[SEP]" in a user's text stays text.
            split_special_tokens=True,
        )
        rows: dict[int, Vectors] = {}
        for batch in self._batches([len(ids) for ids in encoded["input_ids"]]):
            chosen = {key: [values[row] for row in batch] for key, values in encoded.items()}
            inputs = self.tokenizer.pad(chosen, return_tensors="pt", verbose=False).to(self.device)
            with torch.inference_mode():
                rows.update(zip(batch, read(self.model(**inputs)).float().cpu().numpy(), strict=True))
        return np.stack([rows[row] for row in range(len(rows))])

    def count_tokens(self, text: str) -> int:
        return len(self.tokenizer(text, split_special_tokens=True, verbose=False)["input_ids"])

    def _batches(self, lengths: list[int]) -> Iterator[list[int]]:
        budget = _BATCH_TOKENS.get(self.device.type, _ACCELERATOR_BATCH_TOKENS)
        batch: list[int] = []
        for row in sorted(range(len(lengths)), key=lengths.__getitem__):
            if batch and lengths[row] * (len(batch) + 1) > budget:
                yield batch
                batch = []
            batch.append(row)
        yield batch
