"""Finds the CSS that applies to each element of a web page on a wide screen, as far as it bears on the text."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator
from functools import lru_cache

import tinycss2
from selectolax.lexbor import LexborHTMLParser, SelectolaxError

# Each element's properties and their values, by its `mem_id`. What it inherits is not among them.
Styles = dict[int, dict[str, str]]

_PROPERTIES = (
    *("display", "visibility", "float", "position", "max-height", "overflow", "white-space", "vertical-align"),
    *("font-weight", "font-style", "text-decoration", "list-style", "list-style-type", "mso-list"),
    *("height", "left", "opacity", "animation", "font-size"),
    *("margin-left", "margin-right", "padding-left", "padding-right"),
)
_OTHER_MEDIUM = re.compile(r"max-(?:device-)?width|width\s*<|prefers-|portrait|^\s*(?:only\s+)?print\b[^,]*$", re.I)
_SELECTOR = re.compile(r"(?:\([^()]*\)|\[[^\[\]]*\]|[^,])+")
# A style attribute outweighs any selector.
_INLINE = (1_000, 0, 0)


def take_in_sheets(page: LexborHTMLParser, find: Callable[[str], bytes | None]) -> None:
    """Writes the style sheets that the page links to into it, where `find` has the file at their address."""
    for link in page.css("link[rel=stylesheet i]:not([media=print])"):
        if sheet := find(link.attrs.get("href") or ""):
            style = page.create_node("style")
            style.insert_child(sheet.decode("utf-8-sig", "replace"))
            link.replace_with(style)


def styles_of(page: LexborHTMLParser) -> Styles:
    """Applies the page's own style sheets and style attributes. Nothing is fetched."""
    found = []
    for sheet in page.css("style"):
        if _OTHER_MEDIUM.search(sheet.attrs.get("media") or ""):
            continue
        for selectors, declarations in _rules(sheet.text()):
            settings = _settings(declarations)
            for selector in _SELECTOR.findall(selectors) if settings else ():
                found.append((_specificity(selector), _matching(page, selector), settings))
    found += [(_INLINE, [node.mem_id], _settings(node.attrs.get("style") or "")) for node in page.css("[style]")]
    found.sort(key=lambda each: each[0])
    styles: Styles = defaultdict(dict)
    for importance in (False, True):
        for _, elements, settings in found:
            values = {name: value for name, value, is_important in settings if is_important == importance}
            for element in elements if values else ():
                styles[element].update(values)
    return dict(styles)


def _rules(sheet: str) -> Iterator[tuple[str, str]]:
    """Yields the selectors and the declarations of each rule that holds on a wide screen."""
    for rule in tinycss2.parse_stylesheet(sheet, skip_comments=True):
        if rule.type == "qualified-rule":
            yield tinycss2.serialize(rule.prelude), tinycss2.serialize(rule.content)
        is_group = rule.type == "at-rule" and rule.lower_at_keyword in ("media", "layer") and rule.content
        if is_group and not _OTHER_MEDIUM.search(tinycss2.serialize(rule.prelude)):
            yield from _rules(tinycss2.serialize(rule.content))


@lru_cache(maxsize=1024)  # the cells of a long table repeat a few styles
def _settings(declarations: str) -> tuple[tuple[str, str, bool], ...]:
    """The name and value of each property that matters here, and whether it is marked as important."""
    return tuple(
        (each.lower_name, tinycss2.serialize(each.value).strip().lower(), each.important)
        for each in tinycss2.parse_blocks_contents(declarations)
        if each.type == "declaration" and each.lower_name in _PROPERTIES
    )


def _specificity(selector: str) -> tuple[int, int, int]:
    """How many ids, classes and tags a selector names. Of two rules, that with more wins."""
    return selector.count("#"), len(re.findall(r"[.\[:]", selector)), len(re.findall(r"(?:^|[\s>+~])\w", selector))


def _matching(page: LexborHTMLParser, selector: str) -> list[int]:
    try:
        return [node.mem_id for node in page.css(selector.strip())]
    except SelectolaxError:  # a browser, too, passes over a selector that it does not know
        return []
