"""Hosted APIs, simulated by a scripted server that gives the errors which their users have published."""

import json

import pytest

from mineru_spark import EngineError
from mineru_spark.core.errors import TRANSIENT_CODES, InputError
from mineru_spark.engine.chat import parse_reply
from tests.support.pdfs import marked_pdf
from tests.support.running import codes_of, parse_file
from tests.support.server import Cut, Status, mark_of

NO_MAX_TOKENS = "Unsupported parameter: 'max_tokens' is not supported with this model. Use 'max_completion_tokens'."
NO_TEMPERATURE = "Unsupported value: 'temperature' does not support 0 with this model."
ALL_THOUGHT = "Could not finish the message because max_tokens or model output limit was reached."


def error(status, message, code=None):
    return Status(status, body=json.dumps({"error": {"message": message, "code": code}}))


def reasoning_model(request):
    if "max_tokens" in request.body:
        return error(400, NO_MAX_TOKENS, "unsupported_parameter")
    if "temperature" in request.body:
        return error(400, NO_TEMPERATURE, "unsupported_value")
    if request.body.get("max_completion_tokens") == 1:
        return error(400, ALL_THOUGHT)
    return mark_of(request.image)


@pytest.fixture
def hosted(server):
    return {"pipeline": "markdown", "server_url": server.url}


def test_a_reasoning_model_is_asked_without_the_fields_that_it_refuses(server, hosted):
    server.answer = reasoning_model
    parsed = parse_file(marked_pdf(1, 30), **hosted, max_tokens=900)
    assert parsed.status == "ok" and "Document 1 page 29" in parsed.markdown
    assert server.requests[-1].body["max_completion_tokens"] == 900
    # Only the eight pages that are under way at first can be refused, twice each.
    assert len(server.requests) <= 30 + 2 * 8


def test_a_bad_page_costs_only_itself_with_a_reasoning_model(server, hosted):
    bad = error(400, "Unsupported image.")
    server.answer = lambda request: bad if mark_of(request.image).endswith(" 1") else reasoning_model(request)
    assert codes_of(parse_file(marked_pdf(1, 2), **hosted)) == [None, "request_failed"]


def test_a_field_that_is_refused_though_it_was_not_sent_ends_the_tries(server, hosted):
    server.answer = lambda _: error(400, NO_TEMPERATURE)
    with pytest.raises(EngineError, match="fails every request"):
        parse_file(marked_pdf(1, 1), **hosted)


def test_content_in_parts_is_joined_without_the_thoughts(server, hosted):
    thought = {"type": "reasoning", "text": "Let me look."}
    server.answer = lambda _: [thought, {"type": "text", "text": "Low "}, {"type": "text", "text": "tide."}]
    assert parse_file(marked_pdf(1, 1), **hosted).markdown.strip() == "Low tide."


@pytest.mark.parametrize(
    "refusal",
    [
        Cut(None, "content_filter"),
        Cut("The first words", "content_filter: RECITATION"),
        error(400, "The response was filtered.", "content_filter"),
        error(400, "The image is not allowed.", "content_policy_violation"),
    ],
)
def test_a_filtered_page_has_that_error_and_is_asked_for_once(server, hosted, refusal):
    server.answer = lambda request: refusal if mark_of(request.image).endswith(" 1") else "Text."
    assert codes_of(parse_file(marked_pdf(1, 2), **hosted)) == [None, "content_filter"]
    assert len(server.requests) == 2 and "content_filter" not in TRANSIENT_CODES


def test_a_models_refusal_is_no_empty_page():
    choice = {"message": {"content": None, "refusal": "I cannot help."}, "finish_reason": "stop"}
    with pytest.raises(InputError, match="withheld"):
        parse_reply(json.dumps({"choices": [choice]}))


def test_an_account_without_quota_stops_the_task_at_once(server, hosted):
    server.answer = lambda _: error(429, "You exceeded your current quota.", "insufficient_quota")
    with pytest.raises(EngineError, match="no quota left"):
        parse_file(marked_pdf(1, 1), **hosted, request_timeout=2)
    assert len(server.requests) == 1
