"""Gives spans to the blocks that a model read, by finding their words among the page's own.

The places come from the page. The letters stay the model's, since the page's may be OCR's mistakes.
"""

import unicodedata
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from itertools import accumulate, groupby, pairwise
from typing import Any

from rapidfuzz.distance import Indel, Levenshtein

from mineru_spark.core.boxes import Box, gap, turned, union
from mineru_spark.core.page_facts import Layer
from mineru_spark.core.records import FIGURE_TYPES, Block, TextSpan
from mineru_spark.core.table import TableCell, parse_table
from mineru_spark.core.text.span_parts import even_edges, part_of, quarter_turns, words_of

# Below this, a model's text and the words at its place are not two readings of the same thing.
_LEAST_SIMILARITY = 0.7
# Of the page. A model's box may cut into the outer words.
_MARGIN = 0.004
# In heights of a word: how far below it the next line of its cell or paragraph may begin.
_LINE_REACH = 2.2
# A longer text is not looked for word by word.
_MAX_WORDS = 300
_ALIKE = str.maketrans("−–—‐‘’“”", "----''\"\"", " \u00ad")


@dataclass(eq=False)
class _PageWord:
    """A word of the page: its place in `span.text`, its box, and its text in the form that is compared."""

    span: TextSpan
    start: int
    end: int
    bbox: list[float]
    key: str
    # The word after it in its span.
    next: "_PageWord | None" = None

    @cached_property
    def upright(self) -> list[float]:
        """Its box on the page that is turned so that the word reads from the left."""
        return turned(self.bbox, -90 * turns) if (turns := quarter_turns(self.span)) else self.bbox


def add_model_spans(blocks: Sequence[Block], layer: Layer | None) -> None:
    """Sets `spans` on each table and text block that has none, as far as the layer has its words."""
    wanting = [each for each in blocks if each.content and each.spans is None]
    free = [word for span in layer.spans for word in _page_words(span)] if layer and wanting else []
    for block in (each for each in wanting if each.type not in ("equation", *FIGURE_TYPES)):
        inside = [word for word in free if _lies_in(word.bbox, block.bbox)]
        if block.type == "table":
            found = _words_of_cells([cell for cell in parse_table(block.content or "").cells if cell.text], inside)
            spans = [span for cell, words in found.items() for span in _spans(cell.text, words, cell.row, cell.column)]
            taken = {word for words in found.values() for word in words}
        else:
            text = " ".join((block.content or "").split())
            words = inside if _is_reading_of(text, inside) else next(_WordIndex(inside).runs(text), [])
            spans, taken = list(_spans(text, words)), set(words)
        block.spans, free = spans or None, [word for word in free if word not in taken]


def _key(text: str) -> str:
    return unicodedata.normalize("NFKC", text).translate(_ALIKE).casefold()


def _page_words(span: TextSpan) -> list[_PageWord]:
    words: list[_PageWord] = []
    for each in words_of(span):
        start = words[-1].end + 1 if words else 0
        words.append(_PageWord(span, start, start + len(each.text), each.bbox, _key(each.text)))
        if start:
            words[-2].next = words[-1]
    return words


def _lies_in(inner: Box, outer: Box) -> bool:
    """Whether the centre of one box lies in the other."""
    return all(outer[at] - _MARGIN <= (inner[at] + inner[at + 2]) / 2 <= outer[at + 2] + _MARGIN for at in (0, 1))


def _is_reading_of(text: str, words: Sequence[_PageWord]) -> bool:
    return Indel.normalized_similarity(_key(text), "".join(word.key for word in words)) >= _LEAST_SIMILARITY


class _WordIndex:
    """Finds where a text stands, letter for letter, among some words."""

    def __init__(self, words: Sequence[_PageWord]) -> None:
        self._by_key = defaultdict(list)
        for word in words:
            self._by_key[word.key.rstrip("-") or word.key].append(word)
        self._longest = max(map(len, self._by_key), default=0)

    def runs(self, text: str) -> Iterator[list[_PageWord]]:
        """Each run of words, along a line and on into the next, that spells the text."""
        wanted = _key(text)
        for first in self._starting(wanted):
            run, rest = [first], _after(wanted, first)
            while rest and len(run) < _MAX_WORDS and (following := self._following(run, rest)):
                run, rest = [*run, following], _after(rest, following)
            if not rest:
                yield run

    def _starting(self, text: str) -> list[_PageWord]:
        lengths = range(min(len(text), self._longest), 0, -1)
        return [word for length in lengths for word in self._by_key.get(text[:length], ())]

    def _following(self, run: list[_PageWord], rest: str) -> _PageWord | None:
        """The word with which the rest of the text goes on: the next on the line, or else one just below."""
        last, candidates = run[-1], self._starting(rest)
        if last.next in candidates:
            return last.next
        x0, y0, x1, y1 = last.upright
        middle, reach = (y0 + y1) / 2, y0 + _LINE_REACH * (y1 - y0)
        near = [
            word
            for word in candidates
            if word not in run
            and (
                middle < word.upright[1] < reach
                or (word.upright[1] < middle < word.upright[3] and word.upright[0] > x0)
            )
        ]
        # A line that wraps begins to the left of where the last one ended.
        return min(
            near,
            key=lambda word: (word.upright[1] > middle and word.upright[0] > x1, gap(word.upright, last.upright)),
            default=None,
        )


def _after(text: str, word: _PageWord) -> str:
    """What is left of a text after its first word. A model drops the hyphen of a word that a line's end broke."""
    return text.removeprefix(word.key if text.startswith(word.key) else word.key.rstrip("-"))


def _words_of_cells(cells: list[TableCell[Any]], words: list[_PageWord]) -> dict[TableCell[Any], list[_PageWord]]:
    """The words of each cell that can be placed.

    Cells whose text stands in one place only show where the rows and columns are. The others are placed by those.
    """
    index = _WordIndex(words)
    runs = {text: list(index.runs(text)) for text in {cell.text for cell in cells}}
    grid = _Grid()
    for cell in cells:
        if len(runs[cell.text]) == 1:
            grid.place(cell, runs[cell.text][0])
    # Longer texts first, since "Total" also stands in "Total due".
    for cell in sorted((each for each in cells if each not in grid.words), key=lambda each: -len(each.text)):
        if free := [run for run in runs[cell.text] if grid.taken.isdisjoint(run)]:
            grid.place(cell, min(free, key=partial(grid.distance, cell)))
    for cell in (each for each in cells if each not in grid.words):
        there = [word for word in words if word not in grid.taken and grid.holds(cell, word)]
        if _is_reading_of(cell.text, there):
            grid.place(cell, there)
    return {cell: grid.words[cell] for cell in cells if cell in grid.words}


class _Grid:
    """The cells of a table that are placed so far, and from them the boxes of its rows and columns."""

    def __init__(self) -> None:
        self.words: dict[TableCell[Any], list[_PageWord]] = {}
        self.taken: set[_PageWord] = set()
        self._bands: dict[tuple[int, int], list[float]] = {}

    def place(self, cell: TableCell[Any], words: list[_PageWord]) -> None:
        if not self.taken.isdisjoint(words):
            return
        self.words[cell] = words
        self.taken.update(words)
        box = union(word.upright for word in words)
        for band, size in (((0, cell.column), cell.column_span), ((1, cell.row), cell.row_span)):
            if size == 1:
                self._bands[band] = union([box, self._bands.get(band, box)])

    def distance(self, cell: TableCell[Any], words: list[_PageWord]) -> float:
        """How far the first of these words lies outside a cell's column and row, as far as those are known."""
        bands = ((axis, self._bands.get((axis, at))) for axis, at in enumerate((cell.column, cell.row)))
        box = words[0].upright
        return sum(max(0.0, band[axis] - box[axis + 2], box[axis] - band[axis + 2]) for axis, band in bands if band)

    def holds(self, cell: TableCell[Any], word: _PageWord) -> bool:
        """Whether a cell's column and row are both known, and the word lies in them."""
        return (0, cell.column) in self._bands and (1, cell.row) in self._bands and not self.distance(cell, [word])


def _spans(text: str, words: list[_PageWord], row: int | None = None, column: int | None = None) -> Iterator[TextSpan]:
    """The spans that these words of the page make, spelled as the model's text has them."""
    parts = []
    for _, group in groupby(words, lambda word: id(word.span)):
        same = list(group)
        parts.append(part_of(same[0].span, same[0].start, same[-1].end))
    printed = " ".join(part.text for part in parts)
    if _key(printed) == _key(text):
        spellings = [part.text for part in parts]
    else:
        spellings = _cut_like(text, printed, [len(part.text) + 1 for part in parts])
    for part, spelling in zip(parts, spellings, strict=True):
        if spelling:
            edges = part.word_edges if spelling.count(" ") == part.text.count(" ") else even_edges(spelling)
            yield replace(part, text=spelling, row=row, column=column, word_edges=edges)


def _cut_like(text: str, printed: str, lengths: list[int]) -> list[str]:
    """Cuts a text at the places that correspond to the ends of another reading's parts, of these lengths."""
    position = [len(text)] * (len(printed) + 2)
    for step in Levenshtein.opcodes(printed, text):
        for at in range(step.src_start, step.src_end):
            position[at] = min(step.dest_start + at - step.src_start, step.dest_end)
    cuts = [0, *(position[end] for end in accumulate(lengths))]
    return [text[start:end].strip() for start, end in pairwise(cuts)]
