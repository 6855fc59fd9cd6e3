"""Reads the pictures, shapes, formulas and form fields of an RTF file."""

import re
from collections.abc import Callable, Iterator

from mineru_spark.formats.office.detection import OLE_SIGNATURE
from mineru_spark.formats.word import embedded
from mineru_spark.formats.word.model import Item, Picture
from mineru_spark.formats.word.rtf.groups import Group
from mineru_spark.formats.word.story import form_value


def drawn(group: Group, encoding: str, read_text: Callable[[Group], list[Item]]) -> Iterator[Item]:
    """The pictures and the texts of a picture, a shape or a group of shapes."""
    owner = group.find("picprop") if group.name == "pict" else group
    named = {each.find("sn").text().strip(): each.find("sv") for each in owner.groups() if each.name == "sp"}
    values = {name: value.text(encoding).strip() for name, value in named.items()}
    if values.get("fHidden") == "1":
        return
    for picture in [group] if group.name == "pict" else named.get("pib", Group()).find_all("pict"):
        yield Picture(_data(picture), values.get("wzDescription"))
    if text := values.get("gtextUNICODE"):
        yield from embedded.word_art(text)
    for inner in group.groups():
        if inner.name in ("shptxt", "dptxbxtext"):
            yield from read_text(inner)
        elif inner.name in ("shp", "shpgrp", "shpinst"):
            yield from drawn(inner, encoding, read_text)


def _data(group: Group) -> bytes:
    digits = re.sub("[^0-9a-fA-F]", "", group.text())
    return group.binary or bytes.fromhex(digits[: len(digits) // 2 * 2])


def formulas(group: Group, content: bytes, encoding: str) -> list[str]:
    """The LaTeX of Word's own formulas, or of an object from MathType or the Equation Editor."""
    if group.name == "mmath":
        from docvortex.analyzers.native.office.rtf.math import parse_rtf_math

        return parse_rtf_math(content[group.start : group.end], encoding=encoding)[0]
    if not group.find("objclass").text().strip().startswith("Equation"):
        return []
    data = _data(group.find("objdata"))
    return list(filter(None, [embedded.old_equation(data[data.find(OLE_SIGNATURE) :])]))


def shown_by_form_field(group: Group, encoding: str) -> str | None:
    """What a check box or a drop-down shows. None for any other field."""
    words = {name: number for each in (group, *group.groups()) for name, number in each.words().items()}
    entries = [each.text(encoding) for each in group.find_all("ffl")]
    return form_value(words.get("fftype", 0), words.get("ffres"), words.get("ffdefres", 0), entries)
