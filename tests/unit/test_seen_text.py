"""Text that nobody sees is not text, and text that everybody sees is."""

import re

import pytest
from PIL import Image
from reportlab.lib.utils import ImageReader

from tests.support.kinds import BODY, TICKED, UNTICKED, annotated, pdf_object, put, read, text_of, under_body
from tests.support.pdfs import changed

PLAIN = " ".join(BODY)
SECRET = "Pay the grower 7,315 crowns."


def in_layer(state):
    def draw(canvas):
        canvas._code.append("/OC /Notes BDC")
        put(canvas, 72, 640, SECRET)
        canvas._code.append("EMC")

    def change(writer):
        layer = writer._add_object(pdf_object({"Type": "/OCG", "Name": "Notes"}))
        writer.root_object.update(pdf_object({"OCProperties": {"OCGs": [layer], "D": {state: [layer]}}}))
        writer.pages[0]["/Resources"].update(pdf_object({"Properties": {"Notes": layer}}))

    return changed(under_body(draw), change)


def coloured(ink, ground=None):
    def draw(canvas):
        if ground:
            canvas.setFillColorRGB(*ground)
            canvas.rect(66, 632, 400, 24, fill=1, stroke=0)
        canvas.setFillColorRGB(*ink)
        put(canvas, 72, 640, SECRET)

    return under_body(draw)


def clipped_to(*rect):
    def draw(canvas):
        path = canvas.beginPath()
        path.rect(*rect)
        canvas.clipPath(path, stroke=0)
        put(canvas, 72, 640, SECRET)

    return under_body(draw)


HIDDEN = {
    "white": lambda: coloured((1, 1, 1)),
    "blue on blue": lambda: coloured((0, 0, 0.5), (0, 0, 0.5)),
    "transparent": lambda: under_body(lambda canvas: (canvas.setFillAlpha(0), put(canvas, 72, 640, SECRET))),
    "blacked out": lambda: under_body(lambda c: (put(c, 72, 640, SECRET), c.rect(70, 635, 200, 16, fill=1))),
    "layer off": lambda: in_layer("OFF"),
    "clipped": lambda: clipped_to(72, 300, 200, 40),
    "off the page": lambda: under_body(lambda canvas: put(canvas, 640, 640, SECRET)),
    "hidden annotation": lambda: annotated(under_body(id), "FreeText", [72, 630, 300, 650], SECRET, F=2),
}
SEEN = {
    "white on dark": lambda: coloured((1, 1, 1), (0.1, 0.1, 0.3)),
    "grey": lambda: coloured((0.7, 0.7, 0.7)),
    "on a highlight": lambda: coloured((0, 0, 0), (1, 1, 0)),
    "layer on": lambda: in_layer("ON"),
    "inside the clip": lambda: clipped_to(60, 620, 300, 40),
    "typed": lambda: annotated(under_body(id), "FreeText", [72, 630, 300, 650], SECRET, Contents=SECRET),
    "typed with no appearance": lambda: annotated(
        under_body(id), "FreeText", [72, 630, 300, 650], Contents=SECRET, DA="0 g /Helv 11 Tf"
    ),
    "stamp": lambda: annotated(under_body(id), "Stamp", [72, 630, 300, 650], SECRET, Contents="An unseen remark"),
}


@pytest.mark.parametrize("kind", HIDDEN)
def test_hidden_text_is_left_out(kind):
    assert text_of(read(HIDDEN[kind]())) == PLAIN


@pytest.mark.parametrize("kind", SEEN)
def test_seen_text_is_there_once(kind):
    document = read(SEEN[kind]())
    assert text_of(document) == f"{PLAIN} {SECRET}"
    assert SECRET in document.markdown


@pytest.mark.parametrize("cover", ["box", "image"])
@pytest.mark.parametrize("new", ["92.65", "31.75"])
def test_only_the_retyped_figure_is_read(cover, new):
    def draw(canvas):
        put(canvas, 72, 640, "A crate costs 31.40 crowns this year.", "Times-Roman", 13)
        x = 72 + canvas.stringWidth("A crate costs ", "Times-Roman", 13)
        if cover == "box":
            canvas.setFillGray(1)
            canvas.rect(x - 1, 636, 31, 16, fill=1, stroke=0)
        else:
            canvas.drawImage(ImageReader(Image.new("RGB", (31, 16), "white")), x - 1, 636, 31, 16)
        canvas.setFillGray(0)
        put(canvas, x, 640, new, "Times-Roman", 13)

    assert text_of(read(under_body(draw))) == f"{PLAIN} A crate costs {new} crowns this year."


@pytest.mark.parametrize("mark", ["cross", "hook", "dingbat", "field"])
def test_a_tick_belongs_to_its_label(mark):
    def draw(canvas):
        for number, label in enumerate(["Apples", "Pears", "Quinces"]):
            y, chosen = 640 - 22 * number, label == "Pears"
            put(canvas, 90, y, label)
            if mark == "field":
                canvas.acroForm.checkbox(name=f"box{number}", x=72, y=y - 1, size=11, checked=chosen)
                continue
            canvas.rect(72, y - 1, 10, 10)
            if chosen and mark == "cross":
                canvas.lines([(73, y, 81, y + 8), (73, y + 8, 81, y)])
            elif chosen and mark == "hook":
                canvas.lines([(73.5, y + 4, 76, y + 1), (76, y + 1, 81, y + 8)])
            elif chosen:
                put(canvas, 73, y + 1, "✔", "ZapfDingbats", 9)

    markdown = read(under_body(draw)).markdown.replace("\\", "")
    assert re.search(rf"(?s){UNTICKED} Apples.*{TICKED} Pears.*{UNTICKED} Quinces", markdown), markdown


@pytest.mark.parametrize("how", ["line", "thin box", "StrikeOut", "underline", "Underline", "Highlight"])
def test_only_struck_words_are_marked_as_struck(how):
    span = []

    def draw(canvas):
        start = put(canvas, 72, 640, "The lease ends after ")
        end = put(canvas, start, 640, "eleven years")
        put(canvas, end, 640, " nine years and is not renewed.")
        span.extend([start, end])
        if how == "thin box":
            canvas.rect(start, 643, end - start, 0.6, fill=1, stroke=0)
        elif how in ("line", "underline"):
            y = 643.2 if how == "line" else 638.5
            canvas.line(start, y, end, y)

    pdf = under_body(draw)
    if how[0].isupper():
        x0, x1 = span
        corners = [x0, 650, x1, 650, x0, 637, x1, 637]
        pdf = annotated(pdf, how, [x0, 637, x1, 650], QuadPoints=corners, C=[1, 0.5, 0])
    words = "~~eleven years~~" if how in ("line", "thin box", "StrikeOut") else "eleven years"
    assert f"The lease ends after {words} nine years and is not renewed." in read(pdf).markdown
