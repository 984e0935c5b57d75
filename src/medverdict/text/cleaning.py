"""Takes the noise of a social post, and shouting, out of a claim."""

import html
import re
import unicodedata

from medverdict.text.grammar_words import FUNCTION_WORDS
from medverdict.text.terms import word_set
from medverdict.text.word_classes import lemmas

_URL = re.compile(r"(?:https?://|www\.)\S*[^\s.,;!?)]", re.IGNORECASE)
_TAGS_AT_LINE_END = re.compile(r"(?:(?<!\S)[#@][^\W\d]\w*[ \t]*)+$", re.MULTILINE)
_TAGS_BETWEEN_SENTENCES = re.compile(r"(?<=[.!?])(?:[ \t]+[#@][^\W\d]\w*)+(?=\s+[A-Z])")
_MENTIONS_AT_START = re.compile(r"^(?:RT\s+)?(?:@\w+:?\s+)+", re.MULTILINE)
_EMOJI = re.compile("[\U0001f000-\U0001faff\u2600-\u27bf\u2b00-\u2bff\u203c\u2049\ufe0f\u20e3™®]")
_ACRONYMS = word_set("""
    ACE ADHD AIDS ALS BCG BMI CBD CDC COPD COVID CPAP CPR CT DNA EU FDA GERD HDL HIV HPV HRT IBS ICU IQ IVF
    LDL MERS MMR MRI MRSA MS MSG NHS NSAID PCOS PCR PSA PTSD RNA RSV SARS SIDS SSRI TB THC TNF UK USA UTI UV
""")


def clean(text: str) -> str:
    """Without URLs, emoji, trailing hashtags and runs of "!". Line breaks stay."""
    text = re.sub(r"&\w+;|&#\d+;", lambda entity: html.unescape(entity[0]), text)
    text = "".join(char for char in text if char.isspace() or unicodedata.category(char) not in ("Cc", "Cf"))
    text = re.sub(r"[^\S\n]+", " ", _EMOJI.sub(" ", _URL.sub(" ", text)))
    text = _MENTIONS_AT_START.sub("", _TAGS_BETWEEN_SENTENCES.sub("", text))
    text = _TAGS_AT_LINE_END.sub(lambda tags: _spoken_tag(text, tags), text)
    text = re.sub(r"(?<!\S)[#@](?=[^\W\d])|\*{2,}|\(\s*\)", "", text)
    text = re.sub(r"[!?]+(?=\s|$)", lambda marks: "?" if "?" in marks[0] else ".", text)
    text = re.sub(r"(?:\.{2,}|…)(?=\s|$)", ".", text)
    return re.sub(r" +(?=[.,;?](?:\s|$))", "", re.sub(r" {2,}", " ", text)).strip()


def _spoken_tag(text: str, tags: re.Match[str]) -> str:
    """The first tag of "vaccines cause #autism #truth" is part of the sentence."""
    before = text[: tags.start()].lower().split()[-1:]
    if not before:
        return ""
    needs_object = before[0] in FUNCTION_WORDS or before[0].removesuffix("s") in (
        "cause",
        "cure",
        "prevent",
        "treat",
        "kill",
        "reduce",
        "fight",
        "beat",
        "stop",
        "spread",
    )
    return tags[0].split()[0] if needs_object else ""


def calm_case(sentence: str) -> str:
    """Lower case for a sentence in capitals or in title case, and for shouted words. Acronyms stay."""
    found = re.findall(r"[A-Za-z]{2,}", sentence)
    long_words = [word for word in found if len(word) > 3]
    ordinary = [word for word in long_words if _is_ordinary(word)]
    shouted = bool(ordinary) and sum(map(str.isupper, found)) >= 0.8 * len(found)
    titled = len(ordinary) >= 2 and all(word[0].isupper() for word in ordinary) and len(found) > 2
    titled = titled and (len(ordinary) > 2 or any("VERB" in lemmas(word.lower()) for word in ordinary[1:]))

    def calm(match: re.Match[str]) -> str:
        word = match[0]
        if word.removesuffix("S") in _ACRONYMS or word in _ACRONYMS or not word.isalpha():
            return word
        if len(word) == 1:
            is_name = re.search(
                r"(?:vitamin|hepatitis|influenza|type|group) $", sentence[: match.start()], re.I
            )
            return "a" if word == "A" and (shouted or titled) and not is_name else word
        if word.isupper():
            emphatic = word in ("NOT", "AND", "OR", "NEVER", "DOES") or (len(word) > 4 and _is_ordinary(word))
            return word.lower() if emphatic or (shouted and (len(word) > 4 or _is_ordinary(word))) else word
        return word.lower() if titled and word.istitle() and _is_ordinary(word) else word

    return re.sub(
        r"[^\W_]+(?:['’][A-Za-z]{1,2}\b)?", lambda m: _calm_contraction(m[0], shouted) or calm(m), sentence
    )


def _calm_contraction(word: str, shouted: bool) -> str | None:
    return word.lower() if shouted and re.search("['’]", word) else None


def _is_ordinary(word: str) -> bool:
    return word.lower() in FUNCTION_WORDS or bool(lemmas(word.lower()))
