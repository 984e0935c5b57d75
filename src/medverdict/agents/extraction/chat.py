"""Draws claims with a chat model. Where it fails, or strays from a sentence, the rules' claims stand."""

import asyncio
import math
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

from medverdict.agents.extraction.examples import Example
from medverdict.agents.extraction.prompts import CLASSIFY, REPLIES, Classed, Extracted, extraction_prompt
from medverdict.agents.extraction.readings import Brief, Draft, Reading
from medverdict.agents.extraction.tidying import is_english
from medverdict.agents.extraction.wording import is_about_health
from medverdict.domain.articles import ArticleClass, Prejudgment
from medverdict.domain.requests import MAX_CLAIM_CHARACTERS
from medverdict.domain.usage import Usage
from medverdict.models.chat.client import Chat, Request, together
from medverdict.models.chat.errors import ChatError, RejectedError
from medverdict.models.chat.ledger import note_fallback
from medverdict.models.chat.prompts import Prompt, estimate_tokens, prompt_tokens, schema_of
from medverdict.models.chat.replies import Completion, is_refusal, read_object
from medverdict.models.protocols import Judge
from medverdict.settings.articles import ArticleSettings, ExtractionSettings
from medverdict.text.terms import stems

_OPENING_CHARACTERS = 1500
_CONTEXT_CHARACTERS = 1200
_CALLS_AT_ONCE = 4
_ENTAILED = 0.5
# The share of a rule's claim that the model's claims must repeat, for it to count as among them.
_COVERED = 0.6
_NEVER_ASKED = ("reference", "unreadable")
_JUDGMENT = re.compile(r'"judgment"\s*:\s*"(\w+)"')
_STRAYED = "A claim of the chat model did not follow from its sentence."


def chunks_of(count: int, settings: ExtractionSettings) -> list[range]:
    """Which sentences are read together."""
    if settings.strategy == "window":
        stride = 1
    else:
        # Models miss claims in a long chunk, and a short text needs few calls anyway.
        stride = (
            min(max(4, math.isqrt(4 * count)), 20) if settings.stride < 0 else settings.stride or count or 1
        )
    return [range(start, min(start + stride, count)) for start in range(0, count, stride)]


async def classify_by_chat(chat: Chat, text: str) -> ArticleClass | None:
    try:
        return (await chat.ask(_class_prompt(text), Classed, max_tokens=32)).kind
    except ChatError as error:
        note_fallback("extractor", error)
        return None


def _class_prompt(text: str) -> Prompt:
    return Prompt(CLASSIFY, {"text": text[:_OPENING_CHARACTERS]})


@dataclass(frozen=True)
class ChatExtractor:
    chat: Chat
    judge: Judge
    settings: ArticleSettings
    brief: Brief
    examples: Sequence[Example] = ()
    # Under a gate, a text must not be able to talk the model out of a claim.
    gated: bool = False

    async def read(self, local: Sequence[Reading]) -> list[Reading]:
        """`local` is what the rules made of each unit."""
        asked = _worth_asking(local)
        slots = asyncio.Semaphore(_CALLS_AT_ONCE)

        async def ask(run: Sequence[int]) -> list[Reading]:
            return await self._ask(asked, run)

        async def read_chunk(chunk: range) -> list[Reading]:
            try:
                async with slots:
                    pieces = await self.chat.in_pieces(
                        chunk, ask, lambda at: asked[at].unit.text, most_tokens=self.chat.context_tokens // 5
                    )
            except ChatError as error:
                note_fallback("extractor", error)
                return []
            return [reading for piece in pieces for reading in piece]

        chunks = await together(
            [read_chunk(chunk) for chunk in chunks_of(len(asked), self.settings.extraction)]
        )
        by_unit = {reading.unit: reading for chunk in chunks for reading in chunk}
        return [by_unit.get(reading.unit, reading) for reading in local]

    def expected_usage(self, text: str, local: Sequence[Reading]) -> Usage:
        asked, schema = _worth_asking(local), schema_of(REPLIES[self._levels])
        chunks = chunks_of(len(asked), self.settings.extraction)
        read = sum(prompt_tokens(self._prompt(asked, chunk).messages(schema)) for chunk in chunks)
        read += prompt_tokens(_class_prompt(text).messages(schema_of(Classed)))
        written = sum(estimate_tokens(one.unit.text) + 20 * max(1, len(one.drafts)) for one in asked)
        return self.chat.priced(len(chunks) + 1, read, written)

    @property
    def _levels(self) -> int:
        first = self.settings.preverification
        return first.levels if first.enabled else 0

    def _around(self, asked: Sequence[Reading], first: int, last: int) -> tuple[str, str]:
        window = self.settings.extraction
        before = asked[max(0, first - window.sentences_before) : first]
        after = asked[last + 1 : last + 1 + window.sentences_after]
        return _text_of(before)[-_CONTEXT_CHARACTERS:], _text_of(after)[:_CONTEXT_CHARACTERS]

    def _prompt(self, asked: Sequence[Reading], run: Sequence[int]) -> Prompt:
        question, context = (
            text and text[-_CONTEXT_CHARACTERS:] for text in (self.brief.question, self.brief.context)
        )
        brief = replace(self.brief, question=question, context=context)
        sentences = [asked[at].unit.text for at in run]
        return extraction_prompt(
            sentences, *self._around(asked, run[0], run[-1]), brief, self.examples, self._levels
        )

    async def _ask(self, asked: Sequence[Reading], run: Sequence[int]) -> list[Reading]:
        schema = REPLIES[self._levels]

        async def read(said: Completion) -> tuple[Extracted, list[float | None]]:
            reply = read_object(said.answer, schema)
            if any(not 1 <= drawn.sentence <= len(run) for drawn in reply.claims):
                raise RejectedError(f"`sentence` must be a number from 1 to {len(run)}")
            return reply, _label_chances(said, len(reply.claims))

        room = 128 + sum(3 * estimate_tokens(asked[at].unit.text) + 40 for at in run)
        request = Request((), schema.__name__, schema_of(schema), room, logprobs=bool(self._levels))
        reply, chances = await self.chat.converse(self._prompt(asked, run), request, read)
        if self._levels and None in chances:
            note_fallback(
                "pre-verification", "The server gave no log-probabilities.", "Every claim was checked."
            )
        drafts: dict[int, list[Draft]] = {}
        for drawn, chance in zip(reply.claims, chances, strict=True):
            label = getattr(drawn, "judgment", None)
            first = Prejudgment(label=label, probability=chance) if label else None
            drafts.setdefault(drawn.sentence, []).append(
                Draft(" ".join(drawn.claim.split()), drawn.type, first, drawn.health)
            )
        reasons = {passed.sentence: passed.reason for passed in reply.skipped}
        readings = []
        for number, at in enumerate(run, 1):
            local = asked[at]
            if number in drafts:
                readings.append(await self._checked(drafts[number], local, self._around(asked, at, at)[0]))
            elif number in reasons and not (self.gated and self._rules_object(local)):
                readings.append(Reading(local.unit, skips=[("", reasons[number])]))
            elif number not in reasons and local.drafts:
                note_fallback("extractor", "The chat model left out a sentence.")
        return readings

    @staticmethod
    def _rules_object(local: Reading) -> bool:
        is_foreign = any(reason == "not_english" for _, reason in local.skips)
        return bool(local.drafts) or (is_foreign and is_about_health(local.unit.text))

    async def _checked(self, drafts: list[Draft], local: Reading, before: str) -> Reading:
        """The model's claims that follow from the text, and any of the rules' that they leave out."""
        leaned_on = " ".join(filter(None, (self.brief.title, self.brief.question, before)))[
            -_CONTEXT_CHARACTERS:
        ]
        passage = f"{leaned_on} {local.unit.text}".strip()
        kept = [draft for draft in drafts if _is_usable(draft.text, passage)]
        if is_english(local.unit.text):
            own = {draft.text for draft in local.drafts} | {local.unit.text}
            doubted = [draft for draft in kept if draft.text not in own]
            found = await self.judge.judge([(passage, draft.text) for draft in doubted])
            strays = [draft for draft, one in zip(doubted, found, strict=True) if one.supports < _ENTAILED]
            kept = [draft for draft in kept if draft not in strays]
        if len(kept) < len(drafts):
            note_fallback("extractor", _STRAYED)
            return local
        said = set(stems(" ".join(draft.text for draft in kept)))
        return Reading(local.unit, kept + [draft for draft in local.drafts if _is_left_out(draft.text, said)])


def _worth_asking(local: Sequence[Reading]) -> list[Reading]:
    return [
        one
        for one in local
        if one.unit.shape != "markup" and not any(why in _NEVER_ASKED for _, why in one.skips)
    ]


def _text_of(readings: Sequence[Reading]) -> str:
    return " ".join(reading.unit.text for reading in readings)


def _is_usable(claim: str, passage: str) -> bool:
    """Digits are compared without their separators, which differ between languages."""

    def numbers(text: str) -> set[str]:
        return {re.sub(r"\D", "", number) for number in re.findall(r"\d+(?:[.,]\d+| \d{3}\b)*", text)}

    is_text = (
        claim.isprintable() and len(claim) <= MAX_CLAIM_CHARACTERS and len(re.findall(r"[^\W\d]+", claim)) > 1
    )
    return is_text and is_english(claim) and not is_refusal(claim) and numbers(claim) <= numbers(passage)


def _is_left_out(claim: str, said: set[str]) -> bool:
    own = set(stems(claim))
    return is_about_health(claim) and len(own & said) < _COVERED * len(own)


def _label_chances(said: Completion, count: int) -> list[float | None]:
    """The probability of each `judgment`, in order. Any in the model's thinking come before them."""
    text = "".join(token.token for token in said.tokens)
    chances: list[float | None] = []
    for label in _JUDGMENT.finditer(text):
        total, end = 0.0, 0
        for token in said.tokens:
            start, end = end, end + len(token.token)
            total += token.logprob if start < label.end(1) and end > label.start(1) else 0.0
        chances.append(round(math.exp(total), 6))
    return chances[len(chances) - count :] if len(chances) >= count else [None] * count
