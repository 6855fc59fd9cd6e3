"""Calls and answers on a socket. Arrays go beside the pickle, so that a page's pixels are not copied twice."""

import pickle
import socket
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np


@dataclass(frozen=True)
class Limits:
    seconds: float
    memory_mb: int


@dataclass(frozen=True)
class Call:
    """`function(pdf, *args, **kwargs)`. With no `pdf`, that of the last call is meant."""

    function: Callable[..., object]
    pdf: bytes | None
    args: tuple[object, ...]
    kwargs: Mapping[str, object]
    limits: Limits


def send(connection: socket.socket, value: Any) -> None:
    arrays: list[pickle.PickleBuffer] = []
    parts = [memoryview(pickle.dumps(value, 5, buffer_callback=arrays.append)), *(each.raw() for each in arrays)]
    sizes = pickle.dumps([len(part) for part in parts])
    connection.sendall(len(sizes).to_bytes(4) + sizes)
    for part in parts:
        connection.sendall(part)


def receive(connection: socket.socket) -> Any:
    sizes = pickle.loads(_exactly(connection, int.from_bytes(_exactly(connection, 4))))
    value, *arrays = (_exactly(connection, size) for size in sizes)
    return pickle.loads(value, buffers=arrays)


def _exactly(connection: socket.socket, size: int) -> memoryview:
    # numpy asks for huge pages. In ordinary ones, faulting a page's pixels in costs as much as drawing them.
    data, filled = np.empty(size, np.uint8).data, 0
    while filled < size:
        if not (more := connection.recv_into(data[filled:], 0, socket.MSG_WAITALL)):
            raise EOFError
        filled += more
    return data
