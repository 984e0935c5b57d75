"""A sentence as a list of words, commas and whole bracketed or quoted pieces."""

import re
from collections.abc import Sequence

from medverdict.text.grammar_words import FUNCTION_WORDS
from medverdict.text.word_classes import lemmas

# Stands for the spaces of a term that must stay one token.
GLUE = "\u2060"
_TOKEN = re.compile(
    r"""(?:\((?:[^()]|\([^()]*\))*\)|\[[^\[\]]*\]|"[^"]*"|“[^“”]*”|(?<=\d)[,:](?=\d)"
    r"|(?<=[A-Z]):(?=[A-Z]{2})|,\u2060|[^\s,;:])+|[,;:]"""
)
_CONTRACTION = re.compile(
    r"\b(is|are|was|were|do|does|did|has|have|had|could|should|would|must|ca|wo)n['’]t\b", re.IGNORECASE
)
_IRREGULAR_CONTRACTIONS = {"ca": "cannot", "wo": "will not"}
_PRONOUN_CONTRACTION = re.compile(r"\b(?:(it|that|there)['’]s|(they|you|we)['’]re)\b", re.IGNORECASE)


def tokenize(sentence: str) -> list[str]:
    return _TOKEN.findall(sentence)


def join(tokens: Sequence[str]) -> str:
    return "".join(token if token in ",;:" else f" {token}" for token in tokens).strip(" ,;:")


def lowered(tokens: Sequence[str]) -> list[str]:
    """Lower case, but for acronyms: "ALL", "WHO" and the "A" of "vitamin A" are not grammar words."""
    return [token if _is_name(token, index) else token.lower() for index, token in enumerate(tokens)]


def expand_contractions(text: str) -> str:
    text = _CONTRACTION.sub(lambda m: _IRREGULAR_CONTRACTIONS.get(m[1].lower(), f"{m[1]} not"), text)
    return _PRONOUN_CONTRACTION.sub(lambda m: f"{m[1]} is" if m[1] else f"{m[2]} are", text)


def as_sentence(text: str) -> str:
    """With a capital and a full stop. Names such as "mTOR" and "p53" keep their case."""
    text = text.strip(" ,;:")
    if re.match(r"(?:[a-z][a-z'’-]*(?:[ ,:]|$)|[a-z]{5}(?!:/))", text):
        text = text[0].upper() + text[1:]
    return text if re.search(r"[.?!][\"”]?$", text) else f"{text}."


def mid_sentence(tokens: Sequence[str]) -> list[str]:
    """Without the capital that an ordinary word has only at the start of a sentence."""
    if tokens and tokens[0].istitle() and (lemmas(tokens[0].lower()) or tokens[0].lower() in FUNCTION_WORDS):
        return [tokens[0].lower(), *tokens[1:]]
    return list(tokens)


def article_for(word: str) -> str:
    return "an" if re.match(r"[aeio]|un(?!i)|u[lpm]", word, re.IGNORECASE) else "a"


def _is_name(token: str, index: int) -> bool:
    if token.isupper():
        return token != "I" and (len(token) > 1 or index > 0)
    return token == "May" and index > 0
