"""Tells headings from other short text, with boosted trees that `python -m training.headings` has fitted."""

import json
import re
from collections import Counter
from functools import cache
from importlib.resources import files

from mineru_spark.core.boosted_trees import LIKELY, BoostedTrees, Features
from mineru_spark.layout.contents import entry_page_number
from mineru_spark.layout.lines import BULLETS, MARKER
from mineru_spark.layout.parts import Line, Region
from mineru_spark.words.parts import PageContent

_SECTION_NUMBER = re.compile(r"(?:\d{1,2}(?:\.\d{1,2})*\.?|[A-Z](?:\.\d{1,2})+\.?|[IVX]{1,5}\.|[A-Z]\.)\s+(?=[^\W\d])")
_DIVISION = re.compile(
    r"(?i)(?:chapter|part|section|article|appendix|annex|schedule|kapitel|chapitre|capítulo|§) ?[\dIVXA-F]+\b"
    r"|第.{1,3}[章节条]"
    r"|(?:(?:table of )?contents|abstract|introduction|summary|conclusions?|references|bibliography|preface)\W?$"
)
# What dates, addresses, amounts and codes have, and titles seldom do.
_DATA = re.compile(r"\d{3}|\d[A-Z]{2}\b|\d[/:,-]\d|\d, |[@$€£=|]|www\.|://")
_MAX_LINES, _MAX_WORDS = 4, 26
# A line of running text has at least so many characters.
_LONG_LINE = 30
# In ems. A neighbour that is further, or in another column, is taken to be so far.
_FAR = 3
# In ems: type that is clearly larger than the body's. If it is bold, and another heading's, this chance is enough.
_LARGER, _LIKE_A_HEADING = 1.15, 0.2
# The ways to stand out, each as a feature, its least value and a weight. Trees need many examples to learn such a sum.
_CONTRASTS = [("bold", 0.8, 2), ("size", 1.08, 2), ("size", 1.3, 2), ("underlined", 0, 2), ("style_rarity", 0.85, 1)]
_CONTRASTS += [("italic", 0.8, 1), ("capitals", 0, 1), ("number_depth", 0, 1)]


def numbering_of(text: str) -> re.Match[str] | None:
    """The start of a text that numbers or names a division of a document: "4.1", "Article 5" or "Contents"."""
    return _SECTION_NUMBER.match(text) or _DIVISION.match(text)


def headings_among(regions: list[Region], page: PageContent) -> list[Region]:
    """The regions of the type "text" that are more likely headings than not. The regions are in reading order."""
    features = heading_features(regions, page)
    chances = dict(zip(features, _trees().chances(list(features.values())), strict=True))
    # The trees judge each line alone, but a page sets its headings alike.
    styles = {
        _style(each.lines[0])
        for each, chance in chances.items()
        if chance > LIKELY and features[each]["bold"] and features[each]["size"] > _LARGER
    }
    return [
        each for each in features if chances[each] > (_LIKE_A_HEADING if _style(each.lines[0]) in styles else LIKELY)
    ]


@cache
def _trees() -> BoostedTrees:
    return BoostedTrees(json.loads(files(__package__).joinpath("headings.json").read_text()))


def heading_features(regions: list[Region], page: PageContent) -> dict[Region, Features]:
    """Measures each region that may be a heading: its wording, its type beside its neighbours', and its place."""
    lines = [line for each in regions if each.type == "text" for line in each.lines]
    short = [line for line in lines if len(line.phrases[-1].text) < _LONG_LINE]
    largest = max((line.size for line in lines if len(line.text) > 1), default=page.em)
    styles: Counter[object] = Counter()
    for line in lines:
        styles[_style(line)] += len(line.text)
    found: dict[Region, Features] = {}
    for at, region in enumerate(regions):
        if region.type == "text" and _may_be_heading(region):
            first = region.lines[0]
            features: dict[str, float] = {
                **_wording(region),
                **_neighbour("before", region, regions[at - 1] if at else None),
                **_neighbour("after", region, regions[at + 1] if at + 1 < len(regions) else None),
                **{style: min(line.share(style) for line in region.lines) for style in ("bold", "italic")},
                # Small capitals are as large as their first letters.
                "size": max(word.size for word in first.words if word.size < 1.4 * first.size) / page.em,
                "size_to_largest": first.size / largest,
                "style_rarity": 1 - styles[_style(first)] / styles.total(),
                "long_lines": 1 - len(short) / len(lines),
                "in_margin": region.in_margin,
                "centred": abs((region.x0 + region.x1) / page.size[0] - 1) < 0.03,
                "beside": sum(abs(line.base - first.base) < 0.5 * first.size for line in short if line is not first),
                "underlined": any(
                    0 < rule.at - first.base < 0.35 * first.size and abs(rule.end - first.x1) < first.size
                    for rule in page.graphics.horizontal_rules
                ),
            }
            features["contrast"] = sum(weight for name, least, weight in _CONTRASTS if features[name] > least)
            # A sentence must stand out to be a heading, and a list's item above its bullets by more than its number.
            if features["contrast"] >= (2 if features["after_is_bullet_of_item"] else features["ends_in_stop"]):
                found[region] = features
    return found


def _may_be_heading(region: Region) -> bool:
    """Whether a region is short, has letters, and is no bulleted item or entry of contents."""
    if len(region.lines) > _MAX_LINES or (text := region.text).count(" ") >= _MAX_WORDS or text[0] in BULLETS:
        return False
    return sum(map(str.isalpha, text)) > 1 and not entry_page_number(region.lines[-1])


def _style(line: Line) -> tuple[object, ...]:
    """The font and size of a line's longest word."""
    word = max(line.words, key=lambda each: len(each.text))
    return word.font, word.bold, word.italic, round(line.size)


def _wording(region: Region) -> Features:
    """Measures a region's text, without the number that may begin it."""
    number = numbering_of(region.text)
    text = region.text[number.end() if number else 0 :].lstrip(" .:–—-") or region.text
    long_words = [word for word in text.split() if len(word) > 3] or [text]
    may_be_page = region.in_margin and region.words[0].text.isdecimal()
    return {
        "characters": max(len(text.encode()), 25),
        "phrases": max(len(line.phrases) for line in region.lines) - bool(number),
        "number_depth": number[0].strip(". ").count(".") + 1 if number and not may_be_page else 0,
        "letters": min(sum(map(str.isalpha, text)) / len(text.replace(" ", "")), 0.8),
        "capitals": text.isupper(),
        "capitalized": sum(word[0].isupper() for word in long_words) / len(long_words),
        "begins_low": text[0].islower() or not (text[0].isalnum() or text[0] in "\"'“‘«"),
        "ends_in_stop": text[-1] in ".。!",
        "ends_in_colon": text[-1] in ":：",
        "commas": text.count(",") + text.count(";"),
        "data": len(_DATA.findall(text)) + sum(line.text[0].isdigit() for line in region.lines[1:]),
    }


def _neighbour(side: str, region: Region, other: Region | None) -> Features:
    """Measures the region that is read before or after one. Distances are in the size of the heading's type."""
    own = region.lines[0]
    has_text = other is not None and other.type not in ("table", "image", "equation") and bool(other.lines)
    line = other.lines[-1 if side == "before" else 0] if other and has_text else own
    upper, lower = (other or region, region) if side == "before" else (region, other or region)
    space = (lower.y0 - upper.y1) / own.size
    measures = {
        "missing": other is None or other.in_margin,
        "is_table": bool(other and other.cells),
        "characters": min(len(other.text), 120) if other and has_text else 0,
        "is_item": has_text and bool(MARKER.match(line.text) or numbering_of(line.text)),
        "is_bullet_of_item": has_text and bool(MARKER.match(own.text)) and line.text[0] in BULLETS,
        "is_entry": has_text and bool(entry_page_number(line)),
        "is_closed": has_text and line.text[-1] in ".!?。",
        "same_style": has_text and _style(line) == _style(own),
        "size_ratio": own.size / line.size,
        "space": min(space, _FAR) if space > -0.5 else _FAR,
    }
    return {f"{side}_{name}": value for name, value in measures.items()}
