"""What is learnt of a page without a model."""

from dataclasses import dataclass, field

import numpy as np

from mineru_spark.core.boxes import Box
from mineru_spark.core.labels import Reason
from mineru_spark.core.records import Block, Error, Field


@dataclass(frozen=True)
class SurveyDrawing:
    """How a page is drawn to be surveyed."""

    max_image_megapixels: int
    rough: bool = False


@dataclass(frozen=True)
class OcrSettings:
    engine: str
    languages: str
    rough: bool = False


@dataclass
class Layer:
    """Each word's centre and text. A garbled word has no text."""

    centres: np.ndarray
    texts: list[str | None]

    def text_in(self, box: Box) -> str | None:
        """None where the layer has nothing, or anything garbled."""
        x, y = self.centres.T
        inside = np.flatnonzero((box[0] <= x) & (x <= box[2]) & (box[1] <= y) & (y <= box[3]))
        texts = [self.texts[index] for index in inside.tolist()]
        if None in texts:
            return None
        return "".join(filter(None, texts)).strip().encode(errors="replace").decode() or None


@dataclass
class Survey:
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
    """A block as the text layer gives it, and why that cannot be vouched for, if so."""

    block: Block
    doubt: Reason | None = None
    # It stands apart in a margin, so it is a running header or footer if other pages have it too.
    in_margin: bool = False
    # In case a bookmark makes it a heading.
    font_size: float | None = None
    fields: list[Field] = field(default_factory=list)


@dataclass
class PageFacts:
    survey: Survey
    # PDFium managed only its cheaper try.
    rough: bool = False
    drafts: list[Draft] = field(default_factory=list)
    text_error: Error | None = None
    # Why OCR has read some of the drafts, or all.
    ocr_reasons: list[Reason] = field(default_factory=list)
    is_ocr_alone: bool = False
