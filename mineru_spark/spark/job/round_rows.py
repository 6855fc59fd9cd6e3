"""Gives each round its rows of the input, so that a long run does not scan its source once for every round."""

from collections import deque
from collections.abc import Callable, Iterable
from typing import Any

import pyarrow as pa
from pyspark.sql import DataFrame
from pyspark.sql import functions as F
from pyspark.sql import types as T

from mineru_spark.spark.hidden_columns import ROUND
from mineru_spark.spark.packs import frame_of_packs, pack
from mineru_spark.spark.storage.output import Output

# Their ids are broadcast, and their rows take room in the output until they are parsed.
DOCUMENTS_STAGED_AT_ONCE = 1_000_000


class StagedRounds:
    """Copies the rows of many rounds into the output's staging folder in one scan, with a folder for each round.

    `ids_from` gives the sorted ids of each round from a number on. The copies go when the run ends, if not before.
    """

    def __init__(self, output: Output, ids_from: Callable[[int], Iterable[list[Any]]], rows_per_file: int) -> None:
        self._output, self._ids_from, self._rows_per_file = output, ids_from, rows_per_file
        self._staged: DataFrame | None = None
        self._next_unstaged = 0
        self._deletions: deque[Callable[[], None]] = deque()

    def rows(self, source: DataFrame, number: int) -> DataFrame:
        """The source's rows for the round with this number. Rounds must be asked for in their order."""
        if self._staged is None or number >= self._next_unstaged:
            self._staged = self._stage(source, number)
        return self._staged.where(F.col(ROUND) == number).drop(ROUND)

    def _stage(self, source: DataFrame, first_round: int) -> DataFrame:
        bounds: list[Any] = []
        packs, room = [], DOCUMENTS_STAGED_AT_ONCE
        for number, ids in enumerate(self._ids_from(first_round), first_round):
            packs.append(pack(pa.table({"doc_id": ids, ROUND: [number] * len(ids)})))
            bounds += ids[0], ids[-1]
            self._next_unstaged, room = number + 1, room - len(ids)
            if room <= 0:
                break
        id_type = T.StringType() if isinstance(bounds[0], str) else T.LongType()
        numbered = frame_of_packs(
            source.sparkSession, packs, T.StructType().add("doc_id", id_type).add(ROUND, T.LongType())
        )
        rows = source.where(F.col("doc_id").between(bounds[0], bounds[-1])).join(F.broadcast(numbered), "doc_id")
        staged, delete = self._output.materialize(rows, self._rows_per_file, by=[ROUND])
        self._deletions.append(delete)
        # The last rounds of the copy before may still be open, and a lost executor has them read again.
        if len(self._deletions) > 2:
            self._deletions.popleft()()
        return staged
