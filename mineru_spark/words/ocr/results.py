"""The records that an OCR engine returns. Coordinates are in pixels, on the page turned so that the line is upright."""

from dataclasses import dataclass, field


@dataclass
class Token:
    """A recognized word. `left` and `right` lie somewhere within its first and last letter, or at its edges."""

    text: str
    left: float
    right: float
    # From 0 to 1.
    confidence: float
    # The middle of each letter, where the engine tells.
    middles: list[float] = field(default_factory=list)
    # Its confidence in each letter, likewise.
    scores: list[float] = field(default_factory=list)

    def split(self, at: int) -> tuple["Token", "Token"]:
        """The letters before this index, and the rest. It needs `middles`."""
        middles, scores = self.middles, self.scores
        return (
            Token(self.text[:at], self.left, middles[at - 1], self.confidence, middles[:at], scores[:at]),
            Token(self.text[at:], middles[at], self.right, self.confidence, middles[at:], scores[at:]),
        )


@dataclass
class OcrLine:
    """A line of text that the engine detected. It has no tokens if the engine could not read it."""

    box: tuple[int, int, int, int]
    # Quarter turns clockwise.
    turns: int
    tokens: list[Token]
