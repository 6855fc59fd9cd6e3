"""The chat client for all engines and servers. A bad request fails one block or page; a bad engine fails the task."""

import asyncio
import logging
import time
from collections.abc import Sequence
from dataclasses import replace
from http import HTTPStatus

from PIL import Image

from mineru_spark.core.errors import Code, EngineError, InputError
from mineru_spark.engine.chat import Reply, Request
from mineru_spark.engine.client.endpoint import Endpoint, EngineDiedError, RequestError

_log = logging.getLogger(__name__)

ATTEMPTS = 6
ATTEMPTS_IF_NEVER_REACHED = 3
FIRST_BACKOFF_SECONDS = 0.25
MAX_BACKOFF_SECONDS = 30
# A request that was in the engine at this many of its deaths is then sent alone.
DEATHS_BEFORE_SENDING_ALONE = 2
MAX_FATAL_PAGES_IN_A_ROW = 3
_WAITING = "%s answers 503, as a server does while it loads. Waiting for up to %g s (engine_start_timeout)."


class ChatClient:
    """Sends each request to the least busy endpoint, and tries again where that can help."""

    def __init__(self, endpoints: Sequence[Endpoint], max_requests: int, max_busy_seconds: float) -> None:
        """A server that says it is busy is waited for up to `max_busy_seconds`."""
        self._endpoints = endpoints
        self._slots = asyncio.Semaphore(max_requests)
        self._max_busy_seconds = max_busy_seconds
        self._fatal_pages_in_a_row = 0

    async def ask(self, request: Request) -> Reply:
        """The model's reply. Raises InputError if this request is at fault, and EngineError if the engine is."""
        async with self._slots:
            try:
                reply = await self._send_with_retries(request, ATTEMPTS)
            except RequestError as error:
                fault = str(error)
            else:
                self._fatal_pages_in_a_row = 0
                return reply
            # If a trivial request fails too, the fault is the engine's and must not be stored as a row.
            try:
                await self._send_with_retries(_probe_request(request), 2)
            except RequestError:
                raise EngineError(f"The model server fails every request. {fault}") from None
            raise InputError(Code.REQUEST_FAILED, fault)

    async def close(self) -> None:
        for endpoint in self._endpoints:
            await endpoint.close()

    async def _send_with_retries(self, request: Request, attempts: int) -> Reply:
        """Sends a request until it has failed `attempts` times. Waiting for a busy or loading server is no failure."""
        failures = refusals = deaths = 0
        deadline = time.monotonic() + self._max_busy_seconds
        while True:
            now = time.monotonic()
            if not deaths:  # else it stays where it is, so that it cannot kill the other engines too
                endpoint = min(self._endpoints, key=lambda each: (max(each.paused_until, now), each.in_flight))
            endpoint.in_flight += 1
            try:
                await asyncio.sleep(endpoint.paused_until - now)
                if deaths >= DEATHS_BEFORE_SENDING_ALONE:
                    return await self._send_alone(endpoint, request)
                async with endpoint.request_slot(alone=False):
                    return await endpoint.send(request)
            except EngineDiedError:
                deaths += 1  # the endpoint bounds its restarts
            except RequestError as error:
                if not error.transient:
                    raise
                backoff = min(FIRST_BACKOFF_SECONDS * 2 ** min(failures + refusals, 16), MAX_BACKOFF_SECONDS)
                pause = max(error.retry_after, backoff)
                endpoint.pause(pause)
                # What follows the colon is the server's text, which may repeat the key.
                _log.info("%s. Leaving it alone for %.1f s.", str(error).partition(": ")[0], pause)
                is_busy = error.status == HTTPStatus.TOO_MANY_REQUESTS and time.monotonic() < deadline
                if is_busy or await self._is_loading(endpoint, request, error):
                    refusals += 1
                    continue
                failures += 1
                self._raise_if_unreachable(failures, error)
                if failures == attempts:
                    raise
            finally:
                endpoint.in_flight -= 1

    async def _is_loading(self, endpoint: Endpoint, request: Request, error: RequestError) -> bool:
        """Whether the server answers 503 to a trivial request too. Raises EngineError if all do so for too long."""
        if error.status != HTTPStatus.SERVICE_UNAVAILABLE or not endpoint.seconds_to_load:
            return False
        if not await _is_unavailable(endpoint, request):
            return False
        now, seconds = time.monotonic(), endpoint.seconds_to_load
        if endpoint.loading_since is None:
            endpoint.loading_since = now
            _log.warning(_WAITING, endpoint.url, seconds)
        if all(each.loading_since is not None and now - each.loading_since > seconds for each in self._endpoints):
            raise EngineError(f"The server was not ready within engine_start_timeout ({seconds:g} s). {error}")
        return True

    async def _send_alone(self, endpoint: Endpoint, request: Request) -> Reply:
        """Sends a request that may have killed the engine, with no other under way. Raises InputError if it kills
        again.
        """
        async with endpoint.request_slot(alone=True):
            await endpoint.send(_probe_request(request))
            try:
                return await endpoint.send(request)
            except EngineDiedError as death:
                self._fatal_pages_in_a_row += 1
                if self._fatal_pages_in_a_row > MAX_FATAL_PAGES_IN_A_ROW:
                    raise EngineError(f"The engine dies on page after page. Its log says:\n{death}") from None
                endpoint.blame_page_for_deaths(DEATHS_BEFORE_SENDING_ALONE + 1)
                message = f"This kills the engine, also when it is sent alone. Its log says: {str(death)[-600:]}"
                raise InputError(Code.CRASHED, message) from None

    def _raise_if_unreachable(self, failures: int, error: RequestError) -> None:
        """Gives up early if no server has ever accepted a connection, since the URL is probably wrong."""
        if failures >= ATTEMPTS_IF_NEVER_REACHED and all(each.never_reached for each in self._endpoints):
            raise EngineError(f"{error}. Check server_url, and that the executors can reach it.")


async def _is_unavailable(endpoint: Endpoint, request: Request) -> bool:
    """Whether the endpoint answers 503 to a trivial request."""
    try:
        await endpoint.send(_probe_request(request))
    except RequestError as error:
        return error.status == HTTPStatus.SERVICE_UNAVAILABLE
    return False


def _probe_request(request: Request) -> Request:
    """A trivial request, for one token about a few words or a small blank image, which any engine can answer."""
    if request.image is None:
        return replace(request, prompt="Hello.", system=request.system and "Be brief.", sampling={"max_tokens": 1})
    return replace(request, image=Image.new("RGB", (448, 56), "white"), sampling={"max_tokens": 1})
