"""Loads each model once a process, and runs all of them on one thread, off the event loop."""

import asyncio
from collections.abc import Callable, Hashable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, TypeVar

from medverdict.domain.errors import ModelError
from medverdict.models.catalog import REVISIONS

Loaded = TypeVar("Loaded")
Output = TypeVar("Output")

# One thread: tokenizers are not safe to share, and one forward pass already uses every core.
_THREAD = ThreadPoolExecutor(max_workers=1, thread_name_prefix="medverdict-models")
_LOADED: dict[Hashable, Any] = {}


@dataclass(frozen=True)
class ModelSpec:
    name: str  # on Hugging Face, or a folder
    device: str = "auto"
    adapter: Path | None = None
    token: str | None = field(default=None, repr=False)

    @property
    def label(self) -> str:
        """The name, revision and adapter, for a result's provenance."""
        revision = f"@{REVISIONS[self.name][:7]}" if self.name in REVISIONS else ""
        return self.name + revision + (f"+{self.adapter.stem}" if self.adapter else "")


async def run_model(
    spec: ModelSpec, load: Callable[[ModelSpec], Loaded], use: Callable[[Loaded], Output]
) -> Output:
    def work() -> Output:
        if (spec, load) not in _LOADED:
            _LOADED[spec, load] = _load(spec, load)
        try:
            return use(_LOADED[spec, load])
        except RuntimeError as error:
            raise ModelError(f"The model {spec.name} failed: {_first_line(error)}") from error

    return await asyncio.get_running_loop().run_in_executor(_THREAD, work)


def _load(spec: ModelSpec, load: Callable[[ModelSpec], Loaded]) -> Loaded:
    try:
        return load(spec)
    except ModelError:
        raise
    except Exception as error:
        raise ModelError(
            f"Cannot load the model {spec.name}: {_first_line(error)} Check the name, the `device` setting "
            "and that Hugging Face can be reached, or name a folder that holds the model."
        ) from error


def _first_line(error: Exception) -> str:
    return (str(error).strip().splitlines() or [type(error).__name__])[0].rstrip(".") + "."
