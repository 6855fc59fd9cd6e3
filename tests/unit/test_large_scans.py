"""Image files are measured by their headers, against our limits and not Pillow's."""

import io

import pytest
from PIL import Image, ImageFile

from mineru_spark import Options
from mineru_spark.core.errors import InputError
from mineru_spark.formats.image import as_pdf
from mineru_spark.formats.pdf import render
from mineru_spark.formats.reader import FileLimits
from mineru_spark.worker.child_calls import in_child
from mineru_spark.worker.file_steps import split_file
from tests.support.running import parse_file


def encoded(picture, kind, **settings):
    buffer = io.BytesIO()
    picture.save(buffer, kind, **settings)
    return buffer.getvalue()


def tiff_of(*edges):
    first, *others = (Image.new("1", (edge, edge)) for edge in edges)
    return encoded(first, "tiff", save_all=True, append_images=others)


def test_196_megapixels_are_read_unless_the_limit_is_lower(model):
    picture = Image.new("1", (14_000, 14_000), 1)
    picture.paste(0, (2000, 2000, 9000, 9000))
    png = encoded(picture, "png")
    assert [(page.status, page.route_reason) for page in parse_file(png, **model).pages] == [("ok", "scan")]
    error = split_file(png, None, Options(max_image_megapixels=195)).source.error
    assert error.code == "too_large" and "max_image_megapixels is 195" in error.message


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (tiff_of(8, 8, 8), "3 pages; max_document_pages is 2"),
        (tiff_of(8, 1001), "max_image_megapixels is 1"),
        (encoded(Image.new("1", (1001, 1001)), "png"), "max_image_megapixels is 1"),
        (encoded(Image.new("1", (70_000, 1)), "png"), "an edge may have"),
    ],
    ids=["pages", "a later page", "png", "edge"],
)
def test_nothing_is_decoded_for_a_refused_image(monkeypatch, content, message):
    monkeypatch.setattr(ImageFile.ImageFile, "load", lambda _: pytest.fail("It was decoded."))
    pillows_limit = Image.MAX_IMAGE_PIXELS
    with pytest.raises(InputError, match=message):
        as_pdf(content, FileLimits(max_pages=2, max_megapixels=1))
    assert pillows_limit == Image.MAX_IMAGE_PIXELS


@pytest.mark.parametrize(
    ("mode", "colour", "kind", "grey"),
    [
        ("RGBA", (0, 0, 0, 0), "png", 255),
        ("LA", (0, 0), "png", 255),
        ("I;16", 0x8080, "png", 128),
        ("I;16", 0x8080, "tiff", 128),
        ("CMYK", (0, 0, 0, 255), "jpeg", 0),
        ("RGB", (90, 90, 90), "tiff", 90),
    ],
)
def test_a_scan_is_set_upright_on_white(mode, colour, kind, grey):
    turned = Image.Exif()
    turned[0x0112] = 6
    pdf = as_pdf(encoded(Image.new(mode, (400, 200), colour), kind, exif=turned), FileLimits(1, 1))
    drawn = in_child(Options(), render.draw)(pdf, 0, 200)
    assert drawn.height > drawn.width and drawn.getpixel((50, 50))[0] == pytest.approx(grey, abs=3)
