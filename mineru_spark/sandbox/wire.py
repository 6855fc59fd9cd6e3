"""Sends calls and their results over a socket. Arrays go beside the pickle, so that they are not copied twice."""

import pickle
import socket
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np


@dataclass(frozen=True)
class Limits:
    """The time and memory that one call may use."""

    seconds: float
    memory_mb: int


@dataclass(frozen=True)
class Call:
    """Asks for `function(data, *args, **kwargs)`. If `data` is None, the child uses that of the previous call."""

    function: Callable[..., object]
    data: bytes | None
    args: tuple[object, ...]
    kwargs: Mapping[str, object]
    limits: Limits


def send(connection: socket.socket, value: Any) -> None:
    """Writes a value as a list of sizes, its pickle, and the raw memory of its arrays."""
    arrays: list[pickle.PickleBuffer] = []
    parts = [memoryview(pickle.dumps(value, 5, buffer_callback=arrays.append)), *(each.raw() for each in arrays)]
    sizes = pickle.dumps([len(part) for part in parts])
    connection.sendall(len(sizes).to_bytes(4) + sizes)
    for part in parts:
        connection.sendall(part)


def receive(connection: socket.socket) -> Any:
    """Reads a value that `send` wrote. Raises EOFError if the other end has closed."""
    sizes = pickle.loads(_receive_exactly(connection, int.from_bytes(_receive_exactly(connection, 4))))
    value, *arrays = (_receive_exactly(connection, size) for size in sizes)
    return pickle.loads(value, buffers=arrays)


def _receive_exactly(connection: socket.socket, size: int) -> memoryview:
    # numpy asks for huge pages. In ordinary ones, faulting a large array in costs as much as computing it.
    data, filled = np.empty(size, np.uint8).data, 0
    while filled < size:
        if not (more := connection.recv_into(data[filled:], 0, socket.MSG_WAITALL)):
            raise EOFError
        filled += more
    return data
