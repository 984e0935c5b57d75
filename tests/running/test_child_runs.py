"""An article's claims as runs of their own."""

import asyncio
from datetime import UTC, datetime

import pytest

from medverdict import BadInputError, Checker
from medverdict.domain.errors import StoreError
from medverdict.domain.reviews import Review
from medverdict.domain.run_requests import parse_run_request
from medverdict.store.base import RunQuery
from medverdict.store.sqlite import SqliteStore
from tests.doors.harness import until
from tests.running.helpers import ARTICLE, checked

pytestmark = pytest.mark.usefixtures("scripted")
GATED = parse_run_request({**ARTICLE, "evidence": "It worked.", "options": {"fail_on": "refuted"}})


async def start_held(checker, home):
    run = await checker.runs.submit(GATED)
    await asyncio.to_thread(until, lambda: "The second waits." in checked(home))
    await checker.runs.events_after(run.id, 2)
    return run.id


async def statuses(checker, article_id):
    return sorted(run.status for run in (await checker.runs.history(RunQuery(parent_id=article_id))).runs)


async def test_claims_are_child_runs_and_are_joined_on_reading(store_settings):
    async with Checker(**store_settings) as checker, Checker(**store_settings) as other:
        article = await checker.runs.check(GATED)
        assert await other.runs.get(article.id) == article
        (listed,) = (await other.runs.history(RunQuery())).runs
        assert (listed.id, listed.kind, listed.score) == (article.id, "article", article.score)
        assert (await other.runs.history(RunQuery(kind="claim"))).total == 0
        child = article.claims[2].id
        assert (await other.runs.request(child)).evidence == GATED.evidence
        assert len(await other.runs.logs(child)) == 2

        review = Review(label="supported", note="No.", timestamp=datetime.now(UTC))
        assert (await other.runs.add_review(child, review)).verdict.label == "refuted"
        assert (await checker.runs.get(article.id)).claims[2].reviews == [review]

        with pytest.raises(BadInputError, match=article.id):
            await other.runs.erase(child)
        await other.runs.erase(article.id)
        assert await statuses(other, article.id) == []


async def test_sixty_claims_with_long_full_texts_are_stored_whole(mongo, mongo_uri):
    request = {"article": "\n".join(f"Claim {n} holds." for n in range(60)), "evidence": "long " * 30_000}
    async with Checker(mongo_uri=mongo_uri, mongo_db_name=mongo.name) as checker:
        article = await checker.runs.check(parse_run_request(request))
        assert len(article.model_dump_json()) > 2**24
        assert await checker.runs.get(article.id) == article
    stored = mongo.run_logs.find_one({"run_id": article.id})["result"]
    assert [claim["verdict"]["label"] for claim in stored["claims"]] == ["supported"] * 60
    assert mongo.run_logs.count_documents({"request.evidence": {"$ne": None}}) == 1


@pytest.mark.parametrize("by", ["its own process", "another"])
async def test_a_cancelled_article_keeps_what_was_judged_and_passes_no_gate(hold, medverdict_home, by):
    async with Checker() as checker, Checker() as other:
        run_id = await start_held(checker, medverdict_home)
        await (other if by == "another" else checker).runs.cancel(run_id)
        article = await other.runs.get(run_id)
        await asyncio.to_thread(until, lambda: checker.pipeline.active == 0)
        assert await statuses(other, run_id) == ["cancelled", "completed"]
    assert (article.status, article.score, article.gate.outcome) == ("cancelled", None, "could_not_check")
    assert (article.counts.supported, article.counts.unchecked) == (1, 2)
    assert article.claims[0].subclaims[0].evidence[0].quote == "It worked."


async def test_the_time_limit_is_for_each_claim():
    async with Checker(runs={"timeout": 1.5}) as checker:
        article = await checker.runs.check(parse_run_request({"article": "Takes 400 ms.\n" * 4}))
    assert [claim.status for claim in article.claims] == ["completed"] * 4


async def test_an_article_goes_on_while_the_store_is_down(hold, medverdict_home, monkeypatch):
    async def refuse(*_):
        raise StoreError("It is down.")

    async with Checker() as checker:
        run_id = await start_held(checker, medverdict_home)
        with monkeypatch.context() as outage:
            outage.setattr(SqliteStore, "_transact", refuse)
            hold.unlink()
            article = await checker.runs.wait(run_id)
    assert article.counts.refuted == 1
    async with Checker() as other:
        assert await other.runs.get(run_id) == article
        assert await statuses(other, run_id) == ["completed"] * 3
