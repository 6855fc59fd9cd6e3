"""The child process in which PDFium runs."""

import contextlib
import gc
import logging
import resource
import signal
import socket
import sys
from importlib import import_module

from docvortex.document.pdf import initialize_pdfium_runtime
from loguru import logger

from mineru_spark.core.errors import Code, EngineError, InputError
from mineru_spark.sandbox.wire import Call, receive, send

# The text layer makes millions of short-lived objects; looking for cycles among them as often as usual is slow.
OBJECTS_BETWEEN_COLLECTIONS = 50_000


def main(connection: socket.socket) -> None:
    logger.remove()
    logging.disable(logging.WARNING)
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    # It installs fallback fonts, and must come before PDFium's first use.
    initialize_pdfium_runtime()
    # While the parent is still busy with its own imports.
    import_module("mineru_spark.formats.pdf.text_layer")
    gc.set_threshold(OBJECTS_BETWEEN_COLLECTIONS, 2, 2)
    gc.freeze()
    send(connection, "ready")
    pdf = b""
    while True:
        call: Call = receive(connection)
        pdf = pdf if call.pdf is None else call.pdf
        send(connection, _answer(call, pdf))


def _answer(call: Call, pdf: bytes) -> object:
    seconds, memory_mb = call.limits.seconds, call.limits.memory_mb
    with contextlib.suppress(ValueError):  # a lower hard limit is already in force
        resource.setrlimit(resource.RLIMIT_DATA, (memory_mb << 20, resource.getrlimit(resource.RLIMIT_DATA)[1]))
    # The alarm's default action ends the process even inside native code, and even if the parent is gone.
    signal.setitimer(signal.ITIMER_REAL, seconds)
    try:
        return call.function(pdf, *call.args, **call.kwargs)
    except (InputError, ImportError, EngineError) as error:  # a broken installation is no fault of the file's
        return error
    except MemoryError:
        return InputError(Code.TOO_LARGE, f"It needs over {memory_mb} MB (see page_memory_mb).")
    except Exception as error:
        return InputError(Code.CORRUPT, f"{type(error).__name__}: {error}"[:500])
    finally:
        signal.setitimer(signal.ITIMER_REAL, 0)


if __name__ == "__main__":
    with contextlib.suppress(EOFError, ConnectionError):
        main(socket.socket(fileno=int(sys.argv[1])))
