"""liteparse, whose scores and times stand beside ours."""

from liteparse import LiteParse


def liteparse(output_format: str = "markdown") -> LiteParse:
    # With OCR it would fetch language data, and its placeholders for pictures would cost it points.
    return LiteParse(ocr_enabled=False, output_format=output_format, image_mode="off", quiet=True, num_workers=1)
