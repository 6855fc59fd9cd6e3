"""Cuts a passage that is too long for a chunk. No part leaves a style, a link or a fence open."""

import re
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from itertools import chain

from mineru_spark.assemble import markdown
from mineru_spark.assemble.block_text import spans_of
from mineru_spark.assemble.chunking.measure import Measure
from mineru_spark.assemble.passages import Passage
from mineru_spark.core.records import Block
from mineru_spark.core.text.inline import Span, escape_line_starts, inline_markdown

_BREAKS = (re.compile(r"\n"), re.compile(r"[.!?]\s|[。！？]"), re.compile(r"\s"), re.compile(r"[^\\]"))
_OPENING = re.compile(r"#{1,6} |- ")
_FENCED = re.compile(r"(?:(!\[]\(\S+\))\n\n)?(`{3,}\w*|\$\$)\n(.*)\n(`{3,}|\$\$)", re.DOTALL)
_WORD_START = re.compile(r"\s+|[。、，]")


def cut_passage(passage: Passage, size: int, measure: Measure) -> Iterator[str]:
    """The Markdown of a passage with its captions and notes, in parts that each fit the size."""
    for note in passage.before:
        yield from cut_passage(Passage([note]), size, measure)
    yield from _cut_body(passage, size, measure)
    for note in passage.after:
        yield from cut_passage(Passage([note]), size, measure)


def tail_of(text: str, block: Block, size: int, measure: Measure) -> str:
    """The most whole words at the end of a paragraph of this block that fit the size."""
    spans = None if block.markdown is None else spans_of(text)
    plain, tail = text if spans is None else "".join(span.text for span in spans), ""
    for start in reversed([found.end() for found in _WORD_START.finditer(plain)]):
        longer = plain[start:] if spans is None else inline_markdown(_between(spans, start, len(plain)))
        if measure.count(longer := escape_line_starts(longer, keep_number=False)) > size:
            break
        tail = tail if spans is None and longer.count("$") % 2 else longer  # not from within a formula
    return tail


def _cut_body(passage: Passage, size: int, measure: Measure) -> Iterator[str]:
    """Cuts a passage's own text, in the way that keeps each part valid Markdown of its kind."""
    text, cut = markdown.body(passage), partial(_cut, size=size, measure=measure)
    if measure.count(text) <= size:
        return iter([text])
    if passage.type in ("code", "table"):
        code = markdown.verbatim_text(passage)
        return cut(code, lambda start, end: markdown.fenced(code[start:end]))
    if fenced := _FENCED.fullmatch(text):  # a diagram or an equation
        crop, opening, inner, closing = fenced.groups("")
        return chain([crop], cut(inner, lambda start, end: f"{opening}\n{inner[start:end].strip()}\n{closing}"))
    if not markdown.is_text(passage.parts[0]):
        return cut(text, lambda start, end: text[start:end].strip())
    if all(part.markdown is None for part in passage.parts):
        return cut(text, lambda start, end: _plain_part(text, start, end))
    opening = match[0] if (match := _OPENING.match(text)) else ""
    # A link that leaves no room for words is given up.
    spans = [
        replace(each, link=None) if measure.count(each.link or "") > size / 2 else each
        for each in spans_of(text[len(opening) :])
    ]

    def styled_part(start: int, end: int) -> str:
        part = inline_markdown(_between(spans, start, end))
        return escape_line_starts(part, keep_number=False) if start else opening + part

    return cut("".join(span.text for span in spans), styled_part)


def _plain_part(text: str, start: int, end: int) -> str:
    """A range of unstyled Markdown, escaped so that it opens no heading or list by chance."""
    part = text[start:end].strip()
    return escape_line_starts(part) if start else part


def _between(spans: list[Span], start: int, end: int) -> list[Span]:
    """The spans cut to a range of their joined text."""
    found, position = [], 0
    for span in spans:
        if text := span.text[max(0, start - position) : max(0, end - position)]:
            found.append(replace(span, text=text))
        position += len(span.text)
    return found


def _cut(text: str, write: Callable[[int, int], str], size: int, measure: Measure) -> Iterator[str]:
    """Cuts a text into parts whose Markdown fits the size.

    `write` gives the Markdown of a range of the text, which may be longer than the range.
    """
    start = 0
    while start < len(text):
        room = measure.most_characters(size)
        while (
            length := measure.count(part := write(start, end := _cut_position(text, start, room)))
        ) > size and room > 1:
            room = max(1, min(room - 1, room * size // length))
        yield part
        start = end


def _cut_position(text: str, start: int, room: int) -> int:
    """Where to end a part: near the limit at a line's end, else a sentence's, else a word's, and not in an escape."""
    end = start + room
    if end >= len(text):
        return len(text)
    found = ([match.end() for match in kind.finditer(text, start + room // 2, end)] for kind in _BREAKS)
    return next((ends[-1] for ends in found if ends), end)
