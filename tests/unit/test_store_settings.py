"""Where pyarrow cannot follow a store's settings, the session's file system does the work. No store is contacted."""

from types import SimpleNamespace

import pyarrow
import pytest

import mineru_spark as ms
from mineru_spark.spark.files import access, arrow
from mineru_spark.spark.files.arrow import ArrowFiles, ArrowFilesInTask
from mineru_spark.spark.files.hadoop import HadoopFiles
from mineru_spark.spark.files.stores import connect, store_of

S3, GCS, AZURE = "s3://lake/a.pdf", "gs://lake/a.pdf", "abfss://docs@acme.dfs.core.windows.net/a.pdf"
STORAGE = [
    (S3, "fs.s3.enableServerSideEncryption", "true"),
    (S3, "fs.s3.bucket.lake.serverSideEncryption.kms.keyId", "a-key"),
    (S3, "fs.s3.cse.enabled", "TRUE"),
    ("s3a://lake/a.pdf", "fs.s3.cse.enabled", "true"),
    (S3, "fs.s3.canned.acl", "BucketOwnerFullControl"),
    (S3, "fs.s3n.endpoint", "storage.example"),
    (S3, "fs.s3a.encryption.algorithm", "SSE-KMS"),
    (S3, "fs.s3a.create.storage.class", "intelligent_tiering"),
    (GCS, "fs.gs.encryption.key", "a2V5"),
    (AZURE, "fs.azure.client-provided-encryption-key", "a2V5"),
]
ACCESS = [
    (S3, "fs.s3.authorization.roleMapping", "{}"),
    (S3, "fs.s3.customAWSCredentialsProvider", "com.example.Provider"),
    (S3, "fs.s3a.bucket.lake.requester.pays.enabled", "true"),
    (S3, "fs.s3a.aws.credentials.provider", "a.SimpleAWSCredentialsProvider,\n com.example.Provider"),
    (GCS, "fs.gs.auth.impersonation.service.account", "reader@example"),
    (AZURE, "fs.azure.sas.token.provider.type.acme.dfs.core.windows.net", "com.example.Provider"),
]
HARMLESS = [
    (S3, "fs.s3.cse.enabled", "false"),
    (S3, "fs.s3.bucket.other.serverSideEncryption.kms.keyId", "a-key"),
    (S3, "fs.s3n.endpoint", "s3.eu-west-1.amazonaws.com"),
    (S3, "fs.s3.customAWSCredentialsProvider", "com.amazonaws.auth.DefaultAWSCredentialsProviderChain"),
    (GCS, "fs.gs.requester.pays.mode", "DISABLED"),
]


def session_files(settings):
    files = object.__new__(HadoopFiles)
    files.setting = settings.get
    return files


@pytest.mark.parametrize(("path", "name", "value"), STORAGE + ACCESS + HARMLESS)
def test_tasks_use_pyarrow_only_if_it_follows_every_setting(monkeypatch, path, name, value):
    monkeypatch.setattr(access, "in_a_task", lambda *_: True)  # as if a task saw the file
    there = access.for_executors(None, session_files({name: value}), path)
    assert isinstance(there, ArrowFiles) if (path, name, value) in HARMLESS else there is None


@pytest.mark.parametrize(("path", "name", "value"), STORAGE)
def test_spark_connect_refuses_to_store_in_another_way(monkeypatch, path, name, value):
    monkeypatch.setattr(arrow, "connect", lambda _: pytest.fail("pyarrow was asked"))
    monkeypatch.setattr(access, "_hadoop_setting", lambda _, asked: {name: value}.get(asked))
    with pytest.raises(ms.UsageError, match=name):
        access._in_store(None, path)
    task = SimpleNamespace(getLocalProperty={f"spark.hadoop.{name}": value}.get)
    monkeypatch.setattr(arrow.TaskContext, "get", lambda: task)
    with pytest.raises(ms.UsageError, match=name):
        ArrowFilesInTask(store_of(path, {}.get), {}).write(path, b"crop")


OAUTH = {"fs.azure.account.oauth2.client.endpoint": "https://login.example/t/oauth2/token"}
CLIENT = {"fs.azure.account.oauth2.client.id": "i", "fs.azure.account.oauth2.client.secret": "hunter2"}


@pytest.mark.parametrize(
    ("version", "settings", "message"),
    [
        ("19.0.1", {"fs.azure.sas.fixed.token": "sig=hunter2"}, "need pyarrow 20"),
        ("20.0.0", OAUTH | CLIENT, "need pyarrow 21"),
        ("21.0.0", OAUTH, "pyarrow cannot reach"),
    ],
)
def test_azure_credentials_that_pyarrow_does_not_take_are_our_error(monkeypatch, version, settings, message):
    """`for_executors` falls back on our errors, and on no others."""
    monkeypatch.setattr(pyarrow, "__version__", version)
    with pytest.raises(ms.UsageError, match=message) as raised:
        connect.__wrapped__(store_of(AZURE, settings.get))
    assert "hunter2" not in str(raised.value)
