"""Brings an output up to date. While one round is parsed, the next is prepared and the last one published."""

import logging
import math
import time
from collections import deque
from dataclasses import dataclass, field, replace
from functools import partial

from mineru_spark.core.labels import RunStatus
from mineru_spark.spark.cluster import task_slots
from mineru_spark.spark.job.inner_documents import of_inputs
from mineru_spark.spark.job.job_pool import JobPool, StaggeredDeadlines
from mineru_spark.spark.job.pending import Pending, RoundInput
from mineru_spark.spark.job.progress import Progress
from mineru_spark.spark.job.publish import Published, Publisher
from mineru_spark.spark.job.refresh import cost_of_refresh, without_model
from mineru_spark.spark.job.removal import Removal
from mineru_spark.spark.job.results import PieceResult, Work
from mineru_spark.spark.job.round import Round, prepare
from mineru_spark.spark.storage.output import Output
from mineru_spark.spark.storage.summary import Summary
from mineru_spark.worker.job import Job

_log = logging.getLogger(__name__)

# A piece is one Spark job that parses pages and stores them. It is sized to take PIECE_SECONDS, and starts no page
# after its deadline, since a kill loses the pieces that are under way.
PIECE_SECONDS = 45
PIECE_DEADLINE_SECONDS = 55
# A piece's size, in multiples of max_in_flight for each task slot. Its first and last pages leave the
# engine's batches part empty, so it must not be too short.
FIRST_PIECE_BATCHES = 4
LEAST_PIECE_BATCHES = 2
LEAST_PAGES_PER_SLOT = 32
MAX_JOBS_AT_ONCE = 4
# One being published, one being parsed, and one ready for when that ends.
MAX_OPEN_ROUNDS = 3


@dataclass(eq=False)
class _OpenRound:
    """A round that is prepared and not yet published."""

    round: Round
    waiting: deque[Work]
    # Hashes of the files that `max_pages` cut short.
    unfinished: set[str]
    pieces_under_way: int = 0
    stored_files: set[str] = field(default_factory=set)


class Update:
    """The scheduler of one run. It takes each round through preparing, parsing in pieces, and publishing."""

    def __init__(self, output: Output, summary: Summary, pending: Pending, job: Job, progress: Progress) -> None:
        self._output, self._pending, self._results = output, pending, pending.results
        self._job, self._progress = job, progress
        self._options, self._summary = job.options, summary
        self._publisher = Publisher(output, pending, job.options, summary.run_id)
        self._slots = task_slots(output.spark)
        # With `commit_pages`, one piece runs at a time.
        self._jobs_at_once = 1 if job.options.commit_pages else min(MAX_JOBS_AT_ONCE, self._slots)
        self._round_inputs = pending.round_inputs(self._slots)
        self._open: deque[_OpenRound] = deque()
        self._has_more_input, self._is_using_tables = True, False
        self._budget = job.options.max_pages
        self._cut_short: set[str] = set()
        self._least_per_slot = max(LEAST_PAGES_PER_SLOT, job.options.max_in_flight)
        # Kept apart for pieces with and without the model, since the text layer's pace says nothing of the model's.
        self._pages_per_slot = {False: LEAST_PAGES_PER_SLOT, True: FIRST_PIECE_BATCHES * self._least_per_slot}
        self._pages_of_deferred_documents = self._on_cpu = self._unopened = self._model_pieces = 0
        self.left_nothing_to_do = False
        self._deadlines = StaggeredDeadlines(PIECE_DEADLINE_SECONDS)

    def carry_out(self, removal: Removal) -> None:
        """Parse and publish what is outstanding, then remove what is gone, and fill in the summary."""
        self._summary.documents = self._pending.document_count
        try:
            with JobPool(self._output.spark, self._jobs_at_once) as pool:
                while self._open or self._has_more_input:
                    self._start_what_can_run(pool)
                    pool.finish_some()
        finally:
            for each in self._open:
                each.round.close()
        if not self._output.table("documents").exists():
            self._create_tables()
        self._summary.documents_removed = removal.carry_out(self._output) + self._publisher.removed
        self._sum_up()
        # Not before, since a renamed file is a new document that needs the corrections of the removed one.
        if self._options.delete_missing and not self._summary.documents_deferred:
            self._output.drop_knowledge_of_removed()

    def _start_what_can_run(self, pool: JobPool) -> None:
        """Fill the pool's free places.

        Preparing and publishing both use the tables, so only one of them runs at a time.
        """
        if not self._is_using_tables and pool.free:
            oldest = self._open[0] if self._open else None
            is_parsed = oldest and not oldest.waiting and not oldest.pieces_under_way
            rounds_with_work = sum(bool(each.waiting) for each in self._open)
            is_short_of_work = rounds_with_work < min(2, self._jobs_at_once) and len(self._open) < MAX_OPEN_ROUNDS
            if self._has_more_input and is_short_of_work and not (is_parsed and rounds_with_work):
                under_way = {work.content_sha256 for each in self._open for work in each.round.work} | self._cut_short
                self._is_using_tables = True
                pool.start(partial(self._prepare_next, under_way, self._slots_for_table_work(pool)), self._on_prepared)
            elif oldest and is_parsed:
                self._is_using_tables = True
                pool.start(partial(self._publish, oldest, self._slots_for_table_work(pool)), self._on_published)
        while pool.free and (current := next((each for each in self._open if each.waiting), None)):
            if self._start_piece(pool, current) == self._slots:
                break

    def _slots_for_table_work(self, pool: JobPool) -> int | None:
        """The task slots for preparing or publishing; None for all.

        While the model has work, its jobs must not queue behind these.
        """
        has_work = not pool.is_idle or any(each.waiting for each in self._open)
        return self._slots // self._jobs_at_once if has_work and self._options.uses_model else None

    def _prepare_next(self, under_way: set[str], slots: int | None) -> Round | RoundInput | None:
        """Prepare the next round. Once `max_pages` is spent, its input is returned as it is, only to be counted."""
        if not (round_input := next(self._round_inputs, None)) or self._budget == 0:
            return round_input
        prepared = prepare(self._pending, round_input, self._options, under_way, self._output, slots)
        self._output.owners.record(prepared.hashes)
        return prepared

    def _on_prepared(self, prepared: Round | RoundInput | None) -> None:
        """Queue a prepared round's work, as far as `max_pages` allows."""
        self._is_using_tables = False
        round_input = prepared.round_input if isinstance(prepared, Round) else prepared
        self._has_more_input = round_input is not None and not round_input.is_last
        if isinstance(prepared, RoundInput):
            self._summary.documents_deferred += len(prepared.ids)
        elif prepared:
            _log.info(
                "A round of %d documents has %d pages, %d of them stored.",
                len(prepared.round_input.ids),
                prepared.pages,
                prepared.pages_stored,
            )
            left = deque(prepared.work)
            work = _take(left, self._budget, exactly=True)
            pages = sum(len(each.pages) for each in work)
            self._budget = None if self._budget is None else self._budget - pages
            self._cut_short |= {each.content_sha256 for each in left}
            deferred = prepared.held_back_by(self._cut_short)
            self._pages_of_deferred_documents += sum(len(each.pages) for each in work if each.doc_id in deferred)
            self._progress.total += pages
            cheapest_first = deque(sorted(work, key=lambda each: not each.without_model))
            self._open.append(_OpenRound(prepared, cheapest_first, set(self._cut_short)))

    def _start_piece(self, pool: JobPool, current: _OpenRound) -> int:
        """Start a job that parses some of a round's waiting pages. Returns the task slots that it takes."""
        is_text_only = current.waiting[0].without_model
        job = replace(self._job, options=without_model(self._options)) if is_text_only else self._job
        per_slot = self._pages_per_slot[job.options.uses_model]
        waiting = sum(len(work.pages) for each in self._open for work in each.waiting)
        # The little that is left of a run is not worth several commits.
        slots = self._slots if pool.is_idle and waiting <= per_slot * self._slots else self._slots // self._jobs_at_once
        # Towards the end pieces get shorter, so that the jobs end together.
        half_a_batch = math.ceil(self._least_per_slot / 2) * slots
        fair_share = max(half_a_batch, math.ceil(waiting * slots / self._slots))
        size = per_slot * slots if self._has_more_input else min(per_slot * slots, fair_share)
        if job.options.uses_model and slots < self._slots and self._model_pieces < self._jobs_at_once:
            # Pages that start together end together, whatever the deadline. So the first pieces differ in size.
            self._model_pieces += 1
            size = min(size, self._model_pieces * half_a_batch)
        piece = _take(current.waiting, self._options.commit_pages or size, without_model=is_text_only)
        if not self._options.commit_pages:
            share = slots / self._slots
            seconds = (
                self._deadlines.seconds_for_next(share, time.monotonic())
                if job.options.uses_model
                else PIECE_DEADLINE_SECONDS
            )
            job = replace(job, seconds_to_start_pages=seconds)
        current.pieces_under_way += 1
        step = partial(self._results.parse_and_store, job, current.round.files, piece, slots)
        pool.start(step, partial(self._on_stored, current, job, slots, time.monotonic()))
        return slots

    def _on_stored(self, current: _OpenRound, job: Job, slots: int, started: float, stored: PieceResult) -> None:
        """Count a finished piece, queue what it left undone, and size later pieces by its pace."""
        summary, seconds = self._summary, time.monotonic() - started
        _log.info("Committed %d pages after %.1f s.", stored.pages, seconds)
        current.pieces_under_way -= 1
        current.waiting.extendleft(reversed(stored.left_undone))
        current.stored_files.update(stored.files)
        pace = int(stored.pages / slots * PIECE_SECONDS / seconds)
        batches = LEAST_PIECE_BATCHES if job.options.uses_model else 1
        self._pages_per_slot[job.options.uses_model] = max(batches * self._least_per_slot, pace)
        summary.pages_parsed += stored.pages
        summary.prompt_tokens += stored.prompt_tokens
        summary.completion_tokens += stored.completion_tokens
        self._on_cpu += stored.pages_on_cpu
        self._progress.committed = summary.pages_parsed

    def _publish(self, parsed: _OpenRound, slots: int | None) -> Published:
        """Write a parsed round to the tables. A file that `max_pages` cut short gets all its rows from a later run."""
        left_out = parsed.round.held_back_by(parsed.unfinished)
        self._results.merge(parsed.stored_files, parsed.round.work)
        return self._publisher.publish(parsed.round, slots or self._slots, left_out)

    def _on_published(self, published: Published) -> None:
        summary, done = self._summary, self._open.popleft().round
        self._is_using_tables = False
        done.close()
        summary.documents_deferred += published.deferred
        self._unopened += published.unopened
        summary.documents_written += published.written
        summary.images_failed += published.images_failed
        _log.info("Wrote %d documents to %s.", published.written, self._output.name)

    def _create_tables(self) -> None:
        """Create the tables with no rows, for a first run that had no document to write."""
        nothing = RoundInput([], lambda _: self._pending.inputs.frame.limit(0), all_new=True, is_last=True)
        empty = prepare(self._pending, nothing, self._options, (), self._output)
        self._publisher.publish(empty, 1, set())
        empty.close()

    def _sum_up(self) -> None:
        """Fill in the summary's totals from the tables."""
        output, summary, ids = self._output, self._summary, self._pending.inventory.select("doc_id")
        documents = of_inputs(output.documents, ids)
        pages = output.pages.join(documents.select("doc_id"), "doc_id", "semi")
        will_retry = summary.count(documents, pages.withColumn("refresh", cost_of_refresh(self._options)))
        self.left_nothing_to_do = not (will_retry or self._unopened or summary.documents_deferred)
        summary.documents_unchanged = summary.documents - summary.documents_written - summary.documents_deferred
        summary.pages_reused = summary.pages - summary.pages_parsed + self._pages_of_deferred_documents
        summary.status = RunStatus.BUDGET_REACHED if summary.documents_deferred else RunStatus.DONE
        if self._on_cpu:
            summary.warn(f"{self._on_cpu} pages were read on a CPU whose executor had a GPU. Run mineru-spark doctor.")
        if self._unopened:
            summary.warn(f"{self._unopened} documents could not be opened in this run, and keep their earlier rows.")


def _take(work: deque[Work], pages: int | None, *, exactly: bool = False, without_model: bool = False) -> list[Work]:
    """Remove work from the front until it holds that many pages. A file's window is cut only if `exactly`."""
    taken: list[Work] = []
    room = float("inf") if pages is None else pages
    while work and room > 0 and (exactly or work[0].without_model == without_model):
        each = work.popleft()
        if exactly and len(each.pages) > room:
            work.appendleft(replace(each, pages=each.pages[int(room) :]))
            each = replace(each, pages=each.pages[: int(room)])
        taken.append(each)
        room -= len(each.pages)
    return taken
