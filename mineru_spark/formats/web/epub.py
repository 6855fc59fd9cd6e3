"""Reads an EPUB book, whose pages are its chapters."""

from mineru_spark.core.errors import Code, InputError
from mineru_spark.core.records import Error
from mineru_spark.formats.finished_pages import FinishedPage
from mineru_spark.formats.office.detection import encrypted_error
from mineru_spark.formats.office.package import Package, linked_part
from mineru_spark.formats.pictures import add_picture
from mineru_spark.formats.reader import SplitRequest
from mineru_spark.formats.web.html_reading import page_of
from mineru_spark.formats.web.source import parse
from mineru_spark.formats.web.styles import take_in_sheets

_ENCRYPTION = "META-INF/encryption.xml"


def read_book(content: bytes, request: SplitRequest) -> tuple[list[FinishedPage], str]:
    """Returns the book's chapters in their reading order, and its title."""
    parts = Package(content)
    root_file = parts.xml("META-INF/container.xml").find(".//{*}rootfile[@full-path]")
    if root_file is None:
        raise InputError(Code.CORRUPT, "The book does not say where its list of chapters is.")
    package = parts.needed_xml(origin := linked_part("", root_file.get("full-path")))
    items = {item.get("id"): item for item in package.iterfind("{*}manifest/{*}item")}
    chapters = [items.get(each.get("idref"), {}) for each in package.iterfind("{*}spine/{*}itemref")]
    request.limits.check_pages(len(chapters))
    names = [linked_part(origin, chapter.get("href", "")) for chapter in chapters]
    # Many a book encrypts only its fonts.
    locked = parts.xml(_ENCRYPTION).iterfind(".//{*}CipherReference")
    if {linked_part("", each.get("URI", "")) for each in locked} & set(names):
        raise encrypted_error()
    kinds = (chapter.get("media-type", "") for chapter in chapters)
    pages = [_chapter(parts, name, kind, request) for name, kind in zip(names, kinds, strict=True)]
    return pages, package.findtext("{*}metadata//{*}title") or ""


def _chapter(parts: Package, name: str, media_type: str, request: SplitRequest) -> FinishedPage:
    if name not in parts:
        return FinishedPage(error=Error.of(Code.MISSING_TEXT, f"The book lacks its chapter {name[:200]!r}."))
    if media_type.startswith("image/") and "svg" not in media_type:
        add_picture(page := FinishedPage(), parts.read(name), None, request)
        return page

    def find(address: str) -> bytes | None:
        return parts.read(linked_part(name, address))

    tree = parse(parts.read(name) or b"", is_xhtml=True)
    take_in_sheets(tree, find)
    return page_of(tree, request, find)
