"""The kinds of file that a folder is searched for, by their extensions. What a file really is, its content tells."""

import re
from collections.abc import Mapping, Sequence

from mineru_spark.core.errors import UsageError

PDF_AND_SCANS = ("pdf", "png", "jpg", "jpeg", "tif", "tiff")
OFFICE = (
    *("doc", "docx", "docm", "odt", "rtf"),
    *("ppt", "pptx", "pptm", "odp"),
    *("xls", "xlsx", "xlsm", "ods"),
    *("html", "htm", "xhtml", "epub"),
)
_SPELLINGS = ({"jpg", "jpeg"}, {"tif", "tiff"}, {"html", "htm"})


def extensions_of(file_types: str | Sequence[str] | None) -> tuple[str, ...]:
    """As people type them: "all", "pdf, docx", or [".PDF", "*.docx"]."""
    if file_types is None:
        return PDF_AND_SCANS
    text = file_types if isinstance(file_types, str) else " ".join(file_types)
    names, known = set(re.findall(r"[^\s,;.*]+", text.lower())), PDF_AND_SCANS + OFFICE
    if not names or names - {"all", *known}:
        raise UsageError(f"file_types is 'all', or some of {', '.join(known)}; not {file_types!r}.")
    names = names.union(*(each for each in _SPELLINGS if each & names))
    return tuple(each for each in known if each in names or "all" in names)


def passed_over_text(counts: Mapping[str, int]) -> str:
    """Each type with its count, and how to take those that can be read."""
    listed = ", ".join(
        f"{count} {kind}" for kind, count in sorted(counts.items(), key=lambda each: (-each[1], each[0]))
    )
    readable = ", ".join(kind for kind in PDF_AND_SCANS + OFFICE if kind in counts)
    return f'{listed}; --file-types all, or file_types="all" in read_pdfs, takes {readable}' if readable else listed
