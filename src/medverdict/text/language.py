"""Refuses a claim that is clearly not in English. When unsure, it is English."""

import re
import unicodedata

from medverdict.domain.errors import BadInputError
from medverdict.text.foreign_words import FOREIGN_WORDS
from medverdict.text.terms import STOPWORDS
from medverdict.text.word_classes import lemmas, verb_lemma

_NOT_PROSE = re.compile(r"https?://\S+|www\.\S+|[#@]\w+")
_BORROWED = re.compile(
    r"\b(?:de novo|et al|en bloc|van der|von willebrand|cri du chat|caf[eé] au lait|per os|de la|la crosse"
    r"|el tor|de quervain|von hippel|mal de)\b",
    re.IGNORECASE,
)
_WORD = re.compile(r"[^\W\d_]+")
_ANY_FOREIGN = frozenset().union(*FOREIGN_WORDS.values())


def require_english(claim: str) -> None:
    text = unicodedata.normalize("NFC", _NOT_PROSE.sub(" ", claim))
    if _in_another_script(text) or _in_another_language(text):
        raise BadInputError(
            "This claim does not seem to be in English, the only language that the local models read. "
            "Translate it and try again.",
            code="not_english",
        )


def _in_another_script(text: str) -> bool:
    latin = other = 0
    for word in _WORD.findall(text):
        scripts = [unicodedata.name(letter, "").split(" ")[0] for letter in word]
        # A Greek letter or two is a symbol, as in "TNF-α" and "αβ T cells".
        if scripts.count("GREEK") <= 2:
            scripts = [script for script in scripts if script != "GREEK"]
        for script in scripts:
            if script in ("LATIN", "MICRO", "MATHEMATICAL", "FULLWIDTH", "SUPERSCRIPT", "SUBSCRIPT"):
                latin += 1
            else:
                other += 3 if script in ("CJK", "HANGUL", "HIRAGANA") else 1
    return other > latin


def _in_another_language(text: str) -> bool:
    found = _WORD.findall(_BORROWED.sub(" ", text))
    # Acronyms such as "DES" and "MIT" belong to no language, unless the whole claim is in capitals.
    words = [word.lower() for word in found if text.isupper() or not word.isupper()]
    foreign = max(len(markers.intersection(words)) for markers in FOREIGN_WORDS.values())
    # Names such as "Sjögren" keep their accents in English.
    common = [word for word in found if word.islower() and not word.isascii()]
    accented = sum("LATIN" in unicodedata.name(max(word), "") for word in common)
    if not foreign and accented < 2:
        return False
    rest = [word for word in words if word not in _ANY_FOREIGN and len(word) > 1]
    english = sum(word in STOPWORDS or bool(lemmas(word) or verb_lemma(word)) for word in rest)
    unknown = len(rest) - english
    if foreign >= 2:
        return foreign + unknown > 1.4 * english and sum(word in STOPWORDS for word in rest) < foreign
    return len(words) >= 3 and english <= len(words) // 4 and (foreign + accented >= 2 or not english)
