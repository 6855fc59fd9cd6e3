"""The SQL tests and the lakehouse's, on a classic session."""

import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import psutil
import pytest

import mineru_spark as ms
from mineru_spark.core.options import Options
from mineru_spark.spark import gpu_stage
from mineru_spark.spark.files.access import locate
from mineru_spark.spark.files.arrow import ArrowFiles
from mineru_spark.spark.files.stores import store_of
from mineru_spark.spark.storage.locking import lock
from tests.platforms.histories import *  # noqa: F403
from tests.platforms.lakehouse import *  # noqa: F403
from tests.platforms.lakehouse import HAS_ICEBERG, IS_SPARK_3, SECRET, keys, put
from tests.spark.test_sql import *  # noqa: F403
from tests.support.erasing import change_remove_and_forget
from tests.support.pdfs import folder_of, text_pdf
from tests.support.stalling import assert_a_stalled_run_changes_nothing, inside_transaction


@pytest.fixture(scope="module")
def spark(session_arguments, jar_cache_lock):
    with jar_cache_lock:
        session = ms.get_spark(**session_arguments)
    yield session
    session.stop()


def test_no_key_is_on_a_command_line_or_in_a_plan(spark, bucket):
    put(bucket, "plan", {"a.pdf": b"a"})
    lines = [" ".join(each.cmdline()) for each in psutil.Process().children() if each.name() == "java"]
    assert lines and "fs.s3a.endpoint" in lines[0] and SECRET not in lines[0]
    assert not [each for each in sys.path if "bundle" in each]
    assert SECRET not in ms.read_pdfs(spark, "s3a://lake/plan")._jdf.queryExecution().toString()


def test_of_runs_that_start_together_one_gets_the_lock(spark, monkeypatch):
    """Two go through Hadoop, and two through pyarrow as Spark Connect's clients do."""
    monkeypatch.setattr(lock, "LEASE_SECONDS", 6)
    hadoop, root = locate(spark, "s3a://lake/contended")
    together = threading.Barrier(4, timeout=120)

    def contend(files):
        together.wait()
        try:
            with lock.writing(files, root):
                together.wait()
                time.sleep(1.5)  # past a renewal
            return True
        except ms.OutputBusyError:
            together.wait()
            return False

    with ThreadPoolExecutor(4) as threads:
        for _ in range(3):
            assert sum(threads.map(contend, [hadoop, ArrowFiles(store_of(root, hadoop.setting))] * 2)) == 1


def test_a_file_that_another_client_overwrote_is_read_anew(spark, bucket):
    files, root = locate(spark, "s3a://lake/overwritten")
    for content in (b"first", b"the second", b"third"):
        put(bucket, "overwritten", {"note": content})
        assert files.read(f"{root}/note") == content


@pytest.mark.slow
def test_the_command_fetches_the_jars_for_its_paths(spark, s3_conf, bucket):
    put(bucket, "command/in", {"a.pdf": text_pdf()})
    flags = ["--mode=text", *(f"--conf={key}={value}" for key, value in s3_conf.items())]
    paths = ["s3://lake/command/in", "s3a://lake/command/out"]
    subprocess.run([sys.executable, "-m", "mineru_spark", "parse", *paths, *flags], check=True)
    assert keys(bucket, "command/out/blocks")


def test_a_column_named_metadata_is_not_taken_for_sparks(spark, tmp_path):
    for text in ("First.", "The second."):
        pdfs = spark.read.format("binaryFile").load(str(folder_of(tmp_path / "in", {"a.pdf": text_pdf([text])})))
        run = ms.parse(pdfs.select("*", "_metadata"), tmp_path / "out", mode="text")
    assert [(row["_metadata"].file_name, row.markdown) for row in run.documents.collect()] == [("a.pdf", "The second.")]


@pytest.mark.skipif(not IS_SPARK_3, reason="Spark 4 can.")
def test_a_stages_own_gpus_are_refused(spark, monkeypatch):
    monkeypatch.setattr(gpu_stage, "is_local", lambda _: False)
    with pytest.raises(ms.UsageError, match="gpus_per_task needs Spark 4"):
        gpu_stage.on_gpus(spark.range(1), Options.of({"gpus_per_task": 1}))


@pytest.mark.skipif(not HAS_ICEBERG, reason="Iceberg has no runtime for this Spark.")
def test_forgetting_in_iceberg(spark, warehouse, tmp_path):
    change_remove_and_forget(spark, tmp_path / "in", "ice.erased", warehouse / "erased", "iceberg")


@pytest.mark.skipif(not HAS_ICEBERG, reason="Iceberg has no runtime for this Spark.")
def test_a_run_that_stalls_inside_an_iceberg_merge(spark, monkeypatch, tmp_path):
    stall = inside_transaction(monkeypatch)
    assert_a_stalled_run_changes_nothing(spark, monkeypatch, tmp_path, "ice.stalled", stall, format="iceberg")
