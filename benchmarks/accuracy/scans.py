"""Born-digital files made into scans, so that their true text is known; and what OCR makes of them."""

import io
import os
import random
import subprocess
from functools import cache
from pathlib import Path

import numpy as np
import pypdfium2 as pdfium
from PIL import Image
from rapidocr import RapidOCR

from benchmarks.accuracy.document_set import Scores
from benchmarks.accuracy.measuring import Result, result_of
from benchmarks.accuracy.readings import Reading
from benchmarks.accuracy.sets import SETS
from mineru_spark import parse_file

DPI, SKEW_DEGREES, GRAIN, JPEG_QUALITY = 200, 1.0, 4, 60
# Those that are scanned unless others are named. OCR is too slow for all.
USUAL_SETS = ("dpbench", "icdar2013", "olmocr", "readoc", "reported", "generated")


def scanned(pdf: bytes, seed: str = "") -> bytes:
    """Each page leans by a degree, one way or the other."""
    chance, pages, file = random.Random(seed), [], io.BytesIO()
    for page in pdfium.PdfDocument(pdf):
        drawn = page.render(scale=DPI / 72).to_pil().convert("L")
        skewed = drawn.rotate(chance.choice((-1, 1)) * SKEW_DEGREES, Image.Resampling.BICUBIC, fillcolor=255)
        grain = np.random.default_rng(chance.randrange(2**32)).normal(0, GRAIN, skewed.size[::-1])
        pages.append(Image.fromarray((np.asarray(skewed) * 0.96 + grain).clip(0, 255).astype(np.uint8)))
    pages[0].save(file, "pdf", resolution=DPI, quality=JPEG_QUALITY, save_all=True, append_images=pages[1:])
    return file.getvalue()


def our_result(name: str, folder: Path, engine: str, pdf: Path) -> Result:
    document = parse_file(scanned(pdf.read_bytes(), pdf.name), pipeline="ocr", ocr_engine=engine)
    return result_of(SETS[name], folder, pdf, document)


def plain_scores(name: str, folder: Path, engine: str, pdf: Path) -> Scores:
    pages = pdfium.PdfDocument(scanned(pdf.read_bytes(), pdf.name))
    text = "\n\n".join(PLAIN_ENGINES[engine](page.render(scale=DPI / 72).to_pil()) for page in pages)
    return SETS[name].score(folder, pdf, Reading(text, []))


@cache
def _rapidocr() -> RapidOCR:
    quick = {"EngineConfig.onnxruntime.intra_op_num_threads": 1, "EngineConfig.onnxruntime.enable_cpu_mem_arena": True}
    return RapidOCR(params={"Global.log_level": "error", "Global.max_side_len": 1600, "Rec.rec_batch_num": 1, **quick})


def _by_rapidocr(page: Image.Image) -> str:
    return "\n".join(_rapidocr()(page).txts or ())


def _by_tesseract(page: Image.Image) -> str:
    page.convert("L").save(file := io.BytesIO(), "ppm")
    command, one_thread = ["tesseract", "-", "-", "--dpi", str(DPI)], os.environ | {"OMP_THREAD_LIMIT": "1"}
    return subprocess.run(
        command, input=file.getvalue(), capture_output=True, env=one_thread, check=True
    ).stdout.decode()


PLAIN_ENGINES = {"RapidOCR": _by_rapidocr, "Tesseract": _by_tesseract}
