"""What a tag and its CSS do to the text within it."""

import re
from dataclasses import dataclass
from typing import Any, NamedTuple

from selectolax.lexbor import LexborNode

from mineru_spark.formats.styled_blocks import item_number
from mineru_spark.formats.web.styles import Styles

_TABLE_TAGS = {"table", "caption", "tr", "td", "th"}
_BLOCK_TAGS = {
    *("address", "article", "aside", "blockquote", "center", "dd", "details", "dialog", "dir", "div", "dl", "dt"),
    *("fieldset", "figcaption", "figure", "footer", "form", "h1", "h2", "h3", "h4", "h5", "h6", "header", "hgroup"),
    *("hr", "legend", "li", "listing", "main", "menu", "nav", "ol", "p", "plaintext", "pre", "search", "section"),
    *("summary", "text", "ul", "xmp"),
}
# By an element's `display` and its parent's role.
_ROLE_WITHIN = {("table-row", "table"): "tr", ("table-row", "tbody"): "tr", ("table-cell", "tr"): "td"}
_ROLE_WITHIN |= {(f"table-{part}-group", "table"): "tbody" for part in ("header", "row", "footer")}
_SPACED_TAGS = {"button", "label", "textarea", "rt", "mfrac", "mtd"}
_CHANGES_OF_TAG: dict[str, dict[str, Any]] = {
    **{tag: {"bold": True} for tag in ("b", "strong")},
    **{tag: {"italic": True} for tag in ("i", "em")},
    **{tag: {"type": "code"} for tag in ("pre", "listing", "xmp", "plaintext")},
    **{f"h{level}": {"type": "title", "level": level} for level in range(1, 7)},
    "code": {"code": True},
    "sup": {"raised": True},
    "sub": {"raised": False},
    "caption": {"type": "table_caption"},
    "figcaption": {"type": "image_caption"},
    "textarea": {"keeps_lines": True},
    "thead": {"in_head": True},
    "table": {"in_head": False, "type": "text", "level": None},
}
_NUMBER_STYLES = {"decimal": "1", "lower-alpha": "a", "lower-latin": "a", "upper-alpha": "A", "upper-latin": "A"}
_NUMBER_STYLES |= {"lower-roman": "i", "upper-roman": "I", "none": "none", "disc": "", "circle": "", "square": ""}
_WHOLE_NUMBER = re.compile(r"\s*([-+]?[0-9]{1,9})")
_BOLD = re.compile(r"bold|[6-9]00")
# A narrower gap only spaces letters out.
_GAP = re.compile(r"(?:[3-9]|[1-9]\d+)(?:\.\d*)?p[xt]|(?:[1-9]\d*|0?\.[1-9])[\d.]*(?:r?em|in|cm|mm|%)")


@dataclass
class Items:
    """Counts the items of one list."""

    depth: int
    # As `item_number` takes it. It is empty for bullets, and "none" for no marker.
    style: str
    number: int
    step: int

    def next_marker(self, item: LexborNode, style: dict[str, str]) -> str:
        """Returns what stands before this item, with a space after it."""
        number = whole_number(item.attrs.get("value"), self.number)
        self.number = number + self.step
        own = _number_style(item, style, self.style)
        return "" if own == "none" else f"{item_number(number, own)}. " if own else "• "


class Look(NamedTuple):
    """What an element hands down to the text within it."""

    bold: bool = False
    italic: bool = False
    struck: bool = False
    code: bool = False
    link: str | None = None
    # True in a superscript, and false in a subscript.
    raised: bool | None = None
    keeps_lines: bool = False
    in_head: bool = False
    type: str = "text"
    level: int | None = None
    items: Items | None = None


def look_of(element: LexborNode, style: dict[str, str], outer: Look) -> Look:
    """Returns the look of an element with this CSS, within one of the look `outer`."""
    tag = element.tag or ""
    changes = dict(_CHANGES_OF_TAG.get(tag, ()))
    if tag == "a":
        changes["link"] = element.attrs.get("href")
    elif tag in ("ol", "ul", "menu", "dir") or (tag == "li" and not outer.items):
        is_reversed = "reversed" in element.attrs
        start = whole_number(
            element.attrs.get("start"), sum(e.tag == "li" for e in element.iter()) if is_reversed else 1
        )
        depth = outer.items.depth + 1 if outer.items else 0
        changes["items"] = Items(depth, _number_style(element, style, "1" * (tag == "ol")), start, 1 - 2 * is_reversed)
    elif tag == "pre" and (code := element.first_child) and code.tag == "code":
        changes["type"] = "equation" if code.attrs.get("class") == "language-math" else "code"
    for name, value in style.items():
        if name == "font-weight" and value != "inherit":
            changes["bold"] = bool(_BOLD.match(value))
        elif name == "font-style" and value != "inherit":
            changes["italic"] = value != "normal"
        elif name == "white-space":
            changes["keeps_lines"] = value.startswith("pre")
        elif name == "vertical-align" and value in ("super", "sub"):
            changes["raised"] = value == "super"
    if is_struck(tag, style):
        changes["struck"] = True
    return outer._replace(**changes) if changes else outer


def role_of(element: LexborNode, styles: Styles) -> str:
    """An element's tag, or "table", "tr" or "td" where CSS builds a table out of other elements."""
    tag, display = element.tag or "", styles.get(element.mem_id, {}).get("display", "")
    if tag in _TABLE_TAGS or not display.startswith("table") or not (parent := element.parent):
        return tag
    if display == "table":
        return "table" if tag == "div" else tag
    if parent.tag in _TABLE_TAGS or tag not in ("div", "span", "p"):
        return tag
    return _ROLE_WITHIN.get((display, role_of(parent, styles) if parent.tag == "div" else ""), tag)


def is_struck(tag: str, style: dict[str, str]) -> bool:
    return tag in ("s", "strike", "del") or "line-through" in style.get("text-decoration", "")


def is_block(tag: str, style: dict[str, str], parent_style: dict[str, str]) -> bool:
    """Whether an element's text stands apart from that before and after it."""
    if tag in _TABLE_TAGS:
        return True
    if tag in ("br", "img") or style.get("display") in ("inline", "inline-block"):
        return False
    if style.get("float") in ("left", "right") or style.get("position") in ("absolute", "fixed"):
        return True
    is_laid_out = parent_style.get("display", "").endswith(("flex", "grid"))
    return is_laid_out or tag in _BLOCK_TAGS or style.get("display", "").startswith(("block", "flex", "grid", "table"))


def is_spaced(tag: str, style: dict[str, str], side: str) -> bool:
    """Whether an element within a line has a gap on this side, although the page may have no space there."""
    if tag in _SPACED_TAGS or style.get("display", "").startswith("inline-"):
        return True
    return bool(style) and any(_GAP.fullmatch(style.get(f"{gap}-{side}", "")) for gap in ("margin", "padding"))


def whole_number(text: str | None, default: int) -> int:
    """Reads an attribute as a browser does, which takes "2px" for 2."""
    return int(found[1]) if text and (found := _WHOLE_NUMBER.match(text)) else default


def _number_style(element: LexborNode, style: dict[str, str], default: str) -> str:
    named = f"{style.get('list-style-type', '')} {style.get('list-style', '')}".split()
    written = element.attrs.get("type")
    default = written if written in ("1", "a", "A", "i", "I") else default
    return next((_NUMBER_STYLES[name] for name in named if name in _NUMBER_STYLES), default)
