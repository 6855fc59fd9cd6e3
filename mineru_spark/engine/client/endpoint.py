"""The base class of an engine or server that takes chat requests over HTTP, and its errors."""

import io
import time
from contextlib import AbstractAsyncContextManager, nullcontext
from email.utils import parsedate_to_datetime

import aiohttp

from mineru_spark.core.errors import EngineError
from mineru_spark.engine.chat import Reply, Request, mask_key, parse_reply, request_body

MAX_RETRY_AFTER_SECONDS = 300


class RequestError(Exception):
    """A request failed. `status` and `body` are the server's, if it answered with an HTTP error."""

    def __init__(
        self, message: str, *, transient: bool, status: int | None = None, body: str = "", retry_after: float = 0.0
    ) -> None:
        super().__init__(message)
        self.transient, self.status, self.body, self.retry_after = transient, status, body, retry_after


class EngineDiedError(Exception):
    """An engine of ours died with the request in it. The message is the end of its log."""


class Endpoint:
    """The HTTP connection to one engine or server, with its load and whether it is paused or still loading."""

    is_ours = False
    never_reached = False
    # How long it may answer every request with 503. An engine of ours only listens once it is loaded.
    seconds_to_load = 0.0

    def __init__(self, url: str, session: aiohttp.ClientSession, secret: str | None = None) -> None:
        self.url = url
        # GPUStack has long kept OpenAI's paths there, and its own under /v1.
        self.api_url = url if url.endswith("/v1-openai") else f"{url}/v1"
        self.in_flight = 0
        self.paused_until = 0.0
        # When it began to answer every request with 503, if it still does.
        self.loading_since: float | None = None
        self._session, self._secret = session, secret

    async def send(self, request: Request) -> Reply:
        """Sends one request, with no retry. Raises RequestError if it fails."""
        raise NotImplementedError

    def request_slot(self, *, alone: bool) -> AbstractAsyncContextManager[None]:
        """A context to hold around each request. With `alone`, a local engine runs no other request meanwhile."""
        return nullcontext()

    def blame_page_for_deaths(self, count: int) -> None:
        """Records that a page caused `count` deaths of the engine, so that they do not count as its restarts."""

    def pause(self, seconds: float) -> None:
        """Asks the client to send nothing here for that long."""
        self.paused_until = max(self.paused_until, time.monotonic() + seconds)

    async def close(self) -> None:
        await self._session.close()

    async def _complete(self, request: Request, model: str) -> Reply:
        """Posts a chat request, and parses the reply."""
        body = request_body(request, model, for_our_engine=self.is_ours)
        try:
            reply = parse_reply(await self._fetch("/chat/completions", body), self._secret)
        except ValueError as error:
            raise RequestError(str(error), transient=True) from None
        self.loading_since = None
        return reply

    async def _fetch(self, path: str, body: bytes | None = None) -> str:
        """The response to a GET, or with a body to a POST.

        Raises EngineError for a wrong key, path or model, and RequestError for any other failure.
        """
        method, data = ("POST", io.BytesIO(body)) if body else ("GET", None)
        headers = {"Content-Type": "application/json"}
        try:
            async with self._session.request(method, self.api_url + path, data=data, headers=headers) as response:
                text = await response.text(errors="replace")
        except (aiohttp.ClientError, TimeoutError) as error:
            self._note_contact(not isinstance(error, aiohttp.ClientConnectorError | aiohttp.ConnectionTimeoutError))
            raise RequestError(f"No answer from {self.url}: {self._cause(error)}", transient=True) from None
        self._note_contact(True)
        status = response.status
        if status == 200:
            return text
        text = mask_key(text, self._secret)
        detail = text[:500]
        if status in (401, 403):
            raise EngineError(f"{self.url} refused the API key (HTTP {status}). Check api_key or MINERU_VL_API_KEY.")
        if status in (404, 405):
            raise EngineError(f"{self.url} has no such path or model. Check server_url and served_model_name. {detail}")
        raise RequestError(
            f"HTTP {status} from {self.url}: {detail}",
            transient=status in (408, 429) or status >= 500,
            status=status,
            body=text,
            retry_after=min(_seconds_until(response.headers.get("Retry-After", "0")), MAX_RETRY_AFTER_SECONDS),
        )

    def _cause(self, error: Exception) -> str:
        """Describes a failed connection, without revealing the API key."""
        if isinstance(error, OSError):  # timeouts too
            return mask_key(str(error), self._secret) or "timed out"
        # The others quote the server's bytes already cut short, where a part of the key could not be recognised.
        return f"the reply broke off or is not HTTP ({type(error).__name__})"

    def _note_contact(self, connected: bool) -> None:
        """Called after each request, with whether a connection was made."""


def _seconds_until(retry_after: str) -> float:
    """The seconds to wait by a Retry-After header, which holds either seconds or a date."""
    try:
        if retry_after.isdecimal():
            return float(retry_after)
        return parsedate_to_datetime(retry_after).timestamp() - time.time()
    except ValueError:
        return 0.0
