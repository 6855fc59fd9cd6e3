"""A scripted OpenAI-compatible server, which stands in for a model and counts what it is asked."""

import base64
import io
import json
import select
import socket
import threading
import time
from collections import Counter
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from PIL import Image


@dataclass
class Asked:
    body: dict
    image: Image.Image | None
    prompt: str
    connection: socket.socket

    def wait_for_hang_up(self, seconds):
        """A waiting client sends nothing, so all that can arrive is its end-of-file."""
        return bool(select.select([self.connection], [], [], seconds)[0])


@dataclass
class Cut:
    """An answer that the server stopped."""

    text: str
    reason: str = "length"


@dataclass
class Status:
    code: int
    headers: dict = field(default_factory=dict)
    body: str = "Scripted fault."


def mark_of(image):
    """The name that pdfs.marked_pdf painted on a page."""
    red, green, _ = image.convert("RGB").getpixel((image.width // 2, image.height // 2))
    return f"Document {red} page {green}"


def doctags(text):
    return f"<doctag><text><loc_50><loc_50><loc_450><loc_100>{text}</text></doctag>"


def granite(request):
    if "formula" in request.prompt:
        return r"<formula><loc_0><loc_0><loc_500><loc_500>\frac { a } { b }</formula>"
    if "OTSL" in request.prompt:
        return "<otsl><loc_0><loc_0><loc_500><loc_500><ched>Head<nl><fcel>Cell<nl></otsl>"
    return doctags(f"{mark_of(request.image)}.")


class Script:
    def __init__(self, answer=granite, models=("scripted",)):
        self.answer, self.models = answer, list(models)
        self.key, self.url, self.api = None, None, "/v1"
        self.requests, self.open, self.most_documents = [], [], 0
        self.paths = []
        # Until this moment of time.monotonic() it answers everything with 503.
        self.loads_until = 0

    def marks(self):
        return Counter(mark_of(request.image) for request in self.requests)


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        script = self.server.script
        script.paths.append(self.path)
        if self.path == "/metrics":
            running = f'vllm:num_requests_running{{engine="0"}} {len(script.open)}'
            return self.send(200, f'{running}\nvllm:generation_tokens_total{{engine="0"}} {len(script.requests)}\n')
        if self.admitted("/models"):
            self.send(200, json.dumps({"data": [{"id": name} for name in script.models]}))

    def do_POST(self):
        script = self.server.script
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        if not self.admitted("/chat/completions"):
            return
        if body["model"] not in script.models:
            return self.send(404, "The model does not exist.")
        if isinstance(content := body["messages"][-1]["content"], str):
            request, mark = Asked(body, None, content, self.connection), content
        else:
            picture, *words = content
            image = Image.open(io.BytesIO(base64.b64decode(picture.pop("image_url")["url"].partition(",")[2])))
            request, mark = Asked(body, image, "".join(each["text"] for each in words), self.connection), mark_of(image)
        script.requests.append(request)
        script.open.append(mark)
        script.most_documents = max(script.most_documents, len({each.partition(" page")[0] for each in script.open[:]}))
        answer = script.answer(request)
        script.open.remove(mark)
        if isinstance(answer, Status):
            return self.send(answer.code, answer.body, answer.headers)
        text, reason = (answer.text, answer.reason) if isinstance(answer, Cut) else (answer, "stop")
        choice = {"message": {"content": text}, "finish_reason": reason}
        self.send(200, json.dumps({"choices": [choice], "usage": {"prompt_tokens": 10, "completion_tokens": 3}}))

    def admitted(self, path):
        key = self.server.script.key
        if key and self.headers["Authorization"] != f"Bearer {key}":
            return self.send(401, f"Wrong key: {self.headers['Authorization']}")
        if time.monotonic() < self.server.script.loads_until:
            return self.send(503, "The model is still loading.")
        return self.path == self.server.script.api + path or self.send(404, "No such path.")

    def send(self, code, text, headers=None):
        with suppress(ConnectionError):
            self.send_response(code)
            for name, value in {"Content-Length": len(text.encode()), **(headers or {})}.items():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(text.encode())

    def log_message(self, *args):
        pass


class Server(ThreadingHTTPServer):
    request_queue_size = 512
    block_on_close = False


@contextmanager
def serving(answer=granite):
    with Server(("127.0.0.1", 0), Handler) as server:
        server.script = Script(answer)
        server.script.url = f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        try:
            yield server.script
        finally:
            server.shutdown()
