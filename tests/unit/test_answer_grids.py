"""Grids of questions and ticked answers, in the ways that forms draw their ticks."""

import pytest

from benchmarks.generated.producers import missing_producers, print_all
from tests.support.assembling import block, document, table
from tests.support.kinds import embedded, put, under_body
from tests.support.running import parse_file, parse_files

NAMES = ["Question", "Yes", "No", "Not sure"]
ANSWERS = {"Life jackets on board": 2, "Radio in working order": 1, "Flares in date": 3, "Crew briefed": 1}
EXPECTED = [f"{question}: {NAMES[column]}" for question, column in ANSWERS.items()]
EDGES = [60, 290, 360, 430, 510]
# Each draws one answer at x and y. `on` says whether it is the chosen one.
MARKS = {
    "radio": lambda c, x, y, on: c.acroForm.radio(name=f"Group{y}", value=f"v{x}", selected=on, x=x, y=y - 3, size=14),
    "checkbox": lambda c, x, y, on: c.acroForm.checkbox(name=f"Box {x} {y}", checked=on, x=x, y=y - 5, size=17),
    "ring with a dot": lambda c, x, y, on: (c.circle(x + 5, y + 3, 5), on and c.circle(x + 5, y + 3, 2.6, fill=1)),
    "solid circle": lambda c, x, y, on: c.circle(x + 5, y + 3, 4.5, fill=on),
    "solid square": lambda c, x, y, on: c.rect(x, y - 1, 9, 9, fill=on),
    "tick over the edge": lambda c, x, y, on: (
        c.rect(x, y - 1, 10, 10),
        on and c.lines([(x + 2, y + 4, x + 5, y), (x + 5, y, x + 13, y + 12)]),
    ),
    "lone drawn tick": lambda c, x, y, on: on and c.lines([(x + 1, y + 4, x + 4, y), (x + 4, y, x + 10, y + 9)]),
    "lone X": lambda c, x, y, on: on and put(c, x, y, "X"),
    "dingbats": lambda c, x, y, on: put(c, x, y, "❑✔"[on], "ZapfDingbats"),
    "circle signs": lambda c, x, y, on: put(c, x, y, "○●"[on], embedded("DejaVu Sans")),
}


def chosen(parsed):
    return [field.label for field in parsed.fields if field.checked]


@pytest.mark.parametrize("ruled", [True, False], ids=["ruled", "bare"])
@pytest.mark.parametrize("mark", MARKS)
def test_each_question_is_tied_to_its_column(mark, ruled):
    def draw(canvas):
        if ruled:
            canvas.grid(EDGES, [650 - 24 * row for row in range(6)])
        for row, (question, answer) in enumerate([(NAMES[0], 0), *ANSWERS.items()]):
            put(canvas, 64, 634 - 24 * row, question, size=10)
            for column in (1, 2, 3):
                middle = (EDGES[column] + EDGES[column + 1]) // 2
                if row:
                    MARKS[mark](canvas, middle - 5, 634 - 24 * row, column == answer)
                else:
                    canvas.drawCentredString(middle, 634, NAMES[column])

    parsed = parse_file(under_body(draw), mode="text")
    assert chosen(parsed) == EXPECTED and len(parsed.fields) in (len(ANSWERS), 3 * len(ANSWERS))


@pytest.mark.parametrize(
    ("producer", "styles"),
    [
        ("chromium", [("<input type=radio>", "<input type=radio checked>"), "☐☑", " ✓", ("( )", "(x)")]),
        ("libreoffice", ["☐☒", " x"]),
    ],
)
def test_grids_that_were_printed_from_html(producer, styles):
    if producer in missing_producers():
        pytest.skip(f"{producer} is not installed.")

    def grid(marks, border):
        cells = ("".join(f"<td align=center>{marks[at == answer]}" for at in (1, 2, 3)) for answer in ANSWERS.values())
        rows = "".join(f"<tr><td>{question}{row}" for question, row in zip(ANSWERS, cells, strict=True))
        start = f"<meta charset=utf-8><table width=90% cellpadding=4 cellspacing=0 border={border}>"
        return f"{start}<tr><th>{'<th>'.join(NAMES)}{rows}</table>"

    pdfs = print_all([grid(marks, border) for marks in styles for border in (0, 1)], producer)
    assert list(map(chosen, parse_files(*pdfs, mode="text"))) == [EXPECTED] * len(pdfs)


def test_a_models_grid_and_ticks_beside_their_labels():
    rows = [(question, *("☐☒"[at == answer] for at in (1, 2, 3))) for question, answer in ANSWERS.items()]
    assert chosen(document([block("table", table(NAMES, *rows))])) == EXPECTED
    lines = ["Pilot? ○ Yes ● No", "Laden [x] Insured [ ]", "● A bullet is no tick"]
    fields = document([block("text", line) for line in lines]).fields
    assert [(each.name, each.checked) for each in fields] == [
        *(("pilot_yes", False), ("pilot_no", True), ("laden", True), ("insured", False))
    ]
