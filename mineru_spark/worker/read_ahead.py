"""Keeps many pieces of asynchronous work under way behind an ordinary, ordered iterator."""

import asyncio
import threading
from collections import deque
from collections.abc import Callable, Coroutine, Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, wait
from typing import Any, TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")

# Finished results wait behind a slow one up to this many times the limit, so that it does not idle the engine.
BACKLOG_FACTOR = 16


def read_ahead(
    work: Callable[[Item], Coroutine[Any, Any, Result]],
    items: Iterable[Item],
    limit: int,
    clean_up: Callable[[], Coroutine[Any, Any, None]],
) -> Iterator[Result]:
    """Yields `work(item)` for each item, in order, with up to `limit` under way on an event loop of its own.

    Items are pulled on the caller's thread, as Spark's input requires.
    """
    loop = asyncio.new_event_loop()
    thread = threading.Thread(target=loop.run_forever, daemon=True)
    thread.start()
    queue: deque[Future[Result]] = deque()
    running: set[Future[Result]] = set()

    def finish_some() -> Iterator[Result]:
        done, _ = wait(running, return_when=FIRST_COMPLETED)
        running.difference_update(done)
        for future in done:
            future.result()  # a fault anywhere stops the task now, not when its turn comes
        while queue and queue[0] not in running:
            yield queue.popleft().result()

    try:
        for item in items:
            queue.append(asyncio.run_coroutine_threadsafe(work(item), loop))
            running.add(queue[-1])
            while len(running) >= limit or len(queue) >= limit * BACKLOG_FACTOR:
                yield from finish_some()
        while queue:
            yield from finish_some()
    finally:
        asyncio.run_coroutine_threadsafe(_cancel_all(clean_up), loop).result()
        loop.call_soon_threadsafe(loop.stop)
        thread.join()
        loop.close()


async def _cancel_all(clean_up: Callable[[], Coroutine[Any, Any, None]]) -> None:
    """Cancels the loop's other tasks, waits for them, and then runs `clean_up`."""
    others = asyncio.all_tasks() - {asyncio.current_task()}
    for task in others:
        task.cancel()
    await asyncio.gather(*others, return_exceptions=True)
    await clean_up()
