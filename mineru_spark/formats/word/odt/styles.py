"""What the styles of an OpenDocument text say about each paragraph, run and list."""

import re
from dataclasses import replace
from functools import cache

from mineru_spark.core.table import Element
from mineru_spark.formats.office.elements import attributes, local_name, whole_number
from mineru_spark.formats.word.model import Paragraph
from mineru_spark.formats.word.numbering import Level
from mineru_spark.formats.word.story import Look

_FORMATS = {"": "none", "a": "lowerLetter", "A": "upperLetter", "i": "lowerRoman", "I": "upperRoman", "1st": "ordinal"}
_FORMATS |= {"01": "decimalZero", "001": "001", "One": "cardinalText", "First": "ordinalText", "一": "chineseCounting"}
_FORMATS |= {"①": "decimalEnclosedCircle", "а": "russianLower", "А": "russianUpper", "*": "chicago"}


class Styles:
    """The styles in these parts. Those of a later part replace any of the same name."""

    def __init__(self, *parts: Element) -> None:
        found = [(attributes(each), each) for part in parts for each in part.iterfind("*/{*}style")]
        self._styles: dict[tuple[str | None, str | None], Element] = {
            (named.get("family"), named["name"]): each for named, each in found if "name" in named
        }
        fonts = (attributes(each) for part in parts for each in part.iterfind("*/{*}font-face"))
        self._fonts = {each.get("name"): each.get("font-family", "") for each in fonts}
        self.lists = {
            attributes(each).get("name"): self._levels(each) for part in parts for each in part.iter("{*}list-style")
        }
        self.outline = self._levels(parts[0].find("*/{*}outline-style"))
        self.inherited, self.look = cache(self._inherited), cache(self._look)

    def _inherited(self, family: str, name: str | None) -> dict[str, str]:
        """A style's attributes and those of its text and its table, with those that it inherits."""
        chain: list[Element] = []
        while (style := self._styles.get((family, name))) is not None and style not in chain:
            chain.append(style)
            name = attributes(style).get("parent-style-name")
        found: dict[str, str] = {}
        for style in reversed(chain):
            for each in (style, *style.iterchildren("{*}text-properties", "{*}table-properties")):
                found |= attributes(each)
            if local_name(style.getparent()) != "automatic-styles":
                found["shown-name"] = attributes(style).get("display-name", found["name"])
        return found

    def _look(self, outer: Look, family: str, name: str | None) -> Look:
        """The look of text in this style, within text that looks like `outer`."""
        found = self.inherited(family, name)
        position = re.match(r"super|sub|-?[0-9]+", found.get("text-position", ""))
        shift = {"super": 1, "sub": -1}.get(position[0], whole_number(position[0])) if position else None
        weight = found.get("font-weight")
        return replace(
            outer,
            bold=weight == "bold" or whole_number(weight) >= 600 if weight else outer.bold,
            italic=found["font-style"] != "normal" if "font-style" in found else outer.italic,
            struck=found["text-line-through-style"] != "none" if "text-line-through-style" in found else outer.struck,
            hidden=found["display"] == "none" if "display" in found else outer.hidden,
            raised=outer.raised if shift is None else shift > 0,
            lowered=outer.lowered if shift is None else shift < 0,
            font=self._font(found) or outer.font,
        )

    def paragraph(self, element: Element) -> Paragraph:
        """An empty paragraph of the type that this `p` or `h` has."""
        own = attributes(element)
        name = self.inherited("paragraph", own.get("style-name")).get("shown-name", "")
        is_heading = local_name(element) == "h"
        return Paragraph.in_style(name, whole_number(own.get("outline-level"), 1) - 1 if is_heading else None)

    def _font(self, found: dict[str, str]) -> str:
        name = found.get("font-name", found.get("font-family", ""))
        return self._fonts.get(name, name).strip("'\"")

    def _levels(self, style: Element | None) -> dict[int, Level]:
        levels = {}
        for each in () if style is None else style:
            found = attributes(each)
            if not 0 < (number := whole_number(found.get("level"))) < 10:
                continue
            if local_name(each).endswith(("bullet", "image")):
                font = self._font(attributes(each.find("{*}text-properties")))
                levels[number - 1] = Level(found.get("bullet-char", ""), "bullet", font=font)
                continue
            first = max(1, number + 1 - whole_number(found.get("display-levels"), 1))
            shown = [at for at in range(first, number) if levels.get(at - 1, Level()).form != "none"]
            numbers = ".".join(f"%{at}" for at in (*shown, number))
            usual = f"{found.get('num-prefix', '')}{numbers}{found.get('num-suffix', '')}"
            pattern = re.sub(r"(%[1-9])%", r"\1", found.get("num-list-format", usual))
            form = _FORMATS.get(found.get("num-format", "").partition(",")[0], "decimal")
            levels[number - 1] = Level(pattern, form, whole_number(found.get("start-value"), 1))
        return levels
