"""Offsets count code points, and point at the text that they claim to, through the real graphs."""

from hypothesis import given
from hypothesis import strategies as st

from medverdict.domain.run_requests import parse_run_request
from medverdict.runs.loop import wait_for
from tests.articles.conftest import checker, judge, library  # noqa: F401
from tests.properties.seeded import seeded

SENTENCES = [
    "Tavorex reduces pain.",
    "Tavorex 50 μg does not lower TNF-α by 0.75 vs. placebo.",
    "Thanks for asking!",
]
BETWEEN = [
    " ",
    "\n",
    "\r\n",
    "\n\n",
    "\n- ",
    "\n# ",
    "**",
    "😀",
    "𝛼",
    "e\u0301",
    "\u2009",
    "\u200b",
    "[1]",
    "&amp;",
    " | ",
]
TEXTS = st.lists(st.sampled_from(SENTENCES) | st.sampled_from(BETWEEN), max_size=9).map("".join)


def check(checker, **request):  # noqa: F811
    return wait_for(checker.runs.check(parse_run_request(request)))


@seeded(25)
@given(before=TEXTS, after=TEXTS)
def test_a_quote_is_its_passage_at_its_offsets(checker, before, after):  # noqa: F811
    text = f"{before}\n\nTavorex reduced pain.\n\n{after}"
    (part,) = check(checker, claim="Tavorex reduces pain.", evidence=text).subclaims
    assert part.evidence
    for quote in part.evidence:
        assert (quote.passage[quote.start : quote.end], quote.passage in text) == (quote.quote, True)


@seeded(25)
@given(before=TEXTS, after=TEXTS)
def test_every_letter_of_an_article_lies_in_a_claim_or_is_listed_as_skipped(checker, before, after):  # noqa: F811
    text = f"{before}\n\nTavorex reduces fever.\n\n{after}"
    article = check(checker, article=text, options={"stop_after": "decomposition"})
    assert (article.status, article.text) == ("completed", text)
    assert all(text[entry.start : entry.end] == entry.text for entry in article.skipped)
    (fever,) = [claim for claim in article.claims if "fever" in claim.claim]
    assert "Tavorex reduces fever" in text[fever.start : fever.end]
    places = [*article.skipped, *(place for claim in article.claims for place in claim.occurrences)]
    covered = {at for place in places for at in range(place.start, place.end)}
    assert covered <= set(range(len(text)))
    assert [character for at, character in enumerate(text) if character.isalpha() and at not in covered] == []
