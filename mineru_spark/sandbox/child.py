"""The program that the child process runs: it answers calls, one at a time, each within its limits."""

import contextlib
import gc
import logging
import os
import resource
import signal
import socket
import sys
from pkgutil import resolve_name

from loguru import logger

from mineru_spark.core.errors import Code, EngineError, InputError
from mineru_spark.sandbox.wire import Call, receive, send

# A call may make millions of short-lived objects; looking for cycles among them as often as usual is slow.
OBJECTS_BETWEEN_COLLECTIONS = 50_000
# The child starts new pages. On busy cores, finishing the pages that the model is waiting for comes first.
NICENESS = 5


def main(connection: socket.socket, initializer: str) -> None:
    """Runs the function that `initializer` names, and then answers calls until the parent closes the socket."""
    os.nice(NICENESS)
    logger.remove()
    logging.disable(logging.WARNING)
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    resolve_name(initializer)()
    gc.set_threshold(OBJECTS_BETWEEN_COLLECTIONS, 2, 2)
    gc.freeze()
    send(connection, "ready")
    data = b""
    while True:
        call: Call = receive(connection)
        data = data if call.data is None else call.data
        send(connection, _answer(call, data))


def _answer(call: Call, data: bytes) -> object:
    """Returns the call's result, or the exception that the parent is to raise."""
    seconds, memory_mb = call.limits.seconds, call.limits.memory_mb
    with contextlib.suppress(ValueError):  # a lower hard limit is already in force
        resource.setrlimit(resource.RLIMIT_DATA, (memory_mb << 20, resource.getrlimit(resource.RLIMIT_DATA)[1]))
    # The alarm's default action ends the process even inside native code, and even if the parent is gone.
    signal.setitimer(signal.ITIMER_REAL, seconds)
    try:
        return call.function(data, *call.args, **call.kwargs)
    except (InputError, ImportError, EngineError) as error:  # a broken installation is no fault of the input's
        return error
    except MemoryError:
        return InputError(Code.TOO_LARGE, f"It needs over {memory_mb} MB (see page_memory_mb).")
    except Exception as error:
        return InputError(Code.CORRUPT, f"{type(error).__name__}: {error}"[:500])
    finally:
        signal.setitimer(signal.ITIMER_REAL, 0)


if __name__ == "__main__":
    with contextlib.suppress(EOFError, ConnectionError):
        main(socket.socket(fileno=int(sys.argv[1])), sys.argv[2])
