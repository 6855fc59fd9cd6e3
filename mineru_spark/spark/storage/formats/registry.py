"""The table formats."""

from mineru_spark.spark.storage.formats.delta import DeltaTable
from mineru_spark.spark.storage.formats.iceberg import IcebergTable
from mineru_spark.spark.storage.formats.parquet import ParquetTable
from mineru_spark.spark.storage.table import Table

FORMATS: dict[str, type[Table]] = {each.FORMAT: each for each in (ParquetTable, DeltaTable, IcebergTable)}
DEFAULT_IN_FOLDER: type[Table] = ParquetTable
DEFAULT_IN_CATALOG: type[Table] = DeltaTable


def format_to_start_with(format: str | None, output: str | None) -> type[Table]:
    """What a session must be able to read: the format of a local output that exists, or else the one asked for."""
    for each in FORMATS.values():
        if output and each.is_in_folder(output):
            return each
    return FORMATS[format] if format else DEFAULT_IN_FOLDER
