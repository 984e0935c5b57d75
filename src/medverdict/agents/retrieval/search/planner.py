"""The source selector and the query writer, with a chat model. Where it fails, the local plan stands."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import cycle, islice

from pydantic import BaseModel, Field

from medverdict.agents.retrieval.search.asking import Answer
from medverdict.agents.retrieval.search.queries import Concept
from medverdict.models.chat.client import Chat
from medverdict.models.chat.errors import ChatError, RejectedError
from medverdict.models.chat.ledger import note_fallback
from medverdict.models.chat.prompts import Prompt
from medverdict.settings.search import SearchSettings
from medverdict.sources.base import Query, Source, SourceKind
from medverdict.text.terms import stems

_HOLDS: dict[SourceKind, str] = {
    "literature": "biomedical papers",
    "library": "the user's own papers",
    "database": "curated facts on genes and proteins",
    "registry": "registered clinical trials",
    "preprints": "preprints in computing, physics and quantitative biology",
    "web": "web pages",
}
_SELECT = "Name the sources that are likeliest to hold evidence for or against the statement, the best first."
_WRITE = """
Write a literature search for evidence on the statement. Give its two to four key concepts, the most specific
first. Each is a list of names: the statement's own, and then synonyms that papers use. Leave out words that
say which way an effect goes, so that studies against the statement are found too.
"""
_WRITE_EXAMPLE = (
    {"statement": "Fish oil prevents heart attacks."},
    {"concepts": [["fish oil", "omega-3 fatty acids"], ["heart attack", "myocardial infarction"]]},
)
_AGAIN = """
The earlier searches found no study that settles the statement. Choose new searches: for each, one of the
sources and two or three terms that must all match. Try scientific names, synonyms or a broader outcome. Give
an empty list if no other search could help.
"""
_AGAIN_EXAMPLE = (
    {
        "statement": "Fish oil prevents heart attacks.",
        "sources": {"pubmed": _HOLDS["literature"]},
        "earlier_searches": [{"source": "pubmed", "query": "fish oil AND heart attacks", "titles": []}],
    },
    {"searches": [{"source": "pubmed", "terms": ["omega-3 fatty acids", "myocardial infarction"]}]},
)
_MOST_NAMES, _LONGEST_NAME = 6, 60
_SEARCHES_SHOWN, _TITLES_SHOWN = 8, 2


class Sources(BaseModel):
    sources: list[str] = Field(min_length=1, max_length=12)


class Concepts(BaseModel):
    concepts: list[list[str]] = Field(min_length=1, max_length=8)


class NewSearch(BaseModel):
    source: str
    terms: list[str] = Field(max_length=8)


class NewSearches(BaseModel):
    searches: list[NewSearch] = Field(max_length=8)


@dataclass(frozen=True)
class Planner:
    selector: Chat | None = None
    writer: Chat | None = None

    async def share_coins(
        self, sources: Sequence[Source], query: Query, settings: SearchSettings, local: dict[str, int]
    ) -> dict[str, int]:
        """The model shares out the dynamic coins. It cannot take the base coins from a source."""
        if not self.selector or len(sources) < 2 or not settings.dynamic_coins:
            return local
        kinds = {source.name: source.kind for source in sources}

        async def known(reply: Sources) -> list[str]:
            if chosen := [name for name in dict.fromkeys(map(str.lower, reply.sources)) if name in kinds]:
                return chosen
            raise RejectedError("it names none of the sources")

        prompt = Prompt(_SELECT, {"statement": query.text, "sources": _described(sources)})
        try:
            chosen = await self.selector.ask_checked(prompt, Sources, known, max_tokens=80)
        except ChatError as error:
            note_fallback("source_selector", error)
            return local
        base = settings.base_coins_per_source
        coins = {
            name: base if kind == "literature" else min(1, base) if kind in ("library", "web") else 0
            for name, kind in kinds.items()
        }
        # Only a literature source has a use for a second query.
        unasked = [name for name in chosen if kinds[name] == "literature" or not coins[name]]
        further = cycle(name for name in chosen if kinds[name] == "literature")
        for name in [*unasked, *islice(further, settings.dynamic_coins)][: settings.dynamic_coins]:
            coins[name] += 1
        return {name: count for name, count in coins.items() if count} or local

    async def write_query(self, local: Query) -> Query:
        if not self.writer or not local.concepts:
            return local

        async def anchored(reply: Concepts) -> Query:
            """A concept that is not the statement's would only narrow the search to something else."""
            concepts: dict[Concept, Concept] = {}
            for names in map(_names, reply.concepts):
                own = next((known for known in local.concepts if _overlap(known, names)), None)
                if own and own not in concepts:
                    concepts[own] = _names([own[0], *names[: _MOST_NAMES // 2], *own[1:], *names])
            if not concepts.keys() >= set(local.concepts[:2]):
                raise RejectedError("it leaves out what the statement is about")
            return replace(local, concepts=tuple(concepts.values()))

        prompt = Prompt(_WRITE, {"statement": local.text}, [_WRITE_EXAMPLE])
        try:
            return await self.writer.ask_checked(prompt, Concepts, anchored, max_tokens=200)
        except ChatError as error:
            note_fallback("query_writer", error)
            return local

    async def search_again(
        self, sources: Sequence[Source], first: Query, earlier: Sequence[Answer], most: int
    ) -> dict[str, list[Query]]:
        """New queries by source. None of them repeats an earlier one, or goes to a source that failed."""
        assert self.writer
        failed = {answer.search.source for answer in earlier if answer.search.status == "failed"}
        if not (sources := [source for source in sources if source.name not in failed]):
            return {}
        asked = {(answer.search.source, frozenset(answer.terms)) for answer in earlier}

        async def planned(reply: NewSearches) -> dict[str, list[Query]]:
            wanted = dict.fromkeys((search.source.lower(), _names(search.terms)) for search in reply.searches)
            possible = [(name, terms) for name, terms in wanted if name in _described(sources) and terms]
            if wanted and not possible:
                raise RejectedError("it names none of the sources, or no terms")
            plan: dict[str, list[Query]] = {}
            for name, terms in [(n, t) for n, t in possible if (n, frozenset(t)) not in asked][:most]:
                query = replace(first, text=" ".join(terms), concepts=tuple((term,) for term in terms))
                plan.setdefault(name, []).append(query)
            return plan

        searches = [
            {
                "source": answer.search.source,
                "query": answer.search.query[:200],
                "titles": [(paper.title or paper.text)[:100] for paper in answer.documents[:_TITLES_SHOWN]],
            }
            for answer in earlier[-_SEARCHES_SHOWN:]
        ]
        data = {"statement": first.text, "sources": _described(sources), "earlier_searches": searches}
        try:
            return await self.writer.ask_checked(
                Prompt(_AGAIN, data, [_AGAIN_EXAMPLE]), NewSearches, planned, max_tokens=200
            )
        except ChatError as error:
            note_fallback("query_writer", error, "No further search was made.")
            return {}


def _described(sources: Sequence[Source]) -> dict[str, str]:
    return {source.name: _HOLDS[source.kind] for source in sources}


def _names(names: Sequence[str]) -> Concept:
    tidy = (" ".join(name.split()) for name in names)
    distinct: dict[str, str] = {}
    for name in tidy:
        if stems(name) and len(name) <= _LONGEST_NAME:
            distinct.setdefault(name.lower(), name)
    return tuple(distinct.values())[:_MOST_NAMES]


def _overlap(own: Concept, names: Concept) -> bool:
    said = {stem for name in names for stem in stems(name)}
    return any(set(stems(name)) <= said for name in own if stems(name))
