"""The chat source selector and query writer, and further rounds of search."""

import itertools

from medverdict.domain.documents import Document
from medverdict.domain.errors import SourceError
from medverdict.sources.base import Hits
from tests.veracity.judging import TRIAL

CLAIM = "Tavorex reduces pain."
NEI = "not_enough_information"
PAPER = Document(id="p1", text="Tavorex (tavorexin) reduced pain.", publication_types=TRIAL)
STRAY = Document(id="pmid:2", pmid="2", text="Gardens need water.")


class Service:
    """It has the paper only for a query with the word `key`."""

    def __init__(self, name, kind="literature", key="tavorexin", down=False):
        self.name, self.kind, self.key, self.down, self.queries = name, kind, key, down, []

    async def search(self, query):
        self.queries.append(query)
        if self.down:
            raise SourceError(f"{self.name} is down.")
        words = " ".join(name for concept in query.concepts for name in concept)
        return Hits([PAPER if self.key in words else STRAY], words)


def searching(*searches):
    return {"searches": [{"source": source, "terms": terms} for source, terms in searches]}


async def test_the_selector_shares_the_coins_but_cannot_drop_the_literature(check, serve):
    sources = Service("papers"), Service("genes", "database"), Service("trials", "registry")
    server = serve(Sources={"sources": ["Genes", "scopus"]})
    checked = await check(CLAIM, server=server, roles=["source_selector"], sources=sources)
    assert checked.output("select_sources")["coins"] == {"papers": 1, "genes": 1}


async def test_the_writers_synonyms_are_sent_but_not_its_inventions(check, serve):
    papers = Service("papers")
    server = serve(Concepts={"concepts": [["Tavorex", "tavorexin"], ["unicorns"], ["pain", "analgesia"]]})
    checked = await check(CLAIM, server=server, roles=["query_writer"], sources=[papers])
    assert [concept[:2] for concept in papers.queries[0].concepts] == [
        ("Tavorex", "tavorexin"),
        ("pain", "analgesia"),
    ]
    assert checked.label == "supported"
    assert not server.asked("NewSearches")


async def test_a_query_on_something_else_gives_way_to_the_local_one(check, serve):
    papers = Service("papers", key="Tavorex")
    server = serve(Concepts={"concepts": [["pain"]]}, Sources={"sources": ["scopus"]})
    checked = await check(CLAIM, server=server, sources=[papers, Service("genes", "database")])
    assert checked.label == "supported"
    assert "query_writer:" in checked.fallbacks
    assert "source_selector:" in checked.fallbacks


async def test_a_part_without_evidence_gets_further_rounds(check, serve):
    sources = Service("papers", key="never"), Service("shelf", "library")
    plans = [searching(("papers", ["ache"])), searching(("shelf", ["tavorexin"]), ("scopus", ["x"]))]
    server = serve(NewSearches=plans)
    checked = await check(CLAIM, server=server, roles=["query_writer"], sources=sources)
    assert (checked.result.status, checked.label) == ("completed", "supported")
    assert [(s.source, s.query) for s in checked.part.searches[-2:]] == [
        ("papers", "ache"),
        ("shelf", "tavorexin"),
    ]
    assert len(checked.part.searches) == sum(len(source.queries) for source in sources)
    assert server.asked("NewSearches")[1].data["earlier_searches"][-1]["query"] == "ache"
    assert checked.part.retrieved == list(checked.result.documents) == ["p1", "pmid:2"]
    # The round that found nothing new was not judged.
    assert [log.node_name for log in checked.logs].count("judge_studies") == 2


async def test_the_rounds_are_bounded(check, serve):
    numbers = itertools.count()
    for most in (0, 3):
        server = serve(NewSearches=lambda _: searching(("papers", [f"term{next(numbers)}"])))
        settings = {"sources": [Service("papers")], "retrieval": {"max_iterations": most}}
        checked = await check(CLAIM, server=server, roles=["query_writer"], **settings)
        assert (checked.result.verdict.label, len(server.asked("NewSearches"))) == (NEI, most)


async def test_a_repeated_search_ends_the_rounds(check, serve):
    papers, server = Service("papers"), serve(NewSearches=searching(("papers", ["ache"])))
    await check(
        CLAIM, server=server, roles=["query_writer"], sources=[papers], retrieval={"max_iterations": 9}
    )
    assert [query.text for query in papers.queries].count("ache") == 1


async def test_no_further_round_after_an_outage_or_beyond_what_the_user_allows(check, serve):
    server, other = serve(NewSearches=searching(("other", ["tavorexin"]))), Service("other")
    asked = {"server": server, "roles": ["query_writer"]}
    assert (await check(CLAIM, sources=[Service("papers", down=True)], **asked)).result.status == "failed"
    assert (await check(CLAIM, STRAY.text, sources=[other], **asked)).result.verdict.label == NEI
    assert not server.asked("NewSearches")
    await check(CLAIM, sources=[Service("papers"), other], options={"sources": ["papers"]}, **asked)
    assert not other.queries
