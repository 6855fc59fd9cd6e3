"""Slide decks as a kind of file."""

from importlib import import_module

from mineru_spark.core.records import Split
from mineru_spark.formats.finished_pages import split_finished
from mineru_spark.formats.office.detection import office_type
from mineru_spark.formats.reader import SplitRequest
from mineru_spark.formats.registry import SLIDES
from mineru_spark.formats.styled_blocks import choose_title


def identify(content: bytes, extension: str) -> str | None:
    """Goes by the content, whatever the name is."""
    return file_type if (file_type := office_type(content)) in SLIDES.extensions else None


def split(content: bytes, file_type: str, request: SplitRequest) -> Split:
    """Reads the whole file with the module that is named after its type, and packs its pages into windows."""
    pages = import_module(f"mineru_spark.formats.slides.{file_type}").read_deck(content, request)
    choose_title([block for page in pages for block in page.blocks], always=True)
    return split_finished(pages, file_type, request)
