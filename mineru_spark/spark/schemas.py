"""Spark's types for the records, and the records' way into and out of a UDF."""

import types
from collections.abc import Iterable, Iterator
from dataclasses import fields, is_dataclass
from datetime import date, datetime
from enum import StrEnum
from functools import cache
from typing import Any, get_args, get_origin

import pandas as pd
from pydantic import TypeAdapter
from pyspark.sql import Column
from pyspark.sql import functions as F
from pyspark.sql import types as T

_SCALARS = {
    str: T.StringType,
    int: T.IntegerType,
    float: T.DoubleType,
    bool: T.BooleanType,
    bytes: T.BinaryType,
    date: T.DateType,
    datetime: T.TimestampType,
}


def spark_type(hint: Any, *, long: bool = False) -> Any:
    """Spark's type for a Python type or a dataclass. With `long`, integers get 64 bits, as totals need."""
    inner = [spark_type(each, long=long) for each in get_args(hint) if each is not types.NoneType]
    if get_origin(hint) is types.UnionType:
        return inner[0]
    if get_origin(hint) is list:
        return T.ArrayType(*inner)
    if get_origin(hint) is dict:
        return T.MapType(*inner)
    if is_dataclass(hint):
        return T.StructType([T.StructField(field.name, spark_type(field.type, long=long)) for field in fields(hint)])
    if issubclass(hint, StrEnum):
        return T.StringType()
    return T.LongType() if long and hint is int else _SCALARS[hint]()


def field_names(record: type) -> list[str]:
    return [field.name for field in fields(record)]


@cache
def adapter(hint: Any) -> TypeAdapter[Any]:
    """Pydantic's converter for a type, made once."""
    return TypeAdapter(hint)


def batches_of(hint: Any, results: Iterable[Any]) -> Iterator[Any]:
    """Make each of a UDF's results a pandas batch, so that a worker holds no more than it has in flight."""
    for result in results:
        plain = adapter(hint).dump_python(result)
        yield pd.DataFrame([plain], dtype=object) if is_dataclass(hint) else pd.Series([plain], dtype=object)


def named(name: str) -> Column:
    """A caller's column, whatever dots or backticks its name has."""
    return F.col(quoted(name))


def quoted(name: str) -> str:
    """A name in backticks, safe to put into SQL."""
    return "`" + name.replace("`", "``") + "`"


def as_builtins(value: Any) -> Any:
    """A record as tuples, lists and plain values, which the JVM can unpickle from a UDF without Arrow."""
    if is_dataclass(value):
        return tuple(as_builtins(getattr(value, field.name)) for field in fields(value))
    if isinstance(value, list):
        return list(map(as_builtins, value))
    return value.value if isinstance(value, StrEnum) else value
