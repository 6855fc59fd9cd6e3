"""Which pages the parser did not vouch for by itself."""

from pathlib import Path

from mineru_spark.core.labels import Status
from mineru_spark.core.options import Options
from mineru_spark.core.pipelines import TEXT_PIPELINE
from mineru_spark.core.records import Document, PageRow
from mineru_spark.worker.file_steps import split_file
from mineru_spark.worker.pages.forecast import routes


def is_flagged(page: PageRow) -> bool:
    return page.status not in (Status.OK, Status.BLANK) or bool(page.route.uses_model and page.prompt_tokens)


def is_left_for_the_model(pdf: Path, document: Document) -> bool:
    """Whether mode "text" flagged pages, and mode "auto" would send each of them to the model."""
    flagged = {page.page_index for page in document.pages if is_flagged(page)}
    if not flagged or document.pipeline != TEXT_PIPELINE:
        return False
    auto = Options.of({"mode": "auto"})
    return flagged <= {
        index
        for window in split_file(pdf.read_bytes(), None, auto).windows
        for index, route in zip(window.pages, routes(window, auto), strict=True)
        if route.uses_model
    }
