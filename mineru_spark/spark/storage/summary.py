"""What a run did: its row in the `runs` table."""

import html
import json
import warnings
from collections import Counter
from dataclasses import asdict, dataclass, field
from datetime import UTC, datetime
from typing import Any

from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from mineru_spark.core.errors import CODES_FOR_A_MODEL
from mineru_spark.core.labels import RunStatus, Status
from mineru_spark.core.pipelines import PIPELINES
from mineru_spark.core.records import FORMAT_VERSION
from mineru_spark.formats.file_types import passed_over_text


@dataclass
class Summary:
    """What a run did. Counts by status, route and error cover the whole input, including what earlier runs did."""

    run_id: str
    output: str
    pipeline: str
    mode: str
    model_revision: str | None = None
    status: RunStatus = RunStatus.DONE
    message: str | None = None
    started_at: datetime = field(default_factory=lambda: datetime.now(UTC))
    seconds: float = 0.0
    documents: int = 0
    documents_written: int = 0
    documents_unchanged: int = 0
    documents_deferred: int = 0
    documents_removed: int = 0
    files_passed_over: int = 0
    pages: int = 0
    pages_parsed: int = 0
    pages_reused: int = 0
    images_failed: int = 0
    prompt_tokens: int = 0
    completion_tokens: int = 0
    documents_by_status: dict[str, int] = field(default_factory=dict)
    documents_by_error: dict[str, int] = field(default_factory=dict)
    pages_by_status: dict[str, int] = field(default_factory=dict)
    pages_by_route: dict[str, int] = field(default_factory=dict)
    pages_by_error: dict[str, int] = field(default_factory=dict)
    format_version: int = FORMAT_VERSION
    pages_outdated: int = 0
    pages_outdated_free: int = 0
    files_passed_over_by_type: dict[str, int] = field(default_factory=dict)

    def __getitem__(self, name: str) -> Any:
        return asdict(self)[name]

    @property
    def failed_share(self) -> float:
        """The share of the documents whose present file could not be read."""
        failed = sum(self.documents_by_status.get(status, 0) for status in (Status.FAILED, Status.STALE))
        return failed / max(1, sum(self.documents_by_status.values()))

    def count(self, documents: DataFrame, pages: DataFrame) -> bool:
        """Fill in the counts from the input's rows, and add the files inside its files.

        For a page of an older reader, the column `refresh` says whether reading it again is "free" or "paid".
        Returns whether the next run will try any of the documents again.
        """
        code = F.col("error.code").alias("code")
        place = F.when(F.isnotnull("root_doc_id"), "inner").alias("route")
        redo = F.when(F.col("will_retry"), "retry").alias("redo")
        of_documents = documents.select(F.lit(False).alias("is_page"), "status", code, place, redo)
        both = of_documents.union(pages.select(F.lit(True), "status", code, "route", "refresh"))
        groups = both.groupBy(*both.columns).count().collect()

        def totals(is_page: bool, column: str) -> dict[str, int]:
            counts: Counter[str] = Counter()
            for group in groups:
                if group["is_page"] == is_page and group[column]:
                    counts[group[column]] += group["count"]
            return dict(counts.most_common())

        self.documents_by_status, self.documents_by_error = totals(False, "status"), totals(False, "code")
        self.pages_by_status, self.pages_by_error = totals(True, "status"), totals(True, "code")
        self.documents += totals(False, "route").get("inner", 0)
        self.pages_by_route = totals(True, "route")
        self.pages = sum(self.pages_by_status.values())
        outdated = totals(True, "redo")
        self.pages_outdated, self.pages_outdated_free = sum(outdated.values()), outdated.get("free", 0)
        return bool(totals(False, "redo"))

    def warn(self, text: str) -> None:
        """Give a warning, and keep it in the summary's `message`."""
        self.message = f"{self.message} {text}" if self.message else text
        warnings.warn(text, RuntimeWarning, stacklevel=1)

    def to_json(self) -> str:
        return json.dumps(asdict(self), default=datetime.isoformat, indent=2)

    def lines(self) -> list[tuple[str, str]]:
        """The summary for people, as pairs of a label and its text."""
        changes = {
            "written": self.documents_written,
            "unchanged": self.documents_unchanged,
            "left for the next run": self.documents_deferred,
            "removed": self.documents_removed,
        }
        flagged = sum(self.pages_by_error.get(code, 0) for code in CODES_FOR_A_MODEL)
        awaiting = flagged if PIPELINES[self.pipeline].protocol else 0
        lines = {
            "Output": self.output,
            "Documents": f"{self.documents} ({_listed(self.documents_by_status)}); {_listed(changes)}",
            "Pages": f"{self.pages} ({_listed(self.pages_by_status)}); "
            f"{self.pages_parsed} parsed, {self.pages_reused} reused",
            "Routes": _listed(self.pages_by_route),
            "Document errors": _listed(self.documents_by_error),
            "Page errors": _listed(self.pages_by_error),
            "Older reader": refresh_advice(self.pages_outdated, self.pages_outdated_free),
            "Awaiting model": f'{awaiting} pages; refresh="all" sends them to it' if awaiting else "",
            "Passed over": passed_over_text(self.files_passed_over_by_type),
            "Not saved": _listed({"figure crops": self.images_failed}),
            "Tokens": _listed({"in": self.prompt_tokens, "out": self.completion_tokens}),
            "Note": self.message,
            "Time": f"{self.seconds:.1f} s",
        }
        return [(label, text) for label, text in lines.items() if text]

    def __str__(self) -> str:
        return "\n".join(f"{label:<16}{text}" for label, text in self.lines())

    def _repr_html_(self) -> str:
        cell = 'style="text-align:left"'
        rows = (f"<tr><th {cell}>{label}</th><td {cell}>{html.escape(text)}</td></tr>" for label, text in self.lines())
        return f"<table>{''.join(rows)}</table>"


def refresh_advice(outdated: int, free: int) -> str:
    """Say how many pages an older reader made, and how to read them again. Empty if there are none."""
    ways = [f'refresh="text" reads {free} again for no tokens'] if free else []
    if outdated > free:
        ways.append(f'refresh="all" reads all {outdated} again, with the model')
    return "; ".join([f"{outdated} pages", *ways]) if outdated else ""


def _listed(counts: dict[str, int]) -> str:
    return ", ".join(f"{count} {name}" for name, count in counts.items() if count)
