"""What the upkeep of Delta and Iceberg tables shares: statements and deletions that a platform may refuse."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator
from contextlib import contextmanager

from pyspark.sql import Row

from mineru_spark.core.errors import MineruSparkError, OutputBusyError
from mineru_spark.spark.files.base import Files
from mineru_spark.spark.storage.table import Location

# Enough for a platform's sentence. A JVM's message may go on to quote a whole plan.
_REASON_LENGTH = 300


class RefusedError(MineruSparkError):
    """A step of a table's upkeep failed, and the table's rows are as they were. The message is the platform's."""


@contextmanager
def refusable() -> Iterator[None]:
    """Raises RefusedError for whatever fails inside, since each catalog and store has its own way to refuse."""
    try:
        yield
    except (OutputBusyError, RefusedError):
        raise
    except Exception as error:
        # Py4J's first line names only the call that failed.
        lines = [line for line in str(error).splitlines() if not line.startswith("An error occurred while calling")]
        reason = next(filter(None, lines), type(error).__name__).strip(":. ")
        raise RefusedError(f"{reason[:_REASON_LENGTH]}.") from error


class History(ABC):
    """The files and earlier versions of one table, which SQL knows as `sql_name`. The output's lock must be held."""

    def __init__(self, location: Location, name: str, sql_name: str) -> None:
        self._location, self._spark, self._name, self._sql_name = location, location.spark, name, sql_name

    @abstractmethod
    def compact(self) -> None:
        """Merge small files. Raises RefusedError where the platform keeps that to itself."""

    @abstractmethod
    def expire(self) -> list[str]:
        """Remove the versions that are past the table's own retention. Returns a sentence if that was refused."""

    @abstractmethod
    def erase(self) -> list[str]:
        """Remove every earlier version. Returns a sentence for each thing that remains."""

    def _query(self, statement: str) -> list[Row]:
        with refusable():
            return self._spark.sql(statement).collect()

    def _change(self, statement: str) -> None:
        """Run a statement that changes the table, unless this run has lost the output."""
        self._location.fence.check()
        self._query(statement)

    def _delete(self, files: Files, paths: Iterable[str]) -> None:
        """The paths are all known before the lock is checked, so a run that stalls deletes none of a later run's."""
        for path in sorted(paths):
            self._location.fence.check()
            with refusable():
                files.delete(path)
