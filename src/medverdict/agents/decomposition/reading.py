"""Reads a raw claim as clean sentences: lists unfolded, questions restated, citations set aside."""

import re
from dataclasses import dataclass, field

from medverdict.agents.decomposition.frames import unframe
from medverdict.text import verbs
from medverdict.text.citations import mark_citations, take_citations
from medverdict.text.clauses import parse
from medverdict.text.cleaning import calm_case, clean
from medverdict.text.grammar_words import AUXILIARIES, PREPOSITIONS
from medverdict.text.questions import restate, unwrap_question
from medverdict.text.sentences import split_sentences
from medverdict.text.tokens import expand_contractions, join, lowered, mid_sentence, tokenize

_BULLET = re.compile(r"^\s*(?:[-*–—+>]\s+|[•·▪◦‣]\s*|\(?(?:\d{1,2}|[a-h])[.)]\s+)")
_INLINE_NUMBER = re.compile(r"(?:^|(?<=[\s:]))\(?([1-9])\)\s+")
_HEADING = re.compile(
    r"(?:[\w ]+ )?(?:benefits|effects|facts|claims|truths?) (?:of|about) (.+)", re.IGNORECASE
)
# The sentence splitter reads "vitamin C. It" as an initial, and misses a stop before lower case.
_MISSED_STOP = re.compile(
    r"(?<=[A-Z\d]\.) (?=(?:It|They|The|This|These|But|Also)\b)|(?<=[a-z]{4}[.?]) (?=(?:it|they)\b)"
    r"|(?<=[Vv]itamin [A-K]\.) (?=[A-Z])|(?<=epatitis [A-E]\.) (?=[A-Z])"
)


@dataclass
class Sentence:
    """`text` has no final stop, but keeps the "?" of a question that could not be restated."""

    text: str
    asked: bool = False
    # Each id with the word that it follows.
    citations: list[tuple[str, str]] = field(default_factory=list)


def read_sentences(claim: str) -> list[Sentence]:
    marked, cited = mark_citations(claim)
    sentences: list[Sentence] = []
    waiting: list[tuple[str, str]] = []
    for piece in _pieces(_MISSED_STOP.sub("\n\n", _unfold_lists(unwrap_question(clean(marked))))):
        text, citations = take_citations(" ".join(piece.split()), cited)
        if not re.search(r"[^\W_]", text):
            (sentences[-1].citations if sentences else waiting).extend((id_, "") for id_, _ in citations)
            continue
        text = calm_case(text)
        statement = restate(text)
        text = expand_contractions(statement or text).rstrip(". ")
        sentences.append(Sentence(text, statement is not None, waiting + citations))
        waiting = []
    return sentences


def _pieces(text: str) -> list[str]:
    """Sentences, with "H2A.Z" in one piece and a title joined to the question that follows it."""
    pieces: list[str] = []
    end = -1
    for span in split_sentences(text):
        if span.start == end and re.match(r"[^\W_][^a-z]", span.text):
            pieces[-1] += span.text
        elif pieces and span.text.endswith("?") and _is_title(pieces[-1], span.text):
            pieces[-1] = f"{pieces[-1].rstrip('.:?')}: {span.text}"
        else:
            pieces.append(span.text)
        end = span.end
    return pieces


def _is_title(piece: str, question: str) -> bool:
    tokens = tokenize(unframe(piece.rstrip(".")))
    refers_back = re.match(r"\w+ (?:it|they)\b", question) is not None
    return (refers_back or len(tokens) > 4) and not piece.endswith("?") and parse(tokens) is None


def _unfold_lists(text: str) -> str:
    """Puts a list's lead-in before each item that can't stand alone."""
    if [number[1] for number in _INLINE_NUMBER.finditer(text)][:2] == ["1", "2"]:
        text = _INLINE_NUMBER.sub("\n- ", text)
    lines: list[str] = []
    lead, lead_used = "", False
    for line in filter(str.strip, text.replace("•", "\n•").splitlines()):
        item = _BULLET.sub("", line).strip()
        if item == line.strip() and not (lead and lines[-1:] == [f"{lead}:"]) and not lead_used:
            lines.append(item)
            lead = item.rstrip(":") if item.endswith(":") or not item.endswith((".", "?")) else ""
            continue
        item = re.sub(r"[,;]?(?: and)?$", "", item)
        joined = _join_item(lead, item)
        if joined and not lead_used:
            lines.pop()
            lead_used = True
        elif not joined and line.strip() == item:
            lead, lead_used = (item.rstrip(":") if item.endswith(":") else ""), False
        elif not joined and not lead_used:
            lead = ""
        lines.append(joined or (item if item.endswith((".", "?", ":")) else f"{item}."))
    return "\n".join(lines)


def _join_item(lead: str, item: str) -> str | None:
    tokens = mid_sentence(tokenize(item.rstrip(".")))
    words = lowered(tokens)
    if not lead or not words or item.endswith(":"):
        return None
    own_verb = verbs.find_verb(words, at_least=3)
    opens_with_verb = words[0] in AUXILIARIES or (
        verbs.verb_prior(words[0]) > 3 and not words[0].endswith("ing")
    )
    if own_verb is not None and not (opens_with_verb and verbs.takes_object(words, 0)):
        return None
    lead = re.sub(r" the following(?: \w+){0,2}$", "", lead)
    heading = _HEADING.fullmatch(lead)
    if heading and verbs.find_verb(lowered(tokenize(lead)), at_least=verbs.SURE) is None:
        return f"{heading[1] if opens_with_verb else f'{lead} include'} {join(tokens)}."
    last = lead.split()[-1].lower()
    runs_on = opens_with_verb or last in PREPOSITIONS | AUXILIARIES or verbs.verb_prior(last) > 3
    return f"{lead}{'' if runs_on else ':'} {join(tokens)}."
