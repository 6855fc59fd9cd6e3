"""The OCR engine Tesseract, run as a program where it is installed."""

import csv
import io
import os
import subprocess
from functools import cache
from itertools import groupby
from operator import itemgetter

import numpy as np
from PIL import Image

from mineru_spark.core.errors import Code, EngineError, InputError
from mineru_spark.words.ink import scan_angle
from mineru_spark.words.ocr.results import OcrLine, Token


@cache
def check_languages(languages: str) -> None:
    """Raises EngineError if Tesseract or a language is missing. Tesseract itself ignores a missing language."""
    try:
        installed = _tesseract("--list-langs").stdout.decode().splitlines()[1:]
    except FileNotFoundError:
        raise EngineError("ocr_engine 'tesseract' needs that program: sudo apt-get install tesseract-ocr") from None
    if missing := [each for each in languages.split("+") if each not in installed]:
        raise EngineError(f"Tesseract lacks the languages {missing}, and has {installed}. Install tesseract-ocr-NAME.")


def read_lines(grey: np.ndarray, languages: str) -> list[OcrLine]:
    """Turns a grey image upright, and returns the lines that Tesseract reads in it."""
    turns, file = scan_angle(Image.fromarray(grey)) // 90, io.BytesIO()
    Image.fromarray(np.rot90(grey, turns)).save(file, "ppm")
    # Its own analysis of the layout drops the cells of tables. In mode 11 it only looks for text.
    done = _tesseract("-", "-", "-l", languages, "--psm", "11", "-c", "tessedit_create_tsv=1", given=file.getvalue())
    if done.returncode:
        raise InputError(Code.CRASHED, f"Tesseract ended with status {done.returncode}.")
    rows = csv.DictReader(io.StringIO(done.stdout.decode()), delimiter="\t", quoting=csv.QUOTE_NONE)
    words = (row for row in rows if row["text"].strip())
    return [_line(list(line), turns) for _, line in groupby(words, itemgetter("block_num", "par_num", "line_num"))]


def _line(rows: list[dict[str, str]], turns: int) -> OcrLine:
    """Makes a line from the rows of Tesseract's TSV output that hold its words."""
    left, top, width, height = (
        np.array([int(row[name]) for row in rows]) for name in ("left", "top", "width", "height")
    )
    tokens = [
        Token(row["text"].strip(), x + min(3, w // 2), x + w - min(3, w // 2), float(row["conf"]) / 100)
        for row, x, w in zip(rows, left.tolist(), width.tolist(), strict=True)
    ]
    x0, y0, x1, y1 = map(int, (left.min() - 3, top.min() - 3, (left + width).max() + 3, (top + height).max() + 3))
    return OcrLine((max(0, x0), max(0, y0), x1, y1), turns, tokens)


def _tesseract(*arguments: str, given: bytes = b"") -> subprocess.CompletedProcess[bytes]:
    """Runs Tesseract on one thread, with `given` as its standard input."""
    one_thread = os.environ | {"OMP_THREAD_LIMIT": "1"}
    return subprocess.run(["tesseract", *arguments], input=given, capture_output=True, env=one_thread, check=False)
