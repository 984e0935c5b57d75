"""A sentence as a list of words, commas and whole bracketed or quoted pieces."""

import re
from collections.abc import Sequence

_TOKEN = re.compile(
    r"""(?:\((?:[^()]|\([^()]*\))*\)|\[[^\[\]]*\]|"[^"]*"|“[^“”]*”|[,:](?=\S)(?<=\d.)(?=\d)|[^\s,;:])+|[,;:]"""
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
    return [
        token if token.isupper() and token != "I" and (len(token) > 1 or index) else token.lower()
        for index, token in enumerate(tokens)
    ]


def expand_contractions(text: str) -> str:
    text = _CONTRACTION.sub(lambda m: _IRREGULAR_CONTRACTIONS.get(m[1].lower(), f"{m[1]} not"), text)
    return _PRONOUN_CONTRACTION.sub(lambda m: f"{m[1]} is" if m[1] else f"{m[2]} are", text)


def as_sentence(text: str) -> str:
    """With a capital and a full stop. Names such as "mTOR" and "p53" keep their case."""
    text = text.strip(" ,;:")
    if re.match(r"[a-z][a-z'’-]*(?:[ ,]|$)", text):
        text = text[0].upper() + text[1:]
    return text if re.search(r"[.?!][\"”]?$", text) else f"{text}."
