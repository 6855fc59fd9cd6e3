"""Word, OpenDocument and RTF texts as a kind of file."""

import struct

from mineru_spark.core.errors import Code, InputError
from mineru_spark.core.records import Split
from mineru_spark.formats.finished_pages import split_finished
from mineru_spark.formats.office.detection import office_type
from mineru_spark.formats.reader import SplitRequest
from mineru_spark.formats.registry import WORD
from mineru_spark.formats.styled_blocks import choose_title
from mineru_spark.formats.word.checking import flag_unread_words
from mineru_spark.formats.word.model import Item

# The items of each page, and the text that the file surely shows.
_Reading = tuple[list[list[Item]], str]


def identify(content: bytes, extension: str) -> str | None:
    """Goes by the content, whatever the name is."""
    return file_type if (file_type := office_type(content)) in WORD.extensions else None


def split(content: bytes, file_type: str, request: SplitRequest) -> Split:
    """Reads the whole file, checks that no word is missing, and packs its pages into windows."""
    from mineru_spark.formats.word.pages import finished_pages

    try:
        read = {"rtf": _rtf, "odt": _odt, "doc": _doc}.get(file_type)
        sections, visible = read(content) if read else _docx(content, request)
        pages = finished_pages(sections, request)
    except RecursionError:
        raise InputError(Code.TOO_LARGE, f"The parts of the {file_type} file are nested hundreds deep.") from None
    flag_unread_words(pages, visible)
    if not any(page.blocks for page in pages) and (error := next((page.error for page in pages if page.error), None)):
        raise InputError(Code.MISSING_TEXT, error.message)
    choose_title([block for page in pages for block in page.blocks])
    return split_finished(pages, file_type, request)


def _docx(content: bytes, request: SplitRequest) -> _Reading:
    from mineru_spark.formats.office.package import Package
    from mineru_spark.formats.word.docx import document, visible

    package = Package(content)
    return document.Document(package, request).sections(), visible.visible_text(package)


def _odt(content: bytes) -> _Reading:
    from mineru_spark.formats.office.package import Package
    from mineru_spark.formats.word.odt import document, visible

    package = Package(content)
    return [document.Document(package).whole()], visible.visible_text(package)


def _rtf(content: bytes) -> _Reading:
    from mineru_spark.formats.word.rtf import document, groups, visible

    opened = document.Document(content, groups.parse(content))
    return [opened.items()], visible.visible_text(opened.root, opened.defined)


def _doc(content: bytes) -> _Reading:
    from docvortex.analyzers.native.office import errors
    from docvortex.analyzers.native.office.legacy.ole import BoundedOleReader

    from mineru_spark.formats.word.doc import document, visible

    try:
        with BoundedOleReader(content) as archive:
            opened = document.Document(archive)
        return opened.sections(), visible.visible_text(opened.file)
    except errors.LegacyOfficeResourceLimitError as error:
        raise InputError(Code.TOO_LARGE, str(error)) from None
    except (errors.LegacyOfficeError, struct.error) as error:
        raise InputError(Code.CORRUPT, f"The Word file cannot be read: {error}") from None
