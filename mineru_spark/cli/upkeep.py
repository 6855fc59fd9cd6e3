"""The commands that look after an output: `maintain` and `forget`."""

import sys
import warnings
from typing import Annotated

import typer

import mineru_spark as ms
from mineru_spark.cli.shared import Conf, ExistingOutput, FilesPath, Format, Remote, app, session

EXIT_NOT_ALL_ERASED = 3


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
