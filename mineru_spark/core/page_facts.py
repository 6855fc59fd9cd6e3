"""What is learnt of a page without a model."""

from dataclasses import dataclass, field

import numpy as np

from mineru_spark.core.boxes import Box
from mineru_spark.core.labels import Reason
from mineru_spark.core.records import Block


@dataclass(frozen=True)
class SurveyDrawing:
    """How a page is drawn to be surveyed."""

    max_image_megapixels: int
    # Set where the model is sure to be shown the page.
    model_dpi: float | None = None
    rough: bool = False


@dataclass
class Layer:
    """Each glyph's centre and text. A garbled glyph has no text."""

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
class Field:
    label: str
    value: str
    bbox: list[float]
    ticked: bool = False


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
class Region:
    """A block that the text layer cannot give, and why."""

    block_index: int
    reason: Reason


@dataclass
class TextPage:
    blocks: list[Block]
    regions: list[Region]
