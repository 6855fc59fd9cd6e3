import io

import pytest
from PIL import Image
from pypdf.generic import ArrayObject, BooleanObject, DictionaryObject, NameObject
from reportlab.lib.pdfencrypt import StandardEncryption
from reportlab.lib.utils import ImageReader

from mineru_spark import Options
from mineru_spark.worker.file_steps import split_file
from tests.support.pdfs import PROSE, changed, drawn, marked_markdown, marked_pdf, picture_of, text_pdf, write_lines
from tests.support.running import parse_file, parse_files


@pytest.mark.parametrize(
    ("content", "options", "code"),
    [
        (b"", {}, "empty"),
        (b"<!DOCTYPE html><title>404</title>", {}, "not_pdf"),
        (b"%PDF-1.7\nnothing more", {}, "corrupt"),
        (text_pdf(encrypt="secret"), {}, "encrypted"),
        (text_pdf(encrypt="secret"), {"password": "wrong"}, "encrypted"),
        (marked_pdf(1, 3), {"max_document_pages": 2}, "too_large"),
        (b"%PDF-" + bytes(2 << 20), {"max_file_mb": 1}, "too_large"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_file_is_a_failed_document(content, options, code):
    parsed = parse_file(content, mode="text", **options)
    assert (parsed.status, parsed.error.code, parsed.markdown) == ("failed", code, None)


@pytest.mark.parametrize(
    "content",
    [
        text_pdf(encrypt="secret"),
        text_pdf(encrypt=StandardEncryption("", "owner", canCopy=0)),
        b"Junk before the header\r\n" * 99 + text_pdf(),
        text_pdf().replace(b"startxref", b"startxerf"),
    ],
    ids=["password", "owner only", "junk", "damaged xref"],
)
def test_untidy_files_read_like_a_clean_one(content):
    assert parse_file(content, mode="text", password="secret").markdown == " ".join(PROSE)


@pytest.mark.parametrize(("kind", "pages"), [("png", 1), ("jpeg", 1), ("tiff", 2)])
def test_a_picture_is_a_document(model, kind, pages):
    buffer, picture = io.BytesIO(), picture_of(text_pdf())
    picture.save(buffer, kind, **({"save_all": True, "append_images": [picture]} if pages > 1 else {}))
    assert [page.route_reason for page in parse_file(buffer.getvalue(), **model).pages] == ["scan"] * pages


def test_pages_keep_their_place_across_windows_and_ranges(model):
    assert parse_file(marked_pdf(7, 30), **model).markdown == marked_markdown(7, 30)
    picked = parse_file(marked_pdf(7, 30), **model, page_range="12, 29-")
    assert picked.markdown == "Document 7 page 11.\n\nDocument 7 page 28.\n\nDocument 7 page 29."


def test_windows_widen_where_pages_share_their_resources():
    shared = ImageReader(Image.effect_noise((1300, 1300), 90))
    content = drawn(lambda canvas, _: canvas.drawImage(shared, 0, 0, 50, 50), pages=96)
    windows = split_file(content, None, Options()).windows
    assert sum(len(window.pdf) for window in windows) < 3 * len(content)
    assert [page for window in windows for page in window.pages] == list(range(96))


def test_a_turned_or_cropped_page_reads_like_a_plain_one():
    def sideways(canvas, _):
        canvas.transform(0, 1, -1, 0, 842, 0)
        write_lines(canvas)

    def with_margin_notes(canvas, _):
        write_lines(canvas)
        canvas.drawString(72, 20, "Printer's notes, outside the crop box")

    turned = changed(drawn(sideways, size=(842, 595)), lambda writer: writer.pages[0].rotate(90))
    cropped = drawn(with_margin_notes, cropBox=(40, 300, 595, 800))
    plain, turned, cropped = parse_files(text_pdf(), turned, cropped, mode="text")
    assert plain.markdown == turned.markdown == cropped.markdown == " ".join(PROSE)
    assert turned.blocks[0].bbox == pytest.approx(plain.blocks[0].bbox, abs=0.01)
    assert (cropped.pages[0].width, cropped.pages[0].height) == (555, 500)


def test_an_xfa_only_form_says_so():
    def make_dynamic(writer):
        form = DictionaryObject({NameObject("/XFA"): ArrayObject(), NameObject("/Fields"): ArrayObject()})
        writer.root_object.update({NameObject("/AcroForm"): form, NameObject("/NeedsRendering"): BooleanObject(True)})

    assert parse_file(changed(text_pdf(["Please wait..."]), make_dynamic), mode="text").error.code == "xfa_form"
