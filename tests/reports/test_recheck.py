import pytest

from medverdict import BadInputError
from medverdict.domain.requests import parse_request
from medverdict.domain.results import Result
from medverdict.domain.reviews import Changes
from medverdict.domain.run_requests import ArticleRequest, restore_request
from medverdict.runs.recheck import recheck_request
from tests.reports import samples


async def recheck(result, **changes):
    asked = {"claim": result.claim, "evidence": "A trial.", "options": {"exclude_documents": ["pmid:9"]}}
    return await recheck_request(result, parse_request(asked), Changes(**changes))


async def test_leaving_a_study_out_keeps_the_claim_its_parts_and_its_evidence():
    old = samples.compound()
    new = await recheck(old, exclude_documents=["pmid:1"], reword={"s2": " Velotrin causes cough. "})
    assert (new.claim, new.parts.logic, new.recheck_of) == (old.claim, old.logic, old.id)
    assert new.options.exclude_documents == ["pmid:9", "pmid:1"]
    assert new.evidence[0].text == "A trial."
    assert restore_request(new.model_dump(mode="json")) == new


async def test_the_new_claim_says_what_is_checked():
    new = await recheck(samples.compound(), reword={"s2": "Velotrin causes rash"})
    assert new.claim == (
        "Either “Velotrin lowers TNF-α” or “Velotrin prevents gout”. "
        "It is false that “Velotrin causes rash”. Velotrin tastes great."
    )
    assert "rash" in new.parts.subclaims[1].search_query


@pytest.mark.parametrize(
    ("text", "claim", "logic"),
    [
        ("Does aspirin prevent stroke?", "Aspirin prevents stroke.", "s1"),
        (
            "Aspirin prevents stroke and zinc cures colds.",
            "Aspirin prevents stroke. Zinc cures colds.",
            {"and": ["s1", "s2"]},
        ),
        ("It is a myth that zinc cures colds.", "It is false that “Zinc cures colds”.", {"not": "s1"}),
        ("Broccoli tastes great.", "Broccoli tastes great.", None),
    ],
)
async def test_new_wording_is_read_like_any_claim(text, claim, logic):
    new = await recheck(samples.simple("Velotrin works.", "supported"), reword={"s1": text})
    assert (new.claim, new.parts.logic) == (claim, logic)


async def test_an_opinion_reworded_as_a_fact_joins_the_logic():
    new = await recheck(samples.compound(), reword={"s4": "Velotrin cures colds."})
    assert new.parts.logic == {"and": [{"or": ["s1", "s3"]}, {"not": "s2"}, "s4"]}


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"reword": {"s9": "A claim."}}, "no part with the id 's9'"),
        ({"exclude_documents": ["pmid:77"]}, "no study with the id 'pmid:77'"),
        ({"reword": {"s1": "  "}}, "Part s1: The claim is empty"),
        ({"reword": {"s1": "Le café réduit le risque de cancer du foie."}}, "Part s1: .* English"),
        ({"reword": {"s1": "Zinc lowers " + "very " * 390 + "high fever."}}, "Shorten one"),
    ],
)
async def test_a_bad_change_is_named(changes, message):
    with pytest.raises(BadInputError, match=message):
        await recheck(samples.compound(), **changes)


async def test_what_has_no_parts_is_asked_afresh():
    assert not hasattr(await recheck(Result(id="a", status="cancelled", claim="A claim.")), "parts")
    asked = ArticleRequest(article="Some text.")
    again = await recheck_request(samples.article(), asked, Changes(exclude_documents=["pmid:1"]))
    assert (again.article, again.options.exclude_documents) == ("Some text.", ["pmid:1"])
    with pytest.raises(BadInputError, match="that claim's own run"):
        await recheck_request(samples.article(), asked, Changes(reword={"s1": "A claim."}))
    with pytest.raises(BadInputError, match="still running"):
        await recheck(Result(id="a", status="running", claim="A claim."))
