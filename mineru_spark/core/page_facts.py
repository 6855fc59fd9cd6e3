"""What is learnt of a page without a model. Saved rows hold `PageFacts`, so a change to its fields outdates them."""

from dataclasses import dataclass, field

import numpy as np

from mineru_spark.core.boxes import Box
from mineru_spark.core.labels import Reason
from mineru_spark.core.options import MIN_CONFIDENCE
from mineru_spark.core.records import Block, Error, Field, TextSpan


@dataclass(frozen=True)
class SurveyDrawing:
    """How a page is drawn to be surveyed. `rough` is the cheaper drawing that is tried after a fault."""

    max_image_megapixels: int
    rough: bool = False


@dataclass(frozen=True)
class OcrSettings:
    """Which OCR engine reads a page, in which languages, and whether from the cheaper drawing."""

    engine: str
    languages: str
    rough: bool = False
    # A block whose chance of being right is lower is in doubt.
    min_confidence: float = MIN_CONFIDENCE


@dataclass
class Layer:
    """A page's words with their centres, for checking a model's reading. A garbled word's text is None."""

    centres: np.ndarray
    texts: list[str | None]
    # The same words with their boxes, line by line.
    spans: list[TextSpan]

    def text_in(self, box: Box) -> str | None:
        """Returns the text of the words in a box; None if there are none, or one is garbled."""
        x, y = self.centres.T
        inside = np.flatnonzero((box[0] <= x) & (x <= box[2]) & (box[1] <= y) & (y <= box[3]))
        texts = [self.texts[index] for index in inside.tolist()]
        if None in texts:
            return None
        return "".join(filter(None, texts)).strip().encode(errors="replace").decode() or None


@dataclass
class Survey:
    """The first look at a page: its size, its form fields, and whether its text layer can be trusted."""

    width: float
    height: float
    blank: bool = False
    # Why the text layer cannot give this page at all; None if it can.
    unsound: Reason | None = None
    thick_with_math: bool = False
    ink_share: float = 0.0
    fields: list[Field] = field(default_factory=list)


@dataclass
class Draft:
    """A block as the text layer or OCR gives it, with the reason to doubt it, if there is one."""

    block: Block
    doubt: Reason | None = None
    # It stands apart in a margin, so it is a running header or footer if other pages have it too.
    in_margin: bool = False
    # Its first line's size, which is needed if a bookmark makes it a heading.
    font_size: float | None = None


@dataclass
class PageFacts:
    """All that is known of a page before a model sees it. The router decides from this."""

    survey: Survey
    # The page could be drawn only in the cheaper way.
    rough: bool = False
    drafts: list[Draft] = field(default_factory=list)
    text_error: Error | None = None
    # Why OCR has read some of the drafts, or all.
    ocr_reasons: list[Reason] = field(default_factory=list)
    is_ocr_alone: bool = False
