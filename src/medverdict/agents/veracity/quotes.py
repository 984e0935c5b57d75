"""Picks the sentences of each study that bear on the claim."""

import math
import re
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace

from medverdict.agents.veracity import cues
from medverdict.agents.veracity.premise import build_premise
from medverdict.agents.veracity.readings import Quote, Reading, Role
from medverdict.domain.designs import classify_study
from medverdict.domain.documents import Document, Passage
from medverdict.models.protocols import Scorer
from medverdict.text.abbreviations import find_abbreviations, spell_out
from medverdict.text.sentences import split_sentences
from medverdict.text.synonyms import concepts
from medverdict.text.terms import stems

# The selector reads this many sentences of a study: those that share the rarest words with the claim.
_CANDIDATES = 6
_MOST_QUOTES = 3
# A further sentence is quoted if its logit is above the floor and this near the best one's.
_FURTHER_FLOOR, _FURTHER_MARGIN = -1.0, 2.5
# How much less likely a sentence in each role is to be chosen, in logits.
_ROLE_PENALTY: dict[Role, float] = {"finding": 0.0, "background": 2.0, "aim": 5.0, "hearsay": 5.0}

_HEADING = re.compile(
    r"\W*(?:([A-Z][A-Z ,&/-]{2,40}?)(?::|\s+(?=[A-Z][a-z]|A |\d))|([A-Z][A-Za-z ,&/]{2,40}):)\s*"
)
_BACKGROUND = re.compile(r"(?:background|introduction|context|rationale|importance)\b", re.IGNORECASE)
_OWN_WORK = re.compile(
    r".*\b(?:aims?|objectives?|purpose|methods?|design|results?|findings|conclusions?|interpretation)\b",
    re.IGNORECASE,
)


async def read_studies(
    claim: str, passages: Sequence[Passage], documents: Mapping[str, Document], selector: Scorer
) -> list[Reading]:
    """One reading for each study, in the order of its first passage."""
    by_study: dict[str, list[Quote]] = {}
    for passage in passages:
        by_study.setdefault(passage.document, []).extend(_sentences(passage))
    abbreviations = {id_: _abbreviations(documents[id_]) for id_ in by_study}

    def spelled(quote: Quote) -> str:
        return spell_out(quote.span.text, abbreviations[quote.passage.document], claim)

    candidates = [quote for quotes in by_study.values() for quote in _shortlist(claim, quotes, spelled)]
    scores = await selector.score(claim, [spelled(quote) for quote in candidates])
    scored = [replace(quote, relevance=score) for quote, score in zip(candidates, scores, strict=True)]
    readings = []
    for id_ in by_study:
        if quotes := _choose([quote for quote in scored if quote.passage.document == id_]):
            document = documents[id_]
            sentences = [quote.span.text for quote in quotes]
            premise = build_premise(claim, document.title, sentences, abbreviations[id_])
            readings.append(Reading(document, classify_study(document), quotes, premise))
    return readings


def _abbreviations(document: Document) -> dict[str, str]:
    return find_abbreviations(
        "\n".join([document.title or "", document.text, *(s.text for s in document.sections)])
    )


def _sentences(passage: Passage) -> Iterator[Quote]:
    in_background = passage.role == "background"
    for span in split_sentences(passage.text):
        text = span.text
        if heading := _HEADING.match(text):
            name = heading[1] or heading[2]
            if _BACKGROUND.match(name) or _OWN_WORK.match(name):
                in_background = passage.role == "background" or bool(_BACKGROUND.match(name))
                text = text[heading.end() :]
        if any(char.isalpha() for char in text):
            yield Quote(passage, span, _role(text, in_background))


def _role(sentence: str, in_background: bool) -> Role:
    if not cues.REPORTS.search(sentence) and not cues.INSUFFICIENT.search(sentence):
        if sentence.endswith("?") or cues.AIM.search(sentence):
            return "aim"
        if cues.HEARSAY.search(sentence):
            return "hearsay"
    return "background" if in_background or cues.EARLIER_WORK.search(sentence) else "finding"


def _shortlist(claim: str, quotes: list[Quote], spelled: Callable[[Quote], str]) -> list[Quote]:
    quotes = list({quote.span.text: quote for quote in quotes}.values())  # passages overlap
    if len(quotes) <= _CANDIDATES:
        return quotes
    wanted = {*stems(claim), *(stem for names in concepts(claim) for name in names for stem in stems(name))}
    shared = [wanted.intersection(stems(spelled(quote))) for quote in quotes]
    counts = Counter(stem for found in shared for stem in found)
    overlap = [sum(math.log(1 + len(quotes) / counts[stem]) for stem in sorted(found)) for found in shared]
    order = sorted(
        range(len(quotes)), key=lambda row: (quotes[row].role in ("aim", "hearsay"), -overlap[row], -row)
    )
    return [quotes[row] for row in order[:_CANDIDATES]]


def _choose(quotes: list[Quote]) -> list[Quote]:
    """The best sentence, and those nearly as good that play the same role: a result outranks a preamble."""
    if not quotes:
        return []
    best, *rest = sorted(quotes, key=lambda quote: _ROLE_PENALTY[quote.role] - round(quote.relevance, 3))
    floor = max(_FURTHER_FLOOR, best.relevance - _FURTHER_MARGIN)
    further = [quote for quote in rest if quote.relevance >= floor and quote.role in (best.role, "finding")]
    chosen = [best, *further[: _MOST_QUOTES - 1]]
    return sorted(chosen, key=lambda quote: (quote.passage.position, quote.span.start))
