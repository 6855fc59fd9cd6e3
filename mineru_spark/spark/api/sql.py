"""The SQL functions, and their column form. Each parses whole files, many in flight, inside one UDF."""

import json
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, is_dataclass, replace
from functools import lru_cache
from itertools import tee
from typing import Any, Unpack

import pandas as pd
from pyspark.sql import Column, SparkSession
from pyspark.sql import functions as F

from mineru_spark.core.errors import UsageError
from mineru_spark.core.keywords import Keywords
from mineru_spark.core.options import options_without_output
from mineru_spark.core.records import Block, Cell, Document
from mineru_spark.spark import udfs
from mineru_spark.spark.schemas import adapter, as_builtins, named, spark_type
from mineru_spark.spark.versions import has_sql_functions
from mineru_spark.worker import ai_parse, file_values, page_rows
from mineru_spark.worker.job import Job

# A key would stand in the query's plan, and the others choose which program runs on the executors.
_NOT_IN_A_MAP = ("api_key", "engine_python", "engine_args")


@dataclass(frozen=True)
class _Defaults:
    """The options given to `register` or `parse_document`, which a row's own map adds to."""

    job: Job
    translate: Callable[[dict[str, Any]], dict[str, Any]] = dict

    @classmethod
    def of(cls, given: Mapping[str, Any]) -> "_Defaults":
        return cls(Job.of(options_without_output(given)))

    def with_jobs(self, rows: udfs.Rows) -> Iterator[tuple[Job, bytes | None, str | None]]:
        """For each row of content and options: the job with those options, the content, and the password."""
        job_for = lru_cache(maxsize=64)(self._job_for)
        for content, options_json in rows:
            options = json.loads(options_json or "{}")
            password = options.pop("password", None)
            yield job_for(json.dumps(options)), content, password

    def _job_for(self, options_json: str) -> Job:
        """The job for one row's options. Raises UsageError for an option that SQL may not set."""
        added = self.translate({key: value for key, value in json.loads(options_json).items() if value is not None})
        if refused := [key for key in _NOT_IN_A_MAP if key in added]:
            raise UsageError(f"{refused[0]} is not taken from SQL. Give it to mineru_spark.register instead.")
        base = self.job.options
        options = options_without_output({**base.as_given(), **added})
        if base.server_url and not set(options.server_url) <= set(base.server_url):
            options = options.model_copy(update={"api_key": None})  # the key belongs to the registered servers
        same_model = base.uses_model and (options.checkpoint, options.revision, options.server_url) == (
            base.checkpoint,
            base.revision,
            base.server_url,
        )
        return Job(options, self.job.revision if same_model else Job.of(options).revision, id=self.job.id)


@dataclass(frozen=True)
class _Function:
    """One SQL function. `work` takes rows of a file and its options as JSON, and gives a list of `record` for each."""

    record: Any
    work: Callable[[udfs.Rows], Iterable[list[Any]]]
    is_table: bool = False
    # Whether a schema comes between the file and the options. It reaches `work` as a third value of each row.
    takes_schema: bool = False

    def udf(self, name: str) -> Any:
        return udfs.row_udf(name, list[self.record], self.work, lateral=self.is_table)  # type: ignore[name-defined]


def _functions(defaults: _Defaults) -> dict[str, _Function]:
    """Every SQL function, by name."""

    def parsing(function: Any, defaults: _Defaults = defaults) -> Callable[[udfs.Rows], Iterable[list[Any]]]:
        def work(rows: udfs.Rows) -> Iterator[list[Any]]:
            parser = udfs.task_parser(defaults.job.options)
            return parser.map(lambda row: function(parser, *row), defaults.with_jobs(rows))

        return work

    def opening(function: Any) -> Callable[[udfs.Rows], Iterable[list[Any]]]:
        def work(rows: udfs.Rows) -> Iterator[list[Any]]:
            for job, content, password in defaults.with_jobs(rows):
                yield [] if content is None else function(content, password, job.options)

        return work

    def extracting(rows: udfs.Rows) -> Iterator[list[str]]:
        from mineru_spark.worker.extraction import file_record

        parser, (files, schemas) = udfs.task_parser(defaults.job.options), tee(rows)
        with_schemas = zip(defaults.with_jobs(row[:2] for row in files), (row[2] for row in schemas), strict=True)
        return parser.map(lambda row: file_record(parser, *row[0], row[1]), with_schemas)

    as_databricks = replace(defaults, translate=ai_parse.as_our_options)
    return {
        "mineru_parse": _Function(Document, parsing(file_values.document)),
        "mineru_markdown": _Function(str | None, parsing(file_values.markdown)),
        "mineru_ai_parse_document": _Function(ai_parse.Parsed, parsing(file_values.ai_parsed, as_databricks)),
        "mineru_extract": _Function(str | None, extracting, takes_schema=True),
        "mineru_blocks": _Function(Block, parsing(file_values.blocks), is_table=True),
        "mineru_cells": _Function(Cell, parsing(file_values.cells), is_table=True),
        "pdf_info": _Function(file_values.Info, opening(file_values.info)),
        "pdf_pages": _Function(page_rows.PdfPage, opening(file_values.pages), is_table=True),
    }


def parse_document(content: Column | str, **options: Unpack[Keywords]) -> Column:
    """Parse a binary column. Nothing is stored, so every action parses again.

    Args:
        content: The column, or its name.
        **options: See `Options`.

    Returns:
        A struct of `markdown`, `status`, `error`, `pages`, `blocks`, `chunks` and more; null for null.

    Raises:
        UsageError: An option is wrong.
    """
    defaults = _Defaults.of(options)
    password = defaults.job.options.password_column
    per_row = F.to_json(F.struct(named(password).alias("password"))) if password else F.lit("{}")
    return F.get(_functions(defaults)["mineru_parse"].udf("mineru_document")(content, per_row), 0).alias("document")


def register(spark: SparkSession, **options: Unpack[Keywords]) -> None:
    """Add `mineru_parse`, `mineru_markdown` and the other SQL functions to a session.

    Args:
        spark: The session.
        **options: The functions' defaults, which stay out of every query's text. See `Options`.

    Raises:
        UsageError: An option is wrong.
    """
    add = _add_sql_function if has_sql_functions(spark) else _add_python_function
    for name, function in _functions(_Defaults.of(options)).items():
        add(spark, name, function)


def _add_sql_function(spark: SparkSession, name: str, function: _Function) -> None:
    """Register a UDF inside a SQL function, which gives it named arguments and a default."""
    spark.udf.register(f"_{name}", function.udf(name))
    values = f"_{name}(content, to_json(options){', `schema`' * function.takes_schema})"
    body = f"RETURN get({values}, 0)"
    if function.is_table:
        columns = ", ".join(f"{field.name} {field.dataType.simpleString()}" for field in spark_type(function.record))
        body = f"RETURNS TABLE ({columns}) RETURN SELECT inline({values})"
    parameters = (
        f"content BINARY, {'`schema` STRING, ' * function.takes_schema}options MAP<STRING, STRING> DEFAULT NULL"
    )
    spark.sql(f"CREATE OR REPLACE TEMPORARY FUNCTION {name}({parameters}) {body}")


def _add_python_function(spark: SparkSession, name: str, function: _Function) -> None:
    """Register a function where CREATE FUNCTION does not work.

    A pandas UDF can return neither rows nor a null struct, so such functions take one file at a time.
    """
    record, work, returns = function.record, function.work, spark_type(function.record)
    takes_schema = function.takes_schema

    def values(content: bytes | None, options: Any = None) -> list[Any]:
        return [
            as_builtins(each) for found in work(iter([_row(content, options)])) for each in _validated(record, found)
        ]

    class Rows:
        def eval(self, content: bytes | None, options: Any = None) -> Iterator[tuple[Any, ...]]:
            return iter(values(content, options))

    def first(content: bytes | None, options: Any = None) -> Any:
        return next(iter(values(content, options)), None)

    def firsts(batches: Iterator[tuple[pd.Series, ...]]) -> Iterator[pd.Series]:
        columns = (batch if isinstance(batch, tuple) else (batch,) for batch in batches)
        rows = (row for each in columns for row in zip(*each, strict=True))
        for found in work((*_row(row[0], *row[2:]), row[1]) if takes_schema else _row(*row) for row in rows):
            yield pd.Series(found or [None], dtype=object)

    if function.is_table:
        spark.udtf.register(name, F.udtf(Rows, returnType=returns, useArrow=False))  # type: ignore[arg-type]
    elif is_dataclass(record):
        spark.udf.register(name, F.udf(first, returns, useArrow=False).asNondeterministic())
    else:
        spark.udf.register(name, F.pandas_udf(firsts, returns).asNondeterministic())  # type: ignore[call-overload]


def _validated(record: Any, found: list[Any]) -> list[Any]:
    """Gives each value its declared type: Spark makes null of an integer where it expects a float."""
    return [adapter(record).validate_python(adapter(record).dump_python(each)) for each in found]


def _row(content: bytes | None, options: Any = None) -> tuple[bytes | None, str]:
    """A function's arguments in the form that `work` takes."""
    return None if content is None else bytes(content), json.dumps(dict(options or {}), default=str)
