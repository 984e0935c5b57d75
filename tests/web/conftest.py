import contextlib
import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

FLAGS = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]


# Not for the session: Playwright keeps an event loop running, which async tests elsewhere would trip over.
@pytest.fixture(scope="module")
def browser():
    found = filter(None, map(shutil.which, ["chromium", "chromium-browser", "google-chrome"]))
    program = next(found, None) or pytest.skip("Put chromium on PATH.")
    expect.set_options(timeout=90_000)
    with (
        sync_playwright() as playwright,
        contextlib.closing(playwright.chromium.launch(executable_path=program, args=FLAGS)) as browser,
    ):
        yield browser


@pytest.fixture
def page(browser, site):
    """A page on `site`. The test fails on a script error, a breach of the policy, or a request elsewhere."""
    faults = []
    with browser.new_context(base_url=site) as context:
        context.set_default_timeout(90_000)
        page = context.new_page()
        page.on("pageerror", lambda error: faults.append(error.stack))
        page.on("console", lambda line: "Content Security Policy" in line.text and faults.append(line.text))
        page.on("request", lambda asked: site not in asked.url and faults.append(asked.url))
        yield page
    assert faults == []
