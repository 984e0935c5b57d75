"""Whatever a node returns can be stored, and whatever is stored comes back the same."""

import json

import bson
import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from medverdict.domain.errors import BadInputError
from medverdict.domain.run_requests import parse_run_request, restore_request
from medverdict.runs.archive import request_hash
from medverdict.store.bson_codec import from_bson, to_bson
from medverdict.store.outputs import loggable
from medverdict_app.api.limits import read_json
from tests.properties.seeded import seeded

KEYS = st.text("%.$\x002E4aé", max_size=6) | st.text(max_size=6)
PLAIN = (
    st.none()
    | st.booleans()
    | st.integers(-(2**63), 2**63 - 1)
    | st.floats(allow_nan=False, allow_infinity=False)
    | st.text()
)
JSON = st.recursive(
    PLAIN, lambda inner: st.lists(inner, max_size=4) | st.dictionaries(KEYS, inner, max_size=4), max_leaves=20
)
ANY_TEXT = st.text(st.characters(exclude_categories=()), max_size=20)
AWKWARD = st.one_of(
    st.integers(-(10**400), 10**400),
    st.floats(),
    ANY_TEXT,
    st.binary(max_size=5),
    st.datetimes(),
    st.decimals(),
    st.floats(width=32).map(np.float32),
    st.integers(0, 2**64 - 1).map(np.uint64),
    st.lists(st.floats(), max_size=30).map(np.array),
)
OUTPUTS = st.recursive(
    AWKWARD,
    lambda inner: (
        st.lists(inner, max_size=4)
        | st.tuples(inner, inner)
        | st.dictionaries(KEYS | ANY_TEXT | st.integers(), inner, max_size=4)
    ),
    max_leaves=15,
)


def through_bson(value):
    return from_bson(bson.decode(bson.encode(to_bson({"value": value}), check_keys=True)))["value"]


@seeded(150)
@given(JSON)
def test_json_survives_bson_and_the_limits_on_a_body(value):
    assert through_bson(value) == value == read_json(json.dumps(value).encode(), "The body")


@seeded(150)
@given(OUTPUTS)
def test_any_output_is_the_same_in_both_stores(output):
    safe = loggable(output)
    assert (
        through_bson(safe)
        == safe
        == json.loads(json.dumps(safe, allow_nan=False, ensure_ascii=False).encode())
    )


WORDS = st.text(st.sampled_from("aé μ😀e\u0301\ufeff\n.") | st.characters(), max_size=12)
DOCUMENTS = st.fixed_dictionaries(
    {"text": WORDS},
    optional={
        "id": WORDS | st.integers(),
        "title": WORDS,
        "year": st.integers() | WORDS,
        "doi": WORDS,
        "pmid": WORDS,
        "url": WORDS,
        "mesh": st.lists(WORDS, max_size=2),
    },
)
OPTIONS = st.fixed_dictionaries(
    {}, optional={"published_before": st.dates().map(str), "exclude_documents": st.lists(WORDS, max_size=2)}
)


@seeded(150)
@given(
    st.sampled_from(["claim", "article"]),
    WORDS,
    st.none() | st.lists(WORDS | DOCUMENTS, min_size=1, max_size=3),
    OPTIONS,
)
def test_a_run_that_starts_over_gets_the_request_that_was_accepted(subject, text, evidence, options):
    try:
        request = parse_run_request({subject: f"{text}A", "evidence": evidence, "options": options})
    except BadInputError:
        return
    restored = restore_request(through_bson(request.model_dump(mode="json")))
    assert (restored, request_hash(restored)) == (request, request_hash(request))
