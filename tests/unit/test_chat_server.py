"""A bad request to our own chat server is a 400, and never the engine's end."""

import json
import socket

import pytest
import torch

from mineru_spark.engine.backends.chat_server import ChatServer, Completion
from mineru_spark.engine.backends.transformers.sampling import Answer


@pytest.mark.parametrize(
    "fields",
    [
        {"top_k": -2},
        {"top_k": 1.5},
        {"temperature": "hot"},
        {"temperature": float("nan")},
        {"max_tokens": 0},
        {"seed": 2**70},
        {"vllm_xargs": {"no_repeat_ngram_size": "3"}},
        {"vllm_xargs": 3},
        {"repetition_detection": {"min_count": 0, "min_pattern_size": 1, "max_pattern_size": 2}},
        {"repetition_detection": {"min_count": 2}},
        {"messages": [None]},
    ],
    ids=str,
)
def test_a_bad_field_is_refused_before_the_engine_sees_it(tmp_path_factory, fields):
    path = tmp_path_factory.mktemp("s") / "s"
    body = json.dumps({"messages": [{"role": "user", "content": "Read."}], **fields}).encode()
    with ChatServer(path) as server, socket.socket(socket.AF_UNIX) as client:
        client.settimeout(30)
        client.connect(str(path))
        client.sendall(b"POST /v1/chat/completions HTTP/1.1\r\nContent-Length: %d\r\n\r\n%b" % (len(body), body))
        server.handle_request()
        assert client.recv(12) == b"HTTP/1.1 400" and server.waiting.empty()


@pytest.mark.parametrize("top_k", [-1, 0, 10**6])
def test_a_top_k_beyond_the_vocabulary_means_all(top_k):
    scores = torch.zeros(5)
    Answer(Completion({"temperature": 1.0, "top_k": top_k}, [], []), 1, 10).adjust(scores)
    assert len(set(scores.tolist())) == 5 and scores.isfinite().all()
