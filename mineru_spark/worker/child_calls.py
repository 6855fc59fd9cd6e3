"""Calls into the child process, under the options' limits and with their CPU time counted."""

import asyncio
import contextvars
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import Concatenate, ParamSpec, TypeVar

from mineru_spark.core.options import Options
from mineru_spark.formats.process import SANDBOX
from mineru_spark.formats.windows import WindowContent, content_of
from mineru_spark.sandbox.wire import Limits
from mineru_spark.worker.cpu_time import CHILD_METER

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")


def in_child(
    options: Options, function: Callable[Concatenate[bytes, Arguments], Result], *, pages: int = 1
) -> Callable[Concatenate[bytes, Arguments], Result]:
    """Wraps a function of a file's bytes to run in the child process, with the time that `pages` pages may take."""

    def call(data: bytes, /, *args: Arguments.args, **kwargs: Arguments.kwargs) -> Result:
        # The child holds the file, and what it cuts from it, besides what a page needs.
        limits = Limits(options.page_timeout * pages, options.page_memory_mb + (6 * len(data) >> 20))
        with CHILD_METER.call():
            return SANDBOX.call(limits, function, data, *args, **kwargs)

    return call


class ChildThread(ThreadPoolExecutor):
    """The thread that waits for the child, so that a task's event loop does not."""

    def __init__(self) -> None:
        super().__init__(max_workers=1)

    def run(
        self, function: Callable[Arguments, Result], *args: Arguments.args, **kwargs: Arguments.kwargs
    ) -> asyncio.Future[Result]:
        """Runs a function that calls the child on this thread, and returns a future for the event loop."""
        # The caller's context says which page pays for the child's time.
        return asyncio.wrap_future(self.submit(contextvars.copy_context().run, partial(function, *args, **kwargs)))


def window_content(data: bytes, options: Options) -> WindowContent:
    """Opens a window's bytes. What it cuts or draws is done in the child process."""
    return content_of(data, partial(in_child, options))
