"""From a page's pixels to its words. These modules need the extra `ocr`."""
