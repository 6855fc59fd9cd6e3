"""The endpoint of an engine on this machine."""

import asyncio
import fcntl
import logging
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from dataclasses import replace
from typing import IO

import aiohttp

from mineru_spark.core.errors import EngineError
from mineru_spark.engine.chat import Reply, Request
from mineru_spark.engine.client.endpoint import Endpoint, EngineDiedError, RequestError
from mineru_spark.engine.host.resident import ResidentEngine
from mineru_spark.engine.host.unix_connector import RetryingUnixConnector
from mineru_spark.engine.spec import SERVED_NAME

MAX_RESTARTS = 4
_log = logging.getLogger(__name__)
_HEALTH_TIMEOUT = aiohttp.ClientTimeout(total=60)
_ON_A_CPU = (
    "The model is about to run on a CPU, where even granite-docling takes 50 to 140 CPU seconds a page. "
    'pipeline="ocr" (--pipeline ocr, with the extra ocr) reads a scan in about 2.'
)


class LocalEndpoint(Endpoint):
    """Sends requests to an engine's Unix socket. It starts the engine on first use, and again after it dies."""

    is_ours = True

    def __init__(self, engine: ResidentEngine) -> None:
        # No time limit: a queue may be long, and the engine's host ends an engine that stalls.
        connector = RetryingUnixConnector(str(engine.folder.socket), limit=0, force_close=True)
        session = aiohttp.ClientSession(connector=connector, timeout=aiohttp.ClientTimeout())
        # MinerU 4's engine may ask a server in its turn, and pass on what that said.
        super().__init__("http://engine", session, engine.server_key)
        self._engine, self._folder = engine, engine.folder
        self._lock = asyncio.Lock()
        # The process id of the host that is believed to run, and the failure report of each that has died.
        self._host: int | None = None
        self._failure_reports: dict[int, str] = {}
        self._blamed_before = self._blamed_on_pages()
        self._device, self._cpu_fallback = engine.spec.device, False

    async def send(self, request: Request) -> Reply:
        async with self._detecting_death(reads_pages=request.image is not None):
            return replace(await self._complete(request, SERVED_NAME), cpu_fallback=self._cpu_fallback)

    async def forward(self, body: bytes) -> str:
        """Send a chat request that someone else has made, and return the answer as it is."""
        async with self._detecting_death():
            return await self._fetch("/chat/completions", body)

    @asynccontextmanager
    async def _detecting_death(self, *, reads_pages: bool = True) -> AsyncIterator[None]:
        """Starts the engine if needed, and turns a failed request into EngineDiedError if the engine has died."""
        host = await self.running_host(reads_pages=reads_pages)
        try:
            yield
        except RequestError as error:
            if error.transient and await self._has_died(host):
                raise EngineDiedError(self._failure_reports[host]) from None
            raise

    @asynccontextmanager
    async def request_slot(self, *, alone: bool) -> AsyncIterator[None]:
        """Holds a lock that all tasks' requests share, or with `alone` holds it exclusively.

        A second lock, the turnstile, keeps new requests out while an exclusive one waits for the others to finish.
        """
        kind = fcntl.LOCK_EX if alone else fcntl.LOCK_SH
        with self._folder.requests_lock.open("a") as inside:
            with self._folder.turnstile_lock.open("a") as turnstile:
                await _acquire(turnstile, kind)
                await _acquire(inside, kind)
            yield

    def blame_page_for_deaths(self, count: int) -> None:
        with self._folder.deaths_by_pages.open("a") as tally:
            tally.write("." * count)

    async def close(self) -> None:
        await super().close()
        self._engine.detach()

    async def running_host(self, *, reads_pages: bool = True) -> int:
        """Starts the engine's host if needed, and returns its id. Raises EngineError after too many restarts."""
        async with self._lock:
            if self._host is None:
                deaths = len(self._failure_reports)
                if deaths - (self._blamed_on_pages() - self._blamed_before) > MAX_RESTARTS:
                    last_log = list(self._failure_reports.values())[-1]
                    raise EngineError(f"The engine died {deaths} times. Its log says:\n{last_log}")
                self._host = await asyncio.to_thread(self._engine.ensure_running)
                self._cpu_fallback = self._folder.cpu_fallback.exists()
                if self._cpu_fallback:
                    _log.warning("The engine of device %s runs on the CPU. See %s", self._device, self._folder.log)
                with suppress(FileNotFoundError):
                    self._folder.cpu_notice.unlink()
                    _log.warning(_ON_A_CPU if reads_pages else "The model is about to run on a CPU, which is slow.")
            return self._host

    async def _has_died(self, host: int) -> bool:
        """Whether this host's engine is gone or unhealthy. If so, waits for its end and keeps its failure report."""
        async with self._lock:
            if host not in self._failure_reports and not (await self._is_healthy() and self._engine.runs(host)):
                self._failure_reports[host] = await asyncio.to_thread(self._engine.wait_for_end, host)
                self._host = None
                _log.warning("The engine of device %s died. Its log is in %s", self._device, self._folder.path)
        return host in self._failure_reports

    async def _is_healthy(self) -> bool:
        try:
            async with self._session.get(f"{self.url}/health", timeout=_HEALTH_TIMEOUT) as response:
                return response.status < 500
        except (aiohttp.ClientError, TimeoutError):
            return False

    def _blamed_on_pages(self) -> int:
        """How many of the engine's deaths any task has traced to a page."""
        return self._folder.deaths_by_pages.stat().st_size if self._folder.deaths_by_pages.exists() else 0


async def _acquire(file: IO[str], kind: int) -> None:
    """Takes a file lock without blocking the event loop."""
    while True:
        try:
            return fcntl.flock(file, kind | fcntl.LOCK_NB)
        except BlockingIOError:
            await asyncio.sleep(0.1)
