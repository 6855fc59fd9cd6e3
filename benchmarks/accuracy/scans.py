"""Born-digital files made into scans, so that their true text is known."""

import io
import random
from pathlib import Path

import numpy as np
import pypdfium2 as pdfium
from PIL import Image

DPI, SKEW_DEGREES, GRAIN, JPEG_QUALITY = 200, 1.0, 4, 60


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


def write_scans(pdfs: list[Path], folder: Path) -> list[Path]:
    folder.mkdir(parents=True, exist_ok=True)
    for pdf in pdfs:
        (folder / pdf.name).write_bytes(scanned(pdf.read_bytes(), pdf.name))
    return [folder / pdf.name for pdf in pdfs]
