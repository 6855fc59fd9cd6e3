"""What an OCR engine gives. Places are in pixels, in the frame in which the line is upright."""

from dataclasses import dataclass, field


@dataclass
class Token:
    """A word. `left` and `right` lie somewhere within its first and last letter, or at its edges."""

    text: str
    left: float
    right: float
    # From 0 to 1.
    confidence: float
    # The middle of each letter, where the engine tells.
    middles: list[float] = field(default_factory=list)


@dataclass
class OcrLine:
    """With no tokens, it is writing that the engine found and could not read."""

    box: tuple[int, int, int, int]
    # Quarter turns clockwise.
    turns: int
    tokens: list[Token]
