"""Servers at a URL that misbehave."""

import json
import math
import socket
import time
from email.utils import formatdate

import pytest
from hypothesis import given
from hypothesis import strategies as st

from mineru_spark import EngineError
from mineru_spark.engine.backends import mineru4
from mineru_spark.engine.chat import parse_reply
from mineru_spark.engine.client import chat_client as client
from mineru_spark.engine.client import remote_endpoint
from tests.support.pdfs import marked_markdown, marked_pdf
from tests.support.running import codes_of, parse_file
from tests.support.server import Status, granite, mark_of, serving


@pytest.fixture
def closed_url(monkeypatch):
    """A port of ours on which nothing listens. An earlier test's server may have had it."""
    monkeypatch.setattr(remote_endpoint, "_reached", set())
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        yield f"http://127.0.0.1:{held.getsockname()[1]}"


@pytest.fixture(autouse=True)
def short_backoff(monkeypatch):
    monkeypatch.setattr(client, "FIRST_BACKOFF_SECONDS", 0.02)


def test_key_and_served_name_reach_the_server(server, model):
    server.key, server.models = "s3cret", ["other", "ours"]
    assert parse_file(marked_pdf(1, 1), **model, api_key="s3cret", served_model_name="ours").status == "ok"
    assert server.requests[0].body["model"] == "ours"


@pytest.mark.parametrize(
    ("options", "path", "message"),
    [
        ({"api_key": "wrong-key"}, "", "refused the API key"),
        ({"api_key": "s3cret"}, "/elsewhere", "no such path"),
        ({"api_key": "s3cret", "served_model_name": "absent"}, "", "served_model_name"),
    ],
)
def test_a_wrong_setup_stops_the_task_and_names_the_cause(server, options, path, message):
    server.key = "s3cret"
    with pytest.raises(EngineError, match=message) as raised:
        parse_file(marked_pdf(1, 2), pipeline="granite-docling", server_url=server.url + path, **options)
    assert options["api_key"] not in str(raised.value)


@pytest.mark.parametrize("as_date", [False, True])
def test_retry_after_is_honoured(server, model, as_date):
    times = []

    def answer(request):
        times.append(time.monotonic())
        when = formatdate(time.time() + 2.1, usegmt=True) if as_date else "1"
        return Status(429, {"Retry-After": when}) if len(times) == 1 else granite(request)

    server.answer = answer
    assert parse_file(marked_pdf(1, 1), **model).status == "ok"
    assert times[1] - times[0] >= 1


def test_a_bad_request_costs_a_page_but_a_bad_server_costs_the_task(server, model):
    server.answer = lambda request: Status(500) if mark_of(request.image).endswith(" 1") else granite(request)
    assert codes_of(parse_file(marked_pdf(1, 2), **model)) == [None, "request_failed"]
    server.answer = lambda request: Status(500)
    with pytest.raises(EngineError, match="fails every request"):
        parse_file(marked_pdf(1, 2), **model)


def test_the_other_server_takes_the_load(server):
    with serving(lambda request: Status(503)) as broken:
        parsed = parse_file(marked_pdf(1, 6), pipeline="granite-docling", server_url=[broken.url, server.url])
        assert parsed.markdown == marked_markdown(1, 6) and broken.requests


def test_the_other_server_takes_the_load_of_one_that_is_down(server, closed_url):
    parsed = parse_file(marked_pdf(1, 6), pipeline="granite-docling", server_url=[closed_url, server.url])
    assert parsed.markdown == marked_markdown(1, 6)


def test_a_url_where_nothing_listens_stops_the_task(closed_url):
    with pytest.raises(EngineError, match=r"No answer from.*Check server_url"):
        parse_file(marked_pdf(1, 2), pipeline="granite-docling", server_url=closed_url)


def test_a_busy_server_is_waited_for_longer_than_a_broken_one(server, model, monkeypatch):
    monkeypatch.setattr(client, "MAX_BACKOFF_SECONDS", 0.02)
    server.answer = lambda request: Status(429) if len(server.requests) <= 3 * client.ATTEMPTS else granite(request)
    assert parse_file(marked_pdf(1, 1), **model).markdown == marked_markdown(1, 1)


@pytest.mark.parametrize("name", [None, "scripted"])
def test_a_server_that_is_loading_is_waited_for_and_the_log_says_so(server, model, monkeypatch, caplog, name):
    monkeypatch.setattr(client, "MAX_BACKOFF_SECONDS", 0.02)
    parse_file(marked_pdf(1, 1), mode="text")  # so that the wait is not spent on starting PDFium
    server.loads_until = time.monotonic() + 1.5
    assert parse_file(marked_pdf(1, 3), **model, served_model_name=name).markdown == marked_markdown(1, 3)
    assert caplog.text.count("Waiting for up to 1800 s (engine_start_timeout)") == 1


def test_a_server_that_never_loads_stops_the_task_at_the_stated_time(server, model):
    server.loads_until, started = math.inf, time.monotonic()
    with pytest.raises(EngineError, match=r"not ready within engine_start_timeout \(1 s\).*503"):
        parse_file(marked_pdf(1, 2), **model, engine_start_timeout=1)
    assert time.monotonic() - started > 1


def test_a_503_for_one_page_alone_is_not_waited_for(server, model):
    server.answer = lambda request: Status(503) if mark_of(request.image).endswith(" 1") else granite(request)
    assert codes_of(parse_file(marked_pdf(1, 2), **model, engine_start_timeout=20)) == [None, "request_failed"]


def test_mineru_4_waits_for_its_server_to_load(server, monkeypatch):
    monkeypatch.setattr(mineru4, "_POLL_SECONDS", 0.02)
    server.key, server.loads_until = "s3cret", time.monotonic() + 0.3
    mineru4.wait_while_loading(server.url, "s3cret")
    assert time.monotonic() > server.loads_until


def test_a_silent_server_is_asked_again(server, model):
    server.answer = lambda request: time.sleep(3 * (len(server.requests) == 1)) or granite(request)
    assert parse_file(marked_pdf(1, 1), **model, request_timeout=1).markdown == marked_markdown(1, 1)
    assert len(server.requests) > 1


KEYS = st.sampled_from(["choices", "message", "content", "finish_reason", "usage", "prompt_tokens", "type", "text"])
VALUES = st.none() | st.floats() | st.sampled_from(["stop", "length", "text"]) | st.text(max_size=4)
JSON = st.recursive(VALUES, lambda inner: st.lists(inner, max_size=2) | st.dictionaries(KEYS, inner, max_size=3))


@given(content=JSON, reason=VALUES, tokens=JSON, other=st.text() | JSON.map(json.dumps))
def test_any_body_is_a_reply_or_is_refused(content, reason, tokens, other):
    choice = {"message": {"content": content}, "finish_reason": reason}
    for body in (json.dumps({"choices": [choice], "usage": {"prompt_tokens": tokens}}), other):
        try:
            assert isinstance(parse_reply(body).text, str)
        except ValueError as error:
            assert "The answer" in str(error)


@pytest.mark.parametrize(
    ("given", "api"), [("/team/ocr", "/team/ocr/v1"), ("/proxy/v1/", "/proxy/v1"), ("/v1-openai", "/v1-openai")]
)
def test_a_path_prefix_is_kept_and_the_model_is_found_among_others(server, model, given, api):
    server.api, server.models = api, ["qwen3", "Granite-Docling", "mineru2.5"]
    assert parse_file(marked_pdf(1, 1), **model | {"server_url": server.url + given}).status == "ok"
    assert server.requests[0].body["model"] == "Granite-Docling"
