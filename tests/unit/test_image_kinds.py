"""WebP, BMP and GIF files."""

import io

import pypdfium2 as pdfium
import pytest
from PIL import Image

from mineru_spark.core.errors import InputError
from mineru_spark.formats import image
from mineru_spark.formats.reader import FileLimits
from tests.support.containers import opened, refusal


def saved(kind, *greys, size=(300, 200)):
    first, *others = (Image.new("RGB", size, (grey,) * 3) for grey in greys)
    first.save(file := io.BytesIO(), kind, save_all=bool(others), append_images=others)
    return file.getvalue()


@pytest.mark.parametrize(
    ("kind", "greys"), [("webp", [90]), ("bmp", [90]), ("gif", [90]), ("gif", [40, 200]), ("webp", [40, 200])]
)
def test_an_image_has_a_page_for_each_frame(kind, greys):
    found = opened(saved(kind, *greys), "ATT00001.bin")
    drawn = [page.render().to_pil().getpixel((9, 9))[0] for page in pdfium.PdfDocument(found.windows[0].pdf)]
    assert (found.source.file_type, drawn) == (kind, pytest.approx(greys, abs=4))


@pytest.mark.parametrize("kind", ["webp", "bmp", "gif"])
def test_an_image_that_is_cut_off_is_corrupt(kind):
    content = saved(kind, 90)
    assert refusal(content[: len(content) * 2 // 3]).code == "corrupt"


def test_the_frames_share_the_limit_of_pixels():
    with pytest.raises(InputError, match="3 frames"):
        image.as_pdf(saved("gif", 0, 90, 200, size=(700, 700)), FileLimits(10, 1), with_frames=True)


@pytest.mark.parametrize("text", ["BMW invoices for March and April", "GIF89a is a format."])
def test_a_text_that_starts_like_an_image_is_a_text(text):
    assert opened(text.encode(), "a.txt").source.file_type == "txt"
