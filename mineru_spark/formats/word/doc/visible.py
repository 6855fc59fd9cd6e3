"""The text that a .doc file surely shows, taken without regard to its structure."""

import re

from mineru_spark.formats.word.checking import UNSURE
from mineru_spark.formats.word.doc.file import SYMBOL, File, properties
from mineru_spark.formats.word.doc.records import anchored_texts
from mineru_spark.formats.word.story import Look
from mineru_spark.formats.word.symbols import is_symbol_font

# A field that holds no other. It shows its result, unless it only keeps a value or offers a choice.
_FIELD = re.compile(r"\x13(?P<silent>\s*(?:SET|ASK|FORMDROPDOWN)\b)?[^\x13-\x15]*(?:\x14(?P<result>[^\x13\x15]*))?\x15")


def visible_text(file: File) -> str:
    """The body with its notes, comments and text boxes."""
    body = file.indexes("main", 0, file.head.ccp_text)
    anchored = (each.indexes for at, each in anchored_texts(file) if at in body and not file.look(at).hidden)
    text, count = " ".join("".join(_shown(file, *run) for run in file.runs(each)) for each in (body, *anchored)), 1
    while count:
        text, count = _FIELD.subn(lambda field: UNSURE if field["silent"] else field["result"] or UNSURE, text)
    return re.sub("[\0-\x20]", " ", re.sub("[\x05\x08\x1f]", "", text).replace("\x01", UNSURE))


def _shown(file: File, index: int, text: str, look: Look) -> str:
    is_symbol = is_symbol_font(look.font) or SYMBOL in properties(file.own_properties(index))
    return UNSURE if (look.hidden or look.struck or is_symbol) and text not in "\x13\x14\x15" else text
