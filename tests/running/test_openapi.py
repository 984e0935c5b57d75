"""Schemathesis on our own description of the API. The pipeline is scripted, so no `url` is ever fetched."""

import pytest
import schemathesis
from hypothesis import given
from hypothesis import strategies as st
from schemathesis import GenerationMode
from schemathesis.checks import not_a_server_error
from schemathesis.specs.openapi.checks import (
    content_type_conformance,
    response_schema_conformance,
    status_code_conformance,
)

from medverdict import Checker
from tests.doors.harness import serving
from tests.properties.seeded import seeded
from tests.running.helpers import CHECK, CLAIM

CHECKS = [not_a_server_error, status_code_conformance, content_type_conformance, response_schema_conformance]


def try_operation(operation, mode, url, run_ids):
    """The statuses of the answers."""
    statuses = set()

    @seeded(12)
    @given(operation.as_strategy(generation_mode=mode), st.sampled_from([*run_ids, None]))
    def try_case(case, run_id):
        if run_id and "run_id" in (case.path_parameters or {}):
            case.path_parameters["run_id"] = run_id
        statuses.add(case.call_and_validate(base_url=url, checks=CHECKS).status_code)

    try_case()
    return statuses


def can_be_wrong(operation):
    return bool(len(operation.body) or len(operation.query) or len(operation.headers))


@pytest.mark.usefixtures("scripted")
@pytest.mark.parametrize("mode", list(GenerationMode))
def test_no_request_gives_a_server_error_or_an_undescribed_answer(mode):
    with serving(Checker(offline=True)) as client:
        schema = schemathesis.openapi.from_dict(client.get("/openapi.json").json())
        operations = [operation.ok() for operation in schema.get_all_operations()]
        assert len(operations) >= 16
        # Else nearly every request would name no run, and end in a 404.
        known = [client.post(CHECK, json=body).json()["id"] for body in (CLAIM, {"article": "It works."})]
        statuses = set()
        for operation in sorted(operations, key=lambda operation: operation.method.lower() == "delete"):
            if mode is GenerationMode.POSITIVE or can_be_wrong(operation):
                statuses |= try_operation(operation, mode, str(client.base_url), known)
    assert statuses >= ({200, 202, 404} if mode is GenerationMode.POSITIVE else {422})
