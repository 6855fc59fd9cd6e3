"""One round of a run: some thousands of files, read and split once, with the pages that are still to be parsed."""

from collections.abc import Callable, Container
from dataclasses import dataclass, field
from typing import Any

from pyspark.sql import Column, DataFrame
from pyspark.sql import functions as F

from mineru_spark.core.errors import Code, LedgerError
from mineru_spark.core.options import Options
from mineru_spark.core.records import Error, Source, Window
from mineru_spark.spark.cluster import try_to_cache
from mineru_spark.spark.hidden_columns import OVERSIZE, ROOT_ID, SOURCE, WINDOWS
from mineru_spark.spark.job.pending import Pending, RoundInput
from mineru_spark.spark.job.results import Results, Work
from mineru_spark.spark.schemas import adapter, spark_type
from mineru_spark.spark.storage.output import Output

# Faults that say something of this run, such as its password or its limits, and nothing of the file's bytes.
_FAULTS_OF_A_RUN = (Code.ENCRYPTED, Code.UNREADABLE, Code.TOO_LARGE, Code.TIMEOUT, Code.CRASHED)


@dataclass(eq=False)
class Round:
    """The split files of one round, the `work` that is left for them, and counts for the summary."""

    round_input: RoundInput
    # A row for each document of the round, with its SOURCE and WINDOWS. `close` frees what they keep on disk.
    files: DataFrame
    close: Callable[[], object]
    work: list[Work] = field(default_factory=list)
    hashes: dict[Any, str | None] = field(default_factory=dict)
    # For each file inside another, the id of the input's row.
    roots: dict[str, str] = field(default_factory=dict)
    # The files that could not be opened, so that what they hold is not known.
    unopened: set[Any] = field(default_factory=set)
    has_faults_of_the_run: bool = False
    duplicates: int = 0
    pages: int = 0
    pages_stored: int = 0

    @property
    def contents(self) -> set[str]:
        """The distinct hashes of the round's files."""
        return set(filter(None, self.hashes.values()))

    def held_back_by(self, unfinished: Container[str | None]) -> set[Any]:
        """The documents that wait for these contents. An input file and all inside it are written together."""
        waiting = {self.roots.get(doc_id, doc_id) for doc_id, sha256 in self.hashes.items() if sha256 in unfinished}
        return {doc_id for doc_id in self.hashes if self.roots.get(doc_id, doc_id) in waiting}


def is_fault_of_the_run() -> Column:
    """Whether a file failed to open for a reason of this run, such as a missing password or a limit."""
    return F.coalesce(F.col(f"{SOURCE}.error.code").isin([code.value for code in _FAULTS_OF_A_RUN]), F.lit(False))


def prepare(
    pending: Pending,
    round_input: RoundInput,
    options: Options,
    under_way: Container[str],
    output: Output | None,
    tasks: int | None = None,
) -> Round:
    """Read and split a round's files, and find the pages that are not stored.

    `under_way` are the hashes of files that an earlier round is parsing, and `tasks` limits the slots taken. Where
    Spark does not cache, the split files are written into `output`, or without one are split again.
    """
    kept = pending.inputs.split(round_input.rows(tasks), pending.key.alias("input_key"))
    if try_to_cache(kept):
        prepared = Round(round_input, kept, kept.unpersist)
    else:
        prepared = Round(round_input, *output.materialize(kept)) if output else Round(round_input, kept, lambda: None)
        kept = prepared.files
    try:
        columns = (f"{SOURCE}.content_sha256", f"{WINDOWS}.first_page", f"{WINDOWS}.pages", is_fault_of_the_run())
        rows = kept.select("doc_id", *columns, ROOT_ID, F.isnotnull(f"{SOURCE}.error")).collect()
        layout = sorted(rows, key=lambda row: row[0])
        prepared.hashes = {row[0]: row[1] for row in layout}
        prepared.roots = {row[0]: row[5] for row in layout if row[5] is not None}
        prepared.unopened = {row[0] for row in layout if row[6]}
        pending.refuse_ids_of_inputs(sorted(prepared.roots))
        if len(prepared.hashes) != len(layout):
            raise LedgerError("An id came twice when the input was read. Did the input change meanwhile?")
        prepared.has_faults_of_the_run = any(row[4] for row in layout)
        if missing := [each for each in round_input.ids if each not in prepared.hashes]:
            prepared.files = kept.unionByName(_unread(pending, missing))
            prepared.hashes |= dict.fromkeys(missing)
            prepared.unopened.update(missing)
            prepared.has_faults_of_the_run = True
        _plan(prepared, layout, pending.results, options, under_way)
    except BaseException:
        prepared.close()
        raise
    return prepared


def _unread(pending: Pending, ids: list[Any]) -> DataFrame:
    """Error rows for files that were listed, but were gone or changed when their round came."""
    fault = Error.of(Code.UNREADABLE, "The file was listed, but could not be read when its turn came.")
    columns = {
        SOURCE: F.from_json(F.lit(adapter(Source).dump_json(Source(error=fault)).decode()), spark_type(Source)),
        WINDOWS: F.from_json(F.lit("[]"), spark_type(list[Window])),
        ROOT_ID: F.lit(None).cast("string"),
    }
    return pending.inventory.where(pending.is_among(ids)).drop(OVERSIZE).withColumns(columns)


def _plan(prepared: Round, layout: list[Any], results: Results, options: Options, under_way: Container[str]) -> None:
    """Fill in the round's work: the pages with no stored result or one to refresh, once for each content."""
    hashes = prepared.files.select(f"{SOURCE}.content_sha256")
    done = results.look_up(hashes, prepared.contents, options, is_last=prepared.round_input.is_last)
    seen: set[str] = set()
    for doc_id, sha256, first_pages, window_pages, *_ in layout:
        prepared.pages += sum(map(len, window_pages))
        if not first_pages:
            continue
        if sha256 in seen or sha256 in under_way:
            prepared.duplicates += 1
        else:
            seen.add(sha256)
            stored = done.get(sha256, {})
            for first_page, pages in zip(first_pages, window_pages, strict=True):
                missing = [page for page in pages if page not in stored]
                outdated = [page for page in pages if stored.get(page)]
                prepared.pages_stored += len(pages) - len(missing) - len(outdated)
                if options.refresh == "text":
                    groups = [(missing, False), (outdated, True)]
                else:
                    groups = [(sorted(missing + outdated), False)]
                prepared.work += [Work(doc_id, sha256, first_page, group, free) for group, free in groups if group]
