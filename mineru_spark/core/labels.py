"""The fixed values of columns such as `status`, `route` and `source`. Each is stored as its lower-case name."""

from collections.abc import Iterable
from enum import StrEnum, auto


class Status(StrEnum):
    """How well a page or a document was read."""

    OK = auto()
    BLANK = auto()
    PARTIAL = auto()
    FAILED = auto()
    # Of a document whose newer file failed. Its rows are those of the last good one.
    STALE = auto()


class RunStatus(StrEnum):
    """How a run ended."""

    DONE = auto()
    BUDGET_REACHED = auto()
    FAILED = auto()


class BlockSource(StrEnum):
    """Where a block's text came from: the text layer, a vision-language model, or OCR."""

    TEXT = auto()
    VLM = auto()
    OCR = auto()
    NONE = auto()


class FieldKind(StrEnum):
    """The kind of a form's field. `PRINTED` is a label and a value that are only text on the page."""

    TEXT = auto()
    CHOICE = auto()
    CHECKBOX = auto()
    RADIO = auto()
    PRINTED = auto()


class Route(StrEnum):
    """What read a page. `HYBRID` is the text layer, with some regions read by the model."""

    TEXT = auto()
    HYBRID = auto()
    VLM = auto()
    OCR = auto()
    NONE = auto()

    @property
    def uses_model(self) -> bool:
        return self in (Route.HYBRID, Route.VLM)


class Reason(StrEnum):
    """Why a page took its route. docs/routes.md explains each."""

    SOUND_TEXT_LAYER = auto()
    BLANK = auto()
    UNREADABLE = auto()
    MODE_VLM = auto()
    SCAN = auto()
    TEXT_AS_CURVES = auto()
    OCR_LAYER = auto()
    BROKEN_ENCODING = auto()
    INLINE_MATH = auto()
    TEXT_LAYER_FAILED = auto()
    DISPLAY_EQUATION = auto()
    DOUBTFUL_TABLE = auto()
    DOUBTFUL_ORDER = auto()
    PICTURE_OF_TEXT = auto()
    LABELLED_PICTURE = auto()
    LOW_CONFIDENCE = auto()
    OFFICE = auto()  # see FormatReason; it stays here because saved text layers are versioned by these members
    MINERU4 = auto()
    MODEL_LOOPED = auto()
    DRAWN_ROUGHLY = auto()
    CPU_FALLBACK = auto()


class FormatReason(StrEnum):
    """The reason of a page whose file states its blocks outright. Such a page has no boxes and cannot be drawn.

    These are kept apart from `Reason`, where a new member would outdate the text layers that users have saved.
    """

    OFFICE = auto()
    TEXT_FILE = auto()
    MAIL = auto()
    XML = auto()


def route_reason_of(reasons: Iterable[Reason]) -> str:
    """The value of the column `route_reason`: each reason once, separated by commas."""
    return ",".join(dict.fromkeys(reasons))
