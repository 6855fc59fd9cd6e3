"""Bytes to pages. PDFium is only ever called inside the supervised child."""
