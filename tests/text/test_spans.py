import math

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from medverdict.text.abbreviations import find_abbreviations, spell_out
from medverdict.text.chunks import chunk_text
from medverdict.text.quantities import find_quantities
from medverdict.text.sentences import split_sentences

PIECES = [
    "Word",
    "word",
    " ",
    " ",
    ". ",
    "\n",
    "\r\n",
    "😀",
    "0.5",
    "10",
    " mg",
    "%",
    " to ",
    "half",
    "(",
    ")",
    "e.g. ",
    "\u2009",
]
TEXTS = st.lists(st.sampled_from(PIECES) | st.text(max_size=3), max_size=60).map("".join)
seeded = settings(derandomize=True, deadline=None, max_examples=200, database=None)


@pytest.mark.parametrize(
    ("text", "sentences"),
    [
        ("A vs. B, e.g. in Fig. 2, was 0.75. p53 rose.", ["A vs. B, e.g. in Fig. 2, was 0.75.", "p53 rose."]),
        ("It fell, P < 0.001. At last it rose.", ["It fell, P < 0.001.", "At last it rose."]),
        ("Lowers pain\nRaises mood", ["Lowers pain", "Raises mood"]),
        ("It did not\nreduce pain. Fine.", ["It did not\nreduce pain.", "Fine."]),
    ],
)
def test_sentences(text, sentences):
    assert [span.text for span in split_sentences(text)] == sentences


@seeded
@given(TEXTS)
def test_sentences_and_quantities_lie_at_their_offsets_and_no_text_is_lost(text):
    spans = split_sentences(text)
    assert all(text[span.start : span.end] == span.text for span in [*spans, *find_quantities(text)])
    assert "".join("".join(span.text for span in spans).split()) == "".join(text.split())


@seeded
@given(TEXTS, st.integers(1, 8), st.integers(0, 8))
def test_chunks_are_verbatim_bounded_and_cover_the_text(text, size, overlap):
    chunks = list(chunk_text(text, size, overlap))
    assert all(chunk in text for chunk in chunks)
    assert all(len(chunk.split()) <= size for chunk in chunks)
    assert all(any(span.text.split()[-1] in chunk for chunk in chunks) for span in split_sentences(text))


def test_chunks_overlap_by_whole_sentences():
    chunks = list(chunk_text("One two. Three four. Five six. Seven eight.", 4, 2))
    assert chunks == ["One two. Three four.", "Three four. Five six.", "Five six. Seven eight."]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("0.5 g", [("mass", 500, 500)]),
        ("500 μg or 1,000 IU", [("mass", 0.5, 0.5), ("activity", 1000, 1000)]),
        ("15–20%", [("percent", 15, 20)]),
        ("500 mg to 1 g", [("mass", 500, 1000)]),
        ("more than twenty-five percent", [("percent", 25, math.inf)]),
        ("more than halves it", [("ratio", 0, 0.5)]),
        ("a twelvefold risk", [("ratio", 12, 12)]),
        ("hazard ratio, 0·82; 95% CI 0·7 to 0·9", [("ratio", 0.82, 0.82)]),
        ("1 in 5 million", [("percent", 2e-5, 2e-5)]),
        ("46 chromosomes", [("chromosom", 46, 46)]),
        ("IL-6 levels in type 2 diabetes, COVID-19 cases, a double-blind trial", []),
    ],
)
def test_quantities(text, expected):
    assert [(found.dimension, found.low, found.high) for found in find_quantities(text)] == expected


def test_abbreviations_are_spelled_out_only_where_the_claim_needs_it():
    known = find_abbreviations(
        "We gave beta blockers (BBs) after myocardial infarction (MI) in Spain (2020)."
    )
    assert known == {"BB": "beta blockers", "MI": "myocardial infarction"}
    assert (
        spell_out("BBs cut MI.", known, "Myocardial infarction is rare.")
        == "BBs cut myocardial infarction (MI)."
    )
    assert spell_out("Beta blockers work.", known, "BBs work.") == "Beta blockers (BB) work."
