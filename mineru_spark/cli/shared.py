"""What all commands share: the app, their common arguments, exit codes, and the Spark session."""

import inspect
import re
import sys
import threading
from collections.abc import Callable, Container, Iterator
from contextlib import contextmanager
from importlib import import_module
from typing import Annotated, Any, get_args, get_origin

import typer

from mineru_spark.core.errors import MineruSparkError, UsageError
from mineru_spark.core.options import Options

EXIT_FAILED, EXIT_USAGE, EXIT_TOO_MANY_FAILED = 1, 2, 3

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


def with_option_flags(
    command: Callable[..., None], only: Container[str] = Options.model_fields, helps: dict[str, str] | None = None
) -> Callable[..., None]:
    """Give a command's `**options` one flag for each field of Options, which also checks the values."""
    signature = inspect.signature(command)
    parameters = [each for each in signature.parameters.values() if each.kind != each.VAR_KEYWORD]
    for name, field in (each for each in Options.model_fields.items() if each[0] in only):
        kind: Any = bool if field.annotation is bool else list[str] if name == "server_url" else str
        choices = get_args(field.annotation) if str(get_origin(field.annotation)).endswith("Literal") else ()
        flag = typer.Option(
            help=(helps or {}).get(name, field.description),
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
