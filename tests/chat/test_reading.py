"""The chat reader and explainer. Neither can change a label."""

import pytest

from medverdict.domain.usage import Usage
from medverdict.text.verbatim import find_quote
from tests.chat.server import failure

CLAIM = "Tavorex reduces pain."
FINDING = "Tavorex reduced pain by 12%."
ASIDE = "Scores on the patients’ “ache” scale fell by 3\u2009points."


def quoting(*quotes, comparisons=()):
    return {
        "quotes": [{"document": id_, "text": text} for id_, text in quotes],
        "comparisons": list(comparisons),
    }


@pytest.fixture
def read(check, serve):
    async def read(reply, *trials, claim=CLAIM, **settings):
        return await check(claim, *trials, server=serve(Excerpts=reply), roles=["reader"], **settings)

    return read


@pytest.mark.parametrize(
    ("quote", "reason"),
    [
        (("pmid:999", FINDING), "it cites a paper that was not retrieved"),
        (("d2", FINDING), "it is not in its source"),
        (("d1", FINDING.replace("12", "72")), "it is not in its source"),
        (("d1", "Tavorex reduced pain by 1"), "it is not in its source"),
    ],
)
async def test_a_quote_that_is_not_in_its_source_is_dropped_and_logged(read, check, quote, reason):
    trials = FINDING, "Tavorex reduced pain at rest."
    checked = await read(quoting(quote), *trials)
    assert checked.part.evidence == (await check(CLAIM, *trials)).part.evidence
    assert checked.output("read_passages")["notes"].dropped == [(*quote, reason)]
    assert reason in checked.fallbacks


async def test_a_retyped_quote_is_shown_in_the_sources_own_characters(read, check):
    trial = f"{FINDING} {ASIDE}"
    assert ASIDE not in [quote.quote for quote in (await check(CLAIM, trial)).part.evidence]
    checked = await read(quoting(("d1", 'Scores on the patients\' "ache" scale fell by 3 points')), trial)
    assert [quote.passage[quote.start : quote.end] for quote in checked.part.evidence] == [FINDING, ASIDE]
    assert checked.fallbacks == ""


@pytest.mark.parametrize(
    ("quote", "source"),
    [
        ("a dose of 106 cells", "a dose of 10⁶ cells"),
        ("5 mg was safe", "0.5 mg was safe"),
        ("safe", "unsafe"),
    ],
)
def test_a_near_miss_is_no_quote(quote, source):
    assert find_quote(quote, source) is None


async def test_a_fragment_cannot_shed_its_denial_or_hide_the_finding(read):
    trial = "It is not true that Tavorex reduced pain. Some pain relief was hoped for."
    for quote in ("that Tavorex reduced pain", "Some pain relief was hoped for."):
        assert (await read(quoting(("d1", quote)), trial)).label == "refuted"


async def test_comparisons_are_shown_where_both_sides_are_verbatim(read):
    pairs = [("Tavorex", "the drug", True), ("pain", "aching", True), ("500 mg", "0.5 g", False)]
    comparisons = [{"document": "d1", "in_claim": a, "in_document": b, "same": same} for a, b, same in pairs]
    trial = "Tavorex 0.5 g reduced pain and aching."
    checked = await read(quoting(comparisons=comparisons), trial, claim="Tavorex 500 mg reduces pain.")
    assert [note.message for note in checked.part.evidence[0].findings if note.kind == "compared"] == [
        'The chat reader takes the study\'s "aching" as the same as the claim\'s "pain".',
        'The chat reader takes the study\'s "0.5 g" as the same as the claim\'s "500 mg".',
    ]


@pytest.mark.parametrize("declared", [{"context_tokens": 800}, {}])
async def test_a_prompt_longer_than_the_context_is_split_and_its_end_is_read(read, declared):
    def small_context(call):
        if len(text := call.data["documents"]["d1"]) > 1000:
            assert not declared
            return failure(400, "the request exceeds the available context size, try increasing it")
        return quoting(("d1", ASIDE)) if ASIDE in text else quoting()

    filler = " ".join(f"Site {n} enrolled its share of the people with pain." for n in range(24))
    checked = await read(small_context, f"{FINDING} {filler}\n\n{ASIDE}", llm={"provider": declared})
    assert ASIDE in [quote.quote for quote in checked.part.evidence]
    assert checked.fallbacks == ""
    assert checked.result.provenance.usage.calls > 1


@pytest.fixture
def explain(check, serve):
    async def explain(wording):
        server = serve(Explanation={"explanation": wording})
        trials = "Tavorex reduced pain.", "Velotrin did not reduce nausea."
        return await check(
            "Tavorex reduces pain. Velotrin reduces nausea.", *trials, server=server, roles=["explainer"]
        )

    return explain


async def test_the_explainer_words_the_verdict(explain):
    wording = "One trial found that Tavorex reduced pain, but Velotrin did not reduce nausea."
    checked = await explain(wording)
    assert (checked.label, checked.result.verdict.explanation) == ("refuted", f"Refuted. {wording}")


@pytest.mark.parametrize(
    "wording",
    [
        "Tavorex reduced pain. That Velotrin did not reduce nausea is minor.",
        "Overall the claim is true, though Velotrin did not reduce nausea.",
        "Velotrin did not reduce nausea in 400 trials.",
        "Tavorex reduces pain, and Velotrin reduces nausea.",
        "Bananas grow on tall herbs and do not like frost.",
        "I'm sorry, but I can not explain pain, nausea, Tavorex or Velotrin.",
    ],
)
async def test_wording_that_does_not_fit_the_verdict_is_not_shown(explain, wording):
    checked = await explain(wording)
    assert checked.label == "refuted"
    assert wording not in checked.result.verdict.explanation
    assert "explainer:" in checked.fallbacks


async def test_tokens_and_cost_are_counted_for_each_node_and_the_run(check, serve):
    server = serve()
    checked = await check(CLAIM, FINDING, server=server, llm={"retries": 0, "provider": {"input_price": 10}})
    by_node = {log.node_name: log.usage for log in checked.logs if log.usage}
    one = Usage(calls=1, input_tokens=100, output_tokens=10, cost=0.001)
    assert by_node == dict.fromkeys(["decompose", "classify", "read_passages", "word_explanation"], one)
    assert checked.result.provenance.usage == sum(by_node.values(), Usage())
    assert len(server.calls) == 4


async def test_without_a_chat_model_no_node_is_added(check):
    checked = await check(CLAIM, FINDING)
    added = {"translate", "read_passages", "refine", "mask_words", "plan_search", "word_explanation"}
    assert added.isdisjoint(log.node_name for log in checked.logs)
    assert (checked.result.provenance.usage, checked.part.judging) == (Usage(), None)
