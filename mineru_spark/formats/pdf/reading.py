"""PDF as a kind of file: recognises one, has it split, and gives the files inside it."""

import re

from mineru_spark.core.errors import Code, InputError
from mineru_spark.core.records import Error, Source, Split
from mineru_spark.formats.members import Members, damage_reported
from mineru_spark.formats.pdf.opening import open_pdf, to_bytes
from mineru_spark.formats.pdf.split import split_pdf
from mineru_spark.formats.reader import Container, Member, SplitRequest

_HEADER_SEARCH_BYTES = 1 << 20
# Enough for the last marker, and the line ends or padding that follow it.
_TAIL_BYTES = 1024
# The keys of an attached file's description or of its stream. A stream's keys are never compressed or encrypted.
_SIGN_OF_A_FILE = re.compile(rb"/(?:EmbeddedFile|(?:EF|DL|Params)(?:\s*<<|\s+\d))")
_OBJECT = re.compile(rb"\s\d{1,10} \d{1,5} obj\b")


def identify(content: bytes, extension: str) -> str | None:
    """Returns "pdf" for a file that has a PDF's header and objects, and that starts or ends as a PDF does.

    A text that mentions the header, or quotes a PDF, is none.
    """
    start = content.find(b"%PDF-", 0, _HEADER_SEARCH_BYTES)
    is_framed = start == 0 or (start > 0 and content[-_TAIL_BYTES:].rstrip(b"\0 \r\n").endswith(b"%%EOF"))
    return "pdf" if is_framed and _OBJECT.search(content, start) else None


def split(content: bytes, file_type: str, request: SplitRequest) -> Split:
    """Cuts a PDF into windows. Raises InputError, with the reason, for a file that is no PDF."""
    pdf = _from_header(content)
    members, gap = _attachments(pdf, request)
    try:
        found = split_pdf(pdf, request)
    except InputError as error:
        if not members:
            raise
        found = Split(Source(error=Error.caught(error)))
    found.source.gap = gap
    return Container(found.source, found.windows, members) if members else found


def _from_header(content: bytes) -> bytes:
    """Returns the content from its PDF header on. Raises InputError if it has none, or is cut off."""
    start = content.find(b"%PDF-", 0, _HEADER_SEARCH_BYTES)
    if start < 0:
        kind = "an HTML or XML page" if content[:200].lstrip(b"\xef\xbb\xbf \t\r\n").startswith(b"<") else "not a PDF"
        raise InputError(Code.NOT_PDF, f"The file is {kind}: it has no %PDF header.")
    if _is_cut_off(content):
        raise InputError(Code.CORRUPT, "The file is cut off: its last objects have no cross-reference table.")
    return content[start:]


def _is_cut_off(pdf: bytes) -> bool:
    """Whether objects follow the last cross-reference table, as when a download has stopped early.

    PDFium opens the first part of a linearized or updated PDF, and gives wrong or blank pages for the rest.
    """
    last_table = pdf.rfind(b"startxref")
    return last_table >= 0 and bool(_OBJECT.search(pdf, last_table))


def _attachments(pdf: bytes, request: SplitRequest) -> tuple[list[Member], Error | None]:
    """Returns the files inside the PDF and, if some are past a limit or cannot be listed, why."""
    if not request.wants_windows or not _SIGN_OF_A_FILE.search(pdf):
        return [], None
    members = Members(request.limits)
    with open_pdf(pdf, request.password) as document:
        try:
            with damage_reported("The list of attachments"):
                saved = to_bytes(document)  # repaired and decrypted, with no object hidden in a stream
            if b"/EF" in saved:
                from mineru_spark.formats.pdf.attachments import add_attachments

                add_attachments(saved, members)
        except InputError as error:
            return members.found, Error.of(error.code, f"Not all of the PDF's attachments were read. {error.message}")
    return members.found, None
