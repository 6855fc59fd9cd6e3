"""A small OpenAI chat server on a Unix socket, for back ends that bring none.

It is built on http.server, since an engine's environment need not have a web framework.
"""

import base64
import io
import json
import os
import queue
import select
import socketserver
import threading
import traceback
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler
from pathlib import Path
from typing import Any, NoReturn

from PIL import Image

from mineru_spark.engine.spec import SERVED_NAME

_INT64_MAX = 2**63 - 1
# vLLM's limits. A top_k of -1 or 0 means all.
_RANGES = {
    "temperature": (float, 0, 100),
    "top_p": (float, 0, 1),
    "top_k": (int, -1, _INT64_MAX),
    "max_tokens": (int, 1, _INT64_MAX),
    "seed": (int, -_INT64_MAX, _INT64_MAX),
    "presence_penalty": (float, -2, 2),
    "frequency_penalty": (float, -2, 2),
    "repetition_penalty": (float, 0, 100),
}
_LOOP_RANGES = dict.fromkeys(["min_count", "min_pattern_size", "max_pattern_size"], (int, 1, _INT64_MAX))


@dataclass
class Completion:
    """A request, from its arrival until it is answered."""

    body: dict[str, Any]
    messages: list[dict[str, Any]]
    images: list[Image.Image]
    done: threading.Event = field(default_factory=threading.Event)
    abandoned: bool = False
    response: tuple[int, dict[str, Any]] = (500, {})

    def sampling(self, *names: str) -> dict[str, Any]:
        """Those of the named sampling settings that the request gives."""
        return {name: self.body[name] for name in names if self.body.get(name) is not None}

    def loops(self, tokens: list[int]) -> bool:
        """Whether the answer ends in one pattern repeated, as vLLM's setting `repetition_detection` defines it."""
        if not (loop := self.body.get("repetition_detection")):
            return False
        count = loop["min_count"]
        sizes = range(loop["min_pattern_size"], min(loop["max_pattern_size"], len(tokens) // count) + 1)
        return any(tokens[-1] == tokens[-1 - n] and tokens[-n * count :] == tokens[-n:] * count for n in sizes)

    def finish(self, text: str, reason: str, prompt_tokens: int, completion_tokens: int) -> None:
        """Answers the request with the model's text."""
        choice = {"index": 0, "message": {"role": "assistant", "content": text}, "finish_reason": reason}
        usage = {"prompt_tokens": prompt_tokens, "completion_tokens": completion_tokens}
        self.response = 200, {"object": "chat.completion", "model": SERVED_NAME, "choices": [choice], "usage": usage}
        self.done.set()

    def refuse(self, message: str) -> None:
        """Answers the request with HTTP 400."""
        self.response = 400, {"error": {"message": message}}
        self.done.set()


class ChatServer(socketserver.ThreadingUnixStreamServer):
    """Queues chat requests for a back end to answer, and counts its progress for `/metrics`."""

    daemon_threads = True
    request_queue_size = 1024

    def __init__(self, socket: Path) -> None:
        super().__init__(str(socket), _Handler)
        self.waiting: queue.Queue[Completion] = queue.Queue()
        self.running = 0
        self.tokens = 0
        self._counting = threading.Lock()

    def start(self) -> None:
        threading.Thread(target=self.serve_forever, daemon=True).start()

    def answer_each(self, answer: Callable[[Completion], None], threads: int = 1) -> NoReturn:
        """Serves for ever, calling `answer` for each request on one of `threads` threads."""
        self.start()
        for _ in range(threads - 1):
            threading.Thread(target=self._keep_answering, args=[answer], daemon=True).start()
        self._keep_answering(answer)

    def _keep_answering(self, answer: Callable[[Completion], None]) -> NoReturn:
        """Answers requests in turn. A ValueError refuses one request, and any other exception ends the process."""
        while completion := self.next_completion(wait=True):
            with self._counting:
                self.running += 1
            try:
                answer(completion)
            except ValueError as error:
                completion.refuse(str(error))
            except Exception:  # not the request's fault, so the engine ends and is restarted
                traceback.print_exc()
                break
            with self._counting:
                self.running, self.tokens = self.running - 1, self.tokens + 1
        os._exit(1)

    def next_completion(self, *, wait: bool) -> Completion | None:
        """The next request whose client still waits. Without `wait`, None if there is none."""
        try:
            while (completion := self.waiting.get(wait)).abandoned:
                pass
        except queue.Empty:
            return None
        return completion


class _Handler(BaseHTTPRequestHandler):
    """Handles one connection. A POST is a chat request, and a GET gives the metrics or the list of models."""

    protocol_version = "HTTP/1.1"
    server: ChatServer

    def do_GET(self) -> None:
        if self.path == "/metrics":
            busy = self.server.running + self.server.waiting.qsize()
            self._send(200, f"engine:num_requests_running {busy}\nengine:step_tokens_total {self.server.tokens}\n")
        else:
            self._send(200, json.dumps({"object": "list", "data": [{"id": SERVED_NAME, "object": "model"}]}))

    def do_POST(self) -> None:
        try:
            completion = _completion(json.loads(self.rfile.read(int(self.headers["Content-Length"]))))
        except (ValueError, LookupError, TypeError, AttributeError, OSError, Image.DecompressionBombError) as error:
            self._send(400, json.dumps({"error": {"message": repr(error)}}))
            return
        self.server.waiting.put(completion)
        watcher = select.poll()
        watcher.register(self.connection, select.POLLIN)
        while not completion.done.wait(1):
            if watcher.poll(0):  # a waiting client sends nothing, so this is its end-of-file
                completion.abandoned = self.close_connection = True
                return
        self._send(completion.response[0], json.dumps(completion.response[1]))

    def _send(self, status: int, text: str) -> None:
        data = text.encode()
        self.send_response(status)
        self.send_header("Content-Length", str(len(data)))
        self.end_headers()
        self.wfile.write(data)

    def log_message(self, format: str, *args: Any) -> None:
        """Logs no requests, so that the engine's log holds only faults."""


def _check_numbers(given: dict[str, Any], ranges: Mapping[str, tuple[type, int, int]]) -> None:
    """Raises ValueError for a setting out of range, which would otherwise fail in mid-batch and end the engine."""
    for name, value in given.items():
        if name in ranges:
            kind, least, most = ranges[name]
            if type(value) not in (int, kind) or not least <= value <= most:
                raise ValueError(f"{name} must be of type {kind.__name__}, from {least} to {most}.")


def _completion(body: dict[str, Any]) -> Completion:
    """Checks a request's body, and decodes its images."""
    body = {name: value for name, value in body.items() if value is not None}
    _check_numbers(body, _RANGES)
    _check_numbers(body.get("vllm_xargs", {}), {"no_repeat_ngram_size": (int, 0, _INT64_MAX)})
    if loop := body.get("repetition_detection"):
        _check_numbers({name: loop[name] for name in _LOOP_RANGES}, _LOOP_RANGES)
    messages = body.pop("messages")
    images: list[Image.Image] = []
    for message in messages:
        for part in [] if isinstance(message["content"], str) else message["content"]:
            if part["type"] == "image_url":
                encoded = part.pop("image_url")["url"].partition(",")[2]
                images.append(Image.open(io.BytesIO(base64.b64decode(encoded))))
                part["type"] = "image"
    return Completion(body, messages, images)
