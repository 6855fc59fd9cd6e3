"""Reads words from a page's pixels by OCR. These modules need the extra `ocr`."""
