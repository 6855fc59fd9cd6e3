"""The spans of blocks, and the boxes of cells and chunks that are made of them."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from mineru_spark.core.boxes import share_inside, turned
from mineru_spark.core.page_facts import Layer
from mineru_spark.core.records import Block, TextSpan
from mineru_spark.core.text.span_parts import part_of, split_spans
from mineru_spark.words.parts import Word
from mineru_spark.words.spans import spans_of
from mineru_spark.worker.pages.model_spans import add_model_spans
from tests.support.assembling import table
from tests.support.kinds import BODY, embedded, put, put_lines, under_body
from tests.support.office import word_file
from tests.support.pdfs import changed, drawn, picture_of, scan_of
from tests.support.running import parse_file

ROWS = [["Quay", "Spring", "Autumn"], ["North pier", "0.00", "38.2"], ["South pier", "0.00", "0.00"]]


def spans_in(document):
    return [span for block in document.blocks for span in block.spans or ()]


def box_at(x0, x1, base, size=11):
    """The box of text on an A4 page, from reportlab's coordinates."""
    return pytest.approx([x0 / 595, 1 - (base + 0.76 * size) / 842, x1 / 595, 1 - (base - 0.2 * size) / 842], abs=0.004)


def grid(canvas, _=None):
    canvas.grid([90, 190, 290, 390], [600, 570, 540, 510])
    for y, row in enumerate(ROWS):
        for x, cell in enumerate(row):
            put(canvas, 96 + 100 * x, 580 - 30 * y, cell)


def assert_cells_are_placed(document):
    assert [cell.text for cell in document.cells] == [text for row in ROWS for text in row]
    for cell in document.cells:
        x, y = 90 + 100 * cell.column_index, 242 + 30 * cell.row_index
        assert share_inside(cell.bbox, [x / 595, y / 842, (x + 100) / 595, (y + 30) / 842]) > 0.9, cell


@pytest.mark.parametrize("turn", [0, 90, 180, 270])
def test_a_span_and_any_part_of_it_have_their_boxes_however_the_page_is_turned(turn):
    ends = []

    def draw(canvas):
        ends.append(put(canvas, 72, 600, "Berth fee", "Helvetica-Bold"))
        ends.append(put(canvas, 300, 600, "payable by"))
        ends.append(put(canvas, ends[1] + 3, 600, "1 May"))

    pdf = changed(under_body(draw), lambda writer: writer.pages[0].rotate(turn))
    *body, label, value = spans_in(parse_file(pdf, mode="text"))
    assert [span.text for span in body] == BODY
    assert (label.text, label.bold, value.text, value.bold, value.angle) == (
        "Berth fee",
        True,
        "payable by 1 May",
        False,
        turn,
    )
    assert turned(label.bbox, -turn) == box_at(72, ends[0], 600)
    assert turned(part_of(value, 11, 16).bbox, -turn) == box_at(ends[1] + 3, ends[2], 600)


def test_leaders_struck_words_rules_and_form_values():
    def draw(canvas):
        put(canvas, 72, 640, "Mooring " + "." * 40 + " 12.50")
        end = put(canvas, 72, 600, "Price")
        struck = put(canvas, end + 3, 600, "forty")
        canvas.line(end + 3, 603.5, struck, 603.5)
        put(canvas, struck + 3, 600, "thirty")
        end = put(canvas, 72, 560, "Port")
        canvas.line(end + 2.5, 550, end + 2.5, 575)
        put(canvas, end + 5, 560, "Starboard")
        put(canvas, 72, 505, "Vessel:")
        canvas.acroForm.textfield(name="ship", value="Arctic Tern", x=112, y=500, width=150, height=18)

    spans = spans_in(parse_file(under_body(draw), mode="text"))[len(BODY) :]
    assert [span.text for span in spans] == [
        *("Mooring", "12.50", "Price thirty", "Port", "Starboard", "Vessel:", "Arctic Tern")
    ]
    assert spans[3].rule_distances[2] == pytest.approx(2.5, abs=1.5) and spans[3].rule_distances[0] is None


def test_right_to_left_words_are_in_reading_order_with_their_own_boxes():
    def draw(canvas):
        put(canvas, 300, 600, "שלום עולם גדול"[::-1], embedded("DejaVu Sans"))

    span = spans_in(parse_file(under_body(draw), mode="text"))[-1]
    assert span.text == "שלום עולם גדול"
    assert part_of(span, 0, 4).bbox[0] > part_of(span, 5, 9).bbox[0] > part_of(span, 10, 14).bbox[0] == span.bbox[0]


@given(
    st.lists(st.tuples(st.text("ab .\u00ad_\u00a0", min_size=1), st.booleans()), min_size=1, max_size=6),
    st.integers(0, 20),
)
def test_every_word_of_a_span_has_its_two_edges(given_words, cut):
    words = [
        Word(text, 20 * at, 0, 20 * at + 17, 10, 8, 10, spaced=spaced) for at, (text, spaced) in enumerate(given_words)
    ]
    spans = spans_of(words, (200, 100))
    for span in [*spans, *(span for half in split_spans(spans, cut) for span in half)]:
        assert span.text == " ".join(span.text.split()) != "" and span.bbox[0] <= span.bbox[2]
        assert (len(span.word_edges) or 2) == 2 * len(span.text.split())


def test_cells_have_the_boxes_of_their_words():
    document = parse_file(under_body(grid), mode="text")
    assert_cells_are_placed(document)
    assert {cell.confidence for cell in document.cells} == {document.blocks[-1].confidence}


def test_cells_of_a_tilted_scan_have_their_boxes_and_its_tilt():
    pytest.importorskip("rapidocr")
    picture = picture_of(drawn(grid)).rotate(-1.5, center=(500, 600), fillcolor="white", resample=3)
    document = parse_file(scan_of(picture), pipeline="ocr")
    assert_cells_are_placed(document)
    assert [span.angle for span in spans_in(document)] == pytest.approx([1.5] * 9, abs=0.4)


def test_a_models_table_and_text_get_the_places_of_the_pages_words(server, model):
    cells = "".join("".join(f"<fcel>{cell}" for cell in row) + "<nl>" for row in ROWS)
    text = f"<text><loc_55><loc_62><loc_450><loc_95>{' '.join(BODY)}</text>"
    server.answer = lambda _: f"<doctag>{text}<otsl><loc_75><loc_143><loc_330><loc_198>{cells}</otsl></doctag>"
    document = parse_file(under_body(grid), **model, mode="vlm")
    assert [block.source for block in document.blocks] == ["vlm", "vlm"]
    assert [span.text for span in document.blocks[0].spans] == BODY
    assert_cells_are_placed(document)


def test_a_models_spelling_stands_where_ocr_differs_and_a_wrapped_cell_is_followed():
    seen = [
        ("Item", 1, 1),
        ("Sum", 5, 1),
        ("Mooring", 1, 2),
        ("l2.50", 5, 2),
        ("ropes", 1, 2.3),
        ("Oil", 1, 3),
        ("7", 5, 3),
    ]
    spans = [TextSpan(text, [x / 10, y / 10, x / 10 + 0.1, y / 10 + 0.02]) for text, x, y in seen]
    block = Block(type="table", content=table(("Item", "Sum"), ("Mooring ropes", "12.50"), ("Oil", "7"), ("Tar", "9")))
    add_model_spans([block], Layer(np.zeros((0, 2)), [], spans))
    assert [(span.text, span.row, span.column) for span in block.spans[2:]] == [
        *(("Mooring", 1, 0), ("ropes", 1, 0), ("12.50", 1, 1), ("Oil", 2, 0), ("7", 2, 1))
    ]
    assert block.spans[4].bbox == spans[3].bbox


def test_a_chunk_has_the_box_of_its_own_lines_or_rows():
    lines = [
        f"Line {number} of the survey tells how deep the channel was at buoy {number} then" for number in range(12)
    ]

    def draw(canvas, _):
        put_lines(canvas, lines, top=800)
        grid(canvas)

    document = parse_file(drawn(draw), mode="text", chunk_size=130)
    for chunk in document.chunks:
        (box,) = chunk.boxes
        inside = " ".join(span.text for span in spans_in(document) if share_inside(span.bbox, box.bbox) > 0.9)
        if "<table>" in chunk.text:
            assert [name in inside for name in ("North", "South")] == [
                name in chunk.text for name in ("North", "South")
            ]
        else:
            assert chunk.text in inside and len(inside) < len(chunk.text) + 2 * len(lines[-1])
    assert sum("<table>" in chunk.text for chunk in document.chunks) == 2


def test_an_office_file_has_no_boxes():
    document = parse_file(word_file("Tides."), mode="text")
    assert (document.blocks[0].spans, document.chunks[0].boxes) == (None, None)
