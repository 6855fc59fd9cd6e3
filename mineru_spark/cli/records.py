"""The commands about records: `extract`, `correct` and `review`."""

import warnings
from functools import partial
from typing import Annotated, Any

import typer

import mineru_spark as ms
from mineru_spark.cli.shared import (
    AsJson,
    Conf,
    ExistingOutput,
    FilesPath,
    Format,
    Remote,
    app,
    exit_codes,
    printable,
    session,
    with_option_flags,
)
from mineru_spark.core.keywords import ModelKeywords

Name = Annotated[str, typer.Argument(help="The name that was given to extract.")]


_MODEL_HELP = {
    "model": "A language model to ask for the values in doubt: a folder, a hub name, or its name on the server.",
    "revision": "The model's hub revision. A new value asks again.",
    "max_in_flight": "Requests that one task has under way at a time.",
}


@app.command()
@partial(with_option_flags, only=ModelKeywords.__annotations__, helps=_MODEL_HELP)
def extract(
    output: ExistingOutput,
    schema: Annotated[str, typer.Argument(help="A JSON Schema's file, a DDL string, 'invoice' or 'receipt'.")],
    name: Annotated[str | None, typer.Option(help="The table's name. Default: that of the schema.")] = None,
    examples: Annotated[
        str | None, typer.Option(metavar="FILE", help="Right values, as CSV or JSON Lines. Default: the last run's.")
    ] = None,
    min_confidence: Annotated[float, typer.Option(min=0, max=1, help="A less sure value needs review.")] = 0.9,
    where: Annotated[str | None, typer.Option(metavar="SQL", help="Only the documents that meet this.")] = None,
    as_json: AsJson = False,
    format: Format = None,
    files_path: FilesPath = None,
    remote: Remote = None,
    conf: Conf = None,
    **options: Any,
) -> None:
    """Write a record for each document, and a citation for each value. A rerun does only what has changed."""
    with exit_codes():  # a mistake in these need not wait for Spark to start
        from mineru_spark.extraction.given_rows import given_rows, rows_of_file
        from mineru_spark.extraction.schema import load_schema
        from mineru_spark.worker.language_model import model_options

        options["server_url"] = ",".join(options["server_url"] or ()) or None
        model_options(options)
        given_rows(rows_of_file(examples) if examples else [], load_schema(schema))
    with session(remote, conf, output, {"format": format}, files_path) as spark, warnings.catch_warnings():
        warnings.simplefilter("ignore", RuntimeWarning)  # the printed summary says the same
        run = ms.open_output(spark, output, files_path=files_path)
        summary = ms.extract(
            run, schema, name=name, examples=examples, min_confidence=min_confidence, where=where, **options
        ).summary
        print(summary.to_json() if as_json else printable(str(summary)))


@app.command()
def correct(
    output: ExistingOutput,
    name: Name,
    corrections: Annotated[
        str,
        typer.Argument(help="CSV or JSON Lines: `doc_id` or `file`, with `field` and `value` or the schema's columns."),
    ],
    format: Format = None,
    files_path: FilesPath = None,
    remote: Remote = None,
    conf: Conf = None,
) -> None:
    """Store the right values of some documents. They overrule what is extracted, and become examples."""
    with session(remote, conf, output, {"format": format}, files_path) as spark, warnings.catch_warnings():
        warnings.simplefilter("ignore", RuntimeWarning)
        print(ms.correct(ms.open_output(spark, output, files_path=files_path), name, corrections))


@app.command()
def review(
    output: ExistingOutput,
    name: Name,
    port: Annotated[int, typer.Option(min=0, max=65535, show_default="any free one", help="The page's port.")] = 0,
    format: Format = None,
    files_path: FilesPath = None,
    remote: Remote = None,
    conf: Conf = None,
) -> None:
    """Check the least sure values in a browser on this machine. Each decision is stored at once, as a correction."""

    def announce(url: str) -> None:
        print(f"Open {url}\nEnd with the page's Finish button, or with Ctrl-C.", flush=True)

    with session(remote, conf, output, {"format": format}, files_path) as spark:
        from mineru_spark.spark.api.review import review as serve_review

        print(serve_review(ms.open_output(spark, output, files_path=files_path), name, port, announce))
