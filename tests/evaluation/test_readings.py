import pytest

from medverdict.domain.results import Evidence, Result, SubClaimResult
from medverdict.evaluation.readings import ranked_documents, read_documents, sentence_indices

SENTENCES = ["We gave drug A vs.", "placebo to 40 adults.", "Pain fell. Sleep improved greatly.", "No harm."]
TEXT = " ".join(SENTENCES)


def quote(text, passage=TEXT, stance="supports", probability=0.9, start=None):
    start = passage.index(text) if start is None else start
    fields = {"start": start, "end": start + len(text), "stance": stance, "probability": probability}
    return Evidence(document="d", passage=passage, quote=text, **fields)


def result(logic, *quotes):
    parts = [SubClaimResult(id=f"s{n}", text="x", evidence=found) for n, found in enumerate(quotes, 1)]
    return Result(id="r", status="completed", claim="x", logic=logic, subclaims=parts)


@pytest.mark.parametrize(
    ("found", "indices"),
    [
        (quote("No harm."), [3]),
        (quote("We gave drug A vs. placebo to 40 adults."), [0, 1]),
        (quote("Pain fell."), [2]),
        (quote("greatly. No harm."), [3]),
        (quote("Pain fell.", passage="Another passage. Pain fell."), [2]),
        (quote("We gave drug A vs. No harm.", passage="We gave drug A vs. No harm."), [0, 3]),
        (quote("Drug A for pain", passage="Drug A for pain"), []),
    ],
)
def test_quotes_map_to_the_publishers_sentences(found, indices):
    assert sentence_indices(found, SENTENCES) == indices


def test_a_repeated_sentence_is_told_apart_by_its_offset():
    sentences = ["No harm.", "Pain fell.", "No harm."]
    assert sentence_indices(quote("No harm.", " ".join(sentences), start=20), sentences) == [2]


@pytest.mark.parametrize(
    ("logic", "label"),
    [
        ("s1", "supported"),
        ({"not": "s1"}, "refuted"),
        ({"not": {"not": "s1"}}, "supported"),
        ({"and": ["s1", "s2"]}, "supported"),
        ({"and": [{"not": "s1"}, "s2"]}, "refuted"),
        ({"not": {"and": ["s1", "s2"]}}, "refuted"),
    ],
)
def test_a_not_flips_the_stance(logic, label):
    readings = read_documents(result(logic, [quote("No harm.")], []), {"d": SENTENCES})
    assert readings == {"d": (label, [3])}


def test_a_document_on_two_parts_is_read_by_the_logic_with_its_best_sentence_first():
    quotes = [quote("Pain fell.", stance="refutes", probability=0.6)], [quote("No harm.")]
    assert read_documents(result({"and": ["s1", "s2"]}, *quotes), {"d": SENTENCES}) == {
        "d": ("refuted", [3, 2])
    }
    assert read_documents(result({"or": ["s1", "s2"]}, *quotes), {"d": SENTENCES})["d"].label == "supported"


def test_neutral_documents_are_no_prediction():
    assert read_documents(result("s1", [quote("No harm.", stance="neutral")]), {"d": SENTENCES}) == {}


def test_parts_take_turns_in_the_ranking():
    found = result("s1", [], [])
    found.subclaims[0].retrieved, found.subclaims[1].retrieved = ["a", "b", "c"], ["d", "a"]
    assert ranked_documents(found) == ["a", "d", "b", "c"]
