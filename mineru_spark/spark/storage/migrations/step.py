"""What a migration consists of."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field

from pyspark.sql import DataFrame

from mineru_spark.spark.storage.tables import Tables


@dataclass(frozen=True)
class Step:
    """One change of the stored format. It reads no input file and calls no model."""

    apply: Callable[[Tables], None]
    # For each table that it adds, the rows that a reader gets while the step has not been taken.
    new_tables: Mapping[str, Callable[[Tables], DataFrame]] = field(default_factory=dict)
