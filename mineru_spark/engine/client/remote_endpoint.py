"""An OpenAI-compatible server at a URL."""

import asyncio
import json
import logging
import threading
from contextlib import suppress
from http import HTTPStatus
from typing import Any
from urllib.request import getproxies

import aiohttp
from aiohttp.helpers import netrc_from_env

from mineru_spark.core.errors import Code, EngineError, InputError
from mineru_spark.core.options import Options
from mineru_spark.engine.chat import Reply, Request, mask_key, mask_key_in_answer
from mineru_spark.engine.client import hosted
from mineru_spark.engine.client.endpoint import Endpoint, RequestError

IDENTITY_SECONDS = 3
_log = logging.getLogger(__name__)

# Outlives the task, so that a later one waits for a server that is restarting, but not for a wrong URL.
_reached: set[str] = set()


class RemoteEndpoint(Endpoint):
    """A server's endpoint. It looks up the model's name there, and learns which request fields the model refuses."""

    def __init__(self, url: str, options: Options) -> None:
        key = _api_key(options)
        session = aiohttp.ClientSession(
            connector=aiohttp.TCPConnector(limit=0),
            headers={"Authorization": f"Bearer {key}"} if key else None,
            timeout=aiohttp.ClientTimeout(total=options.request_timeout, sock_connect=10),
            # It has each request look up its proxy and its login on a thread, so it is only set where there are any.
            trust_env=bool(getproxies() or netrc_from_env()),
        )
        super().__init__(url, session, key)
        self._name = options.served_model_name
        self._hint = options.registered.served_name_hint
        self._lookup: asyncio.Task[str] | None = None
        self._refused_fields: set[str] = set()
        self.seconds_to_load = options.engine_start_timeout

    async def send(self, request: Request) -> Reply:
        if self._name is None:
            # All the requests that are waiting share one lookup, and its failure.
            if self._lookup is None or self._lookup.done():
                self._lookup = asyncio.create_task(self.listed_model())
            self._name = await self._lookup
        while True:
            sent = hosted.without_fields(request, self._refused_fields)
            try:
                return await self._complete(sent, self._name)
            except RequestError as error:
                if hosted.is_out_of_quota(error.body):
                    raise EngineError(f"The account has no quota left. Add credit, and run again. {error}") from None
                if error.transient:
                    raise
                if hosted.is_filtered(error.body):
                    raise InputError(Code.CONTENT_FILTER, str(error)) from None
                if hosted.reached_length_limit(error.body):
                    return Reply("", truncated=True)
                if not (refused := hosted.refused_fields(error.body) & set(sent.sampling)):
                    raise
                _log.info("The model at %s refuses %s.", self.url, " and ".join(sorted(refused)))
                self._refused_fields |= refused

    async def listed_model(self) -> str:
        """The name under which the server lists the model."""
        return (await self._model_card())["id"]

    async def identity(self) -> str:
        """The model's name and the checkpoint behind it, by which a later run notices that the model has changed."""
        card = await self._model_card()
        # vLLM gives the checkpoint behind a served name as `root`.
        name, root = card["id"], card.get("root")
        said = f"{name} ({root})" if root and isinstance(root, str) and root != name else str(name)
        return mask_key(said, self._secret)[:500].encode(errors="replace").decode()

    async def _model_card(self) -> dict[str, Any]:
        """The model's entry in the server's `/models`. Raises EngineError unless exactly one entry fits."""
        listing = await self._fetch("/models")
        try:
            cards = json.loads(listing)["data"]
            names = [card["id"] for card in cards]
        except (ValueError, KeyError, TypeError, RecursionError):
            raise EngineError(f"{self.api_url}/models does not list models. Check server_url.") from None
        if self._name:
            likely = [name for name in names if name == self._name]
        else:
            likely = names if len(names) == 1 else [name for name in names if self._hint in str(name).lower()]
        if len(likely) != 1:
            served = mask_key(str(names), self._secret)[:2000]
            raise EngineError(f"{self.url} serves {served}. Choose one with served_model_name.")
        return cards[names.index(likely[0])]

    def _note_contact(self, connected: bool) -> None:
        if connected:
            _reached.add(self.url)
        self.never_reached = self.url not in _reached


def served_model(url: str, options: Options) -> str:
    """The name of the model that a run would use on this server. Raises EngineError if there is none."""

    async def ask() -> str:
        endpoint = RemoteEndpoint(url, options.model_copy(update={"request_timeout": 15}))
        try:
            return mask_key_in_answer(str(await endpoint.listed_model()), _api_key(options))
        except RequestError as error:
            is_loading = error.status == HTTPStatus.SERVICE_UNAVAILABLE
            raise EngineError(
                f"It may be loading, and a run would wait. {error}" if is_loading else str(error)
            ) from None
        finally:
            await endpoint.close()

    return asyncio.run(ask())


def served_identity(options: Options) -> str | None:
    """What the first server that answers says it serves for these options, or None. It never raises."""
    if not (options.server_url and options.uses_model):
        return None
    identities: dict[str, str] = {}

    async def ask(url: str) -> None:
        with suppress(Exception):  # a run that needs this server reports what is wrong with it
            endpoint = RemoteEndpoint(url, options.model_copy(update={"request_timeout": IDENTITY_SECONDS}))
            try:
                identities[url] = await endpoint.identity()
            finally:
                await endpoint.close()

    async def ask_all() -> None:
        await asyncio.gather(*map(ask, options.server_url))

    # A notebook's thread already runs a loop, and a name look-up that hangs cannot be cancelled.
    asking = threading.Thread(target=lambda: asyncio.run(ask_all()), daemon=True)
    asking.start()
    asking.join(IDENTITY_SECONDS + 1)
    return next((identities[url] for url in options.server_url if url in identities), None)


def _api_key(options: Options) -> str | None:
    return options.api_key.get_secret_value().strip() if options.api_key else None
