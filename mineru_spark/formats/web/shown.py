"""Cuts a parsed web page down to what a browser shows of it."""

import html
import re

from lxml import etree
from selectolax.lexbor import LexborHTMLParser, LexborNode

from mineru_spark.formats.web.styles import Styles

# `xml` holds the settings in a page that Word or Excel saved.
_NEVER_SHOWN = (
    "script, noscript, style, template, title, datalist, iframe, noembed, noframes, audio, video, rp, xml,"
    " dialog:not([open]), svg desc, svg metadata"
)
_INPUTS_WITHOUT_TEXT = ("hidden", "password", "file", "image", "color", "range")
_NO_LENGTH = re.compile(r"0[a-z]*")
_FAR_TO_THE_LEFT = re.compile(r"-\d{4,}[a-z]+")


def keep_shown(page: LexborHTMLParser, styles: Styles) -> None:
    """Removes the hidden elements, and replaces each field of a form with its value, and each formula with LaTeX."""
    can_change = page.css_first("script") is not None
    for node in page.css(_NEVER_SHOWN):
        node.decompose(recursive=False)
    for node in page.css("input, select"):
        if not _is_hidden(node, styles.get(node.mem_id, {})) and not _is_invisible(node, styles):
            node.insert_after(f" {_value(node)} ")
        node.decompose(recursive=False)
    for node in page.css("math"):
        _write_formula(page, node)
    # A script unhides a page that hides all of itself, so the body's own style does not count.
    waiting = [(child, False) for child in page.body.iter()] if page.body else []
    while waiting:
        node, is_invisible = waiting.pop()
        if not node.is_element_node:
            continue
        style = styles.get(node.mem_id, {})
        if _is_hidden(node, style) or (_waits_to_appear(style) and not can_change):
            node.decompose(recursive=False)
            continue
        # An invisible element keeps its place, as in a table's row, and what is in it may be made visible again.
        is_invisible = style["visibility"] in ("hidden", "collapse") if "visibility" in style else is_invisible
        is_unseen = is_invisible or bool(_NO_LENGTH.fullmatch(style.get("font-size", "")))
        if is_unseen or (style.get("mso-list") == "ignore" and _is_bullet(node.text().strip())):
            for text in [each for each in node.iter(include_text=True) if each.is_text_node]:
                text.replace_with(" " if is_unseen else "• ")
        waiting += [(child, is_invisible) for child in node.iter()]


def _is_hidden(node: LexborNode, style: dict[str, str]) -> bool:
    if style.get("overflow") == "hidden" and _NO_LENGTH.fullmatch(style.get("max-height", "")):
        return True  # how a mail hides the line that only the inbox shows
    if style.get("position") == "absolute" and _FAR_TO_THE_LEFT.fullmatch(style.get("left", "")):
        return True
    return style["display"] == "none" if "display" in style else "hidden" in node.attrs


def _waits_to_appear(style: dict[str, str]) -> bool:
    """Whether an element is transparent or flat, as on many a page it is only until a script brings it in."""
    is_flat = style.get("overflow") == "hidden" and _NO_LENGTH.fullmatch(style.get("height", ""))
    return bool(is_flat or style.get("opacity") == "0") and "animation" not in style


def _write_formula(page: LexborHTMLParser, formula: LexborNode) -> None:
    """Replaces MathML with LaTeX, since its bare text would make "a2" of a half."""
    from docvortex.content.mathml import mathml_to_latex

    markup = (formula.html or "").replace("&nbsp;", " ")
    if not (latex := mathml_to_latex(etree.fromstring(markup, etree.XMLParser(recover=True, resolve_entities=False)))):
        return
    if formula.attrs.get("display") == "block":
        listing = page.create_node("pre")
        listing.inner_html = f'<code class="language-math">{html.escape(latex)}</code>'
        formula.insert_after(listing)
    else:
        formula.insert_after(f"${latex}$")
    formula.decompose(recursive=False)


def _is_invisible(node: LexborNode, styles: Styles) -> bool:
    return styles.get(node.mem_id, {}).get("visibility") == "hidden"


def _is_bullet(marker: str) -> bool:
    """Whether the marker that Word wrote before an item is a bullet, which it gives as a letter of a symbol font."""
    return len(marker) == 1 and not marker.isdigit() and not ("A" <= marker <= "Z")


def _value(field: LexborNode) -> str:
    """What an input or a list of choices shows."""
    if field.tag == "select":
        chosen = field.css("option[selected]")
        if "multiple" not in field.attrs:
            chosen = chosen[-1:] or field.css("option")[:1]
        return ", ".join(option.attrs.get("label") or option.text().strip() for option in chosen)
    kind = (field.attrs.get("type") or "").strip().lower()
    if kind in ("checkbox", "radio"):
        return "☒" if "checked" in field.attrs else "☐"
    return "" if kind in _INPUTS_WITHOUT_TEXT else field.attrs.get("value") or ""
