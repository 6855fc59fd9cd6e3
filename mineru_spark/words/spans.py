"""Makes the stored spans of a page from its words, and relates them to its rules."""

import re
from collections.abc import Iterator, Sequence
from itertools import groupby
from operator import attrgetter

import numpy as np

from mineru_spark.core.boxes import clamped
from mineru_spark.core.records import Block, TextSpan
from mineru_spark.core.text.exponents import raised_or_lowered
from mineru_spark.core.text.line_joins import SOFT_HYPHEN
from mineru_spark.core.text.span_parts import EDGE_UNITS, edges_within, part_of, quarter_turns
from mineru_spark.words.parts import PageContent, Rule, Word, frame_size, rect_in_frame

# Dots that lead to a figure, and a line to write on, are a gap. The stop of "no. ....." is not one of them.
_FILLER = re.compile(r"(?!(?<=\w)\. \.\.)(?: ?[.·…]){4,} ?| ?_{3,} ?")
_MAY_HAVE_FILLER = re.compile(r"[.·…] ?[.·…]|___")
# In points. Rules are found in pixels, so one may seem to lie this far within a span that it only touches.
_RULE_SLACK = 1.5
_SIZE, _IS_VALUE = attrgetter("size"), attrgetter("is_value")


def spans_of(phrase: list[Word], page_size: tuple[float, float]) -> list[TextSpan]:
    """The spans of words that follow each other on one line with no wide gap, given in reading order.

    Struck words are left out, and a value typed into a form is a span of its own.
    """
    spans = []
    for _, run in groupby([word for word in phrase if not word.struck], _IS_VALUE):
        span = _span(list(run), page_size)
        spans += _without_fillers(span) if _MAY_HAVE_FILLER.search(span.text) else [span] * bool(span.text)
    return spans


def _span(words: list[Word], page_size: tuple[float, float]) -> TextSpan:
    main = max(words, key=_SIZE)
    smallest = 0.87 * main.size
    texts: list[str] = []
    edges: list[float] = []
    bold, change = words[0].bold, None
    for word in words:
        text, sides = word.text, (word.x1, word.x0) if word.right_to_left else (word.x0, word.x1)
        if word.size < smallest and abs(word.base - main.base) > 0.12 * main.size and not word.slanted:
            text = raised_or_lowered(text, raised=word.base < main.base)
        if word.spaced or not texts:
            change = len(texts) if change is None and word.bold != bold else change
            texts.append(text)
            edges += sides
        else:
            texts[-1] += text
            both = (*edges[-2:], *sides)
            edges[-2:] = (max(both), min(both)) if both[0] > both[1] else (min(both), max(both))
    text = " ".join(texts)
    if SOFT_HYPHEN in text or text.split() != texts:
        text, edges = _one_word_at_a_time(texts, edges)
    left, right = (min(edges), max(edges)) if edges else (main.x0, main.x1)
    rect = left, main.y0, right, main.y1
    x0, y0, x1, y1 = rect_in_frame(rect, -main.turns, frame_size(main.turns, page_size)) if main.turns else rect
    width, height = page_size
    box, angle = clamped((x0 / width, y0 / height, x1 / width, y1 / height)), 90.0 * main.turns
    edges_in_span = edges_within(edges, left, right)
    return TextSpan(text, box, None, None, bold, None if main.slanted else angle, edges_in_span, None, change)


def _one_word_at_a_time(texts: list[str], edges: list[float]) -> tuple[str, list[float]]:
    """The text and edges of words that have spaces within, as a form's value has, or soft hyphens."""
    # A soft hyphen shows only at the end of a line.
    texts = [*texts[:-1], re.sub(f"{SOFT_HYPHEN}$", "-", texts[-1])]
    words, sides = [], []
    for given, first, last in zip(texts, edges[::2], edges[1::2], strict=True):
        text = given.replace(SOFT_HYPHEN, "")
        for found in re.finditer(r"\S+", text):
            words.append(found[0])
            sides += [first + (last - first) * at / len(text) for at in found.span()]
    return " ".join(words), sides


def _without_fillers(span: TextSpan) -> list[TextSpan]:
    """The parts of a span between its leaders and its lines to write on."""
    cuts = [0, *(at for found in _FILLER.finditer(span.text) for at in found.span()), len(span.text)]
    return [part_of(span, start, end) for start, end in zip(cuts[::2], cuts[1::2], strict=True) if start < end]


def add_rules(blocks: Sequence[Block], page: PageContent) -> None:
    """Cuts the blocks' spans where a rule passes between two words, and sets their `rule_distances`."""
    if not (page.graphics.horizontal_rules or page.graphics.vertical_rules):
        return
    by_turns: dict[int, list[TextSpan]] = {}
    for span in (span for block in blocks for span in block.spans or ()):
        by_turns.setdefault(quarter_turns(span), []).append(span)
    parts: dict[int, list[TextSpan]] = {}
    for turns, whole in by_turns.items():
        graphics = page.graphics.in_frame(turns, page.size)
        parts |= _cut_at_rules(whole, _sides(whole, turns, page), graphics.vertical_rules)
        spans = [part for span in whole for part in parts.get(id(span), (span,))]
        x0, y0, x1, y1 = _sides(spans, turns, page)
        left, right = _distances(x0, x1, (y0 + y1) / 2, graphics.vertical_rules)
        above, below = _distances(y0, y1, (x0 + x1) / 2, graphics.horizontal_rules)
        for span, *distances in zip(spans, left, above, right, below, strict=True):
            span.rule_distances = distances
    for block in blocks if parts else ():
        block.spans = block.spans and [part for span in block.spans for part in parts.get(id(span), (span,))]


def _sides(spans: list[TextSpan], turns: int, page: PageContent) -> np.ndarray:
    """The spans' x0, y0, x1 and y1 in points and in their own frame, each as a column."""
    on_page = (np.array([span.bbox for span in spans]) * (page.size * 2)).T
    return np.array(rect_in_frame(on_page, turns, page.size))[:, :, None]


def _cut_at_rules(spans: list[TextSpan], sides: np.ndarray, rules: list[Rule]) -> dict[int, list[TextSpan]]:
    """The parts of each span that a drawn upright rule crosses, by the span's `id`."""
    if not (drawn := [rule for rule in rules if rule.drawn]):
        return {}
    (x0, y0, x1, y1), (at, start, end, _) = sides, np.array(drawn).T
    crosses = (x0 + _RULE_SLACK < at) & (at < x1 - _RULE_SLACK) & (start < y0 + _RULE_SLACK) & (end > y1 - _RULE_SLACK)
    parts = {}
    for index in np.flatnonzero(crosses.any(axis=1)).tolist():
        unit = float(x1[index, 0] - x0[index, 0]) / EDGE_UNITS
        places = ((at[crosses[index]] - x0[index]) / unit).tolist()
        parts[id(spans[index])] = list(_parts_between(spans[index], places, _RULE_SLACK / unit))
    return parts


def _parts_between(span: TextSpan, places: list[float], slack: float) -> Iterator[TextSpan]:
    """Cuts a span at each space that has one of the places in it. These are given as `word_edges` are."""
    start, gaps = 0, zip(span.word_edges[1:-1:2], span.word_edges[2::2], strict=True)
    for space, gap in zip(re.finditer(" ", span.text), gaps, strict=True):
        if any(min(gap) - slack <= place <= max(gap) + slack for place in places):
            yield part_of(span, start, space.start())
            start = space.end()
    yield part_of(span, start, len(span.text))


def _distances(low: np.ndarray, high: np.ndarray, middle: np.ndarray, rules: list[Rule]) -> list[list[int | None]]:
    """How far each span is from the nearest of these rules before it, and from the nearest after it."""
    if not rules:
        return [[None] * len(low)] * 2
    at, start, end, _ = np.array(rules).T
    passes, is_before = (start <= middle) & (middle <= end), 2 * at < low + high
    before = np.where(passes & is_before & (at < low + 2 * _RULE_SLACK), low - at, np.inf).min(axis=1)
    after = np.where(passes & ~is_before & (at > high - 2 * _RULE_SLACK), at - high, np.inf).min(axis=1)
    return [[None if each == np.inf else round(each) for each in side.clip(0).tolist()] for side in (before, after)]
