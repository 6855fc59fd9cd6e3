"""A session as a lakehouse has it: Delta, an Iceberg catalog, and a bucket on a MinIO server that starts here."""

import os
import shutil
import subprocess
from importlib.util import find_spec

import pyarrow.fs
import pytest
from filelock import FileLock

from tests.platforms.lakehouse import HAS_ICEBERG, KEY, SECRET, free_port, listens
from tests.support.running import wait_until

# No client may look further than the keys and the endpoint that it is given.
os.environ |= {
    "AWS_EC2_METADATA_DISABLED": "true",
    "AWS_REGION": "us-east-1",
    "AWS_ENDPOINT_URL": f"http://127.0.0.1:{free_port()}",
}


@pytest.fixture(scope="session")
def endpoint(tmp_path_factory):
    if not shutil.which("minio"):
        pytest.skip("minio is absent; scripts/test-spark installs it.")
    port, home = free_port(), tmp_path_factory.mktemp("minio")
    settings = {"MINIO_ROOT_USER": KEY, "MINIO_ROOT_PASSWORD": SECRET, "MINIO_UPDATE": "off", "MINIO_BROWSER": "off"}
    command = ["minio", "server", "--quiet", "--address", f"127.0.0.1:{port}", "--certs-dir", home, home / "data"]
    with subprocess.Popen(command, env=os.environ | settings) as minio:
        try:
            assert wait_until(lambda: listens(port), 60)
            yield f"http://127.0.0.1:{port}"
        finally:
            minio.kill()


@pytest.fixture(scope="session")
def bucket(endpoint):
    """The bucket `lake`, seen without Spark."""
    store = pyarrow.fs.S3FileSystem(
        access_key=KEY,
        secret_key=SECRET,
        endpoint_override=endpoint,
        region="us-east-1",
        allow_bucket_creation=True,
        retry_strategy=pyarrow.fs.AwsDefaultS3RetryStrategy(max_attempts=10),  # MinIO listens before it is ready
    )
    store.create_dir("lake")
    return pyarrow.fs.SubTreeFileSystem("lake", store)


@pytest.fixture(scope="session")
def s3_conf(endpoint, bucket):
    """Set for that bucket alone. The general endpoint is a port where nothing listens."""
    of_bucket = {"endpoint": endpoint, "path.style.access": "true", "access.key": KEY, "secret.key": SECRET}
    return {
        "spark.hadoop.fs.s3a.endpoint": f"http://127.0.0.1:{free_port()}",
        "spark.hadoop.fs.s3a.endpoint.region": "us-east-1",
        "spark.hadoop.fs.s3a.aws.credentials.provider": "org.apache.hadoop.fs.s3a.SimpleAWSCredentialsProvider",
        **{f"spark.hadoop.fs.s3a.bucket.lake.{name}": value for name, value in of_bucket.items()},
    }


@pytest.fixture(scope="session")
def warehouse(tmp_path_factory):
    return tmp_path_factory.mktemp("iceberg")


@pytest.fixture(scope="session")
def session_arguments(s3_conf, warehouse, tmp_path_factory):
    """For get_spark."""
    conf = {
        "spark.master": "local[2]",
        "spark.sql.warehouse.dir": str(tmp_path_factory.mktemp("warehouse")),
        "spark.sql.codegen.wholeStage": "false",
        **s3_conf,
    }
    if HAS_ICEBERG:
        catalog = {"": "org.apache.iceberg.spark.SparkCatalog", ".type": "hadoop", ".warehouse": str(warehouse)}
        conf |= {f"spark.sql.catalog.ice{name}": value for name, value in catalog.items()}
        conf["spark.jars.packages"] = "org.xerial:sqlite-jdbc:3.46.1.3"  # for a catalog that can rename tables
    return {"delta": bool(find_spec("delta")), "conf": conf}


@pytest.fixture(scope="session")
def jar_cache_lock(tmp_path_factory):
    """Two test processes must not download into one cache at once."""
    return FileLock(tmp_path_factory.getbasetemp().parent / "jars.lock")


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """CI has time for Delta on S3 in one kind of session for each Spark, and for a stream in a classic one."""
    for item in items:
        if item.name == "test_a_job_on_s3[delta]" and (item.path.stem == "test_classic") == HAS_ICEBERG:
            item.add_marker(pytest.mark.slow)
        if item.nodeid.endswith("test_connect.py::test_a_stream_on_s3"):
            item.add_marker(pytest.mark.slow)
