"""Tells an Office file by its content, and refuses one that is encrypted, cut short or unpacks too far."""

import codecs
import io
import re
import zipfile

from mineru_spark.core.errors import Code, InputError
from mineru_spark.formats.file_types import DEFAULT_EXTENSIONS
from mineru_spark.formats.registry import OFFICE

# The readers of docvortex stop there too, but only after they have unpacked that much.
MAX_UNPACKED_MB = 512
_ZIP, _OLE = b"PK\x03\x04", b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1"
_OFFICE_PART = re.compile(rb"mimetype|\[Content_Types]\.xml|_rels/|docProps/|(?:word|ppt|xl)/")
_HTML = re.compile(r"\s*(?:<\?xml[^>]*>\s*|<!--.*?-->\s*)*<(?:!doctype\s+html|html|head|body)\b", re.I | re.DOTALL)
_TEXT_TAG = re.compile(rb"<(?:p|h[1-6]|table|li|div|pre)[\s>]", re.I)
_ERROR_TITLE = re.compile(
    r"<(?:title|h1|html|body)[^>]*>\s*(?:http\s+)?(?:error\W*)?"
    r"(?:[45][0-2]\d\b|(?:page )?not found|forbidden|access denied|error\s*<)",
    re.I,
)
_HEAD_BYTES = 4096


def identify(content: bytes, extension: str) -> str | None:
    """Returns the extension that an Office, HTML or EPUB file should have; None for any other file."""
    if content.startswith(_ZIP):
        _check_archive(content)
    elif content.startswith(_OLE):
        _check_compound_file(content)
    elif content[:128].removeprefix(codecs.BOM_UTF8).lstrip().startswith(b"{\\rtf"):
        if (
            len(re.findall(rb"(?<!\\)\{", content)) > len(re.findall(rb"(?<!\\)\}", content))
            and b"\\bin" not in content
        ):
            raise InputError(Code.CORRUPT, "The RTF file is cut short.")
        return "rtf"
    else:
        return "html" if _is_web_page(content, extension) else None
    from docvortex.document.detection import guess_suffix_by_bytes

    return kind if (kind := guess_suffix_by_bytes(content)) in OFFICE.extensions else None


def _check_archive(content: bytes) -> None:
    """Raises InputError if a ZIP file is encrypted, unpacks too far, or is a damaged Office file."""
    try:
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            entries = archive.infolist()
    except zipfile.BadZipFile:
        if _OFFICE_PART.search(content, 0, _HEAD_BYTES):
            raise InputError(Code.CORRUPT, "The Office file's archive is cut short or damaged.") from None
        return
    # No reader gets more of an entry than its stated size.
    if (size := sum(entry.file_size for entry in entries) >> 20) > MAX_UNPACKED_MB:
        raise InputError(Code.TOO_LARGE, f"The archive unpacks to {size} MB; the limit is {MAX_UNPACKED_MB}.")
    if any(entry.flag_bits & 1 or entry.filename == "encrypted-package" for entry in entries):
        raise encrypted_error()


def _check_compound_file(content: bytes) -> None:
    """Raises InputError if an OLE file is the wrapper of an encrypted Office file."""
    import olefile

    with olefile.OleFileIO(io.BytesIO(content)) as streams:
        if streams.exists("EncryptedPackage"):
            raise encrypted_error()


def encrypted_error() -> InputError:
    return InputError(Code.ENCRYPTED, "The file is encrypted, and only a PDF's password is taken. Save it without one.")


def _is_web_page(content: bytes, extension: str) -> bool:
    """Whether the file is HTML, and not an error or sign-in page that a server sent in a document's place."""
    is_wide = content.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    head = content[:_HEAD_BYTES].decode("utf-16" if is_wide else "utf-8-sig", "replace")
    if extension in ("html", "htm", "xhtml"):
        return "<" in head and not head.startswith("%PDF-") and "\0" not in head
    is_in_place_of_one = extension in DEFAULT_EXTENSIONS or _ERROR_TITLE.search(head) or b"%PDF-" in content
    return bool(_HTML.match(head) and (is_wide or _TEXT_TAG.search(content))) and not is_in_place_of_one
