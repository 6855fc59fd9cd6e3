"""The check for missing text, for formats in which a word may be written in several pieces."""

import re
import unicodedata
from collections import Counter
from collections.abc import Sequence

from mineru_spark.core.table import all_text
from mineru_spark.formats.finished_pages import FinishedPage
from mineru_spark.formats.missing_text import flag_missing_text

_NO_LETTER_OR_DIGIT = re.compile(r"[\W_]+")


def flag_missing_letters(page: FinishedPage, visible: Sequence[str]) -> None:
    """Flags the page if its blocks lack any of these texts.

    A text may end within a word, as it does where the style changes. So letters are compared, and words only quoted.
    """
    read = (all_text(each.content or "") if each.type == "table" else each.content or "" for each in page.blocks)
    if _letters("".join(visible)) - _letters("".join(read)):
        flag_missing_text([page], visible)


def _letters(text: str) -> Counter[str]:
    return Counter(_NO_LETTER_OR_DIGIT.sub("", unicodedata.normalize("NFKD", text)))
