"""`estimate`: the work that a parse would do, found without a model and without writing."""

import json
import os
import random
import tempfile
from collections import Counter
from contextlib import closing
from dataclasses import asdict, dataclass, field
from typing import Unpack

from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from mineru_spark.core.keywords import Keywords
from mineru_spark.core.labels import Route
from mineru_spark.core.options import Options
from mineru_spark.spark import udfs
from mineru_spark.spark.cluster import task_slots
from mineru_spark.spark.job.inner_documents import of_inputs
from mineru_spark.spark.job.pending import Pending
from mineru_spark.spark.job.refresh import count_outdated, without_model
from mineru_spark.spark.job.removal import Removal
from mineru_spark.spark.job.results import Work, windows_for
from mineru_spark.spark.job.round import prepare
from mineru_spark.spark.storage.output import Output
from mineru_spark.spark.storage.summary import refresh_advice
from mineru_spark.worker.pages.forecast import routes

SAMPLE_WINDOWS = 200


@dataclass
class Estimate:
    """The work that a parse would do."""

    documents: int = 0
    documents_done: int = 0
    documents_unreadable: int = 0
    duplicates: int = 0
    pages: int = 0
    pages_done: int = 0
    pages_to_parse: int = 0
    pages_sampled: int = 0
    sample_by_route: dict[str, int] = field(default_factory=dict)
    model_share: float = 0.0
    pages_outdated: int = 0
    pages_outdated_free: int = 0
    # With `delete_missing`: how many documents would go, and how many may.
    documents_to_remove: int = 0
    max_removed: int = 0

    def to_json(self) -> str:
        return json.dumps(asdict(self), indent=2)

    def __str__(self) -> str:
        sample = ", ".join(f"{count} {route}" for route, count in self.sample_by_route.items())
        advice = refresh_advice(self.pages_outdated, self.pages_outdated_free)
        notes = [f"\nOutdated    {advice}"] if advice else []
        if self.documents_to_remove:
            verdict = "; parse would refuse" if self.documents_to_remove > self.max_removed else ""
            notes.append(f"\nTo remove   {self.documents_to_remove} documents, of at most {self.max_removed}{verdict}")
        return (
            f"Documents   {self.documents}: {self.documents_done} done, {self.duplicates} duplicates, "
            f"{self.documents_unreadable} unreadable\n"
            f"Pages       {self.pages}: {self.pages_done} done, {self.pages_to_parse} to parse\n"
            f"Model       {self.model_share:.0%} of the pages to parse, whole or in part ({sample or 'none'})"
        ) + "".join(notes)


def estimate(pdfs: DataFrame, output: str | os.PathLike[str] | None = None, **options: Unpack[Keywords]) -> Estimate:
    """Count the work that `parse` would do, without a model and without writing.

    Args:
        pdfs: Files, from `read_pdfs` or any DataFrame with a binary column.
        output: An output whose finished work is not counted again.
        **options: As they would be given to `parse`.

    Returns:
        Exact counts. The routes come from a seeded sample, which is every page of a small input.

    Raises:
        UsageError: An option or a column is wrong.
    """
    checked = Options.of(options)
    with tempfile.TemporaryDirectory() as nowhere:
        opened = Output(pdfs.sparkSession, output or f"file:{nowhere}", options.get("format"), checked.files_path)
    fingerprint = checked.fingerprint()
    sampled = Counter[str]()
    with Pending(pdfs, opened, checked, fingerprint) as pending, udfs.plain_errors():
        found = Estimate(documents=pending.document_count, documents_done=pending.document_count)
        removal = Removal.plan(pdfs, pending, opened, checked)
        found.documents_to_remove, found.max_removed = removal.count, removal.limit
        if opened.table("documents").exists():
            done = of_inputs(opened.documents, pending.inventory.join(pending.outstanding(), "doc_id", "anti"))
            found.pages = found.pages_done = int(opened.pages.join(done, "doc_id", "semi").count())
            inner = int(done.where(F.isnotnull("root_doc_id")).count())
            found.documents, found.documents_done = found.documents + inner, found.documents_done + inner
            unchanged = pending.inventory.join(opened.documents, ["doc_id", "input_key"], "semi")
            kept = opened.pages.join(of_inputs(opened.documents, unchanged), "doc_id", "semi")
            found.pages_outdated, found.pages_outdated_free = count_outdated(kept, checked)
        seen: set[str] = set()
        for round_input in pending.round_inputs(task_slots(opened.spark)):
            with closing(prepare(pending, round_input, checked, seen, None)) as planned:
                sampled += _sample_routes(planned.files, planned.work, checked)
            seen.update(planned.contents)
            found.documents_done -= len(round_input.ids)
            found.documents_unreadable += len(planned.unopened)
            found.documents += len(planned.roots)
            found.duplicates += planned.duplicates
            found.pages += planned.pages
            found.pages_done += planned.pages_stored
            found.pages_to_parse += sum(len(work.pages) for work in planned.work)
    found.pages_sampled, found.sample_by_route = sampled.total(), dict(sampled.most_common())
    found.model_share = round(
        (sampled[Route.VLM] + sampled[Route.HYBRID] + sampled[Route.OCR]) / max(1, sampled.total()), 4
    )
    return found


def _sample_routes(files: DataFrame, work: list[Work], options: Options) -> Counter[str]:
    """Count the routes of a seeded sample of the pages that are to be parsed."""
    sample = random.Random(0).sample(work, min(len(work), SAMPLE_WINDOWS))
    free = _routes(files, [each for each in sample if each.without_model], without_model(options))
    return free + _routes(files, [each for each in sample if not each.without_model], options)


def _routes(files: DataFrame, sample: list[Work], options: Options) -> Counter[str]:
    """Count the routes that these pages would take."""
    if not sample:
        return Counter()
    windows = windows_for(files, sample, task_slots(files.sparkSession))
    found = windows.select(udfs.window_function(routes, list[Route], options, F.col("window")).alias("routes"))
    return Counter(route for row in found.collect() for route in row["routes"])
