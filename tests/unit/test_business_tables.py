"""The tables of statements, orders and forms, each in several fonts and sizes."""

import random
import re
from collections import Counter

import pytest

from tests.support.kinds import embedded, put, put_lines, read, tables_of, under_body
from tests.support.running import parse_file

TYPES = pytest.mark.parametrize(("font", "size"), [("Helvetica", 8), ("Times-Roman", 11), ("Vera", 9)])


def font_named(name):
    return embedded(name) if name == "Vera" else name


def put_row(canvas, y, texts, xs, font, size):
    """A text ends at its x where that is negative, and else begins there."""
    for text, x in zip(texts, xs, strict=False):
        put(canvas, x if x > 0 else -x - canvas.stringWidth(text, font, size), y, text, font, size)


def rows_pdf(rows, xs, font, size, pitch=1.5, then=lambda canvas: None):
    def draw(canvas):
        for number, row in enumerate(rows):
            put_row(canvas, 640 - pitch * size * number, row, xs, font_named(font), size)
        then(canvas)

    return under_body(draw)


def numbers_by_label(document):
    found = {}
    for cell in document.cells:
        if cell.number is not None:
            found.setdefault(cell.row_header[-1] if cell.row_header else "", []).append(cell.number)
    return found


@TYPES
def test_a_wide_column_of_labels_stays_in_its_table(font, size):
    rows = [
        ["", "2031", "2030"],
        ["Interest earned on deposits held with other cooperatives", "12,480", "11,905"],
        ["Proceeds from the sale of presses and cold stores", "3,112", "(740)"],
        ["Grants received for the replanting of old orchards", "905", "1,260"],
        ["Cash provided by all of these activities together", "16,497", "12,425"],
    ]
    assert tables_of(read(rows_pdf(rows, [72, -450, -520], font, size)).markdown) == [rows]


@TYPES
def test_a_label_that_wraps_is_one_cell(font, size):
    lines = [
        ["", "2031", "2030"],
        ["Wages", "4,100", "3,950"],
        ["Depreciation of presses, vats and"],
        ["other equipment", "1,220", "1,180"],
        ["Rent", "860", "845"],
        ["Total costs", "6,180", "5,975"],
    ]
    found = numbers_by_label(read(rows_pdf(lines, [72, -380, -450], font, size, pitch=1.25)))
    assert found["Depreciation of presses, vats and other equipment"] == [1220, 1180]
    assert list(found) == ["Wages", "Depreciation of presses, vats and other equipment", "Rent", "Total costs"]


@TYPES
@pytest.mark.parametrize("width", [60, 170])
def test_a_currency_and_a_bracket_in_columns_of_their_own_join_their_number(font, size, width):
    lines = [
        ["", "", "2031", "", "", "2030"],
        ["Sales of fruit", "$", "9,410", "", "$", "8,655"],
        ["Returns", "", "(274", ")", "", "(930", ")"],
        ["Storage fees", "", "1,036", "", "", "725"],
        ["Net result", "$", "(172", ")", "$", "8,450"],
    ]
    xs = [72, 190, -190 - width, 191 + width, 202 + width, -202 - 2 * width, 203 + 2 * width]
    assert numbers_by_label(read(rows_pdf(lines, xs, font, size))) == {
        "Sales of fruit": [9410, 8655],
        "Returns": [-274, -930],
        "Storage fees": [1036, 725],
        "Net result": [-172, 8450],
    }


@TYPES
def test_stacked_headers_span_their_own_columns(font, size):
    def draw_groups(canvas):
        canvas.setFont(font_named(font), size)
        for name, x0, x1 in (("Apples", 215, 320), ("Pears", 355, 460)):
            canvas.drawCentredString((x0 + x1) / 2, 640 + 1.6 * size, name)
            canvas.line(x0, 640 + 1.2 * size, x1, 640 + 1.2 * size)

    rows = [["Farm", "2031", "2030", "2031", "2030"], *([name, "1,410", "1,275", "820", "905"] for name in "ABC")]
    document = read(rows_pdf(rows, [72, -250, -320, -390, -460], font, size, then=draw_groups))
    headers = {cell.text: cell.column_header for cell in document.cells if cell.number}
    assert list(headers.values()) == [["Apples", "2031"], ["Apples", "2030"], ["Pears", "2031"], ["Pears", "2030"]]


@TYPES
def test_sections_indented_rows_and_subtotals_are_rows_of_their_own(font, size):
    rows = [
        ["", "2031", "2030"],
        ["Current assets:", "", ""],
        ["    Cash", "410", "385"],
        ["    Fruit in store", "1,290", "1,115"],
        ["", "1,700", "1,500"],
        ["Fixed assets:", "", ""],
        ["    Land", "8,000", "8,000"],
        ["    Presses", "2,300", "2,600"],
        ["", "10,300", "10,600"],
    ]
    found = tables_of(read(rows_pdf(rows, [72, -380, -450], font, size)).markdown)
    assert found == [[[text.strip() for text in row] for row in rows]]


@TYPES
def test_a_line_item_of_several_lines_is_one_row(font, size):
    items = [(f"Crate of {n} slats, planed and", "stamped with the name", str(n), f"{n * 7}.50") for n in (12, 18, 24)]

    def draw(canvas):
        xs, name = [72, 110, -400, -480], font_named(font)
        put_row(canvas, 640, ["No.", "Description", "Qty", "Amount"], xs, name, size)
        canvas.line(72, 636, 480, 636)
        for number, (first, second, count, amount) in enumerate(items):
            put_row(canvas, y := 620 - 3.1 * size * number, [str(number + 1), first, count, amount], xs, name, size)
            put(canvas, 110, y - 1.2 * size, second, name, size)

    (table,) = tables_of(read(under_body(draw)).markdown)
    assert table[1:] == [[str(at + 1), f"{a} {b}", count, amount] for at, (a, b, count, amount) in enumerate(items)]


@TYPES
def test_an_inner_table_gives_its_own_rows_their_headers(font, size):
    def draw(canvas):
        outer, inner, name = [72, 105, 250, -440, -520], [125, 205, -330, -395], font_named(font)
        put_row(canvas, 640, ["Line", "Product", "Depot", "Crates", "Amount"], outer, name, size)
        for at in range(4):
            y = 640 - 1.5 * size * (1 + 3 * at)
            put_row(canvas, y, [str(at + 1), "Cider apples", "Ledbury north", "40", f"$1,{at}80.00"], outer, name, size)
            put_row(canvas, y - 1.5 * size, ["Picked", "Shipped", "Bins", "Rate"], inner, name, size)
            put_row(canvas, y - 3 * size, ["09/14/31", "09/21/31", "5", f"$2{at}.00"], inner, name, size)

    headers = {cell.text: cell.column_header for cell in read(under_body(draw)).cells}
    assert [headers[text] for text in ("$1,280.00", "$22.00", "09/21/31")] == [["Amount"], ["Rate"], ["Shipped"]]


@TYPES
def test_a_table_inside_a_forms_box_is_found(font, size):
    rows = [["Variety", "Trees", "Kilos"], ["Russet", "148", "20,716"], ["Pippin", "63", "9,054"], ["Cox", "7", "811"]]

    def draw_form(canvas):
        canvas.grid([66, 300, 530], [560, 650 + size])
        canvas.rect(66, 520, 464, 40)
        put_lines(canvas, ["Deliver to the yard behind the mill,", "and ring the bell twice."], 310, 631, size=size)
        put_lines(canvas, ["Signed by the grower, who declares that all of this is true."], 72, 540, size=size)

    (table,) = tables_of(read(rows_pdf(rows, [72, -200, -280], font, size, then=draw_form)).markdown)
    assert [row for row in table if len(row) > 1] == rows


@TYPES
def test_each_box_of_a_form_keeps_its_label_with_its_value(font, size):
    boxes = [
        [(72, 230, "Order number", "55817"), (230, 380, "Order date", "14 June 2031"), (380, 520, "Terms", "Net 30")],
        [(72, 380, "Customer", "Hillside Growers"), (380, 520, "Agent", "R. Okafor")],
        [(72, 180, "Depot", "Ledbury"), (180, 520, "Carrier", "Wye Valley Haulage")],
    ]

    def draw(canvas):
        for number, row in enumerate(boxes):
            for x0, x1, *texts in row:
                canvas.rect(x0, 620 - 32 * number, x1 - x0, 32)
                put_lines(canvas, texts, x0 + 3, 640 - 32 * number, font_named(font), size)

    document = read(under_body(draw))
    assert {each.label: each.value for each in document.fields} == {box[2]: box[3] for row in boxes for box in row}
    assert all(sum(box[2] in cell.text for row in boxes for box in row) < 2 for cell in document.cells)


@TYPES
def test_a_sparse_grid_of_falling_years_is_no_chart(font, size):
    rows = [
        ["Year", "Barn", "Mill", "Pond"],
        *([str(2034 - at), *(str(at + 2) * (x == at % 3) for x in range(3))] for at in range(6)),
    ]

    def draw_rules(canvas):
        canvas.grid([66, 130, 200, 270, 340], [640 + 1.3 * size - 2 * size * at for at in range(len(rows) + 1)])

    assert tables_of(read(rows_pdf(rows, [72, 136, 206, 276], font, size, 2, draw_rules)).markdown) == [rows]


LEDGER = [["Day", "Details", "Debit", "Credit"], ["2 Oct", "Seed", "86.15", ""], ["9 Oct", "Takings", "", "1,400.00"]]
LEDGER += [["17 Oct", "Water", "203.00", ""]]


def test_a_table_in_doubt_keeps_its_lines_as_they_stand_and_has_no_cells():
    pdf = rows_pdf(LEDGER, [72, 130, -300, -380], "Helvetica", 10)
    (sure,) = (block for block in read(pdf).blocks if block.type == "table")
    assert 0.5 < sure.confidence < 1
    document = parse_file(pdf, mode="text", min_confidence=sure.confidence + 0.001)
    (table,) = (block for block in document.blocks if block.type == "table")
    assert (document.status, table.error.code, table.confidence) == ("partial", "needs_model", sure.confidence)
    assert not document.cells and "<table" not in document.markdown
    header, debit, credit, _ = table.content.splitlines()
    assert debit.index("86.15") < header.index("Debit") + 5 < credit.index("1,400.00")


@pytest.mark.parametrize("seed", range(12))
def test_every_word_of_any_arrangement_comes_out_once(seed):
    chance, drawn = random.Random(seed), []

    def draw(canvas):
        xs = sorted(chance.sample(range(60, 520, 66), chance.randint(2, 6)))
        for y in range(640, 640 - 16 * chance.randint(2, 25), -16):
            for x in (x for x in xs if chance.random() < 0.8):
                drawn.append(chance.choice(("w{}", "{}.50", "({})", "Q{}:")).format(1000 + len(drawn)))
                put(canvas, x + chance.choice((0, 0, 0, 9)), y, drawn[-1], size=9)
            canvas.lines([(xs[0] - 3, y - 4, chance.choice(xs) + 60, y - 4)] * (chance.random() < 0.4))
            canvas.lines([(x - 3, y - 4, x - 3, y + 12) for x in xs if chance.random() < 0.1 * (seed % 10)])

    blocks = parse_file(under_body(draw), mode="text").blocks
    found = re.findall(r"1\d{3}", " ".join(block.content or "" for block in blocks))
    assert Counter(found) == Counter(str(1000 + at) for at in range(len(drawn)))
