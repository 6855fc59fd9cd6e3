"""The commands that read documents: `show`, `parse`, `estimate` and `export`."""

import sys
from functools import partial
from typing import Annotated, Any

import typer

import mineru_spark as ms
from mineru_spark.cli.shared import (
    EXIT_TOO_MANY_FAILED,
    AsJson,
    Conf,
    ExistingOutput,
    FilesPath,
    FileTypes,
    Format,
    Input,
    Output,
    Remote,
    app,
    checked_options,
    exit_codes,
    printable,
    session,
    with_option_flags,
)
from mineru_spark.core.labels import Status
from mineru_spark.core.options import Options

MARKDOWN_CHARS_SHOWN = 700
_JOB_ONLY_OPTIONS = (
    *("id_column", "content_column", "password_column", "format", "images", "files_path", "max_pages", "commit_pages"),
    *("retry_failed", "refresh", "keep_ocr", "delete_missing", "max_removed", "progress"),
    *("gpus_per_task", "gpu_resource", "gpu_discovery_script", "gpu_vendor"),
)


def input_files(spark: Any, path: str, file_types: list[str] | None, options: dict[str, Any]) -> Any:
    """The files of a command's input. An emptied folder is no error for a run that is to remove its documents."""
    return ms.read_pdfs(spark, path, file_types=file_types, allow_empty=bool(options.get("delete_missing")))


@app.command()
@partial(with_option_flags, only=set(Options.model_fields) - set(_JOB_ONLY_OPTIONS))
def show(
    file: Annotated[str, typer.Argument(help="A local file of any kind that parse reads.")],
    html: Annotated[str | None, typer.Option(metavar="FILE", help="Save each page beside its Markdown here.")] = None,
    **options: Any,
) -> None:
    """Print one file's Markdown, with no Spark and no Java. Errors go to standard error."""
    with exit_codes():
        given = checked_options(options)
        document = ms.parse_file(file, **options)
        if html:
            from mineru_spark.worker.one_file import save_preview

            save_preview(file, document, given, html)
    if document.markdown:
        sys.stdout.buffer.write(
            f"{printable(document.markdown) if sys.stdout.isatty() else document.markdown}\n".encode()
        )
    faults = [(f"Page index {page.page_index}", page.error) for page in document.pages if page.error]
    if not faults and document.error:
        faults = [(file, document.error)]
    for where, error in faults:
        print(f"{where}: {error.code}: {error.message}", file=sys.stderr)
    if document.status == Status.FAILED:
        raise typer.Exit(EXIT_TOO_MANY_FAILED)


@app.command()
@with_option_flags
def parse(
    input: Input,
    output: Output,
    remote: Remote = None,
    conf: Conf = None,
    as_json: AsJson = False,
    file_types: FileTypes = None,
    max_failed: Annotated[float, typer.Option(min=0, max=1, help="Exit with 3 over this share of failed files.")] = 0.1,
    **options: Any,
) -> None:
    """Parse PDFs into the tables documents, pages, blocks, chunks, cells and fields. A rerun does only what is new."""
    with session(remote, conf, output, options, input) as spark:
        run = ms.parse(input_files(spark, input, file_types, options), output, **options)
        print(run.summary.to_json() if as_json else run.summary)
        if run.summary.documents_written and not as_json:
            readable = run.documents.where("length(markdown) > 0").orderBy("doc_id")
            for doc_id, start in readable.selectExpr("doc_id", f"left(markdown, {MARKDOWN_CHARS_SHOWN})").take(1):
                print(f"\n{printable(str(doc_id))} begins:\n\n{printable(start)}")
    if run.summary.failed_share > max_failed:
        print(
            f"{run.summary.failed_share:.0%} of the documents failed; --max-failed is {max_failed:g}.", file=sys.stderr
        )
        raise typer.Exit(EXIT_TOO_MANY_FAILED)


@app.command()
@with_option_flags
def estimate(
    input: Input,
    output: Annotated[str | None, typer.Argument(help="An output whose finished work is not counted again.")] = None,
    remote: Remote = None,
    conf: Conf = None,
    as_json: AsJson = False,
    file_types: FileTypes = None,
    **options: Any,
) -> None:
    """Count the work that a parse would do, without loading a model or writing anything."""
    with session(remote, conf, output, options, input) as spark:
        estimated = ms.estimate(input_files(spark, input, file_types, options), output, **options)
        print(estimated.to_json() if as_json else estimated)


@app.command()
def export(
    output: ExistingOutput,
    target: Annotated[str, typer.Argument(help="The folder to write into.")],
    layout: Annotated[str, typer.Option(metavar="2.5|4", help="The generation of MinerU to write for.")] = "2.5",
    format: Format = None,
    files_path: FilesPath = None,
    remote: Remote = None,
    conf: Conf = None,
) -> None:
    """Write MinerU's folders, one a document, for tools that already read them."""
    with session(remote, conf, output, {"format": format}, files_path, target) as spark:
        print(ms.export(ms.open_output(spark, output, files_path=files_path), target, layout=layout))
