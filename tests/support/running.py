"""Ways to run the product from a test."""

import json
import os
import shlex
import sys
import time
from itertools import pairwise

import psutil
from chispa import assert_df_equality

from mineru_spark.core.options import Options
from mineru_spark.core.page_range import selected_pages
from mineru_spark.worker.job import Job
from mineru_spark.worker.parser import Parser
from tests.support.pdfs import ROOT


def parse_files(*contents, **options):
    """What a task does with whole files, with no JVM. The ledger must balance."""
    parser, job = Parser(8), Job.of(Options.of(options))
    documents = list(parser.map(lambda content: parser.document(job, content), contents))
    assert len(documents) == len(contents)
    for document in documents:
        if document.pages:
            wanted = selected_pages(options.get("page_range"), document.page_count)
            assert [page.page_index for page in document.pages] == wanted
        else:
            assert document.error
    return documents


def parse_file(content, **options):
    return parse_files(content, **options)[0]


def codes_of(document):
    return [page.error and page.error.code for page in document.pages]


def assert_ledger_balances(run, inputs):
    documents = run.documents.select("doc_id", "page_count").collect()
    assert len(documents) == len(dict(documents)) == inputs
    pages = sorted(map(tuple, run.pages.select("doc_id", "page_index").collect()))
    assert pages == sorted((doc_id, index) for doc_id, count in documents for index in range(count or 0))


def assert_same_tables(*runs):
    for name in ("documents", "pages", "blocks", "chunks", "cells", "fields"):
        tables = (getattr(run, name).drop("parsed_at", "seconds", "cpu_seconds", "run_id") for run in runs)
        assert_df_equality(*tables, ignore_row_order=True, ignore_nullable=True, ignore_metadata=True)


def wait_until(condition, seconds=30):
    deadline = time.monotonic() + seconds
    while not condition() and time.monotonic() < deadline:
        time.sleep(0.1)
    return condition()


class FakeVllm:
    """An environment whose `vllm` is the stand-in, and a checkpoint folder in which it logs its starts."""

    def __init__(self, folder):
        self.model, self.python = folder / "checkpoint", folder / "python"
        self.model.mkdir()
        (self.model / "config.json").write_text("{}")
        path = shlex.quote(f"{ROOT}/tests/support/fake_vllm:{ROOT}")
        self.python.write_text(f'#!/bin/sh\nPYTHONPATH={path}:"$PYTHONPATH" exec {shlex.quote(sys.executable)} "$@"\n')
        self.python.chmod(0o755)
        self.options = {"pipeline": "granite-docling", "model": str(self.model), "engine_python": str(self.python)}

    def starts(self):
        log = self.model / "starts.log"
        return [json.loads(line) for line in log.read_text().splitlines()] if log.exists() else []

    def running(self):
        return [start["pid"] for start in self.starts() if psutil.pid_exists(start["pid"])]

    def last_flags(self):
        argv = self.starts()[-1]["argv"]
        return dict(pairwise(argv))

    def sockets(self):
        paths = [start["argv"][start["argv"].index("--uds") + 1] for start in self.starts()]
        return [path for path in paths if os.path.exists(path)]

    def flags(self):
        return [f"--{name.replace('_', '-')}={value}" for name, value in self.options.items()]
