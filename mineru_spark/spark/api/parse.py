"""`parse`: the incremental job that writes the tables."""

import os
import time
import uuid
from contextlib import suppress
from typing import Unpack

from pyspark.sql import DataFrame

from mineru_spark.assemble.chunking.measure import measure_of
from mineru_spark.core.errors import MineruSparkError, UsageError
from mineru_spark.core.keywords import Keywords
from mineru_spark.core.labels import RunStatus
from mineru_spark.core.options import Options
from mineru_spark.engine.client.remote_endpoint import served_identity
from mineru_spark.engine.revision import resolve_revision
from mineru_spark.spark.api.warm_up import warming_up
from mineru_spark.spark.job.last_run import LastRun
from mineru_spark.spark.job.pending import Pending
from mineru_spark.spark.job.progress import Progress
from mineru_spark.spark.job.removal import Removal
from mineru_spark.spark.job.update import Update
from mineru_spark.spark.sources.origin import findings_of, skipped_rows
from mineru_spark.spark.storage.output import Output
from mineru_spark.spark.storage.summary import Summary
from mineru_spark.spark.udfs import plain_errors
from mineru_spark.worker.job import Job


class Run(Output):
    """An output, with the summary of the run that last wrote to it. Reading its tables never calls a model."""

    summary: Summary

    def __repr__(self) -> str:
        return str(self.summary)

    def _repr_html_(self) -> str:
        return self.summary._repr_html_()


def parse(pdfs: DataFrame, output: str | os.PathLike[str], **options: Unpack[Keywords]) -> Run:
    """Bring the tables at `output` up to date with `pdfs`, doing only the work that is new.

    Args:
        pdfs: Files, from `read_pdfs` or any DataFrame with a binary column.
        output: A folder, or the name of a catalog's schema.
        **options: See `Options`.

    Returns:
        The output's tables, with this run's `summary`. A bad file or page is a row with an `error`.

    Raises:
        UsageError: An option, a column or the output is wrong, or more than `max_removed` documents would go.
        EngineError: The model cannot be loaded or reached. Committed pages are kept.
        OutputBusyError: Another run is writing there.
        LedgerError: The pages that came back are not those that went in.
    """
    if pdfs.isStreaming:
        raise UsageError("This DataFrame is a stream. Use parse_stream.")
    checked = Options.of(options)
    measure_of(checked.chunk_tokenizer)  # refused now, and not after the model's work
    run = Run(pdfs.sparkSession, output, options.get("format"), checked.files_path, to_write=True)
    fingerprint = checked.fingerprint()
    run.summary = summary = Summary(uuid.uuid4().hex, run.name, checked.pipeline_run, checked.mode)
    findings = findings_of(pdfs)
    summary.files_passed_over = findings.other_types.total()
    summary.files_passed_over_by_type = dict(findings.other_types)
    started = time.monotonic()

    def begin() -> None:
        summary.model_revision = run.pinned_revision(fingerprint) or resolve_revision(checked)
        run.begin_writing(fingerprint, summary.model_revision)
        _compare_served_model(run, checked, fingerprint)

    def record(*, may_have_skipped: bool = True) -> bool:
        """Writes `skipped` and `runs`, and says whether any file was passed over."""
        has_skipped = may_have_skipped and run.record_skipped(summary.run_id, skipped_rows(pdfs, findings))
        summary.seconds = round(time.monotonic() - started, 1)
        run.record_run(summary)
        return has_skipped

    last_run = LastRun.of(pdfs, run, checked, fingerprint)
    if last_run and last_run.totals():
        with run.writing():
            run.bring_up_to_date()  # a killed run may have left a commit to finish
            if totals := last_run.totals():
                begin()
                has_skipped = totals.pop("has_skipped")
                vars(summary).update(totals, documents_unchanged=totals["documents"], pages_reused=totals["pages"])
                if record(may_have_skipped=has_skipped):
                    last_run.leave(summary, has_skipped=True)
                return run

    with warming_up(run.spark), Pending(pdfs, run, checked, fingerprint) as pending, run.writing():
        removal = Removal.plan(pdfs, pending, run, checked)
        removal.check()
        begin()
        try:
            with plain_errors(), Progress(checked.progress) as progress:
                job = Job(checked, summary.model_revision, progress.file, summary.run_id)
                (update := Update(run, summary, pending, job, progress)).carry_out(removal)
        except Exception as error:
            summary.status = RunStatus.FAILED
            summary.message = str(error)[:2000] if isinstance(error, MineruSparkError) else type(error).__name__
            with suppress(Exception):  # the first fault is the one to report
                record()
            raise
        has_skipped = record()
        if last_run and update.left_nothing_to_do:
            last_run.leave(summary, has_skipped=has_skipped)
    return run


def _compare_served_model(run: Run, options: Options, fingerprint: str) -> None:
    """Warn if the server now serves another model. Stored pages are kept, since only the user knows if that matters."""
    if not (options.server_url and options.uses_model and (served := served_identity(options))):
        return
    if (before := run.served_before(fingerprint, served)) != served:
        run.summary.warn(
            f"The server now serves {served}, but stored pages came from {before}. A new revision parses them again."
        )
