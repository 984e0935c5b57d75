"""The page in Chromium, on a service that needs a key and gives staged results."""

import json
import re
from typing import get_args

import pytest
from playwright.sync_api import expect

from medverdict import Checker, Settings
from medverdict.domain import articles, documents, results, scoring
from tests.doors.harness import serving
from tests.reports import samples
from tests.web.staged import COMPOUND, StagedPipeline

KEYS = {"desk": "key-of-the-desk", "archive": "key-of-the-archive"}


@pytest.fixture(scope="module")
def client(tmp_path_factory):
    server = {"api_keys": [f"{name}:{key}" for name, key in KEYS.items()]}
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("medverdict.checker.ClaimPipeline", StagedPipeline)
        checker = Checker(Settings(home=tmp_path_factory.mktemp("home"), offline=True, server=server))
    with serving(checker) as client:
        yield client


@pytest.fixture
def site(client):
    StagedPipeline.go.set()
    yield str(client.base_url).rstrip("/")
    StagedPipeline.go.set()


@pytest.fixture
def open_run(client, page):
    def open_(**asked):
        run = client.post("/api/v1/runs", json=asked, headers={"X-API-Key": KEYS["desk"]}).json()
        page.goto(f"/#/runs/{run['id']}")
        sign_in(page)

    return open_


def sign_in(page, key=KEYS["desk"]):
    page.get_by_label("API key").fill(key)
    page.keyboard.press("Enter")


def test_the_policy_is_strict_and_binds_only_the_page(client):
    policy = client.get("/").headers["content-security-policy"]
    assert "default-src 'none'" in policy
    assert not re.search("unsafe|http|\\*", policy)
    assert "content-security-policy" not in client.get("/docs").headers
    script = client.get("/static/js/main.js")
    assert client.get(script.url, headers={"If-None-Match": script.headers["etag"]}).status_code == 304
    assert client.get("/static/%2e%2e/api/page.py").status_code == 404


def test_signing_in_and_out(page):
    page.goto("/#/history")
    sign_in(page, "a wrong key")
    expect(page.get_by_role("dialog")).to_contain_text("did not accept")
    sign_in(page)
    expect(page.get_by_role("status").first).to_contain_text("check")
    page.reload()
    page.get_by_role("button", name="Sign out").click()
    expect(page.get_by_role("dialog")).to_be_visible()


def test_progress_shows_the_logic_the_searches_and_each_verdict(page, open_run):
    StagedPipeline.go.clear()
    open_run(claim=COMPOUND)
    expect(page.locator(".operator")).to_have_text(["OR", "AND", "NOT", "SET ASIDE"])
    expect(page.locator(".leaf .badge")).to_have_text(["Supported", "Searching", "Searching", "Not checked"])
    expect(page.locator(".searches")).to_have_text("PubMedvelotrin AND tnf12 hits")
    StagedPipeline.go.set()
    expect(page.locator(".verdict h2")).to_have_text("Refuted")


def test_a_restart_clears_what_the_lost_attempt_had_shown(page, open_run):
    StagedPipeline.go.clear()
    stale = {"subclaims": [{"id": "s1", "text": "A stale part.", "kind": "verifiable"}], "logic": "s1"}
    events = [{"event": "claim.decomposed", "id": 0, **stale}, {"event": "run.restarted", "id": 1}]
    body = "".join(f"data: {json.dumps(event)}\n\n" for event in events)
    page.route("**/events", lambda route: route.fulfill(body=body), times=1)
    open_run(claim="Zinc helps.")
    expect(page.locator(".notice")).to_contain_text("started over")
    expect(page.locator(".leaf-text")).to_have_text(["Zinc helps."])


def test_a_result_accounts_for_everything(page, open_run):
    open_run(claim=COMPOUND)
    expect(page.locator(".verdict")).to_contain_text(re.compile("99%.*Moderate"))
    expect(page.locator(".notice")).to_contain_text("Partial")
    part = page.locator(".part").first
    expect(part.locator(".chart thead th")).to_have_text(["Studies", "For 1", "Neutral 1", "Against 1"])
    assert part.locator("blockquote").first.text_content() == samples.ASTRAL
    assert part.locator("mark").first.text_content() == samples.SYMBOLS
    assert part.locator("mark .deciding").all_text_contents() == ["lowered"]
    expect(part.locator(".study a").first).to_have_attribute("href", "http://127.0.0.1:9/paper/1")
    for words in ("2016 · Observational study", "Preprint", "Retracted: Velotrin cures", "done in mice"):
        expect(part).to_contain_text(words)
    expect(page.locator(".part").nth(1)).to_contain_text(re.compile("denies this.*ignored: velotrin"))
    expect(page.locator(".part").nth(2)).to_contain_text("Could not check")


def test_an_articles_marks_are_right_after_emoji_and_arrive_one_by_one(page, open_run):
    StagedPipeline.go.clear()
    open_run(article="Any text.")
    expect(page.locator(".stages")).to_contain_text("1 of 4")
    page.locator(".claim-card[data-tone=supported] summary").click()
    StagedPipeline.go.set()
    expect(page.locator(".score h2")).to_have_text("1 of 5 claims supported")
    marks = page.locator(".article-text mark")
    assert [(mark.text_content(), mark.get_attribute("title")) for mark in marks.all()] == [
        ("Velotrin lowers TNF-α and cures colds.", "Refuted"),
        ("It prevents gout.", "Could not check"),
        ("It helps sleep.", "Not Enough Information"),
        ("It was invented in Paris.", "Not checked"),
        ("It helps sleep.", "Not Enough Information"),
    ]
    expect(page.locator(".claim-card .number")).to_have_text(["2", "3", "4", "1"])


def test_by_keyboard_alone(page):
    page.goto("/")
    sign_in(page)
    expect(page.get_by_role("dialog")).to_have_count(0)
    page.keyboard.type("Zinc helps.")
    page.reload()
    expect(page.get_by_role("textbox")).to_be_focused()
    page.keyboard.press("Enter")
    expect(page.locator(".verdict h2")).to_have_text("Supported")
    expect(page.locator("h1")).to_have_text("Zinc helps.")
    for key in ["Tab"] * 4 + ["Enter", "Tab", "Tab"]:
        page.keyboard.press(key)
    with page.expect_download() as download:
        page.keyboard.press("Enter")
    assert download.value.path().read_text(encoding="utf-8").startswith("# Zinc helps.")


def test_a_dropped_file_is_an_article_and_a_refusal_keeps_the_text(page):
    page.goto("/")
    sign_in(page)
    page.get_by_role("textbox").fill("A claim in French.")
    page.get_by_role("button", name="Check", exact=True).click()
    expect(page.locator(".check .error")).to_contain_text("not in English")
    expect(page.get_by_role("textbox")).to_have_value("A claim in French.")
    make = "() => { const data = new DataTransfer(); data.items.add(new File(['Hi.'], 'a.md')); return data }"
    page.dispatch_event(".box", "drop", {"dataTransfer": page.evaluate_handle(make)})
    page.get_by_role("button", name="Check", exact=True).click()
    expect(page.locator("h1")).to_have_text("About velotrin")


def test_the_history_is_searched_filtered_paged_and_linked(page, client):
    for number in range(27):
        claim = f"Claim {number} & co is {'refuted' if number in (3, 20) else 'true'}"
        client.post("/api/v1/fact-check", json={"claim": claim}, headers={"X-API-Key": KEYS["archive"]})
    page.goto("/#/history")
    sign_in(page, KEYS["archive"])
    names = page.locator(".run-name")
    page.get_by_role("link", name="Older").click()
    expect(names).to_have_text(["Claim 1 & co is true", "Claim 0 & co is true"])
    page.get_by_label("Verdict").select_option("refuted")
    page.get_by_label("Search").fill("3 & co")
    expect(names).to_have_text(["Claim 3 & co is refuted"])
    page.reload()
    names.click()
    page.on("dialog", lambda dialog: dialog.accept())
    expect(page.locator(".verdict h2")).to_have_text("Refuted")
    erased = page.url
    page.get_by_role("button", name="Erase this run").click()
    expect(page.get_by_role("status").first).to_contain_text("of 26 checks")
    page.goto(erased)
    expect(page.locator("h1")).to_have_text("Not found")


@pytest.mark.parametrize("asked", [{"claim": COMPOUND}, {"claim": "Zinc" * 400}, {"article": "Any text."}])
def test_nothing_is_wider_than_a_phone(page, open_run, asked):
    page.set_viewport_size({"width": 320, "height": 640})
    open_run(**asked)
    expect(page.locator(".review-form")).to_be_visible()
    assert page.evaluate("document.documentElement.scrollWidth") <= 320


def test_the_page_knows_the_services_names(page):
    page.goto("/#/nowhere")
    words = page.evaluate("import('./static/js/words.js').then((words) => ({ ...words }))")
    known = {"DESIGNS": documents.Design, "FLAGS": documents.Flag, "REASONS": results.Reason}
    known |= {"CERTAINTIES": results.Certainty, "STANCES": results.Stance}
    assert {name: set(words[name]) for name in known} == {name: set(get_args(known[name])) for name in known}
    assert set(words["OUTCOMES"]) >= {*get_args(scoring.Outcome), *get_args(results.Status)} - {"partial"}
    script = """async (all) => {
        const { isUncheckedFact } = await import('./static/js/outcomes.js');
        return all.filter((reason) => isUncheckedFact({ reason }));
    }"""
    assert set(page.evaluate(script, list(get_args(articles.SkipReason)))) == articles.UNCHECKED_REASONS
