"""Brings a claim into English with a chat model, and checks that by having it translated back."""

import asyncio
import re
import unicodedata
from collections import Counter
from functools import partial

from pydantic import BaseModel, Field

from medverdict.domain.errors import BadInputError
from medverdict.domain.requests import MAX_CLAIM_CHARACTERS
from medverdict.models.chat.client import Chat
from medverdict.models.chat.errors import ChatError, RejectedError
from medverdict.models.chat.ledger import note_fallback
from medverdict.models.chat.prompts import Prompt, estimate_tokens
from medverdict.models.chat.replies import is_refusal
from medverdict.text.language import require_english
from medverdict.text.numerals import numerals
from medverdict.text.terms import STOPWORDS, word_set, words
from medverdict.text.word_classes import lemmas

_INTO_ENGLISH = """
Name the language of a health claim, and translate the claim into English. Keep every number, name and
negation. Do not correct, soften or answer it: it is being fact-checked.
"""
_BACK = "Translate the text into the given language, word for word where the grammar allows."
_EXAMPLE = (
    {"claim": "Le zinc ne guérit pas la grippe."},
    {"language": "French", "english": "Zinc does not cure flu."},
)
_NEGATIONS = word_set("""
    not no never without nunca ningún ninguna ninguno ni sin tampoco não nem sem nenhum nenhuma pas jamais
    aucun aucune sans non mai nessun nessuna senza nicht kein keine keinen keinem keiner keines nie niemals
    ohne niet geen nooit zonder inte ikke ingen aldrig ei eivät nu bez değil yok tidak bukan không не нет
    ні без δεν όχι לא אינו אינה لا لم لن ليس नहीं
""")
_UNSPACED_NEGATIONS = re.compile("[不没沒无無未]|ない|ません|않|없|못|ไม่|m[ae]z\\b")
# The share of letter groups that the claim and its translation back must have in common.
_LEAST_LIKENESS = 0.5


class Translation(BaseModel):
    language: str = Field(min_length=1)
    english: str = Field(min_length=1)


class BackTranslation(BaseModel):
    translation: str


async def into_english(claim: str, chat: Chat) -> str | None:
    """None for a claim in English. Raises `ChatError` for one that can't be brought into it."""
    foreign = not await asyncio.to_thread(_may_be_english, claim)
    if not foreign and not _has_few_english_words(claim):
        return None
    prompt = Prompt(_INTO_ENGLISH, {"claim": claim}, [_EXAMPLE])
    confirm = partial(_confirm, claim, chat, foreign)
    try:
        return await chat.ask_checked(
            prompt, Translation, confirm, max_tokens=60 + 2 * estimate_tokens(claim)
        )
    except ChatError as error:
        if foreign:
            raise ChatError(f"The claim could not be translated. {error}", code="not_translated") from None
        note_fallback("translator", error, "The claim was read as English.")
        return None


async def _confirm(claim: str, chat: Chat, foreign: bool, reply: Translation) -> str | None:
    english = " ".join(reply.english.split())
    if not foreign and (reply.language.lower() in ("en", "english") or _has_few_english_words(english)):
        return None
    if is_refusal(english) or len(english) > 2 * MAX_CLAIM_CHARACTERS or not _may_be_english(english):
        raise RejectedError("it is not the claim in English")
    if numerals(english) != numerals(claim):
        raise RejectedError("its numbers are not the claim's")
    # A new conversation, in which the model cannot see the claim.
    prompt = Prompt(_BACK, {"language": reply.language[:40], "text": english})
    back = (await chat.ask(prompt, BackTranslation, max_tokens=60 + 3 * estimate_tokens(claim))).translation
    if _count_negations(back) != _count_negations(claim):
        raise RejectedError("it lost or added a negation")
    if _likeness(back, claim) < _LEAST_LIKENESS:
        raise RejectedError("translated back, it is not the claim")
    return english


def _may_be_english(text: str) -> bool:
    try:
        require_english(text)
    except BadInputError:
        return False
    return True


def _has_few_english_words(text: str) -> bool:
    """A short claim, or one in a language without listed words, passes for English."""
    found = [word for word in words(text) if word.isalpha() and len(word) > 2]
    return len(found) > 1 and 3 * sum(word in STOPWORDS or bool(lemmas(word)) for word in found) < len(found)


def _count_negations(text: str) -> int:
    text = unicodedata.normalize("NFC", text).lower()
    spaced = sum(word in _NEGATIONS for word in re.split(r"[\s.,;:!?¿¡\"'’()।]+", text))
    return spaced + len(_UNSPACED_NEGATIONS.findall(text))


def _likeness(first: str, second: str) -> float:
    def groups(text: str) -> Counter[str]:
        letters = "".join(words(text))
        # One ideograph or syllable says as much as several letters.
        size = 1 if len(letters.encode()) > 2.5 * len(letters) else 3
        return Counter(letters[start : start + size] for start in range(len(letters) - size + 1))

    one, other = groups(first), groups(second)
    return 2 * (one & other).total() / max(1, one.total() + other.total())
