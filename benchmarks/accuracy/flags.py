"""Which pages the parser did not vouch for by itself."""

from pathlib import Path

from mineru_spark.core.errors import Code
from mineru_spark.core.labels import Reason, Route, Status
from mineru_spark.core.options import Options
from mineru_spark.core.pipelines import TEXT_PIPELINE
from mineru_spark.core.records import Document, PageRow
from mineru_spark.worker.file_steps import split_file
from mineru_spark.worker.pages.forecast import routes

_PICTURE_REASONS = {Reason.PICTURE_OF_TEXT, Reason.LABELLED_PICTURE}


def is_flagged(page: PageRow) -> bool:
    return page.status not in (Status.OK, Status.BLANK) or bool(page.route.uses_model and page.prompt_tokens)


def is_flagged_for_text(page: PageRow) -> bool:
    """Whether it is flagged for more than a picture whose words were not read."""
    if page.error:
        return page.error.code != Code.UNREAD_PICTURE
    return is_flagged(page) and not set(page.route_reason.split(",")) <= _PICTURE_REASONS


def has_text_in_doubt(document: Document) -> bool:
    """Whether it has any error but an unread picture, which a document takes only if nothing else is amiss."""
    return document.error is not None and document.error.code != Code.UNREAD_PICTURE


def is_rightly_flagged(file: Path, document: Document) -> bool:
    """Whether a PDF was left for the model, or a file of another kind says that it lacks some of its text."""
    if file.suffix == ".pdf":
        return _is_left_for_the_model(file, document)
    return document.status == Status.PARTIAL and has_text_in_doubt(document)


def _is_left_for_the_model(pdf: Path, document: Document) -> bool:
    """Whether pages were flagged that mode "auto" would send to the model, as it does every scan."""
    flagged = {page.page_index: page for page in document.pages if is_flagged(page)}
    if flagged and all(page.route == Route.OCR for page in flagged.values()):
        return True
    if not flagged or document.pipeline != TEXT_PIPELINE:
        return False
    auto = Options.of({"mode": "auto"})
    return flagged.keys() <= {
        index
        for window in split_file(pdf.read_bytes(), None, auto).windows
        for index, route in zip(window.pages, routes(window, auto), strict=True)
        if route.uses_model
    }
