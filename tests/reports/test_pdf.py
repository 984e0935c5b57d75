import pypdfium2
import pytest

from medverdict.domain.articles import ArticleResult
from medverdict.reports import FORMATS
from medverdict.reports.pdf.pages import LEFT, WIDTH
from tests.reports import samples
from tests.reports.samples import CHECKED, OUTAGE, REVIEW


def opened(result):
    return pypdfium2.PdfDocument(FORMATS["pdf"].file(result, CHECKED))


def pages_of(result):
    return [page.get_textpage().get_text_range().splitlines() for page in opened(result)]


def text_of(result):
    return " ".join(" ".join(line for page in pages_of(result) for line in page).split())


def test_it_holds_all_that_a_record_needs():
    result = samples.compound().model_copy(update={"reviews": [REVIEW]})
    text = text_of(result)
    for expected in (
        result.claim,
        "✗ Refuted",
        "Velotrin causes cough.",
        samples.SYMBOLS,
        "Smith JA, van der Berg K",
        "http://127.0.0.1:9/paper/1",
        "velotrin AND tnf",
        "2026-03-04 09:30 UTC",
        "MedVerdict 1.2.3",
        "a/judge",
        "The trial was funded by the maker.",
    ):
        assert expected in text
    pages = pages_of(result)
    for number, page in enumerate(pages, 1):
        foot = " ".join(page[-3:])
        assert all(
            words in foot for words in ("run1", "not medical advice", f"Page {number} of {len(pages)}")
        )


@pytest.mark.parametrize(
    "claim",
    [
        "50 μg lowers TNF-α by −12%",
        "5 µg ± 2‰ of β₂ → Δ ≥ ½ × 10⁻³ ✓",
        "Sjögren, Чехов and {nb} (1) \\ **a**",
    ],
)
def test_symbols_are_intact(claim):
    text = text_of(samples.simple(claim, "supported"))
    assert text.count(claim) == 3
    assert "U+" not in text


def test_a_character_that_cannot_be_drawn_is_named():
    text = text_of(samples.simple("Ginseng (人参) 🧬 and אב lower TNF-𝛼.\x00", "supported"))
    assert "Ginseng ([U+4EBA][U+53C2]) [U+1F9EC] and [U+05D0][U+05D1] lower TNF-α." in text
    assert "written as its Unicode number" in text


@pytest.mark.parametrize(
    "result", [samples.failed(), ArticleResult(id="run1", status="failed", error=OUTAGE)]
)
def test_a_failure_is_no_verdict(result):
    text = text_of(result)
    assert "Could not check This is no verdict" in text
    assert not set("✓✗") & set(text)


def test_pages_break_well_and_lose_nothing():
    result = samples.simple("A claim. " + "x" * 400, "supported")
    quotes = [f"Start{n} {'of a long quote ' * (n * n)}end{n}." for n in range(24)]
    result.subclaims[0].evidence = [samples.quote(f"d{n}", "supports", text) for n, text in enumerate(quotes)]
    pages = [[line for line in page if line][:-3] for page in pages_of(result)]
    body = " ".join(" ".join(line for page in pages for line in page).split())
    assert all(quote in body for quote in quotes)
    assert body.count("x") == 2 * 400
    assert len(pages) > 8
    for page in pages:
        assert not page[-1].startswith(("✓ Supports", "[", "“Start", "References", "About this check")), page[
            -1
        ]
        assert "end" not in page[0] or page[0].startswith("“")
    for page in opened(result):
        text = page.get_textpage()
        assert max(text.get_rect(index)[2] for index in range(text.count_rects())) <= LEFT + WIDTH + 1
