"""What a docx file's styles and lists say about each paragraph and run."""

from dataclasses import replace
from functools import cache

from mineru_spark.core.table import Element
from mineru_spark.formats.office.elements import attributes, local_name, whole_number
from mineru_spark.formats.word.numbering import Level, Numbering
from mineru_spark.formats.word.story import Look

W = "{http://schemas.openxmlformats.org/wordprocessingml/2006/main}"
Properties = dict[str, str]
# Where a paragraph's style and a run's style both turn one of these on, it is off.
_TOGGLES = ("b", "i", "strike", "vanish")


def properties(element: Element | None) -> Properties:
    """The values of an element's children, by name. Those of a paragraph's numbering count as its own."""
    found: Properties = {}
    for child in () if element is None else element:
        name = local_name(child)
        if name == "numPr":
            found |= {key: value for key, value in properties(child).items() if key in ("numId", "ilvl")}
        elif name != "rFonts":
            found[name] = child.get(f"{W}val", "1")
        elif font := child.get(f"{W}asciiTheme") or child.get(f"{W}ascii") or child.get(f"{W}hAnsi"):
            found["font"] = font
    return found


def is_on(value: str | None) -> bool:
    return value not in (None, "0", "false", "off")


class Styles:
    """The parts styles.xml and numbering.xml."""

    def __init__(self, styles: Element, numbering: Element) -> None:
        self._styles = {each.get(f"{W}styleId"): each for each in styles.iter(f"{W}style")}
        self._defaults = properties(styles.find(f"{W}docDefaults/{W}rPrDefault/{W}rPr"))
        defaults = (key for key, each in self._styles.items() if is_on(each.get(f"{W}default")))
        self.normal = next((key for key in defaults if self._styles[key].get(f"{W}type") == "paragraph"), "")
        self._abstract = {each.get(f"{W}abstractNumId"): each for each in numbering.iter(f"{W}abstractNum")}
        self._lists = {each.get(f"{W}numId"): each for each in numbering.iter(f"{W}num")}
        self.inherited, self.numbering, self._look = (
            cache(self._inherited),
            cache(self._numbering),
            cache(self._look_of),
        )

    def name(self, style: str) -> str:
        return self.inherited(style, ".").get("name", "") if style in self._styles else style.replace("ding", "ding ")

    def _chain(self, style: str) -> list[str]:
        """The style, and those that it is based on."""
        chain = []
        while style in self._styles and style not in chain:
            chain.append(style)
            style = properties(self._styles[style]).get("basedOn", "")
        return chain

    def _inherited(self, style: str, path: str) -> Properties:
        """The properties at this path below a style, with those that it inherits."""
        levels = (properties(self._styles[each].find(path)) for each in reversed(self._chain(style)))
        return {name: value for level in levels for name, value in level.items()}

    def look(self, own: Element | None, paragraph_style: str, table_style: str) -> Look:
        """The look of a run with these properties of its own."""
        return self._look(tuple(properties(own).items()), paragraph_style, table_style)

    def _look_of(self, items: tuple[tuple[str, str], ...], paragraph_style: str, table_style: str) -> Look:
        own = dict(items)
        table, outer, inner = (
            self.inherited(each, f"{W}rPr") for each in (table_style, paragraph_style, own.get("rStyle"))
        )
        off = {name: "0" for name in _TOGGLES if is_on(outer.get(name)) and is_on(inner.get(name))}
        found = self._defaults | table | outer | inner | off | own
        return Look(
            bold=is_on(found.get("b")),
            italic=is_on(found.get("i")),
            struck=is_on(found.get("strike")) or is_on(found.get("dstrike")),
            hidden=is_on(found.get("vanish")) or "del" in own or "moveFrom" in own,
            raised=found.get("vertAlign") == "superscript",
            lowered=found.get("vertAlign") == "subscript",
            font=found.get("font", ""),
        )

    def has_header_row(self, table: Element, style: str) -> bool:
        """Whether the table's style makes its first row bold."""
        look = attributes(table.find(f"{W}tblPr/{W}tblLook"))
        is_asked = is_on(look.get("firstRow")) or look.get("val", "")[-2:-1].upper() in tuple("2367ABEF")
        return is_asked and is_on(self.inherited(style, f"{W}tblStylePr[@{W}type='firstRow']/{W}rPr").get("b"))

    def place_in_list(self, own: Properties, style: str) -> tuple[Numbering | None, int]:
        """The list that a paragraph with these properties of its own is in, and its level there."""
        found = self.inherited(style, f"{W}pPr") | own
        if (key := found.get("numId")) not in self._lists:
            return None, 0
        if "ilvl" not in own:  # a list's level may name the style that it numbers
            linked = {properties(each).get("pStyle"): each for each in self._definition(key).iter(f"{W}lvl")}
            found["ilvl"] = next(
                (linked[each].get(f"{W}ilvl") for each in self._chain(style)[:1] if each in linked),
                found.get("ilvl", ""),
            )
        return self.numbering(key), whole_number(found.get("ilvl"))

    def _definition(self, key: str | None) -> Element:
        """The element that holds a list's levels. A list may take them from a style that stands for another list."""
        found = self._abstract.get(properties(self._lists[key]).get("abstractNumId"), self._lists[key])
        linked = self.inherited(properties(found).get("numStyleLink"), f"{W}pPr").get("numId")
        return self._abstract.get(properties(self._lists.get(linked)).get("abstractNumId"), found)

    def _numbering(self, key: str | None) -> Numbering:
        definition = self._definition(key)
        levels = {whole_number(each.get(f"{W}ilvl")): _level(each) for each in definition.iter(f"{W}lvl")}
        restarts = {}
        for override in self._lists[key].iter(f"{W}lvlOverride"):
            depth = whole_number(override.get(f"{W}ilvl"))
            if (level := override.find(f"{W}lvl")) is not None:
                levels[depth] = _level(level)
            if (start := properties(override).get("startOverride")) and depth in levels:
                restarts[depth] = whole_number(start)
                levels[depth] = replace(levels[depth], start=restarts[depth])
        return Numbering(definition, {depth: level for depth, level in levels.items() if 0 <= depth < 9}, restarts)


def _level(element: Element) -> Level:
    found = properties(element)
    # Word wraps a format such as "001" in a choice for newer readers.
    form = attributes(next(element.iter(f"{W}numFmt"), None))
    zeros = form.get("format", "").partition("1")[0]
    return Level(
        pattern=attributes(element.find(f"{W}lvlText")).get("val", ""),
        form=f"{zeros}1" if zeros and not zeros.strip("0") else form.get("val", "decimal"),
        start=whole_number(found.get("start")),
        restarts_after=whole_number(found["lvlRestart"]) if "lvlRestart" in found else None,
        is_legal=is_on(found.get("isLgl")),
        font=properties(element.find(f"{W}rPr")).get("font", ""),
    )
