"""The pieces of a page's text that may be labels and values, placed as if the page stood upright."""

import math
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from statistics import median

from mineru_spark.core.boxes import union
from mineru_spark.core.records import Block, TextSpan
from mineru_spark.core.text.span_parts import even_edges, part_and_place, quarter_turns

# In points: the distance to a rule that is not there.
NO_RULE = 999.0
_NO_RULES = (NO_RULE,) * 4
_RIGHT_TO_LEFT = re.compile("[\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufeff]")


@dataclass(slots=True, eq=False)
class Piece:
    """A span or a part of one. Its sides are in points, and its text reads from x0 to x1."""

    text: str
    x0: float
    y0: float
    x1: float
    y1: float
    # The distances to the nearest rules to its left, above it, to its right and below it.
    rules: Sequence[float]
    block: Block
    # The text with its box on the page and its style.
    span: TextSpan
    # Whether the page was mirrored, because it is read from the right.
    mirrored: bool = False
    # A colon followed it.
    has_colon: bool = False
    # It was cut from the piece before it, so that only a space lies between them.
    runs_on: bool = False
    # Where it stands in for a block with no spans: the box that is known.
    known_box: list[float] | None = None

    @property
    def size(self) -> float:
        return self.y1 - self.y0

    @property
    def box(self) -> list[float]:
        """Its box as shares of the page."""
        return self.known_box or self.span.bbox

    def part(self, start: int, end: int) -> "Piece":
        """The piece that `text[start:end]` makes."""
        span, low, high = part_and_place(self.span, start, end)
        before, after = (1 - high, low) if self.mirrored else (low, 1 - high)
        before, after = before * (self.x1 - self.x0), after * (self.x1 - self.x0)
        left, above, right, below = self.rules
        rules = left + before, above, right + after, below
        part = Piece(span.text, self.x0 + before, self.y0, self.x1 - after, self.y1, rules, self.block, span)
        part.has_colon, part.runs_on = self.has_colon and end >= len(self.text), self.runs_on or start > 0
        part.mirrored, part.known_box = self.mirrored, self.known_box
        return part

    def joined(self, other: "Piece") -> "Piece":
        """One piece of this and the next on its line. The places of its words are only estimated."""
        text = f"{self.text} {other.text}"
        span = replace(self.span, text=text, bbox=union([self.span.bbox, other.span.bbox]))
        span.word_edges, span.weight_changes_at = even_edges(text), None
        rules, box = (*self.rules[:2], *other.rules[2:]), self.known_box and union([self.box, other.box])
        return replace(self, text=text, x1=other.x1, rules=rules, span=span, has_colon=other.has_colon, known_box=box)


def placed_pieces(spans: Iterable[tuple[Block, TextSpan]], page_size: tuple[float, float]) -> Iterator[list[Piece]]:
    """A piece for each span, in a list for each direction of text. Slanted text is left out."""
    by_turns = defaultdict(list)
    for block, span in spans:
        if span.angle is not None:
            by_turns[quarter_turns(span)].append((block, span))
    for turns, alike in by_turns.items():
        angle = math.radians(median(span.angle or 0 for _, span in alike))
        text = "".join([span.text for _, span in alike])
        mirrored = len(_RIGHT_TO_LEFT.findall(text)) > len(text) / 4
        pieces = [_piece(block, span, page_size) for block, span in alike]
        for piece in pieces if angle else ():
            _set_upright(piece, angle, turns)
        for piece in pieces if mirrored else ():
            left, above, right, below = piece.rules
            piece.x0, piece.x1, piece.rules, piece.mirrored = -piece.x1, -piece.x0, (right, above, left, below), True
        yield pieces


def _piece(block: Block, span: TextSpan, page_size: tuple[float, float]) -> Piece:
    (x0, y0, x1, y1), (width, height) = span.bbox, page_size
    rules = [NO_RULE if each is None else each for each in span.rule_distances] if span.rule_distances else _NO_RULES
    return Piece(span.text, x0 * width, y0 * height, x1 * width, y1 * height, rules, block, span)


def _set_upright(piece: Piece, angle: float, turns: int) -> None:
    """Turns a piece back by the angle of its text, in radians. Its box had to hold the tilted line, so it shrinks."""
    x, y, cos, sin = (piece.x0 + piece.x1) / 2, (piece.y0 + piece.y1) / 2, math.cos(angle), math.sin(angle)
    x, y = x * cos + y * sin, y * cos - x * sin
    length, height = (piece.size, piece.x1 - piece.x0) if turns % 2 else (piece.x1 - piece.x0, piece.size)
    height = max(1.0, height - length * abs(math.tan(angle - turns * math.pi / 2)))
    piece.x0, piece.y0, piece.x1, piece.y1 = x - length / 2, y - height / 2, x + length / 2, y + height / 2
