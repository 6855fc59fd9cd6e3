"""Connections to a Unix socket that wait while its queue is full, as connections over TCP do."""

import asyncio
import errno
from typing import Any

import aiohttp
from aiohttp.client_proto import ResponseHandler

_PAUSE_SECONDS = 0.05


class RetryingUnixConnector(aiohttp.UnixConnector):
    """Connects again while the socket's queue is full. Otherwise a burst of requests makes a sound engine look dead."""

    async def _create_connection(self, *args: Any, **kwargs: Any) -> ResponseHandler:
        while True:
            try:
                connection = await super()._create_connection(*args, **kwargs)
            except aiohttp.ClientConnectorError as error:
                if error.errno != errno.EAGAIN:
                    raise
            else:
                # asyncio can take a full queue's refusal for success, and then gives a socket with no peer.
                if connection.transport and connection.transport.get_extra_info("peername"):
                    return connection
                connection.close()
            await asyncio.sleep(_PAUSE_SECONDS)
