"""A driver that is really stopped, with its JVM, while another takes its output over."""

import os
import signal
import subprocess
import sys
import time

import psutil
import pyarrow.parquet as pq
import pytest

from tests.support.pdfs import folder_of, text_pdf

LEASE_SECONDS = 12
COMMAND = f"""
from mineru_spark.spark.storage.locking import lock
from mineru_spark.cli import main
lock.LEASE_SECONDS = {LEASE_SECONDS}
main()
"""


@pytest.mark.slow
def test_a_driver_that_is_stopped_as_its_round_begins_doubles_nothing(tmp_path):
    folder = folder_of(tmp_path / "in", {f"{name}.pdf": text_pdf([f"File {name}."]) for name in "ab"})
    (lake := tmp_path / "lake").mkdir()
    mount = f"--conf=spark.hadoop.fs.viewfs.mounttable.lake.link./data={lake.as_uri()}"
    command = [sys.executable, "-c", COMMAND, "parse", str(folder), "viewfs://lake/data/out", "--mode=text", mount]
    first = subprocess.Popen(
        command, env=os.environ | {"MINERU_SPARK_LOG_LEVEL": "INFO"}, stderr=subprocess.PIPE, text=True
    )
    assert any("A round of" in line for line in first.stderr)
    stopped = [psutil.Process(first.pid), *psutil.Process(first.pid).children(recursive=True)]
    try:
        for process in stopped:
            process.send_signal(signal.SIGSTOP)
        time.sleep(LEASE_SECONDS)
        subprocess.run(command, check=True)
    finally:
        for process in stopped:
            process.send_signal(signal.SIGCONT)
    assert ("lost" in first.communicate()[1], first.returncode) == (True, 1)
    counts = {name: pq.read_table(lake / "out" / name).num_rows for name in ("documents", "pages", "blocks", "runs")}
    assert counts == {"documents": 2, "pages": 2, "blocks": 2, "runs": 1}
