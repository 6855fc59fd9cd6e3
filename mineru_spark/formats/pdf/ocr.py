"""Classic OCR: from pixels to the words and rules that pdf/layout reads.

These are what a worker calls in the child. The rest needs the extra `ocr`, and is imported only there.
"""

from mineru_spark.core.boxes import Box
from mineru_spark.core.page_facts import Draft, Layer, OcrSettings


def read(pdf: bytes, index: int, settings: OcrSettings, box: Box | None = None) -> list[Draft]:
    from mineru_spark.formats.pdf import ocr_reading

    return ocr_reading.read(pdf, index, settings, box)


def read_labels(pdf: bytes, index: int, settings: OcrSettings, box: Box) -> list[Draft]:
    from mineru_spark.formats.pdf import ocr_reading

    return ocr_reading.read_labels(pdf, index, settings, box)


def layer(pdf: bytes, index: int, settings: OcrSettings) -> Layer:
    from mineru_spark.formats.pdf import ocr_reading

    return ocr_reading.layer(pdf, index, settings)
