"""The options that choose the judge, which `check` and `eval` share."""

from collections.abc import Sequence
from enum import StrEnum
from typing import Annotated, Any, get_args

import typer

from medverdict.domain.errors import BadInputError
from medverdict.domain.judging import Strategy

STRATEGIES = ", ".join(get_args(Strategy))


class Mode(StrEnum):
    local = "local"
    api = "api"
    llm = "llm"


ModeOption = Annotated[
    Mode | None, typer.Option(help="Who judges: the NLI model here, the same hosted, or the chat model.")
]
IterationsOption = Annotated[int | None, typer.Option(min=1, help="Most revisions of one judgment.")]


def evaluation_settings(mode: Mode | None, strategy: str | None, iterations: int | None) -> dict[str, Any]:
    """Only those that were given, so that the others keep their configured values."""
    if mode in (Mode.local, Mode.api):
        require_direct(mode, [strategy or "direct"])
        strategy = "direct"
    refinement = {
        name: value for name, value in {"strategy": strategy, "iterations": iterations}.items() if value
    }
    return {
        name: value
        for name, value in {"mode": mode and mode.value, "refinement": refinement}.items()
        if value
    }


def read_strategies(mode: Mode | None, given: Sequence[str] | None) -> list[str]:
    names = [name.strip() for names in given or () for name in names.split(",")]
    require_direct(mode, names)
    return list(get_args(Strategy)) if "all" in names else names


def require_direct(mode: Mode | None, strategies: Sequence[str]) -> None:
    if mode in (Mode.local, Mode.api) and (others := [name for name in strategies if name != "direct"]):
        raise BadInputError(f"--strategy {others[0]} needs --mode llm, not {mode}.")
