"""Takes a span apart: where each of its words lies, and the span that a range of its text makes."""

import re
from collections.abc import Iterator, Sequence

from mineru_spark.core.records import TextSpan

# `word_edges` are given in these parts of a span's length.
EDGE_UNITS = 1000
# Where only a word's edges are known, these letters are taken for half as wide as the others.
_NARROW = re.compile(r"[.,:;·'!|()\[\]ijlftrI/-]")


def part_of(span: TextSpan, start: int, end: int) -> TextSpan:
    """The span that `span.text[start:end]` makes, with its own box. That text must be more than spaces."""
    return span if start <= 0 and end >= len(span.text) else part_and_place(span, start, end)[0]


def part_and_place(span: TextSpan, start: int, end: int) -> tuple[TextSpan, float, float]:
    """The same part, and the shares of the span's length between which it lies."""
    given, at = span.word_edges or (0, EDGE_UNITS), 0
    edges: list[float] = []
    for word, first, last in zip(span.text.split(" "), given[::2], given[1::2], strict=True):
        if start <= at and at + len(word) <= end:
            edges += first, last
        elif start < at + len(word) and at < end:
            cuts = max(start - at, 0), end - at
            edges += [first + (last - first) * _width(word[:cut]) / _width(word) for cut in cuts]
        at += len(word) + 1
    low, high = min(edges), max(edges)
    shares = low / EDGE_UNITS, high / EDGE_UNITS
    part = TextSpan(span.text[start:end].strip(), _stretch_of(span, *shares), span.row, span.column, span.bold)
    part.angle, part.word_edges, part.rule_distances = span.angle, edges_within(edges, low, high), span.rule_distances
    if span.weight_changes_at is not None:
        change = span.weight_changes_at - span.text.count(" ", 0, start + 1)
        part.bold, part.weight_changes_at = span.bold != (change <= 0), change if 0 < change < len(edges) / 2 else None
    return part, *shares


def words_of(span: TextSpan) -> Iterator[TextSpan]:
    """Each word of a span, as a span."""
    edges = span.word_edges or (0, EDGE_UNITS)
    for word, *sides in zip(span.text.split(" "), edges[::2], edges[1::2], strict=True):
        box = _stretch_of(span, min(sides) / EDGE_UNITS, max(sides) / EDGE_UNITS)
        yield TextSpan(word, box, span.row, span.column, span.bold, span.angle)


def edges_within(edges: Sequence[float], low: float, high: float) -> list[int]:
    """The `word_edges` of a span that runs from `low` to `high`, for words with these starts and ends."""
    if len(edges) < 3:
        return []
    scale = EDGE_UNITS / ((high - low) or 1)
    return [round((edge - low) * scale) for edge in edges]


def even_edges(text: str) -> list[int]:
    """The `word_edges` of a text whose letters are all taken to be equally wide."""
    return edges_within([at for word in re.finditer(r"\S+", text) for at in word.span()], 0, len(text))


def split_spans(spans: Sequence[TextSpan], characters: int) -> tuple[list[TextSpan], list[TextSpan]]:
    """The spans of the first so many characters of a block's text, and those of the rest."""
    for at, span in enumerate(spans):
        if characters <= 0:
            return list(spans[:at]), list(spans[at:])
        if characters < len(span.text):
            first, rest = part_of(span, 0, characters), part_of(span, characters, len(span.text))
            return [*spans[:at], first], [rest, *spans[at + 1 :]]
        characters -= len(span.text) + 1
    return list(spans), []


def quarter_turns(span: TextSpan) -> int:
    """The direction of a span's text, to the nearest quarter turn clockwise."""
    return round((span.angle or 0) / 90) % 4


def _stretch_of(span: TextSpan, low: float, high: float) -> list[float]:
    """The box of a span between two shares of its length."""
    box, turns = list(span.bbox), quarter_turns(span)
    start, end = box[turns % 2 :: 2]
    if turns > 1:
        low, high = 1 - high, 1 - low
    box[turns % 2 :: 2] = round(start + low * (end - start), 4), round(start + high * (end - start), 4)
    return box


def _width(text: str) -> float:
    return len(text) - len(_NARROW.findall(text)) / 2
