"""Parses files as a task does, with no JVM. It uses only names that d75e703 has too, so as to time that commit."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from mineru_spark.core.options import Options
from mineru_spark.core.records import Document
from mineru_spark.worker.job import Job
from mineru_spark.worker.parser import Parser


def parse_all(pdfs: Sequence[Path], **options: str | None) -> Iterator[Document]:
    """All files go through one parser, so that a model sees their pages in batches."""
    job = Job.of(Options.of(options))
    parser = Parser(job.options.max_in_flight)
    return parser.map(lambda pdf: parser.document(job, pdf.read_bytes()), pdfs)
