"""Spark's type for the records of a schema."""

import re

from pyspark.sql import types as T

from mineru_spark.extraction.schema import Schema, SchemaField

_TYPES: dict[str, T.DataType] = {
    "string": T.StringType(),
    "date": T.DateType(),
    "boolean": T.BooleanType(),
    "double": T.DoubleType(),
    **dict.fromkeys(("float", "real"), T.FloatType()),
    **dict.fromkeys(("tinyint", "byte"), T.ByteType()),
    **dict.fromkeys(("smallint", "short"), T.ShortType()),
    **dict.fromkeys(("int", "integer"), T.IntegerType()),
    **dict.fromkeys(("bigint", "long"), T.LongType()),
}


def record_type(schema: Schema, *, as_text: bool = False) -> T.StructType:
    """With `as_text`, every value is a string. A cast then makes numbers of them without passing through a double."""
    record = T.StructType()
    for field in schema:
        *objects, last = field.name.split(".")
        within = record
        for name in objects:
            within = (within if name in within.names else within.add(name, T.StructType()))[name].dataType  # type: ignore[assignment]
        kind = (
            record_type(field.items, as_text=as_text) if field.items else T.StringType() if as_text else _scalar(field)
        )
        within.add(last, T.ArrayType(kind) if field.is_list else kind)
    return record


def _scalar(field: SchemaField) -> T.DataType:
    return _TYPES.get(field.sql_type) or T.DecimalType(*map(int, re.findall(r"\d+", field.sql_type)))
