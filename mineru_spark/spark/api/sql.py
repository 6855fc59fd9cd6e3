"""The SQL functions, and their column form. Each parses whole files, many in flight, inside one UDF."""

import json
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, Unpack

from pyspark.sql import Column, SparkSession
from pyspark.sql import functions as F

from mineru_spark.core.errors import UsageError
from mineru_spark.core.keywords import Keywords
from mineru_spark.core.records import Block, Document
from mineru_spark.spark import udfs
from mineru_spark.spark.api.frames import lazy_options
from mineru_spark.spark.schemas import named, spark_type
from mineru_spark.worker import file_values
from mineru_spark.worker.job import Job

# A key would stand in the query's plan, and the others choose which program runs on the executors.
_NOT_IN_A_MAP = ("api_key", "engine_python", "engine_args")

_AI_ELEMENT_TYPES = {
    "paragraph_title": "section_header",
    "doc_title": "title",
    "table": "table",
    "image": "figure",
    "chart": "figure",
    "header": "page_header",
    "footer": "page_footer",
    "page_number": "page_number",
    **dict.fromkeys(["caption", "table_caption", "image_caption", "code_caption"], "caption"),
    **dict.fromkeys(["footnote", "page_footnote", "table_footnote", "image_footnote"], "footnote"),
}


@dataclass(frozen=True)
class _Defaults:
    """The options given to `register` or `parse_document`, which a row's own map adds to."""

    job: Job

    @classmethod
    def of(cls, given: Mapping[str, Any]) -> "_Defaults":
        return cls(Job.of(lazy_options(given)))

    def with_jobs(self, rows: udfs.Rows) -> Iterator[tuple[Job, bytes | None, str | None]]:
        job_for = lru_cache(maxsize=64)(self._job_for)
        for content, options_json in rows:
            options = json.loads(options_json or "{}")
            password = options.pop("password", None)
            yield job_for(json.dumps(options)), content, password

    def _job_for(self, options_json: str) -> Job:
        added = {key: value for key, value in json.loads(options_json).items() if value is not None}
        if refused := [key for key in _NOT_IN_A_MAP if key in added]:
            raise UsageError(f"{refused[0]} is not taken from SQL. Give it to mineru_spark.register instead.")
        base = self.job.options
        options = lazy_options({**base.as_given(), **added})
        if base.server_url and not set(options.server_url) <= set(base.server_url):
            options = options.model_copy(update={"api_key": None})  # the key belongs to the registered servers
        same_model = base.uses_model and (options.checkpoint, options.revision, options.server_url) == (
            base.checkpoint,
            base.revision,
            base.server_url,
        )
        return Job(options, self.job.revision if same_model else Job.of(options).revision, id=self.job.id)


def _parse_udf(defaults: _Defaults, function: Any, hint: Any, *, lateral: bool = False) -> Any:
    def work(rows: udfs.Rows) -> Iterator[Any]:
        parser = udfs.task_parser(defaults.job.options)
        return parser.map(lambda row: function(parser, *row), defaults.with_jobs(rows))

    return udfs.row_udf(f"mineru_{function.__name__}", hint, work, lateral=lateral)


def _file_udf(defaults: _Defaults, function: Any, hint: Any, *, lateral: bool = False) -> Any:
    def work(rows: udfs.Rows) -> Iterator[Any]:
        for job, content, password in defaults.with_jobs(rows):
            yield [] if content is None else function(content, password, job.options)

    return udfs.row_udf(function.__name__, hint, work, lateral=lateral)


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
    return F.get(_parse_udf(defaults, file_values.document, list[Document])(content, per_row), 0).alias("document")


def register(spark: SparkSession, **options: Unpack[Keywords]) -> None:
    """Add `mineru_parse`, `mineru_markdown` and the other SQL functions to a session.

    Args:
        spark: The session.
        **options: The functions' defaults, which stay out of every query's text. See `Options`.

    Raises:
        UsageError: An option is wrong.
    """
    defaults = _Defaults.of(options)
    spark.udf.register("_mineru_parse", _parse_udf(defaults, file_values.document, list[Document]))
    spark.udf.register("_mineru_blocks", _parse_udf(defaults, file_values.blocks, list[Block], lateral=True))
    spark.udf.register("_pdf_info", _file_udf(defaults, file_values.info, list[file_values.Info]))
    spark.udf.register("_pdf_pages", _file_udf(defaults, file_values.pages, list[file_values.PdfPage], lateral=True))
    arguments = "content, to_json(options)"
    parsed = f"_mineru_parse({arguments})"
    # A SQL function around a UDF gives it named arguments and a default.
    for name, body in {
        "mineru_parse": f"RETURN get({parsed}, 0)",
        "mineru_markdown": f"RETURN get({parsed}, 0).markdown",
        "mineru_ai_parse_document": f"RETURN get(transform({parsed}, d -> {_ai_parse_shape('d')}), 0)",
        "pdf_info": f"RETURN get(_pdf_info({arguments}), 0)",
        "mineru_blocks": _rows_of(f"_mineru_blocks({arguments})", Block),
        "pdf_pages": _rows_of(f"_pdf_pages({arguments})", file_values.PdfPage),
    }.items():
        parameters = "content BINARY, options MAP<STRING, STRING> DEFAULT NULL"
        spark.sql(f"CREATE OR REPLACE TEMPORARY FUNCTION {name}({parameters}) {body}")


def _rows_of(array: str, record: type) -> str:
    columns = ", ".join(f"{field.name} {field.dataType.simpleString()}" for field in spark_type(record))
    return f"RETURNS TABLE ({columns}) RETURN SELECT inline({array})"


def _ai_parse_shape(document: str) -> str:
    """Databricks' `ai_parse_document` result, as a struct. Boxes are in points."""
    page = f"filter({document}.pages, p -> p.page_index = b.page_index)[0]"
    coord = f"transform(b.bbox, (v, at) -> int(round(v * if(at % 2 = 0, {page}.width, {page}.height))))"
    kinds = " ".join(f"WHEN '{ours}' THEN '{theirs}'" for ours, theirs in _AI_ELEMENT_TYPES.items())
    element = f"""named_struct(
        'id', i,
        'type', CASE b.type {kinds} WHEN 'title' THEN if(b.level = 1, 'title', 'section_header') ELSE 'text' END,
        'content', b.content,
        'bbox', array(named_struct('coord', {coord}, 'page_id', b.page_index)),
        'description', string(NULL))"""
    pages = f"transform({document}.pages, p -> named_struct('id', p.page_index, 'image_uri', string(NULL)))"
    elements = f"transform(filter({document}.blocks, b -> b.type NOT IN ('list', 'image_block')), (b, i) -> {element})"

    def status(error: str, page_id: str) -> str:
        return f"named_struct('error_message', concat({error}.code, ': ', {error}.message), 'page_id', {page_id})"

    return f"""named_struct(
        'document', named_struct('pages', {pages}, 'elements', {elements}),
        'error_status', CASE
            WHEN {document}.error IS NULL THEN NULL
            WHEN size({document}.pages) = 0 THEN array({status(f"{document}.error", "int(NULL)")})
            ELSE transform(filter({document}.pages, p -> p.error IS NOT NULL), p -> {status("p.error", "p.page_index")})
        END,
        'metadata', named_struct('id', {document}.content_sha256, 'version', '2.0'))"""
