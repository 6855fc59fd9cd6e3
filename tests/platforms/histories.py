"""Erasing the history of real Iceberg and Delta tables, under the settings that stand in its way."""

import shutil

import pytest

import mineru_spark as ms
from mineru_spark.spark.storage.formats.delta_history import DeltaHistory
from mineru_spark.spark.storage.formats.iceberg_history import IcebergHistory
from tests.platforms.lakehouse import HAS_ICEBERG, NEEDS_DELTA
from tests.support import erasing
from tests.support.erasing import Killed, files_holding, held_place, kill

NEEDS_ICEBERG = pytest.mark.skipif(not HAS_ICEBERG, reason="Iceberg has no runtime for this Spark.")


def with_a_deleted_row(spark, table, format):
    rows = f"VALUES ('a', '{erasing.SECRET}'), ('b', 'Anna') AS rows(doc_id, text)"
    spark.sql(f"CREATE TABLE {table} USING {format} AS SELECT /*+ COALESCE(1) */ * FROM {rows}").collect()
    spark.sql(f"DELETE FROM {table} WHERE doc_id = 'a'").collect()


@NEEDS_ICEBERG
def test_iceberg_spares_a_renamed_table_and_overrides_a_branchs_retention(spark, tmp_path):
    """A Hadoop catalog cannot rename, so this one is in SQLite."""
    database = f"jdbc:sqlite:{tmp_path}/catalog.db"
    spark.read.jdbc(database, "(SELECT 1)", properties={"driver": "org.sqlite.JDBC"})  # which registers the driver
    catalog = {"": "org.apache.iceberg.spark.SparkCatalog", ".type": "jdbc", ".warehouse": str(tmp_path / "tables")}
    for name, value in (catalog | {".uri": database}).items():
        spark.conf.set(f"spark.sql.catalog.renaming{name}", value)
    spark.sql("CREATE TABLE renaming.out.cells USING iceberg AS SELECT 7 AS doc_id, 'theirs' AS text").collect()
    spark.sql("ALTER TABLE renaming.out.cells RENAME TO out.my_cells").collect()
    with_a_deleted_row(spark, "renaming.out.cells", "iceberg")
    if "Iceberg" in spark.conf.get("spark.sql.extensions", ""):  # only they have this statement
        spark.sql("ALTER TABLE renaming.out.cells REPLACE BRANCH main WITH SNAPSHOT RETENTION 99 SNAPSHOTS").collect()

    with held_place(spark, tmp_path / "files", "renaming.out") as place:
        assert IcebergHistory(place, "cells", "renaming.out.cells").erase() == []
    assert [row.text for row in spark.table("renaming.out.my_cells").collect()] == ["theirs"]
    assert [row.text for row in spark.table("renaming.out.cells").collect()] == ["Anna"]
    assert files_holding(tmp_path) == []


@NEEDS_ICEBERG
def test_iceberg_deletes_what_a_crash_left_and_only_names_what_it_never_held(spark, warehouse, tmp_path, monkeypatch):
    with_a_deleted_row(spark, "ice.crashed.cells", "iceberg")
    folder = warehouse / "crashed/cells"
    before = {path: path.read_bytes() for path in files_holding(folder)}
    with held_place(spark, tmp_path, "ice.crashed") as place:
        history = IcebergHistory(place, "cells", "ice.crashed.cells")
        with monkeypatch.context() as patch, pytest.raises(Killed):
            patch.setattr(IcebergHistory, "_delete_expired", kill)
            history.erase()
        for path, content in before.items():  # as if Iceberg had dropped the snapshots, and not yet their files
            path.write_bytes(content)
        data = set(folder.glob("data/*.parquet"))
        (old,), (live,) = data & set(before), data - set(before)
        uncommitted = shutil.copy(old, folder / "data/a.parquet")
        harmless = shutil.copy(live, folder / "data/b.parquet")

        (remains,) = history.erase()
        assert "a.parquet" in remains and files_holding(folder) == [uncommitted]
        uncommitted.unlink()
        assert (history.erase(), harmless.exists()) == ([], True)


@NEEDS_ICEBERG
def test_iceberg_says_so_if_it_may_not_expire(spark, tmp_path):
    with_a_deleted_row(spark, "ice.unexpired.cells", "iceberg")
    spark.sql("ALTER TABLE ice.unexpired.cells SET TBLPROPERTIES ('gc.enabled' = 'false')").collect()
    with held_place(spark, tmp_path, "ice.unexpired") as place:
        history = IcebergHistory(place, "cells", "ice.unexpired.cells")
        assert ["GC is disabled" in each for each in history.erase() + history.expire()] == [True, True]


@pytest.mark.slow
@NEEDS_ICEBERG
def test_where_iceberg_may_not_expire_all_else_is_erased_and_a_repeat_finishes(spark, warehouse, tmp_path):
    rows = [("a", erasing.contract(erasing.SECRET, 1)), ("b", erasing.contract("Anna", 2))]
    pdfs, folder = spark.createDataFrame(rows, "doc_id string, content binary"), warehouse / "kept"
    ms.parse(pdfs, "ice.kept", format="iceberg", mode="text", images=True)
    spark.sql("ALTER TABLE ice.kept.blocks SET TBLPROPERTIES ('gc.enabled' = 'false')").collect()

    with pytest.warns(RuntimeWarning, match="blocks keep the rows.*GC is disabled"):
        done = ms.forget(spark, "ice.kept", "a")
    assert (done.results_erased, done.images_erased, len(done.remains), done.history_ended) == (1, 2, 1, False)
    assert {path.relative_to(folder).parts[0] for path in files_holding(folder)} == {"blocks"}
    with pytest.warns(RuntimeWarning, match="blocks were not removed.*GC is disabled"):
        assert len(ms.maintain(spark, "ice.kept").remains) == 1

    spark.sql("ALTER TABLE ice.kept.blocks UNSET TBLPROPERTIES ('gc.enabled')").collect()
    assert (ms.forget(spark, "ice.kept", "a").remains, files_holding(folder)) == ([], [])


@NEEDS_DELTA
def test_delta_keeps_its_retention_when_vacuum_fails_or_is_killed(spark, tmp_path, monkeypatch):
    table, own = f"delta.`{tmp_path}/cells`", {"delta.deletedFileRetentionDuration": "interval 30 days"}
    with_a_deleted_row(spark, table, "delta")
    spark.sql(f"ALTER TABLE {table} SET TBLPROPERTIES ('delta.deletedFileRetentionDuration' = 'interval 30 days')")

    def properties():
        return spark.sql(f"DESCRIBE DETAIL {table}").first().properties

    with held_place(spark, tmp_path) as place:
        history, sql = DeltaHistory(place, "cells", table), spark.sql
        with monkeypatch.context() as patch:
            # Delta refuses this one, in place of a platform that refuses any.
            patch.setattr(spark, "sql", lambda text: sql("VACUUM absent" if "VACUUM" in text else text))
            assert [len(history.erase()), len(history.expire()), properties()] == [1, 1, own]

        with monkeypatch.context() as patch, pytest.raises(Killed):
            patch.setattr(DeltaHistory, "_vacuum", lambda _: patch.setattr(DeltaHistory, "_change", kill) or kill())
            history.erase()
        assert properties() != own
        assert (history.expire(), properties()) == ([], own)
        assert spark.sql(f"SELECT * FROM {table} VERSION AS OF 0").where("doc_id = 'a'").first().text == erasing.SECRET
