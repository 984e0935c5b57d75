"""Splits a claim by rules, and has the NLI judge confirm the splits that the rules doubt."""

import asyncio
import re
from collections.abc import Sequence
from typing import Protocol

from medverdict.agents.decomposition.frames import denies_previous
from medverdict.agents.decomposition.reading import Sentence, read_sentences
from medverdict.agents.decomposition.splitter import SentenceSplitter
from medverdict.agents.decomposition.tree import Group, Not, Statement, Term, negated, statements
from medverdict.agents.decomposition.triples import find_triple, search_query
from medverdict.domain.claims import Decomposition, SubClaim
from medverdict.domain.logic import Logic, operator_and_terms
from medverdict.models.protocols import Judge
from medverdict.text.tokens import GLUE, as_sentence, join, tokenize

MAX_PARTS = 12
_CONFIRMED = 0.8


class Decomposer(Protocol):
    async def decompose(self, claim: str) -> Decomposition:
        """ "A and B lower X" gives "A lowers X", "B lowers X" and {"and": ["s1", "s2"]}."""


class LocalDecomposer:
    """Without a judge, a doubtful split is not made."""

    def __init__(self, judge: Judge | None) -> None:
        self._judge = judge

    async def decompose(self, claim: str) -> Decomposition:
        term, left_over = await asyncio.to_thread(_split_within_limit, claim)
        parts: list[SubClaim] = []
        logic = _number(await self._settle(term), parts)
        if left_over:
            note = f"Only {MAX_PARTS} parts of a claim are checked. Check this text on its own."
            parts.append(SubClaim(id=f"s{len(parts) + 1}", text=left_over, kind="out_of_domain", note=note))
            logic = _joined("and", [logic, parts[-1].id])
        return Decomposition(subclaims=parts, logic=logic)

    async def _settle(self, term: Term) -> Term:
        if isinstance(term, Statement):
            return term
        if isinstance(term, Not):
            return Not(await self._settle(term.term))
        if term.whole and not await self._keeps_meaning(term, term.whole):
            cited = [id_ for part in statements(term) for id_ in part.citations]
            return Statement(term.whole.tokens, cited)
        return Group(term.operator, [await self._settle(inner) for inner in term.terms])

    async def _keeps_meaning(self, group: Group, whole: Statement) -> bool:
        """A conjunction must entail each of its parts, and each part its disjunction."""
        if self._judge is None:
            return False
        pairs = [(_text(whole), _text(part)) for part in statements(group)]
        if group.operator == "or":
            pairs = [(part, claim) for claim, part in pairs]
        return all(found.supports >= _CONFIRMED for found in await self._judge.judge(pairs))


def describe(id_: str, text: str, citations: Sequence[str]) -> SubClaim:
    triple = find_triple(text)
    return SubClaim(
        id=id_,
        text=text,
        subject=triple.subject,
        relation=triple.relation,
        object=triple.object,
        search_query=search_query(text),
        citations=list(dict.fromkeys(citations)),
    )


def _split_within_limit(claim: str) -> tuple[Term, str]:
    """The claim's formula, and the text of the sentences that did not fit."""
    sentences = read_sentences(claim)
    if not sentences:
        return Statement(claim.split()), ""
    fine, coarse = SentenceSplitter(), SentenceSplitter(phrases=False)
    terms: list[Term] = []
    room = MAX_PARTS
    for place, sentence in enumerate(sentences):
        if terms and not sentence.asked and denies_previous(sentence.text):
            terms[-1] = negated(terms[-1])
            continue
        if not room:
            return Group("and", terms), " ".join(as_sentence(rest.text) for rest in sentences[place:])
        options = [splitter.split(sentence.text, asked=sentence.asked) for splitter in (fine, coarse)]
        # Each later sentence needs a place of its own.
        allowed = max(1, room - (len(sentences) - place - 1))
        term = next((term for term in options if _size(term) <= allowed), Statement(tokenize(sentence.text)))
        _attach_citations(sentence, list(statements(term)))
        terms.append(term)
        room -= _size(term)
    return Group("and", terms), ""


def _size(term: Term) -> int:
    return sum(1 for _ in statements(term))


def _attach_citations(sentence: Sentence, parts: Sequence[Statement]) -> None:
    """A citation goes to the parts that hold the word before it; a sentence's only, final one goes to all."""
    anchors = {anchor for _, anchor in sentence.citations}
    closing = len(anchors) == 1 and sentence.text.rstrip(")").endswith(next(iter(anchors)))
    for id_, anchor in sentence.citations:
        near = [part for part in parts if anchor in re.findall(r"\w+", join(part.tokens))]
        for part in parts if closing or not near else near:
            part.citations.append(id_)


def _text(statement: Statement) -> str:
    text = join(statement.tokens).replace(GLUE, " ")
    return as_sentence(text) if statement.tokens[-1:] != [":"] else f"{text}:"


def _number(term: Term, parts: list[SubClaim]) -> Logic:
    """The term's formula. Its statements are added to `parts`, a repeated one only once."""
    if isinstance(term, Not):
        return {"not": _number(term.term, parts)}
    if isinstance(term, Group):
        return _joined(term.operator, [_number(inner, parts) for inner in term.terms])
    text = _text(term)
    for part in parts:
        if part.text == text:
            part.citations = list(dict.fromkeys([*part.citations, *term.citations]))
            return part.id
    parts.append(describe(f"s{len(parts) + 1}", text, term.citations))
    return parts[-1].id


def _joined(operator: str, terms: Sequence[Logic]) -> Logic:
    flat: list[Logic] = []
    for term in terms:
        same = isinstance(term, dict) and operator in term
        for inner in operator_and_terms(term)[1] if same and isinstance(term, dict) else [term]:
            if inner not in flat:
                flat.append(inner)
    return flat[0] if len(flat) == 1 else {operator: flat}
