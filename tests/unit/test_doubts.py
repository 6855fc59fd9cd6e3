"""What the text layer doubts goes to the model, and what the model reads is held against the page's words."""

import random
import re

import pytest
from PIL import Image, ImageDraw
from reportlab.lib.utils import ImageReader
from reportlab.pdfbase import pdfmetrics
from reportlab.pdfbase.cidfonts import UnicodeCIDFont

from mineru_spark.models.doctags import MORE_TOKENS_FOR_A_TABLE
from tests.support.pdfs import drawn, marked_pdf, write_lines
from tests.support.running import parse_file
from tests.support.server import Cut

PLAIN = [["Quay", "Spring", "Autumn"], ["North", "41.5", "38.2"], ["South", "17.0", "19.6"]]
BOX = "<loc_75><loc_83><loc_330><loc_155>"


def grid_pdf(rows):
    def draw(canvas, _):
        canvas.grid([90, 190, 290, 390], [700, 660, 620, 580])
        for y, row in enumerate(rows):
            for x, cell in enumerate(row):
                canvas.drawString(96 + 100 * x, 685 - 40 * y, cell)

    return drawn(draw)


def otsl(rows):
    cells = "".join("".join(f"<fcel>{' '.join(cell.split())}" for cell in row) + "<nl>" for row in rows)
    return f"<doctag><otsl>{BOX}{cells}</otsl></doctag>"


def labels_pdf():
    chance = random.Random(1)

    def draw(canvas, _):
        canvas.setFontSize(5)
        for number in range(500):
            canvas.drawString(20 + 530 * chance.random(), 20 + 1.6 * number, f"p{number}")

    return drawn(draw)


@pytest.mark.parametrize(("figure", "source"), [("41.5", "vlm"), ("47.5", "text")])
def test_a_models_table_is_kept_only_if_it_has_the_pages_figures(server, model, figure, source):
    server.answer = lambda request: otsl(PLAIN).replace("41.5", figure)
    parsed = parse_file(grid_pdf(PLAIN), **model, mode="vlm")
    assert (parsed.status, [block.source for block in parsed.blocks]) == ("ok", [source])
    assert "<td>North</td><td>41.5</td><td>38.2</td>" in parsed.blocks[0].content


QUAYS = [*PLAIN, ["East", "12.5", "14.1"], ["West", "28.0", "30.4"]]


def slanted_header_pdf():
    """The names of its columns are set at an angle, so the text layer cannot put them into cells."""

    def draw(canvas, _):
        for y, row in enumerate(QUAYS):
            for x, text in enumerate(row):
                canvas.saveState()
                canvas.translate(96 + 100 * x, 685 - 18 * y)
                canvas.rotate(20 if x and not y else 0)
                canvas.drawString(0, 0, text)
                canvas.restoreState()

    return drawn(draw)


@pytest.mark.parametrize(
    ("rows", "source", "code"),
    [
        (QUAYS, "vlm", None),
        ([*QUAYS[:-1], ["West", "23.0", "30.4"]], "text", "model_output"),
        ([[name, f"{spring} {autumn}"] for name, spring, autumn in QUAYS], "text", "model_output"),
    ],
    ids=["right", "a figure differs", "two columns in one"],
)
def test_a_doubtful_table_goes_as_a_crop_and_the_reading_that_holds_is_kept(server, model, rows, source, code):
    flagged = parse_file(slanted_header_pdf(), mode="text")
    assert (flagged.status, flagged.pages[0].route_reason) == ("partial", "doubtful_table")
    server.answer = lambda request: otsl(rows)
    (table,) = (block for block in parse_file(slanted_header_pdf(), **model).blocks if block.type == "table")
    assert (table.source, table.error and table.error.code) == (source, code) and "28.0" in table.content
    assert (table.confidence > 0.5) == (source == "vlm")
    assert [request.prompt for request in server.requests] == ["Convert table to OTSL."]


@pytest.mark.parametrize(("kind", "status"), [("image", "ok"), ("text", "partial")])
def test_a_doubtful_order_asks_mineru_for_the_layout_alone(server, kind, status):
    server.answer = lambda request: f"<|box_start|>1 1 999 999<|box_end|><|ref_start|>{kind}<|ref_end|><|rotate_up|>"
    parsed = parse_file(labels_pdf(), pipeline="v2.5", server_url=server.url, min_confidence=0.8)
    assert (parsed.status, parsed.pages[0].route_reason, len(server.requests)) == (status, "doubtful_order", 1)
    assert sorted(re.findall(r"p\d+", parsed.markdown)) == sorted(f"p{number}" for number in range(500))


def test_a_table_that_loops_for_ever_is_cut_off(server, model):
    def answer(request):
        return Cut("<otsl><fcel>0<nl>", "repetition" if "repetition_detection" in request.body else "length")

    server.answer = answer
    assert parse_file(marked_pdf(1, 1), **model).error.code == "truncated"
    assert server.requests[-1].body["max_tokens"] == 3 + MORE_TOKENS_FOR_A_TABLE


def figure_pdf(picture):
    def draw(canvas, _):
        write_lines(canvas)
        canvas.drawImage(ImageReader(picture), 100, 380, 360, 240)
        write_lines(canvas, top=340)

    return drawn(draw)


def chart(ground="white", ink="black"):
    picture = Image.new("RGB", (900, 600), ground)
    pen = ImageDraw.Draw(picture)
    for at, height in enumerate((380, 240, 450, 130)):
        pen.rectangle((100 + 200 * at, 540 - height, 220 + 200 * at, 540), "steelblue")
        pen.text((130 + 200 * at, 500 - height), str(height), ink, font_size=22)
        pen.text((130 + 200 * at, 555), str(2020 + at), ink, font_size=22)
    return picture


@pytest.mark.parametrize("shades", [("white", "black"), ("#203040", "white")])
def test_a_chart_whose_figures_are_pixels_is_flagged_and_a_photograph_is_not(shades):
    flagged = parse_file(figure_pdf(chart(*shades)), mode="text")
    assert (flagged.status, flagged.pages[0].route_reason) == ("partial", "labelled_picture")
    assert [(block.type, block.error.code) for block in flagged.blocks if block.error] == [("image", "unread_picture")]
    grain = Image.frombytes("L", (150, 100), random.Random(0).randbytes(15_000)).resize((900, 600))
    assert parse_file(figure_pdf(grain), mode="text").status == "ok"


def panels(turn, gap):
    picture = Image.new("L", (900, 600), "white")
    pen = ImageDraw.Draw(picture)
    for at in range(4):
        pen.rectangle((20 + 220 * at, 100, 220 + 220 * at, 560), 40)
        pen.text((40 + 220 * at, 100 - gap), f"Batch {31 + at}", "black", anchor="ls", font_size=20)
    return picture.rotate(turn, expand=True).resize((900, 600))


@pytest.mark.parametrize(("turn", "gap"), [(0, 4), (180, 4), (90, 20), (270, 20)])
def test_labels_close_to_a_panel_or_on_their_side_are_flagged(turn, gap):
    assert parse_file(figure_pdf(panels(turn, gap)), mode="text").pages[0].route_reason == "labelled_picture"


def logo():
    picture = Image.new("L", (600, 180), "white")
    pen = ImageDraw.Draw(picture)
    pen.ellipse((0, 0, 180, 180), 60)
    pen.text((200, 70), "Harbour and Quay Authority", "black", font_size=28)
    return picture


@pytest.mark.parametrize("turn", [0, 90, 180, 270])
def test_a_logo_is_not_flagged_however_the_page_is_turned(turn):
    def draw(canvas, _):
        canvas.setPageSize((800, 800))
        canvas.translate(400, 400)
        canvas.rotate(turn)
        canvas.translate(-400, -400)
        canvas.drawImage(ImageReader(logo()), 300, 720, 200, 60)
        write_lines(canvas, top=600)

    parsed = parse_file(drawn(draw), mode="text")
    assert (parsed.status, "image" in [block.type for block in parsed.blocks]) == ("ok", True)


def test_a_page_of_vertical_writing_has_its_letterhead_at_the_top():
    pdfmetrics.registerFont(UnicodeCIDFont("HeiseiKakuGo-W5"))

    def draw(canvas, _):
        canvas.drawImage(ImageReader(logo()), 200, 760, 200, 60)
        canvas.setFont("HeiseiKakuGo-W5", 14)
        for column in range(8):
            for row, letter in enumerate("春になると果樹園の木々は白い花をつけ"):
                canvas.drawString(480 - 24 * column, 680 - 14 * row, letter)

    parsed = parse_file(drawn(draw), mode="text")
    assert (parsed.status, "image" in [block.type for block in parsed.blocks]) == ("ok", True)


def test_a_chart_goes_only_to_a_model_that_reads_labels(server, model):
    left = parse_file(figure_pdf(chart()), **model)
    assert (left.pages[0].route, left.pages[0].route_reason, server.requests) == ("text", "labelled_picture", [])
    layout = "<|box_start|>0 0 999 999<|box_end|><|ref_start|>chart<|ref_end|><|rotate_up|>"
    described = "<|class_start|>chart<|class_end|><|content_start|>2020: 380<|content_end|>"
    server.answer = lambda request: layout if "Layout" in request.prompt else described
    read = parse_file(figure_pdf(chart()), server_url=server.url)
    assert (read.status, [block.type for block in read.blocks]) == ("ok", ["text", "chart", "text"])
    assert "2020: 380" in read.markdown
