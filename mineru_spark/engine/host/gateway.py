"""`mineru-spark serve`: this machine's resident engines as one OpenAI-compatible server."""

import asyncio
import hmac
import json
import signal
import uuid
from collections.abc import Awaitable, Callable
from typing import Any

from aiohttp import web

from mineru_spark.core.errors import EngineError, MineruSparkError, UsageError
from mineru_spark.core.options import Options
from mineru_spark.engine.client.endpoint import EngineDiedError, RequestError
from mineru_spark.engine.devices import task_devices
from mineru_spark.engine.host.local_endpoint import LocalEndpoint
from mineru_spark.engine.host.resident import ResidentEngine
from mineru_spark.engine.revision import resolve_revision
from mineru_spark.engine.spec import SERVED_NAME

MAX_REQUEST_BYTES = 128 << 20


def serve(options: Options, host: str, port: int) -> None:
    """Serves until the process is interrupted. Raises EngineError if an engine keeps dying."""
    if not options.uses_model or options.package or options.server_url:
        raise UsageError("serve needs a pipeline with one VLM, such as v2.5-pro-2605, and no server_url.")
    asyncio.run(_Gateway(options).run(host, port))


class _Gateway:
    """An HTTP server that checks each chat request, and forwards it to the least busy local engine."""

    def __init__(self, options: Options) -> None:
        self._options, self._name = options, options.served_model_name or options.pipeline
        self._key = options.api_key.get_secret_value().strip() if options.api_key else ""
        self._engines: list[LocalEndpoint] = []
        self._ended, self._loaded = asyncio.Event(), False
        self._fault: EngineError | None = None

    async def run(self, host: str, port: int) -> None:
        app = web.Application(client_max_size=MAX_REQUEST_BYTES, middlewares=[self._check_access])
        app.router.add_post("/v1/chat/completions", self._complete)
        app.router.add_get("/v1/models", self._models)
        app.router.add_get("/health", self._health)
        runner = web.AppRunner(app, handler_cancellation=True, access_log=None, shutdown_timeout=1)
        await runner.setup()
        try:
            await web.TCPSite(runner, host, port, backlog=1024).start()
        except OSError as error:
            raise MineruSparkError(f"Cannot listen on {host}:{port}: {error}") from None
        try:
            await self._load()
            print(f"Serving {self._name} at http://{host}:{runner.addresses[0][1]}", flush=True)
            for stop in (signal.SIGINT, signal.SIGTERM):
                asyncio.get_running_loop().add_signal_handler(stop, self._ended.set)
            await self._ended.wait()
        finally:
            await runner.cleanup()
            await asyncio.gather(*(engine.close() for engine in self._engines))
        if self._fault:
            raise self._fault

    async def _load(self) -> None:
        """Starts an engine on each device, and waits until all are ready."""
        # Loading cannot be cancelled; when this process is gone, the engines end by themselves.
        signal.signal(signal.SIGINT, signal.SIG_DFL)
        revision, job_id = resolve_revision(self._options), uuid.uuid4().hex
        self._engines = [LocalEndpoint(ResidentEngine(self._options, revision, at, job_id)) for at in task_devices(())]
        await asyncio.gather(*(engine.running_host() for engine in self._engines))
        self._loaded = True

    @web.middleware
    async def _check_access(self, request: web.Request, handler: Callable[[web.Request], Awaitable[Any]]) -> Any:
        """Answers 401 to a wrong API key, and 503 while the model loads."""
        given = request.headers.get("Authorization", "").encode(errors="replace")
        if self._key and request.path != "/health" and not hmac.compare_digest(given, f"Bearer {self._key}".encode()):
            return _error_response(401, "The API key is wrong.")
        return await handler(request) if self._loaded else _error_response(503, "The model is still loading.")

    async def _health(self, _: web.Request) -> web.Response:
        return web.Response()

    async def _models(self, _: web.Request) -> web.Response:
        return web.json_response({"object": "list", "data": [{"id": self._name, "object": "model"}]})

    async def _complete(self, request: web.Request) -> web.Response:
        try:
            body = json.loads(await request.read())
            _check(body)
        except (ValueError, LookupError, TypeError, AttributeError) as error:
            return _error_response(400, f"This is not a chat request that can be served: {error}")
        if body.get("model", self._name) != self._name:
            return _error_response(404, f"The only model here is {self._name!r}.")
        engine = min(self._engines, key=lambda each: each.in_flight)
        engine.in_flight += 1
        try:
            answer = await engine.forward(json.dumps(body | {"model": SERVED_NAME}).encode())
        except RequestError as error:
            return _error_response(503 if error.transient else 400, str(error))
        except EngineDiedError:
            return _error_response(503, "The engine died, and starts again with the next request.")
        except EngineError as error:
            self._fault = error
            self._ended.set()
            return _error_response(503, "The engine cannot be kept running.")
        finally:
            engine.in_flight -= 1
        return web.json_response(json.loads(answer) | {"model": self._name})


def _check(body: dict[str, Any]) -> None:
    """Raises ValueError if a request asks for streaming, or holds anything but text and inline images."""
    if body.get("stream"):
        raise ValueError("answers are not streamed")
    for message in body["messages"]:
        for part in [] if isinstance(message["content"], str) else message["content"]:
            # An engine would fetch any other URL on the caller's behalf.
            is_text = part["type"] == "text" and "image_url" not in part
            if not is_text and not (part["type"] == "image_url" and part["image_url"]["url"].startswith("data:")):
                raise ValueError("a message holds only text, and images as data URLs")


def _error_response(status: int, message: str) -> web.Response:
    return web.json_response({"error": {"message": message}}, status=status)
