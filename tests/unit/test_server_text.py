"""What a server says: it may repeat the key, miscount its tokens, and tell which model it serves."""

import asyncio
import json
import logging
import socket
import time
import traceback
from urllib.parse import quote

import pytest

from mineru_spark import EngineError, Options, UsageError
from mineru_spark.engine.chat import parse_reply
from mineru_spark.engine.client import chat_client, remote_endpoint
from mineru_spark.engine.client.remote_endpoint import served_identity
from tests.support.pdfs import marked_pdf
from tests.support.running import parse_file
from tests.support.server import Handler, doctags

KEY = "sk-Zq81xv/w9+Kd7Lm2Pn4Rt6"


def completion(content=None, reason="stop", usage=None):
    choice = {"message": {"content": content or doctags("Text.")}, "finish_reason": reason}
    return json.dumps({"choices": [choice], "usage": usage})


def http(body, status=200):
    return f"HTTP/1.0 {status} Said\r\n\r\n{body}"


@pytest.fixture
def say(monkeypatch):
    """Makes the server answer every request of a method with these very bytes."""
    monkeypatch.setattr(chat_client, "FIRST_BACKOFF_SECONDS", 0.001)

    def script(method, raw):
        def answer(handler):
            handler.rfile.read(int(handler.headers.get("Content-Length", 0)))
            handler.wfile.write(raw.encode())

        monkeypatch.setattr(Handler, f"do_{method}", answer)

    return script


ECHOES = {
    "no completion": ("POST", http(f"You sent {KEY}")),
    "across the cut": ("POST", http("." * 188 + KEY)),
    "across an error's cut": ("POST", http("." * 488 + KEY, 500)),
    "escaped": ("POST", http(json.dumps(KEY).replace("/", r"\/").replace("+", r"\u002B") + quote(KEY, safe=""), 400)),
    "finish_reason": ("POST", http(completion(reason=KEY))),
    "the content": ("POST", http(completion(KEY))),
    "inside the content": ("POST", http(completion(doctags(f"Your key is {KEY}.")))),
    "status line": ("POST", f"{KEY}\r\n\r\n"),
    "overlong header": ("POST", f"HTTP/1.0 200 OK\r\nEcho: {'.' * 88}{KEY}{'.' * 9000}\r\n\r\n"),
    "unfinished headers": ("POST", f"HTTP/1.1 200 OK\r\nEcho: {KEY}\r\nMore: "),
    "model list": ("GET", http(json.dumps({"data": [{"id": KEY}, {"id": "other"}]}))),
}


@pytest.mark.parametrize("echo", ECHOES)
def test_an_echoed_key_reaches_no_row_error_or_log(model, say, caplog, echo):
    say(*ECHOES[echo])
    with caplog.at_level(logging.DEBUG, "mineru_spark"):
        try:
            told = repr(parse_file(marked_pdf(1, 1), **model, api_key=KEY))
        except EngineError as error:
            told = "".join(traceback.format_exception(error))
    assert KEY[:8] not in told + caplog.text


def test_what_mineru_4_quotes_from_its_server_has_no_key(server, tmp_path):
    # It stands in for an engine that dies as it starts, with the server's words as its last.
    python = tmp_path / "python"
    python.write_text('#!/bin/sh\necho "The server said: $MINERU_VL_API_KEY"\nexit 1\n')
    python.chmod(0o755)
    options = {"pipeline": "v4-advanced-shared", "model": str(tmp_path), "engine_python": str(python)}
    with pytest.raises(EngineError, match=r"The server said: \*\*\*"):
        parse_file(marked_pdf(1, 1), **options, server_url=server.url, api_key=KEY)


def test_a_short_key_is_left_in_a_documents_words_but_not_in_an_echo():
    assert parse_reply(completion("The tank is EMPTY."), "EMPTY").text == "The tank is EMPTY."
    assert parse_reply(completion("Bearer s3cret"), "s3cret").text == "Bearer ***"
    with pytest.raises(ValueError, match=r"'Got \*\*\*'"):
        parse_reply("Got s3cret", "s3cret")


@pytest.mark.parametrize("url", ["http://:SECRET@127.0.0.1", "http://SECRET@127.0.0.1", "http://127.0.0.1?key=SECRET"])
def test_a_url_with_a_secret_is_refused_and_not_repeated(url):
    with pytest.raises(UsageError, match="use api_key") as raised:
        Options.of({"server_url": url})
    assert "SECRET" not in str(raised.value)


@pytest.mark.parametrize("count", [2**31, 2**31 - 1, 10**30, -1, float("inf"), float("nan"), "many", [1]], ids=str)
def test_an_absurd_token_count_is_zero_and_the_answer_is_kept(model, say, count):
    say("POST", http(completion(usage={"prompt_tokens": count, "completion_tokens": 3})))
    page = parse_file(marked_pdf(1, 1), **model).pages[0]
    assert (page.status, page.prompt_tokens, page.completion_tokens) == ("ok", 0, 3)


@pytest.mark.parametrize(
    ("cards", "identity"),
    [
        ([{"id": "ocr", "root": "ocr", "created": 1}], "ocr"),
        ([{"id": "qwen"}, {"id": "docling", "root": "/models/v2"}], "docling (/models/v2)"),
        ([{"id": "ocr", "root": KEY}], "ocr (***)"),
        ([{"id": "one"}, {"id": "two"}], None),
        ("nonsense", None),
    ],
)
def test_the_identity_of_what_is_served_also_inside_a_running_loop(model, say, cards, identity):
    say("GET", http(json.dumps({"data": cards})))

    async def notebook_cell():
        return served_identity(Options.of({**model, "api_key": KEY}))

    assert asyncio.run(notebook_cell()) == identity


def test_a_silent_or_refusing_server_has_no_identity(server, model, monkeypatch):
    monkeypatch.setattr(remote_endpoint, "IDENTITY_SECONDS", 1)
    with socket.create_server(("127.0.0.1", 0)) as silent:
        url, started = f"http://127.0.0.1:{silent.getsockname()[1]}", time.monotonic()
        assert served_identity(Options.of({**model, "server_url": [url, server.url]})) == "scripted"
        assert time.monotonic() - started < 4
    server.key = "s3cret"
    assert served_identity(Options.of(model)) is None
