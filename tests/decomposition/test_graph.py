import json
import random

import pytest

from medverdict.agents.decomposition import build_decomposition_graph, keep_whole
from medverdict.agents.decomposition.decomposer import MAX_PARTS
from medverdict.domain.events import NodeLog
from medverdict.domain.logic import evaluate, ids_in
from medverdict.graphs.parts import Parts
from medverdict.models.protocols import Entailment
from medverdict.settings import Settings

DOUBTFUL = "Velotrin reduces pain and swelling in damaged joints."
RULES_ONLY = build_decomposition_graph(None)


class FixedJudge:
    def __init__(self, supports):
        self.supports = supports
        self.pairs = []

    async def judge(self, pairs):
        self.pairs += pairs
        return [Entailment(self.supports, 1 - self.supports, 0)] * len(pairs)


async def decompose(claim, judge=None):
    graph = build_decomposition_graph(judge) if judge else RULES_ONLY
    return (await graph.ainvoke({"claim": claim}))["decomposition"]


def texts(found):
    return [part.text for part in found.subclaims]


async def test_each_node_is_logged():
    logs = [log async for log in RULES_ONLY.astream({"claim": "Salt is bad."}, stream_mode="custom")]
    assert all(isinstance(log, NodeLog) and log.stage == "decomposition" for log in logs)
    assert [log.node_name for log in logs] == ["decompose", "classify", "filter"]


@pytest.mark.parametrize("claim", ["Velotrin cures gout.", "Velotrin cures gout and prevents strokes."])
async def test_the_judge_is_not_asked_without_doubt(claim):
    judge = FixedJudge(0)
    await decompose(claim, judge)
    assert judge.pairs == []


async def test_a_doubtful_split_needs_the_judge():
    assert texts(await decompose(DOUBTFUL)) == [DOUBTFUL]
    assert texts(await decompose(DOUBTFUL, FixedJudge(0.3))) == [DOUBTFUL]
    judge = FixedJudge(0.99)
    parts = texts(await decompose(DOUBTFUL, judge))
    assert parts == [
        "Velotrin reduces pain in damaged joints.",
        "Velotrin reduces swelling in damaged joints.",
    ]
    assert judge.pairs == [(DOUBTFUL, part) for part in parts]


@pytest.mark.models
@pytest.mark.parametrize("claim", [DOUBTFUL, "Lunafen relieves nausea and fatigue caused by chemotherapy."])
async def test_the_real_judge_confirms_a_sound_split(claim):
    assert (await decompose(claim, Parts(Settings()).judge)).logic == {"and": ["s1", "s2"]}


@pytest.mark.parametrize(
    ("claim", "subject", "relation", "object_"),
    [
        ("Velotrin cuts strokes by 80%.", "Velotrin", "cuts", "strokes"),
        ("Velotrin 0.5 g daily lowers blood pressure in infants.", "Velotrin", "lowers", "blood pressure"),
        ("Nerivast does not lower the risk of stroke.", "Nerivast", "does not lower", "stroke"),
        ("Is lunafen effective for migraine?", "Lunafen", "is effective for", "migraine"),
        ("Lung cancer is caused by varnex dust.", "varnex dust", "causes", "lung cancer"),
        ("Strokes are more common on placebo than on velotrin.", "velotrin", "are more common on", "strokes"),
        ("Drinking oxalume cures influenza.", "oxalume", "cures", "influenza"),
        ("Velotrin is safe.", "Velotrin", "is safe", ""),
        ("Velotrin for gout", "", "", ""),
    ],
)
async def test_subject_relation_and_object(claim, subject, relation, object_):
    (part,) = (await decompose(claim)).subclaims
    assert (part.subject, part.relation, part.object) == (subject, relation, object_)


async def test_opposite_claims_share_a_query():
    claims = ["Velotrin lowers blood pressure.", "Velotrin does not raise blood pressure."]
    queries = {(await decompose(claim)).subclaims[0].search_query.lower() for claim in claims}
    assert queries == {"velotrin blood pressure"}


@pytest.mark.parametrize(
    ("claim", "cited"),
    [
        (
            "Zinc cures gout (PMID 11) and prevents colds (doi:10.1000/A.1).",
            [["pmid:11"], ["doi:10.1000/a.1"]],
        ),
        ("Zinc cures gout and prevents colds. https://pubmed.ncbi.nlm.nih.gov/12/", [["pmid:12"]] * 2),
        ("Zinc cures gout. [PMID: 1] Salt causes strokes. [PMID: 2]", [["pmid:1"], ["pmid:2"]]),
        ("Zinc cures gout (PMIDs 1234567, 7654321).", [["pmid:1234567", "pmid:7654321"]]),
        ("Zinc cures gout, see https://doi.org/10.1016/S01-6(20)3-5.", [["doi:10.1016/s01-6(20)3-5"]]),
        ("According to PMID 5, zinc cures gout.", [["pmid:5"]]),
    ],
)
async def test_citations_go_to_their_parts(claim, cited):
    parts = (await decompose(claim)).subclaims
    assert [part.citations for part in parts] == cited
    assert parts[0].text == "Zinc cures gout."


async def test_text_beyond_the_limit_is_listed_and_blocks_support():
    sentences = [f"Drug{number} cures gout." for number in range(MAX_PARTS + 3)]
    found = await decompose(" ".join(sentences))
    *checked, rest = found.subclaims
    assert " ".join(texts(found)) == " ".join(sentences)
    assert len(checked) == MAX_PARTS
    assert rest.note
    assert evaluate(found.logic, {part.id: True for part in checked}) is None


async def test_lists_that_multiply_past_the_limit_stay_whole():
    claim = "Zinc, iron, salt and sugar cause gout, acne, fever and asthma."
    assert texts(await decompose(claim)) == [claim]


def test_keep_whole():
    found = keep_whole("Does zinc cure gout and prevent colds?")
    assert (texts(found), found.logic) == (["Zinc cures gout and prevents colds."], "s1")


PIECES = """
    and and or but nor not neither either both only also it they is are does can has that which if
    while so than velotrin statins lowers reduce causes prevented safe gout strokes lung cancer risk
    of in with to the a B 20% , , , ; : . ? ! ( ) [ ] " “ - • 1) 2) #tag @me 😱 α PMID:12 10.1000/x
    http://a.b it's don't myth people say
"""


async def test_no_input_breaks_the_result():
    chance = random.Random(7)
    pieces = [*PIECES.split(), "\n", "\n- ", "It is a myth that", "as well as", "\ue000", "\x00"]
    claims = [
        " ".join(chance.choices(pieces, k=chance.choice([1, 3, 6, 9, 14, 40, 400]))) for _ in range(500)
    ]
    claims += [piece * 2000 for piece in ("(", '"', "a and ", "not ", "I heard ", "it is false that ", "#a ")]
    for claim in claims:
        found = await decompose(claim[:2000])
        assert 1 <= len(found.subclaims) <= MAX_PARTS + 1, claim
        stated = {part.id for part in found.subclaims if part.kind != "non_verifiable"}
        assert set(ids_in(found.logic) if found.logic else []) == stated, claim


async def test_scientific_claims_are_not_filtered(shared):
    lines = (shared / "data/scifact/claims_train.jsonl").read_text("utf-8").splitlines()[::4]
    found = [await decompose(json.loads(line)["claim"]) for line in lines]
    assert [part.text for claim in found for part in claim.subclaims if part.kind != "verifiable"] == []
