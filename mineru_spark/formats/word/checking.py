"""Compares what was read from a text document with the words that it surely shows."""

import re

from mineru_spark.formats.finished_pages import FinishedPage
from mineru_spark.formats.missing_text import flag_missing_text

# Stands for anything that may be hidden or shown as something else. A word that touches it is not looked for.
UNSURE = "\ufffc"


def flag_unread_words(pages: list[FinishedPage], visible: str) -> None:
    """Gives the first page an error if the pages lack words of `visible`."""
    words = re.split(r"[-\s,.;:/()]+", visible.replace("\u200b", "").replace("\ufeff", ""))
    flag_missing_text(pages, [" ".join(word for word in words if UNSURE not in word)])
