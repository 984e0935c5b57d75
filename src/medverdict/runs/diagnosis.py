"""Tries each thing that a run needs."""

import asyncio
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

from medverdict.domain.errors import MedVerdictError, describe_error
from medverdict.domain.requests import Options
from medverdict.net.cache import fresh_replies
from medverdict.runs.loop import wait_for
from medverdict.runs.manager import Runs
from medverdict.runs.pipeline import ClaimPipeline
from medverdict.settings import Settings
from medverdict.settings.llm import ROLES
from medverdict.sources.base import Query, Source

_PROBE = Query(text="insulin", concepts=(("insulin",),), limit=1)


@dataclass(frozen=True)
class Diagnosis:
    name: str
    status: Literal["ok", "off", "failed"]
    detail: str


def diagnose(settings: Settings, runs: Runs, pipeline: ClaimPipeline) -> Iterator[Diagnosis]:
    try:
        wait_for(runs.ping())
        yield Diagnosis("store", "ok", runs.store_description)
    except MedVerdictError as error:
        yield Diagnosis("store", "failed", str(error))
    if settings.runs.broker_url:
        yield diagnose_broker(settings)
    yield from _sources(settings)
    yield from wait_for(_models(pipeline))
    yield from wait_for(_chat_models(settings, pipeline))


def diagnose_broker(settings: Settings) -> Diagnosis:
    try:
        from medverdict.runs.broker import describe_workers

        return Diagnosis("broker", "ok", wait_for(describe_workers(settings)))
    except MedVerdictError as error:
        return Diagnosis("broker", "failed", str(error))


async def _models(pipeline: ClaimPipeline) -> list[Diagnosis]:
    with fresh_replies():
        return [
            Diagnosis(f"model {role}", "failed" if problem else "ok", problem.message if problem else name)
            for role, name, problem in await pipeline.check_models()
        ]


async def _chat_models(settings: Settings, pipeline: ClaimPipeline) -> list[Diagnosis]:
    from medverdict.models.chat.probe import probe

    try:
        parts = await pipeline.parts()
        parts.vet()
    except MedVerdictError as error:
        return [Diagnosis("chat model", "failed", str(error))]
    found = [Diagnosis("chat model", "off", note) for note in parts.new_ledger(Options()).fallbacks]
    chats = {role: chat for role in ROLES if (chat := parts.chat(role))}
    for chat in {id(chat): chat for chat in chats.values()}.values():
        roles = [role for role in chats if chats[role] is chat]
        try:
            gives = await probe(chat)
        except MedVerdictError as error:
            found.append(Diagnosis("chat model", "failed", str(error)))
            continue
        lacking = not gives and "judge" in roles and settings.evaluation.min_log_probability is not None
        detail = f"{chat.name}, {'with' if gives else 'without'} log-probabilities, for {', '.join(roles)}"
        found.append(Diagnosis("chat model", "failed" if lacking else "ok", detail))
    return found or [Diagnosis("chat model", "off", "None is set, so every agent is local.")]


def _sources(settings: Settings) -> Iterator[Diagnosis]:
    if settings.offline:
        yield Diagnosis("remote sources", "off", "Offline, so none is contacted.")
    if settings.library is None:
        yield Diagnosis("library", "off", "None is set. Add one with --library PATH.")
    # A cached reply would hide a source that has gone down since.
    uncached = settings.sources.model_copy(
        update={"cache": settings.sources.cache.model_copy(update={"hours": 0})}
    )
    pipeline = ClaimPipeline(settings.model_copy(update={"sources": uncached}))
    try:
        # Offline, remote sources are not among these.
        yield from wait_for(_probe_all(wait_for(pipeline.sources())))
    except MedVerdictError as error:
        yield Diagnosis("sources", "failed", str(error))
    finally:
        wait_for(pipeline.aclose())


async def _probe_all(sources: list[Source]) -> list[Diagnosis]:
    return await asyncio.gather(*map(_probe, sources))


async def _probe(source: Source) -> Diagnosis:
    name = "library" if source.kind == "library" else f"source {source.name}"
    try:
        await source.search(_PROBE)
    except Exception as error:
        advice = "" if source.kind == "library" else " Check the network and its settings, or use --offline."
        return Diagnosis(name, "failed", f"{describe_error(error).message.rstrip('.')}.{advice}")
    return Diagnosis(name, "ok", "It answers a search.")
