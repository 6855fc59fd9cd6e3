"""A run that stalls while a later one takes its output over, in any format."""

import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import nullcontext

import pytest
from pyspark.sql import functions as F

import mineru_spark as ms
from mineru_spark.spark.storage import commits
from mineru_spark.spark.storage.formats.delta import DeltaTable
from mineru_spark.spark.storage.formats.transactional import TransactionalTable
from mineru_spark.spark.storage.locking import lock
from tests.support.pdfs import text_pdf
from tests.support.running import assert_ledger_balances, wait_until

TABLES = ("documents", "pages", "blocks", "chunks", "runs")


def files_named(spark, *names):
    return spark.createDataFrame([(name, text_pdf([f"File {name}."])) for name in names], "path string, content binary")


def before_call(patch, owner, name):
    """Stalls the first call of a function."""

    def stall(stalled, go_on):
        original, first = getattr(owner, name), threading.Lock()

        def call(*args):
            if first.acquire(blocking=False):
                stalled.touch()
                wait_until(go_on.exists, 600)
            return original(*args)

        patch.setattr(owner, name, call)

    return stall


def inside_transaction(patch):
    """Stalls the first write of `blocks` in its task: the transaction has begun, and has read its rows."""

    def stall(stalled, go_on):
        first = threading.Lock()

        def gate(text):
            stalled.touch()
            deadline = time.monotonic() + 600
            while not go_on.exists() and time.monotonic() < deadline:
                time.sleep(0.1)
            return text

        def gated(original):
            def write(table, rows, *rest):
                if table._name == "blocks" and first.acquire(blocking=False):
                    rows = rows.withColumn("doc_id", F.udf(gate, "string", useArrow=False)("doc_id"))
                return original(table, rows, *rest)

            return write

        patch.setattr(DeltaTable, "append", gated(DeltaTable.append))
        patch.setattr(TransactionalTable, "_merge", gated(TransactionalTable._merge))
        # One table at a time, so that the whole run stands still.
        patch.setattr(commits, "_together", lambda _, steps: [step() for step in steps])

    return stall


def assert_a_stalled_run_changes_nothing(spark, patch, scratch, output, stall, **options):
    def parse(*names):
        return ms.parse(files_named(spark, *names), output, mode="text", **options)

    def contents(run):
        return {name: sorted(map(str, getattr(run, name).collect())) for name in TABLES}

    parse("a")
    patch.setattr(lock, "_flock", lambda *_: nullcontext())
    patch.setattr(lock._Lease, "_is_held", lambda _: False)  # two minutes have passed
    stalled, go_on = scratch / "stalled", scratch / "go-on"
    stall(stalled, go_on)
    with ThreadPoolExecutor(1) as thread:
        first = thread.submit(parse, "a", "b")
        try:
            assert wait_until(lambda: stalled.exists() or first.done(), 600) and not first.done()
            later = parse("a", "b")
            before = contents(later)
        finally:
            go_on.touch()
        with pytest.raises(ms.OutputBusyError, match="lost"):
            first.result()
    assert contents(later) == before
    assert_ledger_balances(later, 2)
    assert later.blocks.count() == 2
