"""Tells an Office file by its content, and refuses one that is encrypted, cut short or unpacks too far."""

import codecs
import io
import re
import zipfile

import olefile

from mineru_spark.core.errors import Code, InputError
from mineru_spark.formats.members import damage_reported

MAX_UNPACKED_MB = 512
ZIP_SIGNATURE, OLE_SIGNATURE = b"PK\x03\x04", b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1"
_OFFICE_PART = re.compile(rb"mimetype|\[Content_Types]\.xml|_rels/|docProps/|(?:word|ppt|xl)/")
# The first entry's name follows its header of 30 bytes.
_FIRST_NAME_AT = 30
_TYPE_OF_FOLDER = {"word": "docx", "xl": "xlsx", "ppt": "pptx"}
_TYPE_OF_MIMETYPE = {
    b"application/vnd.oasis.opendocument.text": "odt",
    b"application/vnd.oasis.opendocument.spreadsheet": "ods",
    b"application/vnd.oasis.opendocument.presentation": "odp",
    b"application/epub+zip": "epub",
}
_TYPE_OF_STREAM = {
    "WordDocument": "doc",
    "Workbook": "xls",
    "Book": "xls",
    "PowerPoint Document": "ppt",
    "__properties_version1.0": "msg",
}


def office_type(content: bytes) -> str | None:
    """Returns the extension that an Office or EPUB file should have; None for any other file."""
    if content.startswith(ZIP_SIGNATURE):
        with damage_reported("The archive"):
            return _type_of_package(content)
    if content.startswith(OLE_SIGNATURE):
        return None if (file_type := compound_type(content)) == "msg" else file_type
    if not content[:128].removeprefix(codecs.BOM_UTF8).lstrip().startswith(b"{\\rtf"):
        return None
    if len(re.findall(rb"(?<!\\)\{", content)) > len(re.findall(rb"(?<!\\)\}", content)) and b"\\bin" not in content:
        raise InputError(Code.CORRUPT, "The RTF file is cut short.")
    return "rtf"


def _type_of_package(content: bytes) -> str | None:
    """The type of an Office file that is a ZIP archive, or None for a plain archive."""
    try:
        package = zipfile.ZipFile(io.BytesIO(content))
    except zipfile.BadZipFile:
        if _OFFICE_PART.match(content, _FIRST_NAME_AT):
            raise InputError(Code.CORRUPT, "The Office file's archive is cut short or damaged.") from None
        return None
    entries, names = package.infolist(), set(package.namelist())
    if not names & {"[Content_Types].xml", "mimetype"}:
        return None
    # No reader gets more of an entry than its stated size.
    if (size := sum(entry.file_size for entry in entries) >> 20) > MAX_UNPACKED_MB:
        raise InputError(Code.TOO_LARGE, f"The archive unpacks to {size} MB; the limit is {MAX_UNPACKED_MB}.")
    if any(entry.flag_bits & 1 for entry in entries) or "encrypted-package" in names:
        raise encrypted_error()
    if "mimetype" in names:
        return _TYPE_OF_MIMETYPE.get(package.read("mimetype").strip().removesuffix(b"-template"))
    folders = {name.partition("/")[0] for name in names}
    return next((file_type for folder, file_type in _TYPE_OF_FOLDER.items() if folder in folders), None)


def compound_type(content: bytes) -> str | None:
    """The type of an Outlook mail or an Office file from before 2007, or None for another OLE file."""
    with damage_reported("The Office file"), olefile.OleFileIO(io.BytesIO(content)) as streams:
        if streams.exists("EncryptedPackage"):
            raise encrypted_error()
        return next((file_type for name, file_type in _TYPE_OF_STREAM.items() if streams.exists(name)), None)


def encrypted_error() -> InputError:
    return InputError(Code.ENCRYPTED, "The file is encrypted, and only a PDF's password is taken. Save it without one.")
