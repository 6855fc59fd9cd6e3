"""Measures regions of text, to tell paragraphs from columns, tables and scattered labels that were read as such."""

from collections import Counter
from itertools import pairwise

from mineru_spark.core.boosted_trees import Features
from mineru_spark.layout.block_types import is_prose
from mineru_spark.layout.contents import entry_page_number
from mineru_spark.layout.parts import Line, Region
from mineru_spark.layout.tables.columns import is_numeric
from mineru_spark.words.parts import PageContent

# In regions: how many before and after one are its context.
_CONTEXT = 2


def text_features(regions: list[Region], page: PageContent) -> list[Features]:
    """The features of each of a page's regions of text, which are in reading order."""
    lines = [line for region in regions for line in region.lines]
    numbers_at = Counter(round(line.base) for line in lines for each in line.phrases if is_numeric(each.text))
    lines_at = Counter(round(line.base) for line in lines)
    short = [each for line in lines for each in line.phrases if len(each.words) < 3]
    whole = {"page_width": page.size[0] / page.em} | {
        "short_phrases": len(short),
        "their_edges": len({round(each.x0) for each in short}) / max(1, len(short)),
    }
    before = dict(zip(lines[1:], lines, strict=False))
    counts = [
        [
            _of_line(line, before.get(line), numbers_at[round(line.base)], lines_at[round(line.base)])
            for line in region.lines
        ]
        for region in regions
    ]
    sums = [{name: sum(each[name] for each in found) for name in found[0]} for found in counts]
    found: list[Features] = []
    for at, own in enumerate(sums):
        context = sums[max(0, at - _CONTEXT) : at + _CONTEXT + 1]
        features = whole | {f"share_{name}": value / own["lines"] for name, value in own.items() if name != "lines"}
        features |= {f"context_{name}": sum(each[name] for each in context) for name in own}
        found.append(features | {"lines": own["lines"]})
    return found


def _of_line(line: Line, before: Line | None, numbers_level: int, lines_level: int) -> dict[str, float]:
    """Counts for a line, given the line that is read before it and how many numbers and lines are on its baseline."""
    prose, has_gaps = sum(map(is_prose, line.phrases)), len(line.phrases) > 1
    is_beside = bool(
        before and (line.x0 > before.x1 or line.x1 < before.x0) and abs(line.base - before.base) < line.size
    )
    return {
        "lines": 1,
        "prose": prose > 0,
        "with_gaps": has_gaps,
        "with_many_gaps": len(line.phrases) > 2,
        "shared_gaps": bool(has_gaps and before and _shares_gap(before, line)),
        "prose_twice": prose > 1,
        "lower_case_after_gap": any(each.text[0].islower() for each in line.phrases[1:]),
        "jumps": is_beside,
        "lone_number": is_numeric(line.text),
        "numbers_level": numbers_level > 1,
        "lines_level": lines_level > 1,
        "labelled": ":" in line.text,
        "contents": bool(entry_page_number(line)),
        "drawn_apart": any(b.words[0].order > a.words[-1].order + 1 for a, b in pairwise(line.phrases)),
    }


def _shares_gap(above: Line, line: Line) -> bool:
    """Whether a line has a gap between phrases in the same place as the one above."""
    gaps = [[(a.x1, b.x0) for a, b in pairwise(each.phrases)] for each in (above, line)]
    return any(min(a[1], b[1]) - max(a[0], b[0]) > 0.7 * line.size for a in gaps[0] for b in gaps[1])
