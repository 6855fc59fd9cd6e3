"""One task's parsing: pages, windows or whole files, many at a time, over shared connections to the engines."""

import asyncio
import contextlib
import os
import time
from collections.abc import Awaitable, Callable, Coroutine, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import groupby
from typing import Any

from PIL import Image

from mineru_spark.assemble.document import assemble
from mineru_spark.assemble.joining import joined, shift_pages
from mineru_spark.core.options import Options
from mineru_spark.core.page_facts import PageFacts
from mineru_spark.core.records import INNER_MARK, READER_VERSION, Document, Page, Window
from mineru_spark.core.sections import section_number
from mineru_spark.engine.client.chat_client import ChatClient
from mineru_spark.engine.client.endpoint import Endpoint
from mineru_spark.engine.client.remote_endpoint import RemoteEndpoint
from mineru_spark.engine.devices import task_devices
from mineru_spark.engine.host.local_endpoint import LocalEndpoint
from mineru_spark.engine.host.resident import ResidentEngine
from mineru_spark.formats.finished_pages import FinishedPage, unpack
from mineru_spark.formats.freed_memory import return_freed_memory
from mineru_spark.models.protocol import Ask, ModelProtocol, protocol_for
from mineru_spark.worker.child_calls import ChildThread, window_content
from mineru_spark.worker.cpu_time import WORKER_METER
from mineru_spark.worker.inner_files import printed_documents, split_documents
from mineru_spark.worker.job import Job
from mineru_spark.worker.pages.finished import page_of
from mineru_spark.worker.pages.page_reader import PageReader
from mineru_spark.worker.pages.preparation import PagePreparer
from mineru_spark.worker.pages.section_reader import SectionReader
from mineru_spark.worker.pages.window_text import WindowText
from mineru_spark.worker.read_ahead import Item, Result, read_ahead

REQUESTS_PER_PAGE = 4
# Pillow keeps this many freed blocks, so that the next page does not pay to fault its memory in again.
SPARE_IMAGE_BLOCKS = 4


class Parser:
    """Parses a task's rows, with at most `max_in_flight` pages under way. It serves one call of `map`."""

    def __init__(self, max_in_flight: int, gpu_addresses: Sequence[str] = ()) -> None:
        Image.core.set_blocks_max(max(Image.core.get_blocks_max(), SPARE_IMAGE_BLOCKS))
        self._max_in_flight = max_in_flight
        self._gpu_addresses = gpu_addresses
        self._page_slots = asyncio.Semaphore(max_in_flight)
        self._child = ChildThread()
        self._first_page_at: float | None = None
        self._clients: dict[tuple[object, ...], ChatClient] = {}

    def map(self, work: Callable[[Item], Coroutine[Any, Any, Result]], items: Iterable[Item]) -> Iterator[Result]:
        """Run one of the methods below over a task's rows, in order, reading ahead."""
        WORKER_METER.start_task()
        return read_ahead(work, items, self._max_in_flight, self.close)

    async def document(self, job: Job, content: bytes, password: str | None = None, name: str = "") -> Document:
        """Splits, parses and assembles one whole file. The pages of the files inside it follow its own."""
        return (await self.document_and_xml(job, content, password, name))[0]

    async def document_and_xml(
        self, job: Job, content: bytes, password: str | None = None, name: str = ""
    ) -> tuple[Document, list[str]]:
        """The same document, and the text of the XML files that were left out of it, as an e-invoice's is."""
        every_file = await self._child.run(split_documents, content, password, job.options, "", name)
        files = printed_documents(every_file)
        left_out = (each for each in every_file if each.source.file_type == "xml" and each not in files)
        of_xml = [page for each in left_out for window in each.windows for page in unpack(window.pdf)]
        parsed = await asyncio.gather(*(asyncio.gather(*(self.window(job, w) for w in each.windows)) for each in files))
        documents, offset = {}, 0
        for each, windows in zip(files, parsed, strict=True):
            shift_pages(pages := [page for some in windows for page in some], offset)
            documents[each.doc_id.removeprefix(INNER_MARK)] = assemble(each.source, pages, job.options)
            offset += each.source.page_count
        return joined(documents), [block.content or "" for page in of_xml for block in page.blocks]

    async def window(self, job: Job, window: Window) -> list[Page]:
        """Parses a window's pages, except those whose turn comes after the job's `seconds_to_start_pages`."""
        text, content = WindowText(window, job.options), window_content(window.pdf, job.options)
        if content.is_pdf:
            work = [self._run_in_slot(job, step) for step in self._steps(job, window, text)]
        else:
            own = {at: content.finished[at - window.first_page] for at in window.pages}
            steps = ((partial(self._finished, job, at, each), each.scans) for at, each in own.items())
            work = [self._run_in_slot(job, step) if scans else step() for step, scans in steps]
        pages = [page for some in await asyncio.gather(*work) for page in some]
        for page, seconds in zip(pages, text.cpu_seconds([page.page_index for page in pages]), strict=True):
            charge([page], window.split_cpu_seconds + seconds)
        return pages

    def _steps(self, job: Job, window: Window, text: WindowText) -> list[Callable[[], Awaitable[list[Page]]]]:
        """Returns a window's pieces of work: a section each for a parser package, and otherwise a page each."""
        pdf, first_page = window.pdf, window.first_page
        if job.options.package:
            sections = groupby(window.pages, lambda index: section_number(index, window.page_count))
            return [partial(self._section, job, pdf, first_page, list(pages)) for _, pages in sections]
        return [partial(self._page, job, pdf, first_page, at, partial(text.facts, at)) for at in window.pages]

    async def page(self, job: Job, pdf: bytes, first_page: int, index: int, facts: Callable[[], PageFacts]) -> Page:
        """Parses the page `index` of a window that starts at `first_page`."""
        async with self._page_slots:
            if not (content := window_content(pdf, job.options)).is_pdf:
                return (await self._finished(job, index, content.finished[index - first_page]))[0]
            if job.options.package:
                return (await self._section(job, pdf, first_page, [index]))[0]
            return (await self._page(job, pdf, first_page, index, facts))[0]

    async def _run_in_slot(self, job: Job, step: Callable[[], Awaitable[list[Page]]]) -> list[Page]:
        """Runs a step once a slot is free, or gives no pages if the time for starting pages is over by then."""
        async with self._page_slots:
            self._first_page_at = self._first_page_at or time.monotonic()
            return await step() if time.monotonic() - self._first_page_at <= job.seconds_to_start_pages else []

    async def _page(
        self, job: Job, pdf: bytes, first_page: int, index: int, facts: Callable[[], PageFacts]
    ) -> list[Page]:
        """Reads one page, and charges it the CPU time."""
        preparer = PagePreparer(job.options, pdf, index - first_page, facts)
        with WORKER_METER.cost() as cost:
            page = await PageReader(index, preparer, self._child, partial(self.model, job)).read()
        return charge([_record_done(page, job)], cost.seconds)

    async def _finished(self, job: Job, index: int, finished: FinishedPage) -> list[Page]:
        """Gives a page that was read when its file was split. Each scan in it is read as a page of its own is."""
        uncounted, scans = replace(job, progress_file=None), {}
        for position, pdf in finished.scans.items():
            text = WindowText(window := Window(0, 1, [0], pdf), job.options)
            (step,) = self._steps(uncounted, window, text)
            (scans[position],) = charge(await step(), text.cpu_seconds([0])[0])
        with WORKER_METER.cost() as cost:
            page = _record_done(page_of(index, finished, scans), job)
        return charge([page], cost.seconds)

    async def _section(self, job: Job, pdf: bytes, first_page: int, indexes: list[int]) -> list[Page]:
        """Reads these pages with a parser package, and charges them the CPU time."""
        reader = SectionReader(job.options, pdf, first_page, self._child, lambda each: self.client(job).ask(each))
        with WORKER_METER.cost() as cost:
            pages = await reader.read(indexes)
        return charge([_record_done(page, job) for page in pages], cost.seconds)

    def model(self, job: Job) -> tuple[ModelProtocol, Ask]:
        """Returns the model's protocol and the function that sends requests. No engine is touched before this."""
        return protocol_for(job.options), self.client(job).ask

    def client(self, job: Job) -> ChatClient:
        """Returns the client for a job's engines, which jobs with the same engine settings share."""
        options = job.options
        server = (options.server_url, options.served_model_name, options.api_key)
        engine = (options.backend, options.engine_python, options.engine_args, options.package)
        key_of_engine = (*server, *engine, options.checkpoint, job.revision)
        if key_of_engine not in self._clients:
            endpoints = self._endpoints(job)
            limit = self._max_in_flight * REQUESTS_PER_PAGE
            self._clients[key_of_engine] = ChatClient(endpoints, limit, options.request_timeout)
        return self._clients[key_of_engine]

    def _endpoints(self, job: Job) -> list[Endpoint]:
        """Returns the job's servers, or else a resident engine for each of the task's devices."""
        options: Options = job.options
        if options.server_url and not options.package:
            return [RemoteEndpoint(url, options) for url in options.server_url]
        devices = task_devices(self._gpu_addresses)
        return [LocalEndpoint(ResidentEngine(options, job.revision, device, job.id)) for device in devices]

    async def close(self) -> None:
        """Closes the connections to the engines, and returns freed memory to the system."""
        self._child.shutdown(wait=False, cancel_futures=True)
        for client in self._clients.values():
            await client.close()
        # Spark keeps idle workers, and glibc would keep in each the gigabytes that its pages' pixels once took.
        if self._clients:
            return_freed_memory()


def charge(pages: list[Page], cpu_seconds: float) -> list[Page]:
    """Adds an equal share of this CPU time to each of the pages, and returns them."""
    for page in pages:
        page.cpu_seconds = round((page.cpu_seconds or 0) + cpu_seconds / len(pages), 4)
    return pages


def _record_done(page: Page, job: Job) -> Page:
    """Stamps a page with the versions that read it, and counts it in the job's progress file."""
    page.reader_version = READER_VERSION
    if page.route.uses_model or page.prompt_tokens:
        page.model_revision = job.revision
    if job.progress_file:
        with contextlib.suppress(OSError):  # on another machine there is no such file
            descriptor = os.open(job.progress_file, os.O_WRONLY | os.O_APPEND)
            os.write(descriptor, b".")
            os.close(descriptor)
    return page
