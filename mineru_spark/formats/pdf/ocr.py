"""The OCR functions that a worker has the child process call.

Each passes on to `ocr_reading`, which needs the extra `ocr` and so is imported only in the child.
"""

from mineru_spark.core.boxes import Box
from mineru_spark.core.page_facts import Draft, Layer, OcrSettings


def read(pdf: bytes, index: int, settings: OcrSettings, box: Box | None = None) -> list[Draft]:
    """Returns the blocks that OCR finds on a page, or within `box`."""
    from mineru_spark.formats.pdf import ocr_reading

    return ocr_reading.read(pdf, index, settings, box)


def read_labels(pdf: bytes, index: int, settings: OcrSettings, box: Box) -> list[Draft]:
    """Returns the figure in `box` as one block, with its labels as content."""
    from mineru_spark.formats.pdf import ocr_reading

    return ocr_reading.read_labels(pdf, index, settings, box)


def layer(pdf: bytes, index: int, settings: OcrSettings) -> Layer:
    """Returns the words that OCR finds on a page, for checking a model's reading."""
    from mineru_spark.formats.pdf import ocr_reading

    return ocr_reading.layer(pdf, index, settings)
