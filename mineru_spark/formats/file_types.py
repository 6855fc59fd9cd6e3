"""The option `file_types`: the extensions that a folder is searched for."""

import re
from collections.abc import Mapping, Sequence

from mineru_spark.core.errors import UsageError
from mineru_spark.formats.registry import KINDS

EXTENSIONS_OF_KINDS = tuple(extension for kind in KINDS for extension in kind.extensions)
# Mail programs save an attachment whose name they lost as ATT00001.bin or .dat. It may be of any kind.
EXTENSIONS = (*EXTENSIONS_OF_KINDS, "bin", "dat")
DEFAULT_EXTENSIONS = tuple(extension for kind in KINDS if kind.is_default for extension in kind.extensions)
_SPELLINGS = ({"jpg", "jpeg"}, {"tif", "tiff"}, {"html", "htm"})


def extensions_of(file_types: str | Sequence[str] | None) -> tuple[str, ...]:
    """Returns the extensions that `file_types` names, typed as "all", "pdf, docx" or [".PDF", "*.docx"]."""
    if file_types is None:
        return DEFAULT_EXTENSIONS
    text = file_types if isinstance(file_types, str) else " ".join(file_types)
    names = set(re.findall(r"[^\s,;.*]+", text.lower()))
    if not names or names - {"all", *EXTENSIONS}:
        raise UsageError(f"file_types is 'all', or some of {', '.join(EXTENSIONS)}; not {file_types!r}.")
    names = names.union(*(each for each in _SPELLINGS if each & names))
    return tuple(each for each in EXTENSIONS if each in names or "all" in names)


def passed_over_text(counts: Mapping[str, int]) -> str:
    """Lists the types that were passed over with their counts, and says how to take those that can be read."""
    listed = ", ".join(
        f"{count} {kind}" for kind, count in sorted(counts.items(), key=lambda each: (-each[1], each[0]))
    )
    readable = ", ".join(kind for kind in EXTENSIONS if kind in counts)
    return f'{listed}; --file-types all, or file_types="all" in read_pdfs, takes {readable}' if readable else listed
