"""A review of files that are parsed and extracted in memory, with no Spark."""

import hashlib
import queue
import threading
import uuid
from contextlib import closing, contextmanager, suppress
from copy import deepcopy
from functools import cache

import httpx

from mineru_spark.core.options import Options
from mineru_spark.extraction.corrections import latest
from mineru_spark.extraction.extractor import Extractor, Known
from mineru_spark.extraction.page_text import StoredDocument
from mineru_spark.extraction.schema import load_schema
from mineru_spark.review.server import serve
from mineru_spark.review.session import Session
from mineru_spark.review.store import StoredRecord
from mineru_spark.worker.job import Job
from mineru_spark.worker.parser import Parser


@cache
def _parsed(name, content):
    parser, job = Parser(1), Job.of(Options.of({"mode": "text"}))
    (found,) = parser.map(lambda _: parser.document(job, content, name=name), [None])
    return StoredDocument(found.pages, found.blocks, found.cells, found.fields, [], found.error)


class MemoryStore:
    """Stands in for an output. `doubts` names the fields that need review, and documents keep their order."""

    name = "invoices"

    def __init__(self, files, schema, doubts=("total",)):
        self.schema, self.files, self.saved, self.records = load_schema(schema), dict(files), {}, []
        self.batches = 0
        for path, content in files.items():
            document = _parsed(path, content)
            citations = Extractor(self.schema).extract(document)
            for each in citations:
                each.needs_review, each.reason = False, None
                if each.field in doubts:
                    each.flag("Its confidence is low.")
            self.records.append(StoredRecord(path, hashlib.sha256(content).hexdigest(), path, document, citations))

    def corrections_of(self, record):
        return [each for each in self.saved.values() if each.content_sha256 == record.content_sha256]

    def decided(self, at=0):
        """The values that were decided for one document."""
        return {name: value for name, (value, _) in latest(self.corrections_of(self.records[at]), self.schema).items()}

    def extracted_again(self, at=0):
        """The citations that the next extract would write, by their `field`."""
        record = self.records[at]
        known = Known(record.content_sha256, corrections=self.corrections_of(record))
        return {each.field: each for each in Extractor(self.schema).extract(record.document, known)}

    def count_in_doubt(self):
        return sum(any(each.needs_review for each in record.citations) for record in self.records)

    def least_sure(self, count, without, with_sure):
        self.batches += 1
        left = [each for each in self.records if each.content_sha256 not in without]
        found = deepcopy([each for each in left if with_sure or any(it.needs_review for it in each.citations)][:count])
        for each in found:
            each.corrections = self.corrections_of(each)
        return found

    def read_file(self, path):
        return self.files.get(path)

    def save(self, correction):
        self.saved[receipt := uuid.uuid4().hex] = correction
        return receipt

    def withdraw(self, receipt):
        del self.saved[receipt]


@contextmanager
def in_background(run):
    """Calls `run(announce)` on a thread, and yields the URL that it announces. The review is finished afterwards."""
    urls = queue.Queue()
    thread = threading.Thread(target=run, args=[urls.put], daemon=True)
    thread.start()
    url = urls.get(timeout=60)
    try:
        yield url
    finally:
        with suppress(httpx.TransportError):  # the test has finished it
            httpx.post(f"{url}finish", trust_env=False)
        thread.join(120)
        assert not thread.is_alive()


@contextmanager
def reviewing(store):
    with closing(Session(store)) as session, in_background(lambda announce: serve(session, 0, announce)) as url:
        yield url
