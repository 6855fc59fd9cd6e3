"""Watermarks stay out of the words, texts that touch stay apart, and words drawn in fragments stay whole."""

import random
from functools import cache

import pytest
from PIL import Image, ImageDraw, ImageFont
from reportlab.lib.utils import ImageReader

from mineru_spark.core.page_facts import SurveyDrawing
from mineru_spark.formats.pdf.survey import evidence
from mineru_spark.layout.lines import lines_of, phrases_of
from tests.support.kinds import BODY, embedded, font_file, printed, put, put_lines, read, tables_of, text_of, under_body
from tests.support.pdfs import drawn

ROWS = [["Variety", "Trees", "Crates"], ["Russet", "120", "3,400"], ["Pippin", "85", "2,150"], ["Codlin", "40", "975"]]
PROSE = " ".join(BODY)


def seen(pdf, page=0):
    return evidence(pdf, page, SurveyDrawing(200))


def lines_on(pdf, page=0):
    return [line.text for line in lines_of(phrases_of(seen(pdf, page).words))]


def report(canvas):
    put_lines(canvas)
    canvas.grid([72, 200, 330, 460], [660 - 20 * row for row in range(5)])
    for row, cells in enumerate(ROWS):
        for column, cell in enumerate(cells):
            put(canvas, 76 + 129 * column, 646 - 20 * row, cell)


def mark(canvas, x, y, angle, size, font="Helvetica-Bold", grey=0.85, alpha=1, mode=0, text="NOT FINAL"):
    canvas.saveState()
    canvas.translate(x, y)
    canvas.rotate(angle)
    canvas.setFillGray(grey, alpha)
    canvas.setStrokeGray(grey)
    canvas.setFont(font, size)
    canvas.drawString(0, 0, text, mode=mode)
    canvas.restoreState()


WATERMARKS = {
    "diagonal": lambda c: mark(c, 120, 520, 35, 64),
    "steep and translucent": lambda c: mark(c, 200, 500, 60, 48, "Times-Bold", 0, 0.2),
    "level, on a baseline": lambda c: mark(c, 90, 606, 0, 54),
    "level, over prose": lambda c: mark(c, 110, 692, 0, 36, embedded("Vera")),
    "outlined": lambda c: mark(c, 90, 690, 0, 50, grey=0.5, mode=1),
    "a dark stamp, askew": lambda c: mark(c, 150, 695, 5, 24, "Courier-Bold", 0.3),
    "upright": lambda c: mark(c, 235, 520, 90, 44),
    "in a blank place": lambda c: mark(c, 100, 400, 0, 60),
    "tiled": lambda c: [mark(c, x, y, 30, 12) for x in range(20, 560, 110) for y in range(30, 800, 70)],
}


@pytest.mark.parametrize("on_top", [False, True])
@pytest.mark.parametrize("kind", WATERMARKS)
def test_a_watermark_is_one_block_by_itself(kind, on_top):
    steps = (report, WATERMARKS[kind]) if on_top else (WATERMARKS[kind], report)
    document = read(drawn(lambda canvas, _: [step(canvas) for step in steps]))
    prose, table, watermark = document.blocks
    assert (prose.content, tables_of(table.content), watermark.content) == (PROSE, [ROWS], "NOT FINAL")


@pytest.mark.parametrize("as_picture", [False, True])
@pytest.mark.parametrize(("angle", "y"), [(35, 500), (0, 590), (0, 670)])
def test_a_watermark_of_curves_or_pixels_disturbs_nothing(as_picture, angle, y):
    def draw(canvas, _):
        canvas.saveState()
        canvas.translate(90, y)
        canvas.rotate(angle)
        if as_picture:
            picture, font = Image.new("RGBA", (760, 160)), ImageFont.truetype(font_file("VeraBd"), 150)
            ImageDraw.Draw(picture).text((0, 0), "HELD UP", (150, 150, 150, 110), font)
            canvas.drawImage(ImageReader(picture), 0, 0, 380, 80, mask="auto")
        for x in () if as_picture else range(0, 360, 72):
            canvas.setFillGray(0.6, 0.5)
            letter = canvas.beginPath()
            letter.roundRect(x, 0, 60, 76, 22)
            letter.roundRect(x + 10, 10, 40, 56, 14)
            canvas.drawPath(letter, fill=1, stroke=0, fillMode=0)
        canvas.restoreState()
        report(canvas)

    prose, table = read(drawn(draw)).blocks
    assert (prose.content, tables_of(table.content)) == (PROSE, [ROWS])


def test_a_watermark_is_whole_behind_a_filled_box_and_shows_no_hidden_text():
    def draw(canvas):
        canvas.setFillGray(1)
        put(canvas, 72, 680, "Unseen words in white")
        mark(canvas, 72, 675, 0, 50)
        canvas.rect(225, 670, 22, 44, fill=1, stroke=0)
        canvas.setFillGray(0)
        put_lines(canvas)

    assert text_of(read(drawn(lambda canvas, _: draw(canvas)))) == f"{PROSE} NOT FINAL"


@pytest.mark.parametrize(("size", "grey"), [(24, 0), (48, 0), (48, 0.75)])
def test_a_large_title_is_no_watermark(size, grey):
    pdf = under_body(lambda canvas: mark(canvas, 72, 742, 0, size, "Times-Italic", grey, text="Pippy quinces"))
    assert read(pdf).markdown.startswith("# Pippy quinces")


@pytest.mark.parametrize("font", ["Helvetica", "Times-Roman", "Vera"])
@pytest.mark.parametrize("gap", [0.1, 0.04, -0.15, -0.6, -2.5])
@pytest.mark.parametrize("by_column", [False, True])
def test_cells_that_touch_are_separate_words(font, gap, by_column):
    font = embedded(font) if font == "Vera" else font
    left, right = ["Noon", "Late", "Evening News at Nine"], ["M-F 12p", "Sa 11p", "Su 9p only"]

    def draw(canvas):
        x = 72 + canvas.stringWidth(left[2], font, 9) + 9 * gap
        cells = [(row, column) for row in range(3) for column in range(2)]
        for row, column in sorted(cells, key=lambda cell: cell[::-1]) if by_column else cells:
            put(canvas, (72, x)[column], 640 - 12 * row, (left, right)[column][row], font, 9)

    pdf = under_body(draw)
    assert lines_on(pdf)[3:] == [f"{one} {other}" for one, other in zip(left, right, strict=True)]
    beginnings = {word.text for word in seen(pdf).words if word.begins_text and word.size == 9}
    assert beginnings == {"Noon", "Late", "Evening", "M-F", "Sa", "Su"}


@pytest.mark.parametrize("seed", range(6))
def test_words_drawn_in_kerned_fragments_stay_whole(seed):
    rng, lines = random.Random(seed), [*BODY, "AVERAGE TOTAL of $11,711.10 To PAY by 11/17"]

    def draw(canvas, _):
        for number, line in enumerate(lines):
            x, at = 72, 0
            while at < len(line):
                stop = at + rng.randint(1, 2 + seed)
                x, at = put(canvas, x, 700 - 14 * number, line[at:stop]) + rng.uniform(-0.07, 0.07) * 11, stop

    assert lines_on(drawn(draw)) == lines


THIN = "Ill will fills all little hills, (illicit) lilies; I still sell 1,111 flails. It is illegal!"
FACES = [("DejaVu Sans Light", 10), ("DejaVu Sans Light", 7), ("Liberation Sans Narrow", 6), ("Noto Sans", 8)]


@cache
def browser_pages():
    mark = "position:absolute;top:0;left:90px;font:bold 50px sans-serif;color:rgba(0,0,0,.15)"
    cell = "position:absolute;top:0;white-space:nowrap;font:13px Noto Sans,sans-serif"
    pages = [
        f"<p>{PROSE}</p><div style='{mark}'>NOT FINAL</div>",
        f"<p>{PROSE}</p><div style='{mark};transform:rotate(-40deg);top:70px'>NOT FINAL</div>",
        f"<div style='{cell}'>Evening News at Nine</div><div style='{cell};left:85px'>Sunday only</div>",
        "".join(
            f"<p style='font:{size}pt \"{face}\";margin:3px {shift / 4}px'>{THIN}</p>"
            for face, size in FACES
            for shift in range(5)
        ),
        f"<table style='font:10pt Liberation Sans'><tr><td>{BODY[0]}</td></tr></table>",
    ]
    return printed(
        "".join(f"<div style='position:relative;height:700px;break-after:page'>{each}</div>" for each in pages),
        "chromium",
    )


@pytest.mark.parametrize("page", [0, 1])
def test_a_browsers_watermark(page):
    assert " ".join(lines_on(browser_pages(), page)) == PROSE
    assert [word.text for word in seen(browser_pages(), page).watermarks] == ["NOT FINAL"]


def test_a_browsers_overlapping_texts_keep_their_letters():
    assert lines_on(browser_pages(), 2) == ["Evening News at Nine Sunday only"]


def test_a_browsers_thin_letters_are_all_there():
    assert lines_on(browser_pages(), 3) == [THIN] * 5 * len(FACES)


def test_a_browsers_first_line_gets_no_stray_spaces():
    assert lines_on(browser_pages(), 4) == BODY[:1]
