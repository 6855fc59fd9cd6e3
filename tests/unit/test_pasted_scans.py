"""A scan that was pasted into an Office file or a mail takes the route of any scan."""

from PIL import Image

from tests.support.containers import mail
from tests.support.office import word_file
from tests.support.pdfs import PROSE, picture_of, text_pdf
from tests.support.running import parse_file
from tests.support.server import Status, doctags

SCAN = picture_of(text_pdf(PROSE * 2)).crop((0, 200, 1240, 600))
LETTER = word_file("See below.", picture=SCAN)


def test_with_no_model_it_is_flagged():
    parsed = parse_file(LETTER, mode="text")
    assert (parsed.status, parsed.error.code) == ("partial", "unread_picture")


def test_the_model_is_shown_the_scan_and_nothing_else(server, model):
    server.answer = lambda request: doctags("Seven crates.")
    parsed = parse_file(LETTER, **model | {"mode": "auto"})
    assert (parsed.status, parsed.markdown, len(server.requests)) == ("ok", "See below.\n\nSeven crates.", 1)
    assert (parsed.pages[0].route, parsed.pages[0].route_reason) == ("vlm", "office,scan")


def test_a_scan_that_the_model_fails_on_is_flagged(server, model):
    server.answer = lambda request: Status(400) if request.image.width > 500 else doctags("Well.")
    parsed = parse_file(LETTER, **model | {"mode": "auto"})
    assert (parsed.status, parsed.markdown) == ("partial", "See below.")


def test_a_logo_is_not_shown_to_the_model(server, model):
    parsed = parse_file(word_file("Yours.", picture=Image.new("RGB", (200, 80), "navy")), **model | {"mode": "auto"})
    assert (parsed.status, server.requests) == ("ok", [])


def test_ocr_reads_it_once_from_a_word_file_that_was_mailed_twice():
    parsed = parse_file(mail(files={"a.docx": LETTER, "copy.docx": LETTER}), pipeline="ocr")
    assert parsed.markdown.count("See below.") == 1
    assert parsed.markdown.count(PROSE[0]) == 2
