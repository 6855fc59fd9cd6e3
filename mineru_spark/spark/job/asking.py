"""Puts an extraction's questions to a language model in short rounds, and stores each round's answers."""

import time
from collections.abc import Iterator
from contextlib import ExitStack
from dataclasses import dataclass

from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from mineru_spark.spark import udfs
from mineru_spark.spark.cluster import task_slots
from mineru_spark.spark.storage.extractions import Extraction
from mineru_spark.spark.storage.output import Output
from mineru_spark.worker.job import Job
from mineru_spark.worker.language_model import Answered, answered

# A killed run loses the answers of one round, which is sized to take about this long.
ROUND_SECONDS = 45
# A round that was quick by chance must not make the next one very long.
_MOST_GROWTH = 4


@dataclass(kw_only=True)
class Usage:
    """What a run asked of a language model."""

    requests: int = 0
    requests_failed: int = 0
    prompt_tokens: int = 0
    completion_tokens: int = 0
    # Why one of them failed.
    request_failure: str | None = None


class Asking:
    """Asks a job's model, and adds what that costs to `usage`. The output must be held."""

    def __init__(self, output: Output, extraction: Extraction, job: Job, usage: Usage) -> None:
        self._output, self._extraction, self._job, self._usage = output, extraction, job, usage

    def store_answers(self, questions: DataFrame) -> None:
        """Asks one `question` for each `content_sha256`."""
        distinct = questions.groupBy("content_sha256").agg(F.max("question").alias("question"))
        # In order, so that a round reads only its own part.
        staged, delete = self._output.materialize(distinct.orderBy("content_sha256"))
        with ExitStack() as cleanup:
            cleanup.callback(delete)
            contents = sorted(row[0] for row in staged.select("content_sha256").collect())
            slots = task_slots(self._output.spark)
            size = least = slots * self._job.options.max_in_flight
            while contents:
                started, some, contents = time.monotonic(), contents[:size], contents[size:]
                rows = staged.where(F.col("content_sha256").between(some[0], some[-1]))
                self._round(rows.repartition(min(slots, len(some)), "content_sha256"))
                size = max(least, int(size * min(_MOST_GROWTH, ROUND_SECONDS / (time.monotonic() - started))))

    def _round(self, questions: DataFrame) -> None:
        job, usage = self._job, self._usage

        def work(rows: udfs.Rows) -> Iterator[Answered]:
            parser = udfs.task_parser(job.options)
            return parser.map(lambda row: answered(parser, job, row[1]), rows)

        result = udfs.row_udf("ask_model", Answered, work)("content_sha256", "question")
        asked = questions.select("content_sha256", result.alias("result")).select("content_sha256", "result.*")
        rows, delete = self._output.materialize(asked, rows_per_file=0)
        with ExitStack() as cleanup:
            cleanup.callback(delete)
            pairs = F.inline(F.arrays_zip("questions", "answers")).alias("question", "answer")
            self._extraction.answers.append(rows.select("content_sha256", pairs).coalesce(1))
            tokens = (F.sum("prompt_tokens"), F.sum("completion_tokens"))
            counts = rows.agg(F.count("*"), F.count("failure"), *tokens, F.min("failure")).collect()[0]
        usage.requests += counts[0]
        usage.requests_failed += counts[1]
        usage.prompt_tokens += counts[2]
        usage.completion_tokens += counts[3]
        usage.request_failure = usage.request_failure or counts[4]


def with_answers(rows: DataFrame, extraction: Extraction) -> DataFrame:
    """Adds `answers`: the stored questions and answers of each row's `content_sha256` as JSON, or an empty text."""
    if not extraction.answers.exists():
        return rows.withColumn("answers", F.lit(""))
    own = extraction.answers.read().join(rows.select("content_sha256"), "content_sha256", "semi")
    listed = F.to_json(F.collect_list(F.array("question", "answer"))).alias("answers")
    return rows.join(own.groupBy("content_sha256").agg(listed), "content_sha256", "left").fillna("", "answers")
