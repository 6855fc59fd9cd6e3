"""PDFium calls that are made for every character or object of a page.

Most of a call's time goes on checking and converting its arguments. With those made beforehand, it costs a sixth.
"""

import ctypes
from collections import deque
from collections.abc import Callable
from functools import cache
from itertools import repeat
from typing import Any

import numpy as np
import pypdfium2.raw as raw

_ADDRESS, _INT = ctypes.c_void_p, ctypes.c_int
# So many characters are asked for at a time. Each has room for a matrix, or for four doubles.
_BATCH, _BYTES_EACH = 4096, 32


def address(handle: Any) -> int:
    return ctypes.cast(getattr(handle, "raw", handle), _ADDRESS).value or 0


def _plain(function: Any, returns: Any, *takes: Any) -> Any:
    return ctypes.PYFUNCTYPE(returns, *takes)(address(function))


@cache
def _unchecked(function: int, returns: Any) -> Any:
    call = ctypes.PYFUNCTYPE(returns)(function)
    call.argtypes = None  # type: ignore[assignment]
    return call


@cache
def _room() -> np.ndarray:
    """Where calls write their results. Only the child's one thread uses it."""
    return np.zeros((_BATCH, _BYTES_EACH), np.uint8)


@cache
def _pointers(offset: int) -> list[Any]:
    first = _room().ctypes.data + offset
    return list(map(_ADDRESS.from_param, range(first, first + _BATCH * _BYTES_EACH, _BYTES_EACH)))


def return_values(function: Any, holder: Any, indexes: list[int] | range, returns: Any = _INT) -> list[Any]:
    """`function(holder, index)` for each index."""
    return list(map(_unchecked(address(function), returns), repeat(_ADDRESS.from_param(address(holder))), indexes))


def out_parameters(function: Any, holder: Any, indexes: list[int], *, doubles: int = 0, floats: int = 0) -> np.ndarray:
    """What `function(holder, index, ...)` writes to so many doubles or to a struct of floats, a row an index."""
    call, handle = _unchecked(address(function), _INT), repeat(_ADDRESS.from_param(address(holder)))
    targets = [_pointers(8 * at) for at in range(max(1, doubles))]
    view = _room().view(np.float64 if doubles else np.float32)[:, : doubles or floats]
    results = np.zeros((len(indexes), view.shape[1]))
    for first in range(0, len(indexes), _BATCH):
        batch = indexes[first : first + _BATCH]
        view[: len(batch)] = 0
        deque(map(call, handle, batch, *targets), 0)
        results[first : first + _BATCH] = view[: len(batch)]
    return results


form_object: Callable[[int, int], int] = _plain(raw.FPDFFormObj_GetObject, ctypes.c_size_t, _ADDRESS, ctypes.c_ulong)
object_type: Callable[[int], int] = _plain(raw.FPDFPageObj_GetType, _INT, _ADDRESS)
object_font: Callable[[int], int] = _plain(raw.FPDFTextObj_GetFont, ctypes.c_size_t, _ADDRESS)
object_content_id: Callable[[int], int] = _plain(raw.FPDFPageObj_GetMarkedContentID, _INT, _ADDRESS)
set_object_active: Callable[[int, int], int] = _plain(raw.FPDFPageObj_SetIsActive, _INT, _ADDRESS, _INT)
