"""PDFium calls made thousands of times a page. With plain addresses they cost a third of what typed pointers do."""

import ctypes
from collections.abc import Callable
from typing import Any

import numpy as np
import pypdfium2.raw as raw

_ADDRESS, _INT = ctypes.c_void_p, ctypes.c_int


def _plain(function: Any, returns: Any, *takes: Any) -> Callable[..., Any]:
    return ctypes.PYFUNCTYPE(returns, *takes)(ctypes.cast(function, _ADDRESS).value or 0)


def address(handle: Any) -> int:
    return ctypes.cast(getattr(handle, "raw", handle), _ADDRESS).value or 0


def rows_of(array: np.ndarray) -> range:
    """The address of each row, for calls that write their result."""
    return range(array.ctypes.data, array.ctypes.data + array.nbytes, array.strides[0] or 1)


char_code = _plain(raw.FPDFText_GetUnicode, ctypes.c_uint, _ADDRESS, _INT)
char_object = _plain(raw.FPDFText_GetTextObject, ctypes.c_size_t, _ADDRESS, _INT)
char_is_generated = _plain(raw.FPDFText_IsGenerated, _INT, _ADDRESS, _INT)
char_is_unmapped = _plain(raw.FPDFText_HasUnicodeMapError, _INT, _ADDRESS, _INT)
char_is_hyphen = _plain(raw.FPDFText_IsHyphen, _INT, _ADDRESS, _INT)
char_ink_box = _plain(raw.FPDFText_GetCharBox, _INT, _ADDRESS, _INT, *[_ADDRESS] * 4)
char_advance_box = _plain(raw.FPDFText_GetLooseCharBox, _INT, _ADDRESS, _INT, _ADDRESS)
char_origin = _plain(raw.FPDFText_GetCharOrigin, _INT, _ADDRESS, _INT, _ADDRESS, _ADDRESS)
char_matrix = _plain(raw.FPDFText_GetMatrix, _INT, _ADDRESS, _INT, _ADDRESS)
char_font_size = _plain(raw.FPDFText_GetFontSize, ctypes.c_double, _ADDRESS, _INT)

page_object = _plain(raw.FPDFPage_GetObject, ctypes.c_size_t, _ADDRESS, _INT)
form_object = _plain(raw.FPDFFormObj_GetObject, ctypes.c_size_t, _ADDRESS, ctypes.c_ulong)
object_type = _plain(raw.FPDFPageObj_GetType, _INT, _ADDRESS)
object_font = _plain(raw.FPDFTextObj_GetFont, ctypes.c_size_t, _ADDRESS)
object_content_id = _plain(raw.FPDFPageObj_GetMarkedContentID, _INT, _ADDRESS)
set_object_active = _plain(raw.FPDFPageObj_SetIsActive, _INT, _ADDRESS, _INT)
