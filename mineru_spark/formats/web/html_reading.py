"""Reads HTML into a finished page: a web page, a mail's body, or a book's chapter."""

import binascii
from collections.abc import Callable, Iterator
from urllib.parse import unquote_to_bytes

from selectolax.lexbor import LexborHTMLParser, LexborNode

from mineru_spark.core.labels import BlockSource
from mineru_spark.core.records import Block
from mineru_spark.core.text.inline import display_math
from mineru_spark.formats.finished_pages import FinishedPage
from mineru_spark.formats.missing_letters import flag_missing_letters
from mineru_spark.formats.pictures import add_picture
from mineru_spark.formats.reader import SplitRequest
from mineru_spark.formats.styled_blocks import block_of_rows, text_block
from mineru_spark.formats.web.flow import Flow
from mineru_spark.formats.web.frames import take_in_frames
from mineru_spark.formats.web.grids import rows_of
from mineru_spark.formats.web.looks import is_struck
from mineru_spark.formats.web.pieces import Grid, Paragraph, Picture
from mineru_spark.formats.web.shown import keep_shown
from mineru_spark.formats.web.styles import Styles, styles_of

FindPicture = Callable[[str], bytes | None]


def html_page(markup: str, request: SplitRequest, find_picture: FindPicture | None = None) -> FinishedPage:
    """Returns the page that a browser would show. Its headings keep their tags' levels, for `choose_title`.

    `find_picture` gives the file of a picture that the document holds beside its HTML, from an address such as
    "cid:logo". Nothing is fetched.
    """
    return page_of(LexborHTMLParser(markup), request, find_picture)


def page_of(tree: LexborHTMLParser, request: SplitRequest, find_picture: FindPicture | None = None) -> FinishedPage:
    """As `html_page`, for HTML that is parsed already. It changes the tree."""

    def picture_at(address: str) -> bytes | None:
        return _embedded(address) if address[:5].lower() == "data:" else find_picture(address) if find_picture else None

    page, styles = FinishedPage(), styles_of(tree)
    take_in_frames(tree, styles)
    keep_shown(tree, styles)
    if not tree.body:
        return page
    for piece in Flow(styles, picture_at).read(tree.body):
        if isinstance(piece, Picture):
            add_picture(page, piece.data, piece.description, request)
        else:
            page.blocks += _blocks(piece)
    for block in page.blocks:
        block.source = BlockSource.TEXT
    _check(page, tree.body, styles)
    return page


def _blocks(piece: Paragraph | Grid) -> Iterator[Block]:
    if isinstance(piece, Grid):
        yield block_of_rows(rows_of(piece))
    elif piece.type in ("code", "equation"):
        listing = "".join(span.text for span in piece.spans).strip("\n")
        yield Block(type=piece.type, content=listing, markdown=None if piece.type == "code" else display_math(listing))
    else:
        yield from text_block(piece.type, piece.spans, level=piece.level, list_depth=piece.list_depth)


def _embedded(address: str) -> bytes | None:
    """The file in an address that starts with "data:"."""
    kind, _, data = address.partition(",")
    try:
        return binascii.a2b_base64(unquote_to_bytes(data) + b"==") if "base64" in kind else unquote_to_bytes(data)
    except binascii.Error:
        return None


def _check(page: FinishedPage, body: LexborNode, styles: Styles) -> None:
    """Flags the page if its blocks lack any of the body's bare text."""
    for node in [each for each in body.traverse() if is_struck(each.tag or "", styles.get(each.mem_id, {}))]:
        node.decompose(recursive=False)
    flag_missing_letters(page, [body.text(separator=" ")])
