import os
import sys
from contextlib import suppress
from pathlib import Path

import psutil
import pytest
from filelock import FileLock
from hypothesis import settings

import mineru_spark as ms
from tests.support.pdfs import ROOT
from tests.support.running import FakeVllm
from tests.support.server import serving

settings.register_profile("seeded", derandomize=True, database=None, deadline=None, max_examples=100)
settings.load_profile("seeded")

os.environ["PYSPARK_PYTHON"] = sys.executable
os.environ["PATH"] = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
os.environ["SPARK_LOCAL_IP"] = "127.0.0.1"
# The tests' JVMs are short-lived, and would spend most of their time compiling and verifying classes.
os.environ["JAVA_TOOL_OPTIONS"] = (
    "-XX:TieredStopAtLevel=1 -XX:ReservedCodeCacheSize=256m -XX:+UseSerialGC -XX:InitialRAMPercentage=5 -Xverify:none"
)
for variable in (
    "MINERU_VL_SERVER",
    "MINERU_VL_API_KEY",
    "MINERU_VL_MODEL_NAME",
    "MINERU_SPARK_PASSWORD",
    "SPARK_REMOTE",
):
    os.environ.pop(variable, None)


def pytest_collection_modifyitems(items):
    for item in items:
        if item.path.parent.name == "processes":  # each starts JVMs of its own
            item.add_marker(pytest.mark.long)


@pytest.fixture(scope="session")
def spark(tmp_path_factory):
    mounted = tmp_path_factory.mktemp("mounted")
    conf = {
        "spark.master": "local[2]",
        "spark.sql.warehouse.dir": str(tmp_path_factory.mktemp("warehouse")),
        "spark.sql.shuffle.partitions": "2",
        # Tiny tables are read sooner than code for them is compiled.
        "spark.sql.codegen.wholeStage": "false",
        "spark.python.sql.dataFrameDebugging.enabled": "false",
        # A file system that only Hadoop knows.
        "spark.hadoop.fs.viewfs.mounttable.lake.link./data": mounted.as_uri(),
    }
    # Two test processes must not download Delta's jars into one cache at once.
    with FileLock(tmp_path_factory.getbasetemp().parent / "delta-jars.lock"):
        session = ms.get_spark(delta=True, conf=conf)
    yield session
    session.stop()


@pytest.fixture
def server():
    with serving() as script:
        yield script


@pytest.fixture
def model(server):
    """Options that send a run to the scripted server."""
    return {"pipeline": "granite-docling", "server_url": server.url}


@pytest.fixture
def vllm(tmp_path):
    fake = FakeVllm(tmp_path)
    yield fake
    for pid in fake.running():
        with suppress(psutil.NoSuchProcess):
            psutil.Process(pid).kill()


@pytest.fixture(scope="session")
def corpus():
    folder = Path(os.environ.get("MINERU_SPARK_CORPUS", ROOT.parent / "shared" / "corpus"))
    if not folder.is_dir():
        pytest.skip("The corpus of real documents is absent; set MINERU_SPARK_CORPUS.")
    return folder
