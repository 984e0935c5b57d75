"""Whether a chat model's parts say what one of the claim's statements says: no more, and no less."""

import re
from collections.abc import Mapping
from difflib import SequenceMatcher

from medverdict.domain.logic import Logic
from medverdict.models.protocols import Judge
from medverdict.text import grammar_words as grammar
from medverdict.text.clauses import opening_length
from medverdict.text.negation import negate
from medverdict.text.numerals import numerals
from medverdict.text.quantities import find_quantities
from medverdict.text.terms import STOPWORDS, stem, word_set
from medverdict.text.tokens import expand_contractions, lowered, tokenize
from medverdict.text.topics import is_medical
from medverdict.text.word_classes import lemmas

_ENTAILED = 0.9
_IDLE = grammar.DO | grammar.BE | word_set("the an also both")
_JOINS = word_set("and , ; which but")
# Taken apart, a statement with one of these would say something else.
_BINDS = grammar.NEGATIONS | word_set("""
    or together combination combined combining plus between interact interacts than who that if when unless
    because therefore thus so thereby hence only some
""")
_SCOPES = word_set("in among for by at after before during with within on")
# A rewording that lost one of these would be easier to support.
_QUALIFIERS = word_set("""
    all every always only most some may might can could more less fewer than before after over under
    above below and or
""")


async def restatement(statement: str, parts: Mapping[str, str], judge: Judge) -> Logic | None:
    """The statement as a formula over some of the parts, which are texts by id; None if none says it."""
    own = _terms(statement)
    for id_, text in parts.items():
        if _terms(text) == own:
            return id_
    for id_, text in parts.items():
        if _terms(negate(text)) == own or _terms(text) == _terms(negate(statement)):
            return {"not": id_}
    pieces = {id_: text for id_, text in parts.items() if _is_piece(text, statement)}
    covered = {term for text in pieces.values() for term in _terms(text)}
    if len(pieces) > 1 and set(own) - _JOINS <= covered:
        entailed = await _all_entail([(statement, text) for text in pieces.values()], judge)
        return {"and": list(pieces)} if entailed else None
    for id_, text in parts.items():
        if _may_reword(text, statement) and await _all_entail([(statement, text), (text, statement)], judge):
            return id_
    return None


async def _all_entail(pairs: list[tuple[str, str]], judge: Judge) -> bool:
    return all(found.supports >= _ENTAILED for found in await judge.judge(pairs))


def _words(text: str) -> list[str]:
    """With the signs that change a figure's meaning, and without the article that is not in "vitamin A"."""
    text = re.sub(r"(?<!\w)(?<![Vv]itamin )(?<![Hh]epatitis )a(?= )|^A(?= )", "", expand_contractions(text))
    return re.findall(r"\d+(?:[.,]\d+)*|[^\W_]+|[,;%<>≤≥+−]|(?<!\w)-(?=\d)", text.casefold())


def _terms(text: str) -> list[str]:
    return [stem(word) for word in _words(text) if word not in _IDLE]


def _is_piece(text: str, statement: str) -> bool:
    """It is the statement less some items of a list, and keeps what may apply to every item."""
    own, piece = _terms(statement), _terms(text)
    edits = [edit for edit in SequenceMatcher(None, own, piece, False).get_opcodes() if edit[0] != "equal"]
    if not edits or not _BINDS.isdisjoint(_words(statement)):
        return False
    if any(kind != "delete" or _JOINS.isdisjoint(own[start:end]) for kind, start, end, _, _ in edits):
        return False
    last_join = max(place for place, term in enumerate(own) if term in _JOINS)
    scopes = set(map(stem, _SCOPES))
    tail = next((own[place:] for place in range(last_join, len(own)) if own[place] in scopes), [])
    tokens = tokenize(statement)
    opening = _terms(" ".join(tokens[: opening_length(lowered(tokens))]))
    return piece[len(piece) - len(tail) :] == tail and piece[: len(opening)] == opening


def _may_reword(text: str, statement: str) -> bool:
    """An NLI model is lax about figures, qualifiers, unknown names and who does what to whom."""
    own, new = _words(statement), _words(text)

    def marks(found: list[str]) -> tuple[int, frozenset[str]]:
        return sum(word in grammar.NEGATIONS for word in found), _QUALIFIERS.intersection(found)

    def figures(sentence: str) -> object:
        return numerals(sentence), [
            (size.dimension, size.low, size.high) for size in find_quantities(sentence)
        ]

    def names(found: list[str]) -> set[str]:
        return {stem(word) for word in found if is_medical(word) or not lemmas(word)}

    # The "A" of "vitamin A" is a name, and where a negation stands matters.
    own_terms, new_terms = (
        [word for word in found if word.isalnum() and word not in STOPWORDS - grammar.NEGATIONS - {"a"}]
        for found in (own, new)
    )
    before, after = (list(dict.fromkeys(map(stem, terms))) for terms in (own_terms, new_terms))
    shared = [term for term in before if term in after]
    in_order = bool(shared) and shared == [term for term in after if term in before]
    keeps_names = names(own_terms) == names(new_terms)
    return marks(own) == marks(new) and figures(statement) == figures(text) and keeps_names and in_order
