"""The search graph over the real connectors."""

import shutil
import tomllib
from collections import Counter
from pathlib import Path

import pytest

from medverdict.agents.retrieval.search import build_search_graph
from medverdict.domain.claims import SubClaim
from medverdict.domain.errors import BadInputError
from medverdict.domain.events import NodeLog, SearchFinished
from medverdict.domain.requests import Options
from medverdict.settings.search import SearchSettings
from tests.sources.services import (
    EFETCH,
    ESEARCH,
    EUROPE,
    TAVILY,
    TRIALS,
    Response,
    article,
    article_set,
    esearch,
    europe,
    jats,
    record,
)

CLAIM = "Pexidone reduces gout flares."
LONG_CLAIM = "Pexidone reduces gout flares and swelling in shift workers with psoriasis."
PLENTY = {n: article(n, f"Finding number {n} about pexidone in gout.") for n in range(1, 13)}
DOWN = Response(status=503)


def asked(found):
    return dict(Counter(search.source for search in found["searches"]))


def ids(found):
    return [document.id for document in found["documents"]]


@pytest.mark.parametrize(
    ("claim", "expected"),
    [
        (CLAIM, {"pubmed": 2, "europepmc": 2, "clinicaltrials": 1}),
        ("Smoking causes lung cancer.", {"pubmed": 3, "europepmc": 2}),
        ("BRAF phosphorylates MEK1 at the membrane.", {"pubmed": 2, "europepmc": 2, "uniprot": 1}),
        ("Deep learning detects melanoma.", {"pubmed": 2, "europepmc": 2, "arxiv": 1}),
    ],
)
async def test_coins_are_shared_by_the_kind_of_claim(services, search, claim, expected):
    services.pubmed_has(PLENTY)
    assert asked(await search(claim)) == expected


@pytest.mark.parametrize(("base", "dynamic", "total"), [(1, 0, 2), (0, 3, 3), (2, 1, 5), (0, 0, 1)])
async def test_the_budget_is_a_setting(search, base, dynamic, total):
    retrieval = {"base_coins_per_source": base, "dynamic_coins": dynamic, "max_loosening_steps": 0}
    assert len((await search(LONG_CLAIM, retrieval=retrieval))["searches"]) == total


async def test_a_request_chooses_its_sources(search):
    assert asked(await search(CLAIM, options={"sources": ["arxiv"]})) == {"arxiv": 1}


async def test_a_claim_and_its_opposite_get_the_same_queries(search):
    one, other = await search(CLAIM), await search("Pexidone does not improve gout flares.")
    assert [each.query for each in one["searches"]] == [each.query for each in other["searches"]]


async def test_reviews_are_sought_beside_an_unfiltered_search(services, search):
    services.pubmed_has(PLENTY)
    await search(CLAIM)
    assert ["systematic[sb]" in request.params["term"] for request in services.asked(ESEARCH)] == [
        False,
        True,
    ]


async def test_queries_are_loosened_step_by_step_until_enough_is_found(services, search):
    services.pubmed_has(PLENTY)
    services.on(ESEARCH, lambda request: esearch(*PLENTY if request.params["term"].count("AND") < 2 else ()))
    found = await search(LONG_CLAIM, options={"sources": ["pubmed"]}, retrieval={"dynamic_coins": 0})
    assert [(each.query, each.hits) for each in found["searches"]] == [
        ("(pexidone) AND (gout) AND (flares) AND (swelling)", 0),
        ("(pexidone) AND (gout) AND (flares)", 0),
        ("(pexidone) AND (gout)", 12),
    ]


async def test_no_hits_is_no_outage_and_loosening_ends(search):
    found = await search(LONG_CLAIM)
    assert (found["documents"], found["outage"]) == ([], None)
    assert asked(found) == {"pubmed": 5, "europepmc": 5, "clinicaltrials": 1}


async def test_the_literature_down_is_an_outage_whatever_else_answers(services, search):
    services.on(ESEARCH, DOWN)
    services.on(EUROPE, DOWN)
    found = await search(CLAIM)
    assert found["outage"].message == "PubMed is unavailable: HTTP 503. Europe PMC is unavailable: HTTP 503."
    assert [each.status for each in found["searches"]] == ["failed", "failed", "ok"]  # neither is asked again


async def test_one_source_down_or_hanging_is_no_outage(services, search):
    services.pubmed_has(PLENTY)
    services.on(EUROPE, DOWN)
    services.on(TRIALS, Response(delay=30))
    found = await search(CLAIM, sources={"clinicaltrials": {"timeout": 0.2}})
    assert (len(found["documents"]), found["outage"]) == (12, None)
    assert {each.source for each in found["searches"] if each.status == "failed"} == {
        "europepmc",
        "clinicaltrials",
    }


async def test_the_library_gets_one_query_and_holds_cited_papers(search, tmp_path, services):
    library = tmp_path / "library.jsonl"
    library.write_text(
        '{"id": "a", "text": "Pexidone eased gout."}\n{"id": "b", "pmid": "7", "text": "On bees."}\n'
    )
    found = await search(CLAIM, ["pmid:7", "pmid:8"], library=library, offline=True)
    assert [each.query for each in found["searches"]][1:] == ["pmid:7", "pmid:8"]
    assert [(each.status, each.document) for each in found["cited"]] == [
        ("found", ids(found)[0]),
        ("unchecked", None),
    ]
    assert ids(found)[1:] == ["a"] and services.requests == []


async def test_the_order_does_not_depend_on_who_answers_first(services, search):
    results = []
    for delays in ((0.15, 0), (0, 0.15)):
        services.pubmed_has(PLENTY)
        services.on(ESEARCH, Response(esearch(*PLENTY), delay=delays[0]))
        services.on(
            EUROPE, Response(europe(record(12, "Finding number 12."), record(20, "Other.")), delay=delays[1])
        )
        results.append(await search(CLAIM, sources={"cache": {"hours": 0}}))
    assert results[0] == results[1]
    assert ids(results[0])[:2] == ["pmid:12", "pmid:1"] and results[0]["excluded"] == []


async def test_the_web_ranks_below_the_literature(services, search):
    services.pubmed_has(PLENTY)
    urls = ("https://example.org/gout", "https://pubmed.ncbi.nlm.nih.gov/3/")
    services.on(TAVILY, {"results": [{"url": url, "content": f"Text of {url}"} for url in urls]})
    found = await search(CLAIM, tavily_api_key="tvly-1")
    assert ids(found)[12:] == ["web:https://example.org/gout"]  # the other page is study 3 again


async def test_only_the_best_full_texts_are_read_and_a_failure_keeps_the_abstract(services, search):
    services.on(
        EUROPE,
        europe(*(record(n, f"Abstract {n}.", pmcid=f"PMC{n}", isOpenAccess="Y") for n in range(1, 13))),
    )
    for n in range(2, 13):
        services.on(f"/europepmc/PMC{n}/fullTextXML", jats("<p>Whole text.</p>"))
    services.on("/europepmc/PMC1/fullTextXML", DOWN)
    found = await search(CLAIM)
    assert [bool(paper.sections) for paper in found["documents"]] == [False, True, True] + [False] * 9
    assert found["documents"][0].text == "Abstract 1."
    assert sum("fullTextXML" in request.path for request in services.requests) == 3


async def test_the_journal_version_of_a_preprint_is_fetched(services, search):
    link = {"commentCorrection": [{"type": "Preprint of", "source": "MED", "id": "5"}]}
    preprint = record("PPR1", "Flares fell by 40%.", source="PPR", commentCorrectionList=link)
    journal = record(5, "Flares fell by 12%.")
    services.on(
        EUROPE, lambda request: europe(journal if "EXT_ID:5" in request.params["query"] else preprint)
    )
    found = await search(CLAIM)
    assert ids(found) == ["pmid:5"]
    assert [reason for _, reason in found["excluded"]] == ["preprint superseded by pmid:5"]


async def test_cited_papers_are_fetched(services, search):
    papers = {"1": article(1, "A."), "2": article(2, "B.", types=["Retracted Publication"])}
    services.on(EFETCH, lambda request: article_set(papers.get(request.params["id"], "")))
    services.on(
        EUROPE,
        lambda request: (
            europe(record(4, "D.", doi="10.1/X")) if "DOI:" in request.params["query"] else europe()
        ),
    )
    found = await search(CLAIM, ["pmid:1", "pmid:2", "pmid:3", "doi:10.1/x", "doi:10.1/y"])
    assert [(each.status, each.document) for each in found["cited"]] == [
        ("found", "pmid:1"),
        ("retracted", "pmid:2"),
        ("not_found", None),
        ("found", "pmid:4"),
        ("not_found", None),
    ]
    assert ids(found) == ["pmid:1", "pmid:4"]


async def test_a_citation_that_could_not_be_looked_up_is_not_called_missing(services, search):
    services.on(EFETCH, DOWN)
    services.on(EUROPE, DOWN)
    assert (await search(CLAIM, ["pmid:1"]))["cited"][0].status == "unchecked"


async def test_each_search_and_node_is_streamed(open_all):
    graph = build_search_graph(list(open_all().values()), SearchSettings())
    state = {"subclaim": SubClaim(id="s1", text=CLAIM), "options": Options()}
    items = [item async for item in graph.astream(state, stream_mode="custom")]
    logs = [item for item in items if isinstance(item, NodeLog)]
    assert {log.node_name for log in logs} == {"select_sources", "write_queries", "search", "loosen", "merge"}
    assert {(log.stage, log.subclaim) for log in logs} == {("retrieval", "s1")}
    assert sum(isinstance(item, SearchFinished) for item in items) == len(logs[-1].output["searches"])


@pytest.fixture
def install(tmp_path, monkeypatch):
    """Lays a plug-in out on the path as pip would."""

    def install_(name, target):
        info = tmp_path / f"{name}-1.dist-info"
        info.mkdir()
        (info / "METADATA").write_text(f"Name: {name}\nVersion: 1\n")
        (info / "entry_points.txt").write_text(f"[medverdict.sources]\n{name} = {target}\n")
        monkeypatch.syspath_prepend(tmp_path)

    return install_


async def test_the_example_plugin_is_searched(services, search, open_all, install, tmp_path):
    example = Path(__file__).parents[2] / "examples" / "source-plugin"
    shutil.copy(example / "medverdict_openfda.py", tmp_path)
    points = tomllib.loads((example / "pyproject.toml").read_text())["project"]["entry-points"]
    install(*next(iter(points["medverdict.sources"].items())))
    label = {"set_id": "x", "openfda": {"generic_name": ["PEXIDONE"]}, "indications_and_usage": ["For gout."]}
    services.on("/drug/label.json", {"results": [label]})
    sources = {"plugins": {"openfda": {"base_url": services.url}}}
    (document,) = (await search(CLAIM, sources=sources))["documents"]
    assert (document.id, document.source) == ("openfda:x", "openfda")
    assert open_all(sources=sources, offline=True) == {}


async def test_a_plugin_that_raises_or_hangs_is_a_failed_search(search, install, tmp_path, caplog):
    (tmp_path / "faulty.py").write_text(
        "import asyncio\n"
        "class Raises:\n"
        "    name, kind = 'raises', 'web'\n"
        "    def __init__(self, context): self.key = context.config.options.get('key')\n"
        "    async def search(self, query): raise KeyError(self.key)\n"
        "class Hangs(Raises):\n"
        "    name = 'hangs'\n"
        "    async def search(self, query): await asyncio.sleep(60)\n"
    )
    install("raises", "faulty:Raises")
    install("hangs", "faulty:Hangs")
    found = await search(
        CLAIM,
        options={"sources": ["raises", "hangs"]},
        sources={"plugins": {"raises": {"options": {"key": "s3cret"}}}},
        retrieval={"search_timeout": 0.1},
    )
    assert "no answer within 0.1 s" in found["outage"].message and "KeyError" in found["outage"].message
    assert "s3cret" not in str(found) + caplog.text


def test_a_plugin_that_cannot_load_is_named_and_can_be_turned_off(open_all, install):
    install("broken", "no_such_module:Source")
    with pytest.raises(BadInputError, match=r"sources\.plugins\.broken\.enabled"):
        open_all()
    assert "pubmed" in open_all(sources={"plugins": {"broken": {"enabled": False}}})


def test_wrong_source_settings_are_refused(open_all):
    with pytest.raises(BadInputError, match=r"sources\.plugins\.typo"):
        open_all(sources={"plugins": {"typo": {}}})
    with pytest.raises(ValueError, match="http"):
        open_all(sources={"pubmed": {"base_url": "mirror.example.org"}})
    assert "pubmed" not in open_all(sources={"pubmed": {"enabled": False}})
