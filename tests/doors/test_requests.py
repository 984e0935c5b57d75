import pytest

from medverdict import BadInputError, Document
from medverdict.domain.requests import CheckRequest, parse_request

CLAIM = "Aspirin prevents stroke."


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"claim": " \n"}, "claim is empty"),
        ({"claim": "?!… \u200b"}, "no words"),
        ({"claim": "a" * 2001}, "2,001 characters"),
        ({"claim": "a \ud800"}, "U.D800"),
        ({"claim": "a\x00b"}, "NUL"),
        ({"claim": None}, "`claim` is missing"),
        ({"claim": 5}, "`claim`.*string"),
        ({"evidense": "x"}, "Unknown field `evidense`"),
        ({"article": "x"}, "Only claims"),
        ({"claim": None, "url": "x"}, "Only claims"),
        *(({"evidence": empty}, "evidence is empty") for empty in ("", " ", [], {})),
        ({"evidence": 5}, "must be a string, or a list"),
        ({"evidence": ["x", " "]}, "item 2 is empty"),
        ({"evidence": [None]}, "item 1 is neither"),
        ({"evidence": [{"id": "a"}]}, "item 1: The field `text` is missing"),
        ({"evidence": [{"text": "x", "year": "soon"}]}, "item 1: `year`"),
        ({"evidence": [{"text": "x", "title": "\udc80"}]}, "item 1"),
        ({"evidence": [{"id": 1, "text": "x"}, {"id": "1", "text": "y"}]}, "have the id '1'"),
        ({"options": {"sources": []}}, "options.sources"),
        ({"options": {"published_before": 2020}}, "YYYY-MM-DD"),
        ({"options": {"published_before": "2020-01-01", "published_after": "2021-01-01"}}, "No day lies"),
    ],
)
def test_bad_input_names_its_cause(fields, message):
    with pytest.raises(BadInputError, match=message) as caught:
        parse_request({"claim": CLAIM, **fields})
    assert len(str(caught.value).encode()) < 200


def test_the_limit_counts_characters_not_bytes():
    assert len(parse_request({"claim": "μ" * 2000}).claim) == 2000


def test_accents_are_composed():
    assert (
        parse_request({"claim": "Me\u0301nie\u0300re's disease is rare."}).claim
        == "Ménière's disease is rare."
    )


def test_evidence_comes_in_many_shapes():
    evidence = [
        "Plain.",
        {"id": "d1", "text": "Named."},
        {"doc_id": 0, "abstract": ["One.", "Two."]},
        {"_id": "b", "text": "BEIR."},
        Document(id="o", text="Object."),
        {"text": "Unnamed."},
        "Plain.",
        {"id": "d1", "text": "Named."},
    ]
    request = parse_request({"claim": CLAIM, "evidence": evidence})
    assert [document.id for document in request.evidence] == ["d1'", "d1", "0", "b", "o", "d6"]
    assert request.evidence[2].text == "One. Two."
    assert CheckRequest.model_validate_json(request.model_dump_json()) == request
    assert parse_request({"claim": CLAIM, "evidence": "Text."}).evidence == [Document(id="d1", text="Text.")]


def test_a_null_field_is_absent():
    request = parse_request({"claim": CLAIM, "evidence": None, "options": None, "article": None})
    assert request == CheckRequest(claim=CLAIM)
