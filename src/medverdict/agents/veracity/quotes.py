"""Picks the sentences of each study that bear on the claim."""

import math
import re
from collections import Counter
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import replace

from medverdict.agents.veracity import cues
from medverdict.agents.veracity.mentions import concepts_of, mentions_in
from medverdict.agents.veracity.premise import build_premise
from medverdict.agents.veracity.readings import Quote, Reading, Role
from medverdict.domain.designs import classify_study
from medverdict.domain.documents import Document, Passage
from medverdict.models.protocols import Scorer
from medverdict.text.abbreviations import find_abbreviations, spell_out
from medverdict.text.sentences import split_sentences
from medverdict.text.terms import stems

# The selector reads this many sentences of a study: those that share the rarest words with the claim.
_CANDIDATES = 6
_MOST_QUOTES, _MOST_WITH_NOMINATED = 3, 5
# A further sentence is quoted if it is this near the best one, or, from further off, if it adds one of the
# claim's topics.
_NEAR, _NEAR_WITH_NEWS = 3.0, 8.0

_HEADING = re.compile(
    r"\W*(?:([A-Z][A-Z ,&/-]{2,40}?)(?::|\s+(?=[A-Z][a-z]|A |\d))|([A-Z][A-Za-z ,&/]{2,40}):)\s*"
)
_HEADINGS: tuple[tuple[Role, re.Pattern[str]], ...] = (
    ("finding", cues.cue("methods?|design|results?|findings|conclusions?|interpretation")),
    ("background", cues.cue("background|introduction|context|rationale|importance")),
    ("aim", cues.cue("aims?|objectives?|purpose|hypothesis")),
)


async def read_studies(
    claim: str,
    passages: Sequence[Passage],
    documents: Mapping[str, Document],
    selector: Scorer,
    *,
    given: bool,
    nominated: Collection[tuple[str, str]] = (),
) -> list[Reading]:
    """One reading for each study, in the order of its first passage.

    `nominated` holds a chat reader's (document id, sentence) pairs. They join the selector's choice.
    """
    studies = {id_: classify_study(documents[id_]) for id_ in {passage.document for passage in passages}}
    by_study: dict[str, list[Quote]] = {}
    for passage in passages:
        quotes = list(_sentences(passage))
        if passage.position == 0 and studies[passage.document].design == "randomized_trial":
            quotes = _mark_preamble(quotes)
        by_study.setdefault(passage.document, []).extend(quotes)
    abbreviations = {id_: _abbreviations(documents[id_]) for id_ in by_study}

    def spelled(quote: Quote) -> str:
        return spell_out(quote.span.text, abbreviations[quote.passage.document], claim)

    def is_nominated(quote: Quote) -> bool:
        return (quote.passage.document, quote.span.text) in nominated

    candidates = [
        quote
        for quotes in by_study.values()
        for place, quote in enumerate(_by_overlap(claim, quotes, spelled))
        if place < _CANDIDATES or is_nominated(quote)
    ]
    scores = await selector.score(claim, [spelled(quote) for quote in candidates])
    scored = [replace(quote, relevance=score) for quote, score in zip(candidates, scores, strict=True)]
    readings = []
    for id_ in by_study:
        document, own = documents[id_], [quote for quote in scored if quote.passage.document == id_]
        if quotes := _choose(claim, document, own, is_nominated):
            sentences = [quote.span.text for quote in quotes]
            premise = build_premise(claim, document.title, sentences, abbreviations[id_])
            coverage = mentions_in(premise).share(concepts_of(claim))
            lag = max(passage.score for passage in passages) - max(quote.passage.score for quote in quotes)
            readings.append(Reading(document, studies[id_], quotes, premise, coverage, lag, given))
    return readings


def _abbreviations(document: Document) -> dict[str, str]:
    return find_abbreviations(
        "\n".join([document.title or "", document.text, *(s.text for s in document.sections)])
    )


def _sentences(passage: Passage) -> Iterator[Quote]:
    section: Role = "background" if passage.role == "background" else "finding"
    for span in split_sentences(passage.text):
        text, default = span.text, section
        if (heading := _HEADING.match(text)) and (announced := _announced_role(heading[1] or heading[2])):
            text, default = text[heading.end() :], announced
            # An abstract's "Objective" may be its only heading, so it speaks for one sentence only.
            if passage.role != "background":
                section = "background" if announced == "background" else "finding"
        if any(char.isalpha() for char in text):
            yield Quote(passage, span, _role(text, default))


def _mark_preamble(quotes: list[Quote]) -> list[Quote]:
    """With no headings, what a trial says in general before it describes itself is its background."""
    start = next((place for place, quote in enumerate(quotes) if quote.role in ("aim", "method")), 0)
    if not any(quote.role == "finding" for quote in quotes[start:]):
        return quotes
    return [
        replace(quote, role="background")
        if place < start and quote.role == "finding" and cues.GENERALITY.search(quote.span.text)
        else quote
        for place, quote in enumerate(quotes)
    ]


def _announced_role(heading: str) -> Role | None:
    return next((role for role, pattern in _HEADINGS if pattern.search(heading)), None)


def _role(sentence: str, default: Role) -> Role:
    if not cues.REPORTS.search(sentence) and not cues.INSUFFICIENT.search(sentence):
        if sentence.endswith("?") or cues.AIM.search(sentence):
            return "aim"
        if cues.HEARSAY.search(sentence):
            return "hearsay"
        if cues.METHOD.search(sentence) and not cues.RESULT.search(sentence):
            return "method"
    return "background" if cues.EARLIER_WORK.search(sentence) else default


def _by_overlap(claim: str, quotes: list[Quote], spelled: Callable[[Quote], str]) -> list[Quote]:
    quotes = list({quote.span.text: quote for quote in quotes}.values())  # passages overlap
    wanted = {
        *stems(claim),
        *(stem for names in concepts_of(claim) for name in names for stem in stems(name)),
    }
    shared = [wanted.intersection(stems(spelled(quote))) for quote in quotes]
    counts = Counter(stem for found in shared for stem in found)
    overlap = [sum(math.log(1 + len(quotes) / counts[stem]) for stem in sorted(found)) for found in shared]
    most = max(overlap, default=0.0) or 1.0
    quotes = [replace(quote, overlap=shares / most) for quote, shares in zip(quotes, overlap, strict=True)]
    quotes.reverse()  # Of equals the later comes first: conclusions follow methods.
    return sorted(quotes, key=lambda quote: (quote.role in ("aim", "hearsay"), -quote.overlap))


def _choose(
    claim: str, document: Document, quotes: list[Quote], is_nominated: Callable[[Quote], bool]
) -> list[Quote]:
    """The best sentence and its best company. A result is never quoted with the preamble that it tested."""
    if not quotes:
        return []
    best, *rest = sorted(quotes, key=lambda quote: -quote.merit)
    chosen, wanted = [best], concepts_of(claim)

    def covered(quotes: list[Quote]) -> float:
        return mentions_in(" ".join([document.title or "", *(quote.span.text for quote in quotes)])).share(
            wanted
        )

    company = [quote for quote in rest if quote.role in (best.role, "finding", "method")]
    for quote in company:
        if len(chosen) < _MOST_QUOTES:
            margin = _NEAR_WITH_NEWS if covered([*chosen, quote]) > covered(chosen) else _NEAR
            if quote.merit >= best.merit - margin:
                chosen.append(quote)
    chosen += [quote for quote in company if is_nominated(quote) and quote not in chosen]
    return sorted(chosen[:_MOST_WITH_NOMINATED], key=lambda quote: (quote.passage.position, quote.span.start))
