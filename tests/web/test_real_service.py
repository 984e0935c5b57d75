"""The page in Chromium, on the real service and models. PubMed is a loopback server that tests steer."""

import json
import re
import threading

import pypdfium2
import pytest
from playwright.sync_api import expect

from medverdict import Checker, Settings
from tests.doors.harness import ROOT, serving
from tests.sources.services import ESEARCH, NAMES, Response, Services, esearch

pytestmark = pytest.mark.models
STORY = "Antibiotics cure the common cold. Ibuprofen relieves tension headache."


@pytest.fixture(scope="module")
def services():
    running = Services()
    yield running
    running.stop()


@pytest.fixture(scope="module")
def site(services, tmp_path_factory):
    others = {name: {"enabled": False} for name in NAMES if name != "pubmed"}
    settings = Settings(
        home=tmp_path_factory.mktemp("home"),
        library=ROOT / "examples" / "library.jsonl",
        sources=services.source_settings(**others, pubmed={"timeout": 120}, cache={"hours": 0}),
        articles={"fetch": {"allow_private": True}},
    )
    with serving(Checker(settings)) as client:
        yield str(client.base_url).rstrip("/")


@pytest.fixture(autouse=True)
def pubmed_finds_nothing(services):
    services.on(ESEARCH, esearch())


@pytest.fixture
def held(services):
    """PubMed answers once this is set."""
    release = threading.Event()
    services.on(ESEARCH, lambda _: release.wait(120) and esearch())
    yield release
    release.set()


def check(page, text):
    page.goto("/")
    page.get_by_role("textbox").fill(text)
    page.get_by_role("button", name="Check", exact=True).click()


def verdict(page):
    return page.locator(".verdict h2")


def test_a_claim_from_the_example_to_its_pdf_a_recheck_and_its_log(page):
    page.goto("/")
    page.get_by_role("button", name="Two claims in one").click()
    expect(verdict(page)).to_have_text("Refuted")
    expect(page.locator(".logic")).to_have_text(re.compile("Ibuprofen.*Supported.*AND.*Antibiotics.*Refuted"))
    quote = page.locator(
        ".study[data-tone=refuted] mark", has_text="Antibiotics did not cure the common cold"
    )
    expect(quote).to_be_visible()
    expect(page.locator(".chart").first).to_contain_text("Systematic review")
    first_run = page.url

    page.get_by_label("Your verdict").select_option("refuted")
    page.get_by_label("Note", exact=True).fill("Agreed: 50 μg lowers TNF-α by −12%")
    page.get_by_role("button", name="Save the review").click()
    expect(page.locator(".review")).to_contain_text("Agreed")
    page.get_by_text("Report", exact=True).click()
    with page.expect_download() as download:
        page.get_by_role("button", name="PDF").click()
    pdf = pypdfium2.PdfDocument(download.value.path().read_bytes())
    text = " ".join(sheet.get_textpage().get_text_range() for sheet in pdf)
    assert download.value.suggested_filename == f"medverdict-{first_run.rpartition('/')[2]}.pdf"
    assert all(
        words in text for words in ("Refuted", "Antibiotics did not cure", "50 μg lowers TNF-α by −12%")
    )

    page.locator(".study", has_text="Antibiotics did not cure").get_by_label("Leave out").check()
    page.get_by_role("button", name="Reword").first.click()
    page.get_by_label("New wording of part 1").fill("Exercise reduces knee pain.")
    page.reload()
    expect(page.locator(".changes")).to_contain_text("1 part reworded, 1 study left out")
    page.get_by_role("button", name="Check again").click()
    expect(page.locator("h1")).to_have_text("Exercise reduces knee pain. Antibiotics cure the common cold.")
    expect(page.locator(".accounting").last).to_contain_text(
        "Left out as asked: Summary: antibiotics for the"
    )
    expect(quote).to_have_count(0)
    page.get_by_role("link", name="Re-check of an earlier run").click()
    expect(page).to_have_url(first_run)
    expect(page.locator(".runs")).to_contain_text("Exercise reduces knee pain.")

    page.get_by_role("link", name="Log", exact=True).click()
    page.get_by_text("aggregate", exact=True).click()
    expect(page.locator("details[open] pre")).to_contain_text('"label": "refuted"')


def test_the_other_examples_work_and_give_their_deciding_words(page):
    for example, label in [("A question", "Supported"), ("A denial", "Refuted")]:
        page.goto("/")
        page.get_by_role("button", name=example).click()
        expect(verdict(page)).to_have_text(label)
    page.get_by_role("button", name="Find the deciding words").click()
    expect(page.locator(".part .deciding").first).to_be_visible()


def test_an_article_is_shown_whole_with_its_false_claims_first(page):
    page.goto("/")
    page.get_by_role("button", name="An article").click()
    expect(page.locator(".score h2")).to_contain_text("claims supported")
    result = page.request.get(f"/api/v1/runs/{page.url.rpartition('/')[2]}").json()
    assert page.locator(".article-text").text_content() == result["text"]
    expect(page.locator(".claim-card").first).to_contain_text("Refuted")
    expect(page.locator(".article-text mark[data-tone=refuted]").first).to_contain_text("Antibiotics cure")
    page.locator(".article-text mark", has_text="Ibuprofen").click()
    page.locator(".claim-card[data-tone=supported][open]").get_by_role(
        "link", name="All the evidence"
    ).click()
    expect(verdict(page)).to_have_text("Supported")
    expect(page.get_by_role("link", name="From an article")).to_be_visible()


def test_an_address_is_fetched_as_an_article(page, services):
    services.on("/story", Response(STORY, headers={"Content-Type": "text/plain"}))
    check(page, f"{services.url}/story")
    expect(page.locator(".score h2")).to_have_text("1 of 2 claims supported")
    check(page, f"{services.url}/gone")
    expect(page.locator(".trouble")).to_contain_text("paste its text")


def test_an_outage_is_no_verdict_and_can_be_tried_again(page, services):
    services.on(ESEARCH, Response(status=500))
    check(page, "Velotrin prevents gout.")
    expect(page.locator(".trouble")).to_contain_text(re.compile("Could not check.*What to do"))
    expect(page.locator(".verdict, .badge[data-tone=not_enough_information]")).to_have_count(0)
    services.on(ESEARCH, esearch())
    page.get_by_role("button", name="Try again").click()
    expect(verdict(page)).to_have_text("Not Enough Information")


def test_a_reload_or_a_lost_connection_loses_nothing(page, held):
    check(page, "Exercise reduces knee pain.")
    hits = page.locator(".live-part .searches li", has_text="Library")
    expect(hits).to_have_count(1)
    page.reload()
    expect(hits).to_contain_text("hit")
    page.context.set_offline(True)
    expect(page.locator(".notice")).to_contain_text("reconnecting")
    page.context.set_offline(False)
    expect(page.locator(".notice")).to_have_count(0)
    expect(hits).to_have_count(1)
    held.set()
    expect(verdict(page)).to_have_text("Supported")


def test_a_run_can_be_cancelled(page, held):
    check(page, "Yoga improves quality of life in asthma.")
    page.get_by_role("button", name="Cancel").click()
    expect(page.locator(".trouble h2")).to_have_text("Cancelled")


def test_hostile_text_is_shown_and_never_run(page, services):
    markup = f'<img src="{services.url}/seen" onerror="document.title=1">'
    finding = "Velotrin lowered blood pressure by 11 mm Hg compared with placebo."
    paper = {
        "id": "__proto__",
        "title": f"<script>document.title=1</script>{markup}",
        "text": f"😀𝛼 {markup} We randomised 900 adults. {finding}",
        "url": "javascript:document.title=1",
    }
    claim = "Velotrin lowers blood pressure. <b onclick=document.title=1>Really</b>"
    page.goto("/")
    page.get_by_role("textbox").fill(claim)
    upload = {"name": "<i>.jsonl", "mimeType": "application/json", "buffer": json.dumps(paper).encode()}
    page.locator("input[type=file]").set_input_files(upload)
    page.get_by_label("What to do with the file").select_option("evidence")
    page.get_by_role("button", name="Check", exact=True).click()
    expect(page.locator(".study mark", has_text="11 mm Hg")).to_have_text(finding)
    page.get_by_label("Note", exact=True).fill(markup)
    page.get_by_role("button", name="Save the review").click()
    expect(page.locator(".review-note")).to_have_text(markup)
    expect(page.locator("h1")).to_have_text(claim)
    expect(page.locator(".run-head")).to_contain_text("only against the evidence that was given")
    expect(page.locator(".study h3").first).to_have_text(paper["title"])
    for view in ("Result", "Log", "History"):
        page.get_by_role("link", name=view, exact=True).click()
        expect(page.locator("main")).to_contain_text(claim)
        expect(page.locator("main :is(img, script, [onclick], [href^=javascript])")).to_have_count(0)
    assert page.title() != "1"
    assert not services.asked("/seen")
