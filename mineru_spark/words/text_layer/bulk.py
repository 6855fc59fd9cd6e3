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
    """The memory address of a PDFium handle or function, or 0 for a null one."""
    return ctypes.cast(getattr(handle, "raw", handle), _ADDRESS).value or 0


def _taking_addresses(function: Any, returns: Any, *takes: Any) -> Any:
    """Wraps a PDFium function so that it takes and returns plain integers in place of handles."""
    return ctypes.PYFUNCTYPE(returns, *takes)(address(function))


@cache
def _unchecked(function: int, returns: Any) -> Any:
    """Wraps the function at an address so that ctypes does not check or convert its arguments."""
    call = ctypes.PYFUNCTYPE(returns)(function)
    call.argtypes = None  # type: ignore[assignment]
    return call


@cache
def _buffer() -> np.ndarray:
    """The memory to which calls write their results, a row for each. Only the child process's one thread uses it."""
    return np.zeros((_BATCH, _BYTES_EACH), np.uint8)


@cache
def _pointers(offset: int) -> list[Any]:
    """A pointer into each row of the buffer, `offset` bytes from the row's start."""
    first = _buffer().ctypes.data + offset
    return list(map(_ADDRESS.from_param, range(first, first + _BATCH * _BYTES_EACH, _BYTES_EACH)))


def return_values(function: Any, holder: Any, indexes: list[int] | range, returns: Any = _INT) -> list[Any]:
    """Calls `function(holder, index)` for each index, and returns the results."""
    return list(map(_unchecked(address(function), returns), repeat(_ADDRESS.from_param(address(holder))), indexes))


def out_parameters(function: Any, holder: Any, indexes: list[int], *, doubles: int = 0, floats: int = 0) -> np.ndarray:
    """Calls `function(holder, index, *pointers)` for each index, and returns what it wrote, a row an index.

    The function takes either `doubles` pointers to doubles, or one pointer to a struct of `floats` floats.
    """
    call, handle = _unchecked(address(function), _INT), repeat(_ADDRESS.from_param(address(holder)))
    targets = [_pointers(8 * at) for at in range(max(1, doubles))]
    view = _buffer().view(np.float64 if doubles else np.float32)[:, : doubles or floats]
    results = np.zeros((len(indexes), view.shape[1]))
    for first in range(0, len(indexes), _BATCH):
        batch = indexes[first : first + _BATCH]
        view[: len(batch)] = 0
        deque(map(call, handle, batch, *targets), 0)
        results[first : first + _BATCH] = view[: len(batch)]
    return results


form_object: Callable[[int, int], int] = _taking_addresses(
    raw.FPDFFormObj_GetObject, ctypes.c_size_t, _ADDRESS, ctypes.c_ulong
)
object_type: Callable[[int], int] = _taking_addresses(raw.FPDFPageObj_GetType, _INT, _ADDRESS)
object_font: Callable[[int], int] = _taking_addresses(raw.FPDFTextObj_GetFont, ctypes.c_size_t, _ADDRESS)
path_segments: Callable[[int], int] = _taking_addresses(raw.FPDFPath_CountSegments, _INT, _ADDRESS)
object_content_id: Callable[[int], int] = _taking_addresses(raw.FPDFPageObj_GetMarkedContentID, _INT, _ADDRESS)
set_object_active: Callable[[int, int], int] = _taking_addresses(raw.FPDFPageObj_SetIsActive, _INT, _ADDRESS, _INT)
