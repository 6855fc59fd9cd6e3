"""Reads an Office file with docvortex, for the types that have no reader of our own."""

import io
from typing import Any

from mineru_spark.core.errors import Code, InputError
from mineru_spark.formats.finished_pages import FinishedPage
from mineru_spark.formats.office.detection import encrypted_error
from mineru_spark.formats.office.docvortex_blocks import Converter
from mineru_spark.formats.reader import SplitRequest


def docvortex_pages(
    content: bytes, file_type: str, request: SplitRequest, *, first_row_is_header: bool = False
) -> list[FinishedPage]:
    """Returns the file's pages. Raises InputError if docvortex refuses the file."""
    found = _entries(content, file_type)
    request.limits.check_pages(len(found))
    return list(map(Converter(request, first_row_is_header).page, found))


def _entries(content: bytes, file_type: str) -> list[list[dict[str, Any]]]:
    """Returns each page's entries from docvortex's reader for this type. Raises InputError if that refuses."""
    from docvortex.analyzers import native

    try:
        return getattr(native, f"{file_type.title()}Model")().predict(io.BytesIO(content))
    except ValueError as error:
        # Each format has classes of its own for these, and none of them is public.
        names = " ".join(each.__name__ for each in type(error).__mro__)
        if "EncryptedError" in names:
            raise encrypted_error() from None
        raise InputError(Code.TOO_LARGE if "LimitError" in names else Code.CORRUPT, str(error)[:500]) from None
