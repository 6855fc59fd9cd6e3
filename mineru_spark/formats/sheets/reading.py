"""Workbooks, and CSV and TSV files, as a kind of file."""

import json
import re
from importlib import import_module

from mineru_spark.core.errors import Code, InputError
from mineru_spark.core.labels import FormatReason
from mineru_spark.core.records import Split
from mineru_spark.formats.finished_pages import split_finished
from mineru_spark.formats.freed_memory import return_freed_memory
from mineru_spark.formats.members import damage_reported
from mineru_spark.formats.office.detection import office_type
from mineru_spark.formats.reader import SplitRequest
from mineru_spark.formats.registry import SHEETS

# For each type, the module below this package whose `sheets` reads it.
_READERS = {
    "xlsx": "xlsx.workbook",
    "xls": "xls",
    "ods": "ods",
    "spreadsheetml": "spreadsheet_ml",
    "csv": "delimited",
    "tsv": "delimited",
}
_HEAD_BYTES = 4096
_SPREADSHEET_ML = re.compile(
    r"\s*(?:<[?!][^>]*>\s*)*<(?:\w+:)?Workbook\s[^>]*urn:schemas-microsoft-com:office:spreadsheet"
)
# The first record of a workbook that is not wrapped in an OLE file, as before Excel 5.
_BARE_XLS = (b"\x09\x00\x04\x00", b"\x09\x02\x06\x00", b"\x09\x04\x06\x00", b"\x09\x08\x08\x00", b"\x09\x08\x10\x00")


def identify(content: bytes, extension: str) -> str | None:
    """Goes by the content. Only its name tells a CSV or TSV file, which programs also call .xls for Excel to open."""
    if file_type := office_type(content):
        return file_type if file_type in SHEETS.extensions else None
    if content.startswith(_BARE_XLS):
        return "xls"
    head = content[:_HEAD_BYTES].decode(json.detect_encoding(content), "replace")
    if _SPREADSHEET_ML.match(head):
        return "spreadsheetml"
    if extension == "xls" and "\0" not in head and not head.lstrip().startswith("<"):
        return "tsv" if "\t" in head else "csv" if len(re.findall("(?m)^.*[,;]", head)) > 1 else None
    return extension if extension in SHEETS.told_by_name else None


def split(content: bytes, file_type: str, request: SplitRequest) -> Split:
    """Reads the whole file, and packs its pages into windows."""
    from mineru_spark.formats.sheets.pages import pages_of

    reader = import_module(f"{__package__}.{_READERS[file_type]}")
    with damage_reported(f"The {file_type} file"):
        pages = pages_of(reader.sheets(content), request)
    if file_type in SHEETS.told_by_name:
        pages[0].reason = FormatReason.TEXT_FILE
    if not any(page.blocks for page in pages) and (error := next((each.error for each in pages if each.error), None)):
        raise InputError(Code(error.code), error.message)
    found = split_finished(pages, file_type, request)
    # This process lives on while the cells are assembled, and glibc would keep all that a long sheet took.
    pages.clear()
    return_freed_memory()
    return found
