"""Which rows of a stream's full listing need a run."""

from pyspark.sql import DataFrame
from pyspark.sql import functions as F
from pyspark.sql import types as T

from mineru_spark.core.options import Options
from mineru_spark.spark.inputs import Inputs
from mineru_spark.spark.job.pending import Pending
from mineru_spark.spark.job.snapshot import snapshot
from mineru_spark.spark.schemas import named, quoted
from mineru_spark.spark.storage.output import Output

_OF_THE_FILE = ["doc_id", "length", "modificationTime"]
_TIMES = (T.TimestampType, T.TimestampNTZType, T.DateType)


def ids_to_parse(pdfs: DataFrame, output: Output, options: Options, *, is_first: bool) -> DataFrame | None:
    """The ids that a batch run would work on, in a column named as in `pdfs`, or None if there are none.

    What options such as `retry_failed` ask for counts only in a query's first batch, or no batch would ever be idle.
    """
    inputs = Inputs(pdfs, options)
    if inputs.is_listing and not output.is_new and output.table("documents").exists():
        pdfs = _with_columns_of_arrival(pdfs, inputs, output.documents, only_times=is_first)
    with Pending(pdfs, output, options, options.fingerprint()) as pending:
        ids, count = snapshot(pending.outstanding(as_asked=is_first).select("doc_id"))
    return ids.toDF(inputs.id_column) if count else None


def _with_columns_of_arrival(pdfs: DataFrame, inputs: Inputs, documents: DataFrame, *, only_times: bool) -> DataFrame:
    """Give an unchanged file the stored values of the caller's columns, so that `current_timestamp()` is no change.

    At a restart the caller's code may be new, so `only_times` then leaves the other columns to be compared.
    """
    stored_types = {field.name: field.dataType.simpleString() for field in documents.schema}
    names = [
        field.name
        for field in pdfs.schema
        if field.name in set(inputs.kept_names) - {*_OF_THE_FILE, "path", inputs.id_column}
        and stored_types.get(field.name) == field.dataType.simpleString()
        and (isinstance(field.dataType, _TIMES) or not only_times)
    ]
    if not names or not set(_OF_THE_FILE) <= set(stored_types):
        return pdfs
    stored = documents.select(F.struct(*_OF_THE_FILE).alias("file"), F.struct(*map(named, names)).alias("values"))
    earlier, file = F.col("stored.values"), (F.col(f"given.{name}") for name in _OF_THE_FILE)
    joined = inputs.frame.alias("given").join(stored.alias("stored"), F.struct(*file) == F.col("stored.file"), "left")
    given = {name: F.col(f"given.{quoted(name)}") for name in pdfs.columns}
    given |= {name: F.when(earlier.isNull(), given[name]).otherwise(earlier[name]) for name in names}
    return joined.select(*(column.alias(name) for name, column in given.items()))
