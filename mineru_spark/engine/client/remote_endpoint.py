"""An OpenAI-compatible server at a URL."""

import asyncio
import json

import aiohttp

from mineru_spark.core.errors import EngineError
from mineru_spark.core.options import Options
from mineru_spark.engine.chat import Reply, Request
from mineru_spark.engine.client.endpoint import Endpoint, RequestError

# Outlives the task, so that a later one waits for a server that is restarting, but not for a wrong URL.
_reached: set[str] = set()


class RemoteEndpoint(Endpoint):
    def __init__(self, url: str, options: Options) -> None:
        key = options.api_key.get_secret_value().strip() if options.api_key else None
        session = aiohttp.ClientSession(
            connector=aiohttp.TCPConnector(limit=0),
            headers={"Authorization": f"Bearer {key}"} if key else None,
            timeout=aiohttp.ClientTimeout(total=options.request_timeout, sock_connect=10),
            trust_env=True,
        )
        super().__init__(url, session, key)
        self._name = options.served_model_name
        self._hint = options.registered.served_name_hint
        self._lookup: asyncio.Task[str] | None = None

    async def send(self, request: Request) -> Reply:
        if self._name is None:
            # All the requests that are waiting share one lookup, and its failure.
            if self._lookup is None or self._lookup.done():
                self._lookup = asyncio.create_task(self.listed_model())
            self._name = await self._lookup
        return await self._complete(request, self._name)

    async def listed_model(self) -> str:
        listing = await self._fetch("/models")
        try:
            names = [model["id"] for model in json.loads(listing)["data"]]
        except (ValueError, KeyError, TypeError):
            raise EngineError(f"{self.api_url}/models does not list models. Check server_url.") from None
        if self._name:
            likely = [name for name in names if name == self._name]
        else:
            likely = names if len(names) == 1 else [name for name in names if self._hint in str(name).lower()]
        if len(likely) != 1:
            raise EngineError(f"{self.url} serves {names}. Choose one with served_model_name.")
        return likely[0]

    def _note_contact(self, connected: bool) -> None:
        if connected:
            _reached.add(self.url)
        self.never_reached = self.url not in _reached


def served_model(url: str, options: Options) -> str:
    """The name under which a run would find its model there."""

    async def ask() -> str:
        endpoint = RemoteEndpoint(url, options.model_copy(update={"request_timeout": 15}))
        try:
            return await endpoint.listed_model()
        except RequestError as error:
            raise EngineError(str(error)) from None
        finally:
            await endpoint.close()

    return asyncio.run(ask())
