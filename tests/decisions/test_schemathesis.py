"""Schemathesis against the real application. SAYSO_TEST_EXAMPLES=100 makes it a long run, with a new seed each time."""

import os
from contextlib import closing
from copy import deepcopy

import schemathesis
from django.core.handlers.wsgi import WSGIHandler
from django.core.signals import request_finished, request_started
from django.db import close_old_connections, transaction
from django.test import Client
from hypothesis import HealthCheck, Phase, given, settings
from hypothesis import strategies as st
from schemathesis import GenerationMode
from schemathesis.checks import not_a_server_error
from schemathesis.specs.openapi import checks

from decisions.api.openapi import document
from tests.inbox import scenes

LONG_RUN = int(os.environ.get("SAYSO_TEST_EXAMPLES", 0))
HANDLER = WSGIHandler()
CHECKS = [
    not_a_server_error,
    checks.status_code_conformance,
    checks.content_type_conformance,
    checks.response_headers_conformance,
    checks.response_schema_conformance,
]
# The state in which each of these can succeed. Any other operation gets a decision that waits for a person.
WORKS_ON = {
    "supply_evidence": "needs_evidence",
    "claim": "ready",
    "report": "executing",
    "collect_records": "read",
    "read_records": "read",
}
STATES = list(scenes.SCENES) if LONG_RUN else ["reported", "awaiting_human", "needs_evidence", "ready", "executing"]


def application(environ, start_response):
    """As with Django's own test client, the connection that holds the test's transaction stays open."""
    signals = (request_started, request_finished)
    for signal in signals:
        signal.disconnect(close_old_connections)
    with closing(HANDLER(environ, start_response)) as response:
        body = list(response)
    for signal in signals:
        signal.connect(close_old_connections)
    return body


def send(case, token):
    with transaction.atomic():
        response = case.call(headers={"Authorization": f"Bearer {token}"})
        transaction.set_rollback(True)
    case.validate_response(response, checks=CHECKS)
    return response.status_code


def about(decision, case):
    """Chance alone would never get past a 404, an unknown action or person, or an old digest."""
    path, body = dict(case.path_parameters or {}), case.body
    if "decision_id" in path:
        path["decision_id"] = str(decision.id)
    if isinstance(body, dict):
        body = deepcopy(body)
        batch = body["proposals"] if isinstance(body.get("proposals"), list) else []
        for part in (each for each in (body, *batch) if isinstance(each, dict)):
            part |= {name: getattr(decision, name) for name in ("action", "digest") if name in part}
            if part.get("params") is not None and "title" not in part:
                part["params"] = decision.params
        if "person" in body:
            body |= {"person": "employee@acme.test"} | {name: None for name in ("retracts", "cursor") if name in body}
    same = {"headers": case.headers, "query": case.query, "media_type": case.media_type}
    return case.operation.Case(path_parameters=path, body=body, **same)


def statuses_from_fuzzing(operation, mode, tokens, fitting, decisions):
    statuses = set()

    @settings(
        max_examples=LONG_RUN or 5,
        derandomize=not LONG_RUN,
        database=None,
        deadline=None,
        phases=[Phase.generate],
        suppress_health_check=list(HealthCheck),
    )
    @given(case=operation.as_strategy(mode), other=st.sampled_from(decisions))
    def fuzz(case, other):
        for variant in (case, about(fitting, case), about(other, case)):
            statuses.update(send(variant, token) for token in tokens)

    fuzz()
    return statuses


def test_no_request_gets_a_500_or_a_reply_that_breaks_the_document(desk):
    desk.file["agents"][0]["charter"] += ["memory.annotate", "data.read.facts"]
    desk.apply()
    decisions = {"read": desk.answer(scenes.read_for_another_purpose(desk))}
    decisions |= {name: scenes.SCENES[name](desk) for name in STATES}
    tokens = [desk.token("bot"), desk.token("owner")]

    for found in schemathesis.openapi.from_wsgi("/api/v1/schema", application).get_all_operations():
        operation = found.ok()
        name = operation.definition.raw["operationId"]
        fitting = decisions[WORKS_ON.get(name, "awaiting_human")]
        valid, _ = (
            statuses_from_fuzzing(operation, mode, tokens, fitting, list(decisions.values()))
            for mode in (GenerationMode.POSITIVE, GenerationMode.NEGATIVE)
        )

        assert min(valid) < 300, f"{name} was only ever refused, so little of it was tried"


def test_a_query_with_too_many_fields_is_refused(desk):
    assert desk.call("bot", "GET", "/decisions?" + "limit=1&" * 2_000).status_code == 400


def test_the_document_is_true_of_what_schemathesis_cannot_reach(desk):
    desk.change_gate(capacity=1)
    desk.refund()
    tag = {"action": "order.tag", "params": {}, "intent": "Tag."}
    replies = {
        401: Client().post("/api/v1/decisions"),
        405: desk.call("bot", "OPTIONS", "/decisions"),
        413: desk.call("bot", "POST", "/decisions", b" " * 2**21, "k"),
        429: desk.call("bot", "POST", "/decisions", tag, "k"),
    }

    for status, reply in replies.items():
        promised = document()["paths"]["/api/v1/decisions"]["post"]["responses"][str(status)]
        assert (reply.status_code, [reply["Content-Type"]]) == (status, list(promised["content"]))
        assert all(header in reply for header in promised.get("headers", ()))
    assert replies[405]["Allow"] == "GET, HEAD, POST"
