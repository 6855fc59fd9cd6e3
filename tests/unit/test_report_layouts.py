"""Common layouts of reports and books: contents, drop caps, headings of several kinds, and charts."""

import re
from itertools import pairwise
from textwrap import wrap
from zlib import crc32

import pytest
from reportlab.graphics import renderPDF
from reportlab.graphics.charts.barcharts import HorizontalBarChart, VerticalBarChart
from reportlab.graphics.charts.legends import Legend
from reportlab.graphics.charts.linecharts import HorizontalLineChart
from reportlab.graphics.shapes import Drawing
from reportlab.lib import colors

from benchmarks.generated.producers import PRODUCERS
from tests.support.kinds import BODY, embedded, headings_of, printed, put, put_lines, read
from tests.support.pdfs import drawn
from tests.support.running import parse_file

PLAIN = " ".join(BODY)
# The body's font, its bold, and its size.
FACES = [("Times-Roman", "Times-Bold", 10.5), ("Helvetica", "Helvetica-Bold", 9), ("Vera", "VeraBd", 11)]


@pytest.fixture
def face(request):
    """The faces go round a test's cases, so that each is tried without three times the cases."""
    *fonts, size = FACES[crc32(request.node.name.encode()) % len(FACES)]
    return *(embedded(font) if font.startswith("Vera") else font for font in fonts), size


def blocks_of(pdf):
    return [(block.type, block.content) for block in read(pdf).blocks]


def titles_of(pdf):
    return [text.replace("\\", "") for text, _ in headings_of(parse_file(pdf, mode="text"))]


ENTRIES = [
    ("Foreword", "v"),
    ("A note on the old names of pears", "xii"),
    ("1. Soil", "1"),
    ("1.1 Clay and chalk", "4"),
    ("2. Grafting, and what the growers of the lower valley have learnt\nabout it since the flood", "19"),
    ("Index", "204"),
]


@pytest.mark.parametrize("leader", [".", ". ", "·", "_", "…", ""])
@pytest.mark.parametrize("numbers_last", [False, True])
def test_each_entry_of_contents_is_a_block_with_its_page(face, leader, numbers_last):
    font, bold, size = face

    def draw(canvas, _):
        put(canvas, 72, 740, "Contents", bold, 1.5 * size)
        y, numbers = 710, []
        for title, page in ENTRIES:
            for at, line in enumerate(title.split("\n")):
                y -= 1.3 * size
                end = put(canvas, 72 + 14 * at, y, line, font, size)
            if leader:
                put(canvas, end + 3, y, leader * int((462 - end) / canvas.stringWidth(leader, font, size)), font, size)
            numbers.append((485, y, page))
            if not numbers_last:
                canvas.drawRightString(*numbers.pop())
        for number in numbers:
            canvas.drawRightString(*number)

    title, *entries = blocks_of(drawn(draw))
    assert title == ("title", "Contents")
    found = [re.fullmatch(r"(.*?)[ .·_…]+(\w+)", content).groups() for _, content in entries]
    assert found == [(title.replace("\n", " "), page) for title, page in ENTRIES]


def test_the_last_entry_of_a_full_page_keeps_its_number():
    def draw(canvas, _):
        for at in range(40):
            put(canvas, 72, 770 - 18 * at, f"The harvest of the year {1950 + at}", size=10)
            canvas.drawRightString(500, 770 - 18 * at, str(3 + 2 * at))

    assert re.findall(r"(?m) (\d{1,2})$", read(drawn(draw)).markdown) == [str(3 + 2 * at) for at in range(40)]


@pytest.mark.parametrize("depth", [2, 3, 4])
@pytest.mark.parametrize("opening", ["Every orchard", "A grower", "At dawn", "“Old trees”", "THE ORCHARD"])
def test_a_drop_cap_begins_its_word(face, depth, opening):
    font, bold, size = face
    cap, rest = re.fullmatch(r"(“?.)(.*)", opening).groups()
    lines = [f"{rest.strip()} has a long story to tell of the frost, the rain and the"]
    lines += ["Wind from the west, which is the first thing that is asked about."] * 5

    def draw(canvas, _):
        leading = 1.25 * size
        cap_size = ((depth - 1) * leading + 0.7 * size) / 0.7
        beside = put(canvas, 72, 700 - (depth - 1) * leading, cap, bold, cap_size) + 2
        for at, line in enumerate(lines):
            put(canvas, beside if at < depth else 72, 700 - at * leading, line, font, size)

    text = " ".join(lines).replace(rest.strip(), opening, 1)
    # Below a wide letter the lines stop short, and so may end a paragraph.
    (kind, content), *_ = found = blocks_of(drawn(draw))
    assert (kind, " ".join(content for _, content in found)) == ("text", text)
    assert content.count("Wind") >= depth


def test_a_large_letter_before_a_question_is_no_drop_cap():
    def draw(canvas, _):
        put(canvas, 72, 686, "Q", "Helvetica-Bold", 30)
        put_lines(canvas, x=100, top=700)

    assert "QThe" not in parse_file(drawn(draw), mode="text").markdown


@pytest.mark.parametrize("number", ["4.", "4", "4.2.1", "IV.", "Article 12"])
@pytest.mark.parametrize("hangs", [False, True], ids=["in the column", "in the margin"])
def test_a_number_and_the_words_a_tab_away_are_one_heading(face, number, hangs):
    font, bold, size = face
    titles = ["CARE OF THE YOUNG TREES", "Water and frost", "Wages of the pickers\nand of their foremen"]

    def draw(canvas, _):
        left = 120 if hangs else 40
        for at, title in enumerate(titles):
            y = 780 - 130 * at
            put(canvas, 40, y, number, bold, size + 2)
            put_lines(canvas, title.split("\n"), 120, y, bold, size + 2)
            put_lines(canvas, BODY, left, y - 22 - 16 * title.count("\n"), font, size)

    assert titles_of(drawn(draw)) == [f"{number} {' '.join(title.split())}" for title in titles]


@pytest.mark.parametrize("first_words", ["In", "In Kent", "In Kent we have"])
@pytest.mark.parametrize("lead", ["Pruning.", "How the wood for the props of the old trees is chosen."])
@pytest.mark.parametrize("gap", [0.3, 1.2])
def test_a_run_in_heading_stays_in_its_paragraph(face, lead, first_words, gap):
    font, bold, size = face

    def draw(canvas, _):
        put_lines(canvas, BODY, font=font, size=size)
        put(canvas, put(canvas, 72, 660, lead, bold, size) + gap * size, 660, first_words, font, size)
        put_lines(canvas, BODY, top=660 - 1.27 * size, font=font, size=size)

    assert read(drawn(draw)).markdown == f"{PLAIN}\n\n**{lead}** {first_words} {PLAIN}"


def printed_layouts(producer):
    """One file with a page of each kind, since a producer is slow to start."""
    new_page, body = "page-break-before:always", f"<p>{PLAIN} {PLAIN}</p>"
    entries = "".join(f"{title} {'. ' * (60 - len(title))}{page}<br>" for title, page in ENTRIES if "\n" not in title)
    html = f"""<body style="font-family:'Liberation Serif';font-size:11pt"><h2>Contents</h2><p>{entries}</p>
        <h2 style="{new_page}">7.{"&nbsp;" * 12}Picking and packing</h2>{body}
        <p><b>When the ladders are brought out of the barn and looked over for cracks.</b> In Kent {PLAIN}</p>
        <p><span style="float:left;font-size:300%;line-height:80%">W</span>inter comes early. {PLAIN} {PLAIN}</p>"""
    return read(printed(html, producer))


@pytest.mark.parametrize("producer", PRODUCERS)
def test_the_same_layouts_from_a_browser_and_a_word_processor(producer):
    document = printed_layouts(producer)
    contents = [re.sub(r"[ .]{4,}", " ", block.content) for block in document.blocks]
    assert [text.replace("\\", "") for text, _ in headings_of(document)] == ["Contents", "7. Picking and packing"]
    assert contents[1:6] == [" ".join(entry) for entry in ENTRIES if "\n" not in entry[0]]
    assert contents[-2].endswith(f"for cracks. In Kent {PLAIN}")
    assert contents[-1] == f"Winter comes early. {PLAIN} {PLAIN}"


SEASONS = ["Spring", "Summer", "Autumn", "Winter"]
REASONS = ["The fruit was sold at the gate", "It went to the cider press", "Frost", "It was left for the birds"]


def chart_of(kind, font):
    """A chart with a legend, and all its labels but the numbers."""
    chart = {"line": HorizontalLineChart, "lying": HorizontalBarChart}.get(kind, VerticalBarChart)()
    chart.x, chart.y, chart.width, chart.height = 150 if kind == "lying" else 30, 50, 280, 160
    chart.data = [(41, 52, 47, 28), (33, 29, 18, 44)][: 1 if kind == "bare" else 2]
    chart.categoryAxis.categoryNames = REASONS if kind == "lying" else SEASONS
    chart.valueAxis.valueMin, chart.valueAxis.valueMax, chart.valueAxis.valueStep = 0, 100, 20
    chart.valueAxis.visibleGrid = kind in ("stacked", "line")
    for axis in (chart.categoryAxis, chart.valueAxis):
        axis.labels.fontName, axis.labels.fontSize = font, 8
        axis.visibleAxis = axis.visibleTicks = kind not in ("bare", "line")
    if kind == "stacked":
        chart.categoryAxis.style = "stacked"
    if kind != "line":
        chart.barLabelFormat, chart.barLabels.fontSize, chart.groupSpacing = "%d", 8, 12
        chart.barLabels.boxTarget = "mid"
        chart.bars[0].fillColor, chart.bars[1].fillColor = colors.lightblue, colors.wheat
    legend, drawing = Legend(), Drawing(450, 220)
    legend.x, legend.y, legend.columnMaximum, legend.fontName, legend.fontSize = chart.x + 40, 24, 1, font, 8
    legend.colorNamePairs, legend.alignment = [(colors.lightblue, "Pears"), (colors.wheat, "Plums")], "right"
    drawing.add(chart)
    drawing.add(legend)
    return drawing, [*chart.categoryAxis.categoryNames, "Pears", "Plums", "100", "80"]


@pytest.mark.parametrize("kind", ["grouped", "stacked", "lying", "line", "bare"])
def test_a_charts_labels_stay_with_it_after_its_caption(face, kind):
    font, bold, size = face
    drawing, labels = chart_of(kind, font)

    def draw(canvas, _):
        put_lines(canvas, BODY * 2, top=780, font=font, size=size)
        put(canvas, 72, 680, "Figure 2: Fruit by season (%)", bold, size)
        renderPDF.draw(drawing, canvas, 72, 445)
        put_lines(canvas, BODY * 2, top=425, font=font, size=size)

    blocks = parse_file(drawn(draw), mode="text").blocks
    assert [block.type for block in blocks] == ["text", "image_caption", "image", "text"]
    assert [label for label in labels if label not in blocks[2].content] == []


HEADING_STYLES = {
    "larger": ("Times-Roman", 15, "Care of the young trees"),
    "bold": ("Times-Bold", 11, "Care of the young trees"),
    "another face": ("Helvetica", 12, "Care of the Young Trees"),
    "capitals": ("Times-Roman", 11, "CARE OF THE YOUNG TREES"),
    "numbered italics": ("Times-Italic", 11, "2.3 Care of the young trees"),
}


@pytest.mark.parametrize("style", HEADING_STYLES)
def test_a_heading_is_found_however_it_stands_out(style):
    font, size, text = HEADING_STYLES[style]

    def draw(canvas, _):
        put_lines(canvas, BODY * 2, font="Times-Roman")
        put(canvas, 72, 618, text, font, size)
        put_lines(canvas, BODY * 2, top=598, font="Times-Roman")

    assert titles_of(drawn(draw)) == [text]


@pytest.mark.parametrize("scale", [1.35, 2])
def test_a_slides_title_is_found_above_a_few_short_items(face, scale):
    def draw(canvas, _):
        put(canvas, 160, 450, "What we do not grow", face[0], 28 * scale)
        put_lines(canvas, ["• Late pears", "• Soft fruit", "• Nuts"], 45, 370, face[0], 28, leading=45)

    assert titles_of(drawn(draw, size=(720, 540))) == ["What we do not grow"]


def test_an_invoices_bold_labels_addresses_and_total_are_no_headings(face):
    font, bold, size = face

    def draw(canvas, _):
        put(canvas, 60, 770, "Invoice", bold, 2 * size)
        for top, label in ((720, "Remit address:"), (630, "Bill to:")):
            put(canvas, 60, top, label, bold, size)
            put_lines(
                canvas, ["Hillside Growers Ltd", "8 Cider Lane", "Hereford HR8 2NQ"], 60, top - 18, bold, size + 2
            )
        put_lines(canvas, BODY, 60, 530, font, size)
        put(canvas, 60, 460, "Total due $1,347.00", bold, size + 2)
        put_lines(canvas, BODY, 60, 430, font, size)

    assert titles_of(drawn(draw)) == ["Invoice"]


@pytest.mark.parametrize("is_bold", [False, True], ids=["underlined", "bold"])
def test_a_contracts_headings_are_found_and_its_clauses_are_items(face, is_bold):
    font, bold, size = face
    headings = ["1. Definitions.", "2. Use of the Land.", "3. Term and Termination."]
    clauses = [f"(a) {PLAIN}", "(b) The tenant shall mend the gates."]

    def draw(canvas, _):
        y = 720
        for text in [each for heading in headings for each in (heading, *clauses)]:
            lines = wrap(text, 80)
            put_lines(canvas, lines, 72, y, bold if is_bold and text in headings else font, size)
            if text in headings and not is_bold:
                canvas.line(82, y - 1.5, 72 + canvas.stringWidth(text, font, size), y - 1.5)
            y -= (1.27 * len(lines) + 0.9) * size

    blocks = blocks_of(drawn(draw))
    assert [content for kind, content in blocks if kind == "title"] == headings
    assert [after for before, after in pairwise(blocks) if before[0] == "title"] == [("list_item", clauses[0])] * 3
