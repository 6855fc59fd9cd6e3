"""Brings an output up to date: rounds of documents, each parsed and committed in pieces."""

import logging
import time
import warnings
from collections import deque
from dataclasses import replace
from functools import cached_property

from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from mineru_spark.core.labels import RunStatus
from mineru_spark.spark.cluster import task_slots
from mineru_spark.spark.hidden_columns import (
    SOURCE,
)
from mineru_spark.spark.job.pending import Pending
from mineru_spark.spark.job.progress import Progress
from mineru_spark.spark.job.refresh import count_outdated, without_model
from mineru_spark.spark.job.results import Results, Work
from mineru_spark.spark.job.round import kept_on_disk, plan, publish, split_files
from mineru_spark.spark.storage.declared import TABLE_KEYS
from mineru_spark.spark.storage.output import Output
from mineru_spark.spark.storage.summary import Summary
from mineru_spark.worker.job import Job

_log = logging.getLogger(__name__)

COMMIT_SECONDS = 300
FIRST_PIECE_PAGES_PER_SLOT = 32
PAGES_PER_TABLE_FILE = 20_000


class Update:
    def __init__(
        self, output: Output, summary: Summary, pending: Pending, results: Results, job: Job, progress: Progress
    ) -> None:
        self._output, self._pending, self._results = output, pending, results
        self._job, self._progress = job, progress
        self._options, self._summary = job.options, summary
        # By whether the model reads them, since the text layer's pace would make its pieces last hours.
        self._piece_pages = {False: 0, True: 0}
        self._parsed_for_deferred = 0

    @cached_property
    def _slots(self) -> int:
        return task_slots(self._output.spark)

    def carry_out(self) -> None:
        output, summary, pending = self._output, self._summary, self._pending
        summary.documents = pending.document_count
        for rows, count in pending.rounds():
            if summary.pages_parsed == self._options.max_pages:
                summary.documents_deferred += count
            else:
                self._round(rows, count)
        if not output.table("documents").exists():
            publish(split_files(pending, pending.inputs.frame.limit(0)), self._results, output, self._options, 0, 1)
        if self._options.delete_missing:
            self._remove_missing()
        ids = pending.inventory.select("doc_id")
        pages = output.pages.join(ids, "doc_id", "semi")
        summary.count(output.documents.join(ids, "doc_id", "semi"), pages)
        summary.pages_outdated, summary.pages_outdated_free = count_outdated(pages, self._options)
        summary.documents_unchanged = summary.documents - summary.documents_written - summary.documents_deferred
        summary.pages_reused = summary.pages - summary.pages_parsed + self._parsed_for_deferred
        summary.status = RunStatus.BUDGET_REACHED if summary.documents_deferred else RunStatus.DONE
        if summary.pages_parsed and self._options.uses_model:
            summary.prompt_tokens, summary.completion_tokens, on_cpu = self._results.totals_of_run(self._job.id)
            if on_cpu:
                summary.message = (
                    f"{on_cpu} pages were read on a CPU whose executor had a GPU. Run mineru-spark doctor."
                )
                warnings.warn(summary.message, RuntimeWarning, stacklevel=1)

    def _round(self, rows: DataFrame, count: int) -> None:
        options, summary = self._options, self._summary
        with kept_on_disk(split_files(self._pending, rows)) as files:
            budget = options.max_pages - summary.pages_parsed if options.max_pages else None
            planned = plan(files, self._results, options, set())
            _log.info(
                "A round of %d documents has %d pages, %d of them stored.", count, planned.pages, planned.pages_stored
            )
            left = deque(planned.work)
            work = _take(left, budget, exactly=True)
            self._progress.total += sum(len(each.pages) for each in work)
            free_job = replace(self._job, options=without_model(options))
            self._parse(free_job, files, deque(each for each in work if each.without_model))
            self._parse(self._job, files, deque(each for each in work if not each.without_model))
            # A document that the budget cut short keeps its stored pages, and gets its rows from a later run.
            unfinished = {each.content_sha256 for each in left}
            if unfinished:
                files = files.where(~F.coalesce(f"{SOURCE}.content_sha256", F.lit("")).isin(*unfinished))
                deferred = count - files.count()
                count -= deferred
                summary.documents_deferred += deferred
                self._parsed_for_deferred += sum(len(each.pages) for each in work if each.content_sha256 in unfinished)
            tasks = max(1, min(self._slots, count), planned.pages // PAGES_PER_TABLE_FILE)
            summary.images_failed += publish(files, self._results, self._output, options, count, tasks)
            summary.documents_written += count
            _log.info("Wrote %d documents to %s.", count, self._output.name)

    def _parse(self, job: Job, files: DataFrame, work: deque[Work]) -> None:
        while work:
            least = self._slots * FIRST_PIECE_PAGES_PER_SLOT
            piece = _take(work, self._options.commit_pages or max(least, self._piece_pages[job.options.uses_model]))
            started = time.monotonic()
            self._results.parse_and_store(job, files, piece, self._slots)
            pages = sum(len(each.pages) for each in piece)
            self._piece_pages[job.options.uses_model] = int(pages * COMMIT_SECONDS / (time.monotonic() - started))
            _log.info("Committed %d pages after %.1f s.", pages, time.monotonic() - started)
            self._summary.pages_parsed += pages
            self._progress.committed = self._summary.pages_parsed

    def _remove_missing(self) -> None:
        output, present = self._output, self._pending.inventory
        self._summary.documents_removed = output.documents.join(present, "doc_id", "anti").count()
        for name, key in TABLE_KEYS.items():
            table = output.table(name)
            missing = table.read().select("doc_id").distinct().join(present, "doc_id", "anti")
            if not missing.isEmpty():
                table.replace(missing, table.read().limit(0), key)


def _take(work: deque[Work], pages: int | None, *, exactly: bool = False) -> list[Work]:
    """Remove work from the front until it holds that many pages; whole windows, unless `exactly`."""
    taken: list[Work] = []
    room = float("inf") if pages is None else pages
    while work and room > 0:
        each = work.popleft()
        if exactly and len(each.pages) > room:
            work.appendleft(replace(each, pages=each.pages[int(room) :]))
            each = replace(each, pages=each.pages[: int(room)])
        taken.append(each)
        room -= len(each.pages)
    return taken
