"""What other platforms need, as far as it shows without a JVM."""

import pyarrow.fs
import pytest

import mineru_spark as ms
from mineru_spark.spark import versions
from mineru_spark.spark.api.session import _with_jars
from mineru_spark.spark.files.stores import connect, store_of
from mineru_spark.spark.storage.formats.delta import DeltaTable
from mineru_spark.worker.ai_parse import as_our_options


def test_packages_add_up_and_the_callers_version_wins():
    conf = {"spark.jars.packages": "a:b:1", "spark.hadoop.fs.s3a.endpoint": "x", "spark.sql.extensions": "Theirs"}
    settings = _with_jars([DeltaTable], False, conf)
    delta, s3, theirs = settings["spark.jars.packages"].split(",")
    assert (delta.split(":")[0], s3.split(":")[1], theirs) == ("io.delta", "hadoop-aws", "a:b:1")
    assert settings["spark.sql.extensions"] == "io.delta.sql.DeltaSparkSessionExtension,Theirs"
    older = f"{delta.rpartition(':')[0]}:0.1,org.apache.hadoop:hadoop-aws:0.2"
    assert _with_jars([DeltaTable], True, {"spark.jars.packages": older})["spark.jars.packages"] == older
    assert _with_jars([], False, {}) == {}


def test_icebergs_runtime_follows_the_spark():
    assert "runtime-3.5_2.12:" in versions.iceberg_package("3.5.6-amzn-1")
    with pytest.raises(ms.UsageError, match=r"no runtime for Spark 4\.3\.0"):
        versions.iceberg_package("4.3.0")


@pytest.mark.parametrize(
    ("settings", "wanted"),
    [
        ({"account.key.acme.dfs.core.windows.net": "a2V5"}, {"account_key": "a2V5"}),
        ({"sas.fixed.token": "sv=1"}, {"sas_token": "?sv=1"}),
        (
            {
                "account.oauth2.client.endpoint": "https://login.example/t/oauth2/token",
                "account.oauth2.client.id": "i",
                "account.oauth2.client.secret.acme.dfs.core.windows.net": "s",
            },
            {"tenant_id": "t", "client_id": "i", "client_secret": "s"},
        ),
    ],
)
def test_azures_settings_reach_pyarrow(settings, wanted):
    store = store_of("abfss://docs@acme.dfs.core.windows.net/in", {f"fs.azure.{k}": v for k, v in settings.items()}.get)
    assert store.top == "docs" and wanted.items() <= dict(store.arguments).items()
    assert isinstance(connect(store), pyarrow.fs.AzureFileSystem)  # which contacts nothing yet


@pytest.mark.parametrize(
    ("options", "advice"),
    [({"version": "1.0"}, "version is '2.0'"), ({"descriptionElementTypes": "*"}, "ai_query")],
)
def test_what_ai_parse_document_takes_and_we_do_not_has_a_remedy(options, advice):
    with pytest.raises(ms.UsageError, match=advice):
        as_our_options(options)
