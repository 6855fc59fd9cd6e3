"""Hadoop's own defaults must not send a store's files through the driver."""

from mineru_spark.spark.files.hadoop import HadoopFiles
from mineru_spark.spark.files.stores import store_of


def test_pyarrow_follows_a_session_with_no_settings_of_its_own(spark):
    settings = HadoopFiles(spark, "file:/").setting
    assert settings("fs.s3a.aws.credentials.provider")
    for path in ("s3a://lake/a", "gs://lake/a", "abfss://docs@acme.dfs.core.windows.net/a"):
        store = store_of(path, settings)
        assert (store.storage_setting, store.has_other_access) == (None, False)
