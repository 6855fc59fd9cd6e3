"""The text that an RTF file surely shows, taken without regard to its structure."""

from collections.abc import Iterator

from mineru_spark.formats.word.checking import UNSURE
from mineru_spark.formats.word.rtf.definitions import Definitions
from mineru_spark.formats.word.rtf.document import FURNITURE, NOT_TEXT
from mineru_spark.formats.word.rtf.groups import Group
from mineru_spark.formats.word.symbols import is_symbol_font

_HIDING = ("v", "deleted", "mvf", "strike", "striked")
_NOT_SAVED = {"SET", "ASK", "FORMDROPDOWN", "FORMCHECKBOX", "SYMBOL", "MACROBUTTON", "GOTOBUTTON"}
_APART = {"footnote", "annotation", "shptxt", "dptxbxtext"}
_LEFT_OUT = {*NOT_TEXT, *FURNITURE, "pict", "object", "mmath", "sp", "upr", "fldinst", "listtext", "pntext"}


def visible_text(root: Group, defined: Definitions) -> str:
    """The body with its notes, comments and text boxes."""
    return "".join(_text(root, {}, defined))


def _text(group: Group, state: dict[str, int], defined: Definitions) -> Iterator[str]:
    state = dict(state)
    for part in group.parts:
        if isinstance(part, tuple):
            name, number = part
            if name == "plain":
                state = {}
            elif name in ("par", "cell", "nestcell", "sect"):
                yield UNSURE if state.get("deleted") or state.get("mvf") else " "
            elif name == "f" or name in _HIDING:
                state[name] = number
        elif not isinstance(part, Group):
            font, encoding = defined.font(state.get("f"))
            is_unsure = is_symbol_font(font) or any(map(state.get, _HIDING))
            yield UNSURE if is_unsure else part if isinstance(part, str) else part.decode(encoding, "replace")
        elif part.name in _APART:
            inner = () if any(map(state.get, _HIDING)) else _text(part, {}, defined)
            yield from (f"{UNSURE} ", *inner, f" {UNSURE}")
        elif part.name in _LEFT_OUT or _shows_other_text(part):
            yield UNSURE * (part.name in ("field", "object", "mmath", "upr"))
        elif not part.is_optional or part.name in ("shpinst", "do"):
            yield from _text(part, state, defined)


def _shows_other_text(group: Group) -> bool:
    """Whether it is a hidden shape, or a field that does not show the result that was saved with it."""
    if group.name == "shpinst":
        return any([each.text().strip() for each in one.groups()] == ["fHidden", "1"] for one in group.groups())
    if group.name != "field":
        return False
    instruction = group.find("fldinst")
    words = "".join(each.text() for each in (instruction, *instruction.groups())).upper().split()
    return bool(_NOT_SAVED.intersection(words[:1]))
