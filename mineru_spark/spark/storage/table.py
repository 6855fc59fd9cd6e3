"""What a table format offers: tables in which a document's rows can be replaced."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass
from typing import ClassVar

from pyspark.sql import DataFrame, SparkSession
from pyspark.sql import functions as F
from pyspark.sql.types import StructType

from mineru_spark.spark.files.base import Files
from mineru_spark.spark.storage.declared import TABLES
from mineru_spark.spark.storage.locking.fence import Fence


@dataclass(frozen=True)
class Location:
    """Where an output lies. With a `catalog_schema` its tables are there, and only its other files under `root`."""

    spark: SparkSession
    files: Files
    root: str
    fence: Fence
    catalog_schema: str | None = None


@dataclass(frozen=True)
class Ids:
    """The documents or runs that a change is about.

    Rounds go by id, so their range lets a scan skip most of a table.
    """

    # One column: `doc_id`, or `run_id` for a table about runs.
    frame: DataFrame
    first: str | int
    last: str | int

    @property
    def column(self) -> str:
        return self.frame.columns[0]

    def rows_in(self, table: DataFrame) -> DataFrame:
        """The rows of a table that have one of these ids."""
        return table.where(F.col(self.column).between(self.first, self.last)).join(self.frame, self.column, "semi")


class Table(ABC):
    """One table of an output. Each subclass is a format, whose FORMAT is its value of the option `format`."""

    FORMAT: ClassVar[str]
    # The Python package that brings its jars to a session that we start. The format's extra installs it.
    PACKAGE: ClassVar[str | None] = None
    # Whether it keeps earlier versions, so that readers can ask what changed.
    HAS_HISTORY: ClassVar[bool] = False
    # Whether a later run can make an `append` that is under way fail. If not, new rows go through `replace` too.
    APPENDS_CAN_BE_ABORTED: ClassVar[bool] = True

    def __init__(self, location: Location, name: str) -> None:
        self._location, self._spark, self._files = location, location.spark, location.files
        self._name, self._path = name, f"{location.root}/{name}"
        # An extraction's tables have the columns of its schema.
        self._declared = TABLES[name].schema if name in TABLES else StructType()

    @classmethod
    def session_settings(cls) -> dict[str, str]:
        """What a session that we start needs for this format."""
        return {}

    @classmethod
    def check_session(cls, spark: SparkSession) -> None:
        """Raise UsageError if the session lacks this format's jars."""
        return

    @classmethod
    def catalog_schema(cls, spark: SparkSession, name: str | None, *, to_write: bool) -> str | None:
        """The schema, quoted, that an output's name means; None for a folder. `name` is None for a plain path."""
        return None

    @classmethod
    def is_in_folder(cls, folder: str) -> bool:
        """Whether a local output has this format, told before Spark starts."""
        return False

    @classmethod
    def check_columns(cls, types: Mapping[str, str]) -> None:
        """Raise UsageError for a name or a type that this format cannot store."""
        return

    @abstractmethod
    def exists(self) -> bool: ...

    @abstractmethod
    def read(self) -> DataFrame:
        """The rows, with every declared column. Rows from before a column was added have null there."""

    @abstractmethod
    def stored_columns(self) -> list[str]:
        """The names of the columns that the table really has."""

    @abstractmethod
    def append(self, rows: DataFrame) -> None:
        """Add rows, creating the table if need be."""

    @abstractmethod
    def replace(self, ids: Ids, rows: DataFrame, key: list[str]) -> None:
        """Make `rows` the only rows of these documents."""

    @abstractmethod
    def overwrite(self, rows: DataFrame) -> None:
        """Make these the table's only rows, and their columns its only columns. It is created if need be."""

    @abstractmethod
    def rename_column(self, old: str, new: str) -> None: ...

    def abort_open_transactions(self) -> None:
        """Make every write fail that another run has begun and not committed."""
        return

    @abstractmethod
    def compact(self, key: list[str]) -> None:
        """Merge small files. The rows stay as they are."""

    def expire_history(self) -> list[str]:
        """Remove earlier versions that are past the table's retention. Returns a sentence if that was refused."""
        return []

    def erase_history(self) -> list[str]:
        """Leave no byte of a row that the table no longer has. Returns a sentence for each thing that remains."""
        return []
