"""The NLI judge on Hugging Face's hosted inference."""

import json
from collections.abc import Mapping, Sequence
from typing import Any

from medverdict.domain.errors import ModelError
from medverdict.models.chat.client import together
from medverdict.models.labels import entailment_column, stance_columns
from medverdict.models.protocols import Entailment
from medverdict.models.two_labels import from_both_sides
from medverdict.net.cache import ReplyCache
from medverdict.net.errors import RequestError
from medverdict.net.service import Network, Service
from medverdict.settings.schema import Settings
from medverdict.text.negation import negate

NOT_OFFLINE = "The mode `api` sends text to Hugging Face, so it cannot be used offline."
_REQUESTS_A_SECOND = 10
# Zero-shot scores only rank the candidates, so evidence that says nothing needs one of its own to win.
_NEITHER = "This is about medicine."


class HostedJudge:
    def __init__(self, settings: Settings) -> None:
        self._model = settings.evaluation.veracity_model_name
        self._offline = settings.offline
        kept = settings.sources.cache
        seconds, size = kept.hours * 3600, kept.max_megabytes << 20
        cache = ReplyCache(settings.home / "cache", seconds=seconds, max_bytes=size) if seconds else None
        self._service = Service(
            network=Network(cache),
            name=f"The hosted model {self._model}",
            base_url=settings.evaluation.api_base_url,
            per_second=_REQUESTS_A_SECOND,
            connections=settings.llm.max_concurrent,
            timeout=settings.llm.timeout,
            retries=settings.llm.retries,
            key=settings.hf_token.get_secret_value().strip() if settings.hf_token else None,
        )
        # The service runs a model for the task that its card names, and many NLI models name zero-shot.
        self._takes_pairs = True

    async def judge(self, pairs: Sequence[tuple[str, str]]) -> list[Entailment]:
        if self._offline:
            raise ModelError(NOT_OFFLINE)
        try:
            return await together([self._judge(evidence, claim) for evidence, claim in pairs])
        except RequestError as error:
            advice = {401: " Set HF_TOKEN.", 404: " It may not be hosted."}.get(error.status or 0, "")
            raise ModelError(f"{error}{advice}") from None

    async def _judge(self, evidence: str, claim: str) -> Entailment:
        if self._takes_pairs:
            try:
                return await self._classify(evidence, claim)
            except RequestError as error:
                if error.status not in (400, 422):
                    raise
        found = await self._rank(evidence, claim)
        self._takes_pairs = False
        return found

    async def _classify(self, evidence: str, claim: str) -> Entailment:
        async def scores(statement: str) -> dict[str, float]:
            # Joined into one string, the two would not be read as a pair.
            inputs = {"text": evidence, "text_pair": statement}
            return await self._ask(inputs, {"top_k": 3, "function_to_apply": "softmax"})

        found = await scores(claim)
        labels = dict(enumerate(found))
        if (column := entailment_column(labels)) is not None:
            return from_both_sides(
                found[labels[column]], (await scores(negate(claim))).get(labels[column], 0)
            )
        columns = stance_columns(labels, self._model)
        return Entailment(**{stance: found[labels[column]] for stance, column in columns.items()})

    async def _rank(self, evidence: str, claim: str) -> Entailment:
        candidates = [claim, _NEITHER, negate(claim)]
        options = {"candidate_labels": candidates, "hypothesis_template": "{}", "multi_label": False}
        found = await self._ask(evidence, options)
        if set(found) != set(candidates):
            raise ModelError(f"The hosted model {self._model} scored other labels than it was given.")
        return Entailment(*(found[candidate] for candidate in candidates))

    async def _ask(self, inputs: object, parameters: Mapping[str, Any]) -> dict[str, float]:
        body = {"inputs": inputs, "parameters": parameters}
        return (await self._service.request(self._model, read_scores, body=body)).value

    async def aclose(self) -> None:
        await self._service.network.aclose()


def read_scores(body: bytes) -> dict[str, float]:
    """Scores by label, from a nested list, a flat one, or the older zero-shot reply."""
    reply = json.loads(body)
    if isinstance(reply, list) and len(reply) == 1 and "label" not in reply[0]:
        reply = reply[0]
    if isinstance(reply, dict):
        scores = dict(zip(reply["labels"], map(float, reply["scores"]), strict=True))
    else:
        scores = {str(item["label"]): float(item["score"]) for item in reply}
    if not scores or not all(0 <= score <= 1 for score in scores.values()):
        raise ValueError("no probabilities")
    return scores
