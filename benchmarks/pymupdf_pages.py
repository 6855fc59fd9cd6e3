"""Reads PDFs with PyMuPDF4LLM, without OCR: `python pymupdf_pages.py RESULT.json PDF...`.

PyMuPDF4LLM is AGPL, so this script runs in an environment of its own, and nothing imports it.
"""

import json
import os
import sys
from pathlib import Path


def main() -> None:
    # Its layout model runs on onnxruntime, which otherwise reports usage.
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"
    import pymupdf4llm

    result, *pdfs = sys.argv[1:]
    pages = [[page["text"] for page in pymupdf4llm.to_markdown(pdf, use_ocr=False, page_chunks=True)] for pdf in pdfs]
    Path(result).write_text(json.dumps(pages))


if __name__ == "__main__":
    main()
