"""One file, read as a task would read it, with no Spark and no Java."""

import os
from pathlib import Path
from typing import Unpack

from mineru_spark.core.errors import UsageError
from mineru_spark.core.keywords import Keywords
from mineru_spark.core.options import Options, options_without_output
from mineru_spark.core.records import Document, Page
from mineru_spark.engine.revision import resolve_revision
from mineru_spark.formats.process import SANDBOX


def parse_file(file: str | os.PathLike[str] | bytes, **options: Unpack[Keywords]) -> Document:
    """Parse one file without Spark. Nothing is stored.

    Args:
        file: A local path, or the file's bytes.
        **options: As for `parse`. See `Options`.

    Returns:
        What `parse` would store: `markdown`, `status`, `error`, `pages`, `blocks` and the rest. A bad file has an
        `error`. The pages of the files inside a mail, an archive or a PDF follow its own.

    Raises:
        UsageError: An option is wrong, or the file cannot be read.
        EngineError: A page needs the model, and that cannot be loaded or reached.
    """
    checked = options_without_output(options)
    content = file if isinstance(file, bytes) else _content(file, checked)
    # The child takes as long to start as the rest takes to import.
    SANDBOX.start()
    from mineru_spark.worker.job import Job
    from mineru_spark.worker.parser import Parser

    parser, name = Parser(checked.max_in_flight), "" if isinstance(file, bytes) else os.fspath(file)
    # The hub is asked for the model's revision only if a page needed the model.
    job = Job(checked, checked.revision)
    (document,) = parser.map(lambda _: parser.document(job, content, name=name), [None])
    for page in (
        each for each in document.pages if checked.uses_model and (each.route.uses_model or each.prompt_tokens)
    ):
        page.model_revision = document.model_revision = document.model_revision or resolve_revision(checked)
    return document


def save_preview(file: str, document: Document, options: Options, target: str) -> None:
    """Writes an HTML file that shows each page with its blocks boxed, beside its Markdown."""
    from mineru_spark.assemble.exports.preview import page_preview
    from mineru_spark.worker.file_steps import page_pictures
    from mineru_spark.worker.inner_files import printed_documents, split_documents

    files = printed_documents(split_documents(_content(file, options), None, options, "", file))
    jpegs = (jpeg for each in files for window in each.windows for jpeg in page_pictures(window, options))
    pages = (page for page in document.pages if isinstance(page, Page))
    previews = [page_preview(Path(file).name, *each).html for each in zip(pages, jpegs, strict=True)]
    try:
        if os.path.exists(target) and os.path.samefile(os.path.expanduser(file), target):
            raise UsageError("--html names the file itself, which it would overwrite.")
        Path(target).write_text("\n".join(["<!doctype html>", *previews]), encoding="utf-8")
    except OSError as error:
        raise UsageError(f"Cannot write {target}: {error.strerror}.") from None


def _content(path: str | os.PathLike[str], options: Options) -> bytes:
    """Reads a file's bytes. Of one over `max_file_mb`, it reads only enough to tell so."""
    try:
        with open(os.path.expanduser(path), "rb") as opened:
            return opened.read(min(os.fstat(opened.fileno()).st_size or 1 << 31, (options.max_file_mb << 20) + 1))
    except OSError as error:
        raise UsageError(f"Cannot read {os.fspath(path)}: {error.strerror}.") from None
