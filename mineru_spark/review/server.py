"""Serves a review to a browser on this machine. The first part of every path is a secret token."""

import asyncio
import hmac
import logging
import secrets
import signal
import threading
from collections.abc import Awaitable, Callable
from importlib import resources
from typing import Any

from aiohttp import web
from pydantic import TypeAdapter, ValidationError

from mineru_spark.core.errors import MineruSparkError, UsageError
from mineru_spark.review.decisions import Decision
from mineru_spark.review.session import Session

_log = logging.getLogger(__name__)
_LOOPBACK = "127.0.0.1"
_TYPES = {"html": "text/html", "css": "text/css", "js": "text/javascript"}
_HEADERS = {
    # With trusted types, the browser refuses any script that would turn a text into markup.
    "Content-Security-Policy": "default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self'; "
    "img-src data:; base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'",
    "Cache-Control": "no-store",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "no-referrer",
    "X-Content-Type-Options": "nosniff",
}
_DECISION = TypeAdapter(Decision)


def serve(session: Session, port: int, announce: Callable[[str], None]) -> None:
    """Serves until Ctrl-C or the page's Finish button. `announce` gets the page's URL. Port 0 is any free one."""
    asyncio.run(_Server(session).run(port, announce))


class _Server:
    """The page's files, and the calls that it makes."""

    def __init__(self, session: Session) -> None:
        self._session, self._token, self._finished = session, secrets.token_urlsafe(32), asyncio.Event()
        self._hosts: tuple[str, ...] = ()
        self._files = {each.name: each for each in (resources.files(__package__) / "static").iterdir()}

    async def run(self, port: int, announce: Callable[[str], None]) -> None:
        app, session, document = web.Application(middlewares=[self._guard]), self._session, r"{position:\d{1,9}}"
        for method, path, handler in (
            ("GET", "current", _calling(session.show)),
            ("GET", f"documents/{document}", _calling(session.show)),
            ("GET", rf"documents/{document}/pages/{{page_index:\d{{1,9}}}}", _calling(session.page)),
            ("POST", f"documents/{document}", self._decide),
            ("POST", "undo", _calling(session.undo)),
            ("POST", "sure", _calling(session.go_on_to_sure)),
            ("POST", "finish", self._finish),
            ("GET", "{file:[a-z.]*}", self._file),
        ):
            app.router.add_route(method, f"/{{token}}/{path}", handler)
        # aiohttp would log a malformed request's first line, which has the token.
        silent = logging.Logger("silent", logging.CRITICAL + 1)
        runner = web.AppRunner(app, access_log=None, logger=silent, shutdown_timeout=5)
        await runner.setup()
        try:
            try:
                await web.TCPSite(runner, _LOOPBACK, port).start()
            except OSError as error:
                raise UsageError(f"Cannot listen on port {port}: {error.strerror}. Choose another.") from None
            port = runner.addresses[0][1]
            self._hosts = f"{_LOOPBACK}:{port}", f"localhost:{port}"
            if threading.current_thread() is threading.main_thread():
                asyncio.get_running_loop().add_signal_handler(signal.SIGINT, self._finished.set)
            announce(f"http://{self._hosts[0]}/{self._token}/")
            await self._finished.wait()
        finally:
            await runner.cleanup()

    @web.middleware
    async def _guard(self, request: web.Request, handler: Callable[[web.Request], Awaitable[Any]]) -> Any:
        """Refuses strangers, gives every answer the same headers, and turns a fault into a message."""
        try:
            self._check_access(request)
            response = await handler(request)
        except web.HTTPException as error:
            response = _refusal(error.status, error.text or error.reason)
        except ValidationError:
            response = _refusal(400, "That is no decision.")
        except MineruSparkError as error:
            response = _refusal(400 if isinstance(error, UsageError) else 503, str(error))
        except Exception as error:  # the reviewer must learn that a decision was not stored, whatever the cause
            _log.exception("A request of the review's page failed.")
            response = _refusal(500, f"That failed: {str(error).strip().partition(chr(10))[0]}")
        response.headers.update(_HEADERS)
        return response

    def _check_access(self, request: web.Request) -> None:
        # Another site can point a name of its own at this machine, or have its page send a request here.
        host = request.headers.get("Host")
        if host not in self._hosts or request.headers.get("Origin", f"http://{host}") != f"http://{host}":
            raise web.HTTPForbidden(text="Only the review's own page may ask this.")
        token = request.raw_path.removeprefix("/").partition("/")[0]
        if not hmac.compare_digest(token.encode(errors="replace"), self._token.encode()):
            raise web.HTTPForbidden(text="Open the whole address that the command printed.")

    async def _file(self, request: web.Request) -> web.Response:
        if not (file := self._files.get(request.match_info["file"] or "index.html")):
            raise web.HTTPNotFound
        return web.Response(body=file.read_bytes(), content_type=_TYPES[file.name.rpartition(".")[2]], charset="utf-8")

    async def _decide(self, request: web.Request) -> web.Response:
        decision, position = _DECISION.validate_json(await request.read()), int(request.match_info["position"])
        return web.json_response(await asyncio.to_thread(self._session.decide, position, decision))

    async def _finish(self, _: web.Request) -> web.Response:
        self._finished.set()
        return web.json_response({"decisions": self._session.decisions})


def _calling(method: Callable[..., dict[str, Any]]) -> Callable[[web.Request], Awaitable[web.Response]]:
    """A handler that calls a blocking method with the numbers in the request's path."""

    async def handler(request: web.Request) -> web.Response:
        numbers = {name: int(text) for name, text in request.match_info.items() if name != "token"}
        return web.json_response(await asyncio.to_thread(method, **numbers))

    return handler


def _refusal(status: int, message: str) -> web.Response:
    return web.json_response({"error": message}, status=status)
