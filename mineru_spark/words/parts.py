"""The records that describe a page before layout: its words, rules and drawings.

Coordinates are in points from the top left. Each word's are given in its frame, which is the page rotated until that
word reads from left to right. `turns` names a frame by the text's quarter turns clockwise. An em is the font size.
"""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple, Self

Rect = tuple[float, float, float, float]
# A word's box in ems above and below its baseline, whatever its font claims.
ASCENT, DESCENT = 0.76, 0.2
TICKED, UNTICKED = "[x]", "[ ]"
# The `order` of a word that no text object draws, such as one from OCR or a form field.
NOT_DRAWN = -1


def rect_in_frame(rect: Any, turns: int, page_size: tuple[float, float]) -> Rect:
    """Converts a rectangle on the page to the frame of text that is turned clockwise by `turns` quarters.

    With negative `turns`, and the frame's size as `page_size`, it converts back.
    """
    (x0, y0, x1, y1), (width, height) = rect, page_size
    for _ in range(turns % 4):
        x0, y0, x1, y1, width, height = y0, width - x1, y1, width - x0, height, width
    return x0, y0, x1, y1


def frame_size(turns: int, page_size: tuple[float, float]) -> tuple[float, float]:
    """The page's width and height in the frame of text that is turned by `turns` quarters."""
    return (page_size[1], page_size[0]) if turns % 2 else page_size


def bounding_rect(parts: Iterable[Any]) -> Rect:
    """The smallest rectangle that holds all the parts, each of which has x0, y0, x1 and y1."""
    x0, y0, x1, y1 = zip(*((each.x0, each.y0, each.x1, each.y1) for each in parts), strict=True)
    return min(x0), min(y0), max(x1), max(y1)


@dataclass(eq=False)
class Tag:
    """A paragraph as the file's own structure tags declare it. All its words share one Tag."""

    heading_level: int | None = None
    list_depth: int | None = None


@dataclass(slots=True, eq=False)
class Word:
    """A run of letters in one style, with its box.

    Where the style changes within a printed word, another Word begins, which is not `spaced`.
    """

    text: str
    x0: float
    y0: float
    x1: float
    y1: float
    # The baseline's y, and the font size.
    base: float
    size: float
    # Its position among the words in the order drawn.
    order: int = NOT_DRAWN
    # Whether a space comes before it.
    spaced: bool = True
    # The direction of its text, in quarter turns clockwise.
    turns: int = 0
    # The address of the text object that draws it.
    owner: int = 0
    # Its font's name, which is empty where OCR read it.
    font: str = ""
    bold: bool = False
    italic: bool = False
    monospace: bool = False
    math: bool = False
    struck: bool = False
    link: str | None = None
    right_to_left: bool = False
    # It is set at an angle that is no quarter turn, as a chart's label may be.
    slanted: bool = False
    # Garbled: its font maps glyphs to the wrong characters. Unreadable: one of its glyphs maps to none.
    garbled: bool = False
    unreadable: bool = False
    # It was typed into a form. Its field's name is kept where the field has no printed label.
    is_value: bool = False
    field_name: str | None = None
    tag: Tag | None = None
    # The extra spacing between its letters, in points. A space after it is wider by twice this.
    tracking: float = 0.0
    # It begins a line or a separately placed piece of text, such as a cell's. False where the file does not show that.
    begins_text: bool = False
    # Where OCR read it: the chance that it is right, and the engine's own confidence in each of its letters.
    confidence: float | None = None
    letter_scores: tuple[float, ...] = ()

    @classmethod
    def in_box(cls, text: str, rect: Rect, em: float) -> Self:
        """Makes a word for text whose box is known but whose letters' positions are not, such as a form's value."""
        size = min(em, max(1.0, rect[3] - rect[1]))
        base = min((rect[1] + rect[3]) / 2, rect[1] + 1.2 * size) + 0.3 * size
        end = min(rect[2], rect[0] + 0.5 * size * len(text))
        return cls(text, rect[0], base - ASCENT * size, end, base + DESCENT * size, base, size)

    def neighbour(self, text: str, x0: float, x1: float) -> "Word":
        """Makes a new word from x0 to x1, with this word's baseline, size and direction."""
        return Word(text, min(x0, x1), self.y0, x1, self.y1, self.base, self.size, turns=self.turns)

    def lies_in(self, rect: Rect) -> bool:
        """Whether the word's centre is inside the rectangle."""
        return 2 * rect[0] <= self.x0 + self.x1 <= 2 * rect[2] and 2 * rect[1] <= self.y0 + self.y1 <= 2 * rect[3]


class Rule(NamedTuple):
    """A horizontal or vertical line. A horizontal one lies at y = `at`, and runs from x = `start` to `end`."""

    at: float
    start: float
    end: float
    # True for a drawn line, False for the edge of a shaded area.
    drawn: bool


@dataclass(eq=False)
class Drawing:
    """A connected area of ink that is not text. `curves` is the length in points of its edges that are not rules."""

    rect: Rect
    curves: float

    @property
    def width(self) -> float:
        return self.rect[2] - self.rect[0]

    @property
    def height(self) -> float:
        return self.rect[3] - self.rect[1]


@dataclass
class Graphics:
    """Everything on a page that is not text: rules, drawings and the boxes of embedded pictures."""

    horizontal_rules: list[Rule] = field(default_factory=list)
    vertical_rules: list[Rule] = field(default_factory=list)
    drawings: list[Drawing] = field(default_factory=list)
    pictures: list[Rect] = field(default_factory=list)

    def in_frame(self, turns: int, page_size: tuple[float, float]) -> "Graphics":
        """The same graphics in the frame of text that is turned clockwise by `turns` quarters."""
        if not turns:
            return self
        width = page_size[0]
        once = Graphics(
            horizontal_rules=sorted(
                Rule(width - rule.at, rule.start, rule.end, rule.drawn) for rule in self.vertical_rules
            ),
            vertical_rules=[
                Rule(rule.at, width - rule.end, width - rule.start, rule.drawn) for rule in self.horizontal_rules
            ],
            drawings=[replace(each, rect=rect_in_frame(each.rect, 1, page_size)) for each in self.drawings],
            pictures=[rect_in_frame(each, 1, page_size) for each in self.pictures],
        )
        return once.in_frame(turns - 1, frame_size(1, page_size))


@dataclass
class PageContent:
    """A page's size, words and graphics, which is all that layout reads. `em` is its body text's font size."""

    size: tuple[float, float]
    words: list[Word]
    graphics: Graphics
    em: float
