"""The SQL tests and the lakehouse's, against a real local Spark Connect server."""

import json
import socket
import subprocess
import sys

import pyspark
import pytest
from pyspark.errors import AnalysisException
from pyspark.sql.connect.dataframe import DataFrame
from pyspark.sql.connect.session import SparkSession

import mineru_spark as ms
from mineru_spark.spark.files import mounted
from mineru_spark.spark.files.local import LocalFiles
from tests.platforms.lakehouse import *  # noqa: F403
from tests.platforms.lakehouse import HAS_ICEBERG, IS_SPARK_3, free_port, listens, markdown_of
from tests.spark.test_sql import *  # noqa: F403
from tests.support.erasing import change_remove_and_forget
from tests.support.pdfs import EXAMPLES, folder_of, marked_markdown, marked_pdf
from tests.support.running import assert_ledger_balances, wait_until

SERVER = (
    "import json, sys, mineru_spark as ms; ms.get_spark(**json.loads(input())); open('ready', 'w'); sys.stdin.read()"
)


@pytest.fixture(scope="module")
def servers_folder(tmp_path_factory):
    return tmp_path_factory.mktemp("server")


@pytest.fixture(scope="module")
def remote(servers_folder, session_arguments, jar_cache_lock):
    port = free_port()
    conf = {
        "spark.plugins": "org.apache.spark.sql.connect.SparkConnectPlugin",
        "spark.connect.grpc.binding.address": "127.0.0.1",
        "spark.connect.grpc.binding.port": str(port),
        # `dbfs:` as a file system that only the server's Hadoop knows.
        "spark.hadoop.fs.dbfs.impl": "org.apache.hadoop.fs.viewfs.ViewFileSystemOverloadScheme",
        "spark.hadoop.fs.viewfs.mounttable.default.link./Volumes": (servers_folder / "volumes").as_uri(),
        **({"spark.jars.packages": f"org.apache.spark:spark-connect_2.12:{pyspark.__version__}"} if IS_SPARK_3 else {}),
    }
    if HAS_ICEBERG:  # as Iceberg's own guide has them; the SQL functions must then do without CREATE FUNCTION
        conf["spark.sql.extensions"] = "org.apache.iceberg.spark.extensions.IcebergSparkSessionExtensions"
    arguments = json.dumps(session_arguments | {"conf": session_arguments["conf"] | conf})
    with subprocess.Popen([sys.executable, "-c", SERVER], stdin=subprocess.PIPE, cwd=servers_folder) as process:
        with jar_cache_lock:
            process.stdin.write(f"{arguments}\n".encode())
            process.stdin.flush()
            assert wait_until(
                lambda: (servers_folder / "ready").exists() or process.poll() is not None, 600
            ) and listens(port)
        yield f"sc://127.0.0.1:{port}"


@pytest.fixture(scope="module")
def spark(remote):
    session = SparkSession(remote)
    # pyspark.sql.functions chooses between classic and Connect columns by this variable.
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("SPARK_CONNECT_MODE_ENABLED", "1")
        SparkSession._set_default_and_active_session(session)
        yield session
        session.stop()


@pytest.mark.slow
def test_the_command_uses_the_remote_spark(spark, remote, server, model, tmp_path):
    folder = folder_of(
        tmp_path / "in", {"a.pdf": marked_pdf(1, 2), "b.pdf": (EXAMPLES / "pump-report.pdf").read_bytes()}
    )
    flags = ["--remote", remote, "--pipeline", "granite-docling", "--server-url", server.url, "--images"]
    subprocess.run([sys.executable, "-m", "mineru_spark", "parse", folder, tmp_path / "out", *flags], check=True)
    assert len(server.requests) == 3 and len(list((tmp_path / "out/images").iterdir())) == 2
    output = ms.open_output(spark, tmp_path / "out")
    assert "Pump Station Report" in ms.preview(output, "b.pdf").html
    assert len(ms.export(output, tmp_path / "folders").folders) == 2


def test_a_session_that_refuses_caching_and_whose_disk_is_not_ours(spark, servers_folder, server, model, monkeypatch):
    def refuse(*_, **__):
        raise AnalysisException("[NOT_SUPPORTED_WITH_SERVERLESS] PERSIST TABLE is not supported on serverless compute.")

    for name in ("cache", "persist", "unpersist"):
        monkeypatch.setattr(DataFrame, name, refuse)
    # Both hold for this process only.
    monkeypatch.setattr(socket, "gethostname", lambda: "a-laptop")
    for name in ("exists", "walk", "read", "write", "move", "delete"):
        monkeypatch.setattr(LocalFiles, name, lambda *_: pytest.fail("The client looked on its own disk."))
    there = servers_folder
    for files in ({"a.pdf": marked_pdf(1, 2), "_b.pdf": marked_pdf(2, 1)}, {"a.pdf": marked_pdf(3, 1)}):
        folder_of(servers_folder / "in", files)
        pdfs = ms.read_pdfs(spark, f"{there}/in")
        run = ms.parse(pdfs, f"{there}/out", **model)
    assert markdown_of(run) == {"a.pdf": marked_markdown(3, 1), "_b.pdf": marked_markdown(2, 1)}
    assert (len(server.requests), list(servers_folder.glob("out/_staging/*"))) == (4, [])
    assert ms.estimate(pdfs, **model).pages_to_parse == 2


@pytest.mark.slow
def test_dbfs_paths_go_through_the_executors_mount(spark, servers_folder, model, monkeypatch):
    monkeypatch.setattr(mounted, "MOUNTS", {"dbfs:/Volumes/": f"file:{servers_folder}/volumes/"})
    (servers_folder / "volumes").mkdir()
    folder_of(servers_folder / "volumes/in", {"a.pdf": marked_pdf(1, 2)})
    run = ms.parse(ms.read_pdfs(spark, "dbfs:/Volumes/in"), "dbfs:/Volumes/out", **model)
    assert_ledger_balances(run, 1)
    assert run.documents.first().path == "dbfs:/Volumes/in/a.pdf"


@pytest.mark.slow
@pytest.mark.skipif(not HAS_ICEBERG, reason="Iceberg has no runtime for this Spark.")
def test_forgetting_in_iceberg(spark, warehouse, tmp_path):
    change_remove_and_forget(spark, tmp_path / "in", "ice.erased", warehouse / "erased", "iceberg")
