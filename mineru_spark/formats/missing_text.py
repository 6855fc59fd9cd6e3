"""Checks what a reader made of a file against the file's visible text, taken by a second and simple means."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence

from mineru_spark.core.errors import Code
from mineru_spark.core.records import Error
from mineru_spark.core.table import all_text
from mineru_spark.formats.finished_pages import FinishedPage

# Letters and digits count apart, so that a note's mark or a clause's number beside a word changes nothing.
_WORD = re.compile(r"[^\W\d_]+|\d+")
_WORDS_QUOTED = 12


def flag_missing_text(pages: Sequence[FinishedPage], visible: Iterable[str]) -> None:
    """Gives the first of the pages an error that quotes the words of `visible` which their blocks lack.

    `visible` yields texts that each end at a word's end, such as paragraphs or cells. A word that it has twice must
    have been read twice.
    """
    read = Counter(word for page in pages for text in _texts(page) for word in _words(text))
    missing = []
    for word in (word for text in visible for word in _words(text)):
        read[word] -= 1
        if read[word] < 0:
            missing.append(word)
    if missing and pages:
        quoted = " ".join(missing[:_WORDS_QUOTED])[:300] + " …" * (len(missing) > _WORDS_QUOTED)
        pages[0].error = Error.of(Code.MISSING_TEXT, f"{len(missing)} words of the file were not read: {quoted}")


def _texts(page: FinishedPage) -> Iterator[str]:
    for block in page.blocks:
        yield all_text(block.content or "") if block.type == "table" else block.content or ""


def _words(text: str) -> list[str]:
    return _WORD.findall(unicodedata.normalize("NFKC", text).replace("\xad", ""))
