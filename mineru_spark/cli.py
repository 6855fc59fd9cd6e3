"""The `mineru-spark` command."""

import inspect
import re
import shlex
import sys
import threading
import warnings
from collections.abc import Callable, Container, Iterator
from contextlib import contextmanager
from functools import partial
from importlib import import_module
from typing import Annotated, Any, get_args, get_origin

import typer

import mineru_spark as ms
from mineru_spark.core.errors import MineruSparkError, UsageError
from mineru_spark.core.labels import Status
from mineru_spark.core.options import Options

EXIT_FAILED, EXIT_USAGE, EXIT_TOO_MANY_FAILED = 1, 2, 3
EXIT_NOT_ALL_ERASED = 3
MARKDOWN_CHARS_SHOWN = 700
_MODEL_OPTIONS = ("pipeline", "revision", "backend", "engine_python")
_ENGINE_OPTIONS = (
    *_MODEL_OPTIONS,
    "model",
    "served_model_name",
    "engine_args",
    "engine_start_timeout",
    "engine_stall_timeout",
)
_JOB_ONLY_OPTIONS = (
    *("id_column", "content_column", "password_column", "format", "images", "files_path", "max_pages", "commit_pages"),
    *("retry_failed", "refresh", "keep_ocr", "delete_missing", "max_removed", "progress"),
    *("gpus_per_task", "gpu_resource", "gpu_discovery_script", "gpu_vendor"),
)

app = typer.Typer(
    help="PDFs to Markdown and block tables, on Spark.",
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
)

Input = Annotated[str, typer.Argument(help="A file, a folder or a glob, on any file system that Spark reads.")]
Output = Annotated[str, typer.Argument(help="A folder for the tables, or with Delta or Iceberg a catalog's schema.")]
Remote = Annotated[str | None, typer.Option(help="A Spark Connect URL. Default: spark-submit's Spark, or a local one.")]
Conf = Annotated[list[str] | None, typer.Option(metavar="KEY=VALUE", help="A setting for Spark. Repeat it for more.")]
ExistingOutput = Annotated[str, typer.Argument(help="The output of a parse.")]
Format = Annotated[str | None, typer.Option(help="Give 'iceberg', or 'delta' for tables that are not local.")]
FilesPath = Annotated[str | None, typer.Option(help="As given to parse, for catalog tables.")]
FileTypes = Annotated[
    list[str] | None, typer.Option(metavar="all|EXTENSIONS", help="Such as 'pdf,docx'. Default: PDFs and scans.")
]
AsJson = Annotated[bool, typer.Option("--json", help="Print the summary as JSON.")]


def with_option_flags(command: Callable[..., None], only: Container[str] = Options.model_fields) -> Callable[..., None]:
    """Give a command's `**options` one flag for each field of Options, which also checks the values."""
    signature = inspect.signature(command)
    parameters = [each for each in signature.parameters.values() if each.kind != each.VAR_KEYWORD]
    for name, field in (each for each in Options.model_fields.items() if each[0] in only):
        kind: Any = bool if field.annotation is bool else list[str] if name == "server_url" else str
        choices = get_args(field.annotation) if str(get_origin(field.annotation)).endswith("Literal") else ()
        flag = typer.Option(
            help=field.description,
            show_default=str(field.default) if field.default else False,
            metavar="|".join(choices) or "VALUE",
        )
        annotation = Annotated[kind | None, flag]
        parameters.append(inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=None, annotation=annotation))
    command.__signature__ = signature.replace(parameters=parameters)  # type: ignore[attr-defined]
    command.__annotations__ = {each.name: each.annotation for each in parameters}
    return command


@contextmanager
def exit_codes() -> Iterator[None]:
    """Turns the package's exceptions into a message on standard error and an exit code."""
    try:
        yield
    except MineruSparkError as error:
        print(f"Error: {error}", file=sys.stderr)
        raise typer.Exit(EXIT_USAGE if isinstance(error, UsageError) else EXIT_FAILED) from None


def printable(text: str) -> str:
    """The text without control codes, which a document could otherwise send to the terminal."""
    return re.sub(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]", "", text)


def checked_options(options: dict[str, Any]) -> Options:
    """The flags' values as Options. It also joins the repeated `server_url` flags in the given dict."""
    options["server_url"] = ",".join(options.get("server_url") or ()) or None
    return Options.of(options)


def spark_settings(conf: list[str] | None) -> dict[str, str]:
    """The values of `--conf` as a dict. Raises UsageError for one that is not KEY=VALUE."""
    settings = {}
    for position, text in enumerate(conf or (), 1):
        if not (setting := re.fullmatch(r"([^\s=]+)=(.*)", text, re.DOTALL)):
            # The text is not shown, as it may hold a secret.
            raise UsageError(f"--conf number {position} is not KEY=VALUE, as in --conf spark.driver.memory=8g.")
        settings[setting[1]] = setting[2]
    return settings


@contextmanager
def session(
    remote: str | None, conf: list[str] | None, output: str | None, options: dict[str, Any], *paths: str | None
) -> Iterator[Any]:
    """A command's Spark session. The options are checked first, so that a mistake does not wait for Spark to start."""
    with exit_codes():
        format, settings = checked_options(options).format, spark_settings(conf)
        from mineru_spark.spark.api.session import command_session

        # The rest is imported while the JVM starts.
        threading.Thread(target=import_module, args=["mineru_spark.spark.api.parse"]).start()
        with command_session(
            format=format, output=output, paths=[*paths, options.get("files_path")], remote=remote, conf=settings
        ) as spark:
            yield spark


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
    for where, error in faults or [(file, document.error)]:
        if error:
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
        from mineru_spark.spark.api.warm_up import warming_up

        with warming_up(spark):
            run = ms.parse(input_files(spark, input, file_types, options), output, **options)
        print(run.summary.to_json() if as_json else run.summary)
        if not as_json:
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


@app.command()
def maintain(
    output: ExistingOutput,
    format: Format = None,
    files_path: FilesPath = None,
    remote: Remote = None,
    conf: Conf = None,
) -> None:
    """Compact an output, and drop what nothing refers to."""
    with session(remote, conf, output, {"format": format}, files_path) as spark, warnings.catch_warnings():
        warnings.simplefilter("ignore", RuntimeWarning)  # the printed summary says the same
        print(ms.maintain(spark, output, files_path=files_path))


@app.command()
def forget(
    output: ExistingOutput,
    ids: Annotated[
        list[str] | None, typer.Argument(help="Each document's doc_id, which by default is its path.")
    ] = None,
    ownerless: Annotated[
        bool, typer.Option("--ownerless", help="Also erase all stored pages whose document is not known.")
    ] = False,
    format: Format = None,
    files_path: FilesPath = None,
    remote: Remote = None,
    conf: Conf = None,
) -> None:
    """Erase documents from every table, stored result and crop. In Delta and Iceberg this ends time travel."""
    with session(remote, conf, output, {"format": format}, files_path) as spark, warnings.catch_warnings():
        warnings.simplefilter("ignore", RuntimeWarning)
        done = ms.forget(spark, output, ids or (), ownerless=ownerless, files_path=files_path)
    print(done)
    for text in done.warnings():
        print(f"Warning: {text}", file=sys.stderr)
    if done.remains:
        raise typer.Exit(EXIT_NOT_ALL_ERASED)


@app.command()
@partial(with_option_flags, only=(*_MODEL_OPTIONS, "server_url"))
def prepare(
    folder: Annotated[str, typer.Argument(help="A folder that every executor sees. Give it to a run as --model.")],
    download: Annotated[bool, typer.Option(help="Fetch what is missing, or only check.")] = True,
    **options: Any,
) -> None:
    """Download and check a pipeline's checkpoint, for a cluster without internet."""
    with exit_codes():
        pipeline = checked_options(options).pipeline
        del options["pipeline"]
        path = ms.prepare_pipeline(pipeline, folder, download=download, **options)
    print(f"Ready. Parse with: --pipeline {pipeline} --model {shlex.quote(path)}")


@app.command()
@with_option_flags
def doctor(
    remote: Remote = None,
    conf: Conf = None,
    deep: Annotated[
        bool, typer.Option(help="Also start the engine on each executor, and have it read test pages.")
    ] = False,
    **options: Any,
) -> None:
    """Report what the driver and each executor have for a run with these options, and how to mend what is wrong."""
    with exit_codes():
        from mineru_spark.spark.api.doctor import examine

        places = examine(checked_options(options), remote, spark_settings(conf), deep=deep)
    for place, findings in places.items():
        print(place)
        for each in findings:
            print(f"  {'FAULT' if each.remedy else 'ok':<6}{each.subject:<14}{each.found}")
            if each.remedy:
                print(f"{'':<22}{each.remedy}")
    if any(each.remedy for findings in places.values() for each in findings):
        raise typer.Exit(EXIT_FAILED)


@app.command()
@partial(with_option_flags, only=_ENGINE_OPTIONS)
def serve(
    port: Annotated[int, typer.Option(min=0, max=65535)] = 30000,
    host: Annotated[str, typer.Option(help="The address to listen on.")] = "127.0.0.1",
    **options: Any,
) -> None:
    """Run the engine as an OpenAI-compatible server. If MINERU_VL_API_KEY is set, clients must send that key."""
    with exit_codes():
        from mineru_spark.engine.host import gateway

        gateway.serve(Options.of({**options, "server_url": ()}), host, port)


def main() -> None:
    app(prog_name="mineru-spark")
