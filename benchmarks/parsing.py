"""Parses files as a task does, with no JVM. It uses only names that d75e703 has too, so as to time that commit.

As a program it takes {"files", "options"} as JSON on its input, and prints each document as a line of JSON.
"""

import json
import sys
from collections.abc import Iterator, Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any

from mineru_spark.core.options import Options
from mineru_spark.core.records import Document
from mineru_spark.worker.job import Job
from mineru_spark.worker.parser import Parser


def parse_all(pdfs: Sequence[Path], **options: Any) -> Iterator[Document]:
    """All files go through one parser, so that a model sees their pages in batches."""
    job = Job.of(Options.of(options))
    parser = Parser(job.options.max_in_flight)
    return parser.map(lambda pdf: parser.document(job, pdf.read_bytes()), pdfs)


if __name__ == "__main__":
    request = json.load(sys.stdin)
    for document in parse_all([Path(file) for file in request["files"]], **request["options"]):
        print(json.dumps(asdict(document), default=str))
