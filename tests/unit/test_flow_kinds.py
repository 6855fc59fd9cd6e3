"""Running text in its everyday forms."""

import re
import time
from collections import Counter
from random import Random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from benchmarks.generated.producers import PRODUCERS
from tests.support.kinds import BODY, headings_of, printed, put, put_lines, read, text_of, under_body
from tests.support.pdfs import EXAMPLES, PROSE, changed, drawn, text_pdf
from tests.support.running import parse_file

PLAIN = " ".join(BODY)
TREES = "Alder Birch Cedar Damson Elder Fig Gorse Hazel Ivy Juniper Kiwi Larch Maple Nutmeg Oak".split()  # noqa: SIM905


@pytest.mark.parametrize(("x", "every"), [(45, 1), (545, 1), (45, 5)])
def test_line_numbers_stay_out_of_the_text(x, every):
    def draw(canvas, _):
        put_lines(canvas, BODY * 8, 80, font="Times-Roman", size=12, leading=22)
        put_lines(canvas, [str(n) * (n % every == 0) for n in range(1, 25)], x, size=9, leading=22)

    assert " ".join(read(drawn(draw)).markdown.split()) == " ".join(BODY * 8)


@pytest.mark.parametrize("spacing", [1.5, 3, 6])
@pytest.mark.parametrize("line", ["NOTICE TO ALL PICKERS", "Close the gate behind you"])
def test_letter_spaced_words_are_whole(line, spacing):
    pdf = under_body(lambda canvas: canvas.drawString(72, 640, line, charSpace=spacing))
    assert text_of(read(pdf)) == f"{PLAIN} {line}"


@pytest.mark.parametrize(
    ("before", "after", "word"),
    [
        ("well-", "known", "well-known"),
        ("self-", "employed", "self-employed"),
        ("twenty-", "five", "twenty-five"),
        ("Anglo-", "Norman", "Anglo-Norman"),
        ("experi-", "enced", "experienced"),
        ("neigh-", "bouring", "neighbouring"),
    ],
)
def test_only_a_hyphen_of_the_word_itself_is_kept(before, after, word):
    lines = [BODY[0], f"and in the autumn the whole of the fruit is bought at the gate by the {before}"]
    assert f"the {word} dealers" in read(text_pdf([*lines, f"{after} dealers of the valley."])).markdown


def test_labels_that_collide_are_not_one_number():
    def draw(canvas):
        put(canvas, 106, 641.5, "7")
        put(canvas, 300, 500, "Plums")
        put(canvas, 100, 640, "35.2")

    assert Counter(re.findall(r"\d[\d.]*", text_of(read(under_body(draw))))) == {"35.2": 1, "7": 1}


def test_a_nested_list_keeps_its_depths():
    items = [(0, "Stone fruit"), (1, "Plums"), (2, "Victoria"), (2, "Greengage"), (1, "Cherries"), (0, "Soft fruit")]

    def draw(canvas):
        for number, (depth, text) in enumerate(items):
            put(canvas, 80 + 22 * depth, 650 - 15 * number, "•–•"[depth])
            put(canvas, 94 + 22 * depth, 650 - 15 * number, text)

    markdown = read(under_body(draw)).markdown
    assert markdown.endswith("\n".join(f"{'  ' * depth}- {text}" for depth, text in items)), markdown


@pytest.mark.parametrize("indent_by", ["spaces", "position"])
def test_code_keeps_its_lines_and_indentation(indent_by):
    code = ["def ripe(trees):", "    for tree in trees:", "        if tree.age > 3:", "            yield tree", ""]
    code += ["print(*ripe(orchard))"]

    def draw(canvas):
        for number, line in enumerate(code):
            shown = line if indent_by == "spaces" else line.lstrip()
            put(canvas, 72 + 5.4 * (len(line) - len(shown)), 650 - 11 * number, shown, "Courier", 9)

    assert re.findall(r"(?s)```\w*\n(.*?)\n```", read(under_body(draw)).markdown) == ["\n".join(code)]


@pytest.mark.parametrize("slides", [2, 5])
def test_a_title_that_slides_share_stays_on_each(slides):
    def draw(canvas, index):
        put(canvas, 50, 490, "What we plant next", "Helvetica-Bold", 30)
        put_lines(canvas, [f"• {tree} by the wall" for tree in TREES[3 * index :][:3]], 70, 400, size=20, leading=40)

    found = re.findall(r"(?m)^(#+ What we plant next|- \w+)", read(drawn(draw, slides, (960, 540))).markdown)
    assert [line.startswith("#") for line in found] == [True, False, False, False] * slides


def test_a_very_long_page_keeps_its_first_and_last_headings():
    def draw(canvas, _):
        for number in range(60):
            put(canvas, 72, 6950 - 115 * number, f"Week {number + 1}", "Helvetica-Bold", 16)
            put_lines(canvas, top=6925 - 115 * number)

    document = read(drawn(draw, size=(595, 7000)))
    assert [text for text, _ in headings_of(document)] == [f"Week {number + 1}" for number in range(60)]
    assert document.markdown.count(PLAIN) == 60


@pytest.mark.parametrize(
    ("target", "kept"),
    [
        ("https://example.org/trees?kind=pear", True),
        ("http://example.org/", True),
        ("mailto:grower@example.org", True),
        ("javascript:void(0)", False),
        ("file:///notes.txt", False),
        ("data:text/plain,pear", False),
        ("ftp://example.org/list", False),
    ],
)
def test_only_web_and_mail_links_are_kept(target, kept):
    def draw(canvas):
        start = put(canvas, 72, 640, "Please see ")
        end = put(canvas, start, 640, "our list")
        put(canvas, end, 640, " before you order.")
        canvas.linkURL(target, (start, 637, end, 651))

    document, words = read(under_body(draw)), f"[our list]({target})" if kept else "our list"
    assert document.markdown == f"{PLAIN}\n\nPlease see {words} before you order."
    assert document.blocks[-1].content == "Please see our list before you order."


@pytest.mark.parametrize(
    ("font", "mark"), [("Helvetica-Bold", "**"), ("Helvetica-Oblique", "*"), ("Helvetica-BoldOblique", "***")]
)
def test_bold_and_italic_are_in_the_markdown_only(font, mark):
    def draw(canvas):
        put(canvas, put(canvas, put(canvas, 72, 640, "You must "), 640, "never climb", font), 640, ", even in summer.")

    document = read(under_body(draw))
    assert document.markdown.endswith(f"You must {mark}never climb{mark}, even in summer.")
    assert document.blocks[-1].content == "You must never climb, even in summer."


@pytest.mark.parametrize("gutter", [12, 30])
def test_three_columns_drawn_across_are_read_down(gutter):
    words, lines = iter(" ".join((BODY + PROSE) * 9).split()), [""]

    def draw(canvas, _):
        for word in words:
            if canvas.stringWidth(f"{lines[-1]} {word}", "Times-Roman", 9) > 150:
                lines.append("")
            lines[-1] = f"{lines[-1]} {word}".strip()
        for row in range(30):
            for column in range(3):
                put(canvas, 45 + (150 + gutter) * column, 720 - 11 * row, lines[30 * column + row], "Times-Roman", 9)

    assert text_of(read(drawn(draw))) == " ".join(lines[:90])


def outline_of(pages):
    """The headings of each page, with their depths."""
    kinds = [("Growing", 0), ("Feeding", 1), ("Pruning", 2), ("Picking", 1)]
    return [[(f"{verb} the {tree}", depth) for verb, depth in kinds[n % 2 * 2 :][:2]] for n, tree in enumerate(TREES)][
        :pages
    ]


def assert_outline(document, outline):
    found, wanted = headings_of(document), [heading for page in outline for heading in page]
    top = min((level for _, level in found), default=0)
    assert [(text, level - top) for text, level in found] == wanted


@pytest.mark.parametrize("pages", [2, 15])
def test_bookmarks_give_levels_to_headings_that_look_alike(pages):
    def draw(canvas, index):
        for number, (text, depth) in enumerate(outline_of(pages)[index]):
            y = 700 - 150 * number
            put(canvas, 72, y, text, "Helvetica-Bold", 13)
            put_lines(canvas, top=y - 24)
            canvas.bookmarkHorizontal(text, 0, y + 14)
            canvas.addOutlineEntry(text, text, depth)

    assert_outline(read(drawn(draw, pages)), outline_of(pages))


@pytest.mark.parametrize("producer", PRODUCERS)
def test_tags_give_levels_to_headings_that_look_alike_in_a_long_file(producer):
    html = "<style>@page{margin:4cm 2cm}</style><body>"
    for index, page in enumerate(outline_of(15)):
        for number, (text, depth) in enumerate(page):
            style = "font-size:14pt;font-weight:bold" + ";page-break-before:always" * (index > 0 and not number)
            html += f'<h{depth + 1} style="{style}">{text}</h{depth + 1}><p>{PLAIN}</p>'
    pdf = changed(printed(html, producer, tagged=True), lambda writer: writer.root_object.pop("/Outlines", None))
    document = read(pdf)
    assert document.page_count == 15
    assert_outline(document, outline_of(15))


@pytest.mark.parametrize(
    "tops",
    [
        ["The frost came late that year.", "Nobody had expected such a crop.", "Most of it was sold."],
        ["Table 1. Yield of the plots", "Table 2. Yield of the plots", "Table 3. Yield of the plots"],
    ],
    ids=["sentences", "captions"],
)
def test_text_near_the_top_is_kept_while_a_running_header_goes(tops):
    def draw(canvas, index):
        put(canvas, 72, 815, "Orchard yearbook", size=8)
        put(canvas, 72, 785, tops[index])
        put_lines(canvas, (BODY, PROSE, BODY[::-1])[index] * 4, top=755)
        put(canvas, 295, 30, str(index + 1), size=8)

    markdown = read(drawn(draw, 3)).markdown
    assert [line for line in tops if line in markdown] == tops
    assert "yearbook" not in markdown


def words_in(document):
    return Counter(re.sub(r"<[^>]+>", " ", text_of(document)).split())


def test_a_thousand_scattered_labels_are_all_kept_and_soon():
    random, labels = Random(12), [f"T{number:04}" for number in range(1000)]

    def draw(canvas, _):
        for label, cell in zip(labels, random.sample(range(30 * 70), 1000), strict=True):
            x, y = 40 + cell % 30 * 37 + random.uniform(0, 12), 60 + cell // 30 * 22 + random.uniform(0, 13)
            put(canvas, x, y, label, size=6)

    pdf, started = drawn(draw, size=(1190, 1684)), time.monotonic()
    assert words_in(parse_file(pdf, mode="text")) == Counter(labels)
    assert time.monotonic() - started < 15  # loose, for a busy machine


PARAGRAPH = st.tuples(
    st.sampled_from(["Helvetica", "Times-Roman", "Helvetica-Bold", "Courier"]),
    st.sampled_from([7, 9, 11, 14]),
    st.sampled_from([0, 0, 15]),  # the indent
    st.sampled_from([0, 8, 30]),  # the space above
    st.lists(st.integers(1, 8), min_size=1, max_size=5),  # the most words in each line
    st.sampled_from([0.3, 0.3, 1, 3]),  # the gap between words, in ems
)


@given(st.lists(st.lists(PARAGRAPH, min_size=1, max_size=5), min_size=1, max_size=3))
def test_every_drawn_word_is_in_the_blocks_once(columns):
    words, width = [], 510 / len(columns)

    def draw(canvas, _):
        for column, paragraphs in enumerate(columns):
            left, y = 45 + width * column, 800
            for font, size, indent, above, lines, gap in paragraphs:
                y -= above
                for count in lines:
                    x, y = left + indent, y - 1.3 * size
                    for _ in range(count):
                        word = f"{TREES[len(words) % 15].lower()}{len(words)}"
                        if x + canvas.stringWidth(word, font, size) < left + width - 15:
                            words.append(word)
                            x = put(canvas, x, y, word, font, size) + gap * size

    assert words_in(parse_file(drawn(draw), mode="text")) == Counter(words)


def test_large_type_beside_two_small_lines_does_not_fuse_them():
    def draw(canvas, _):
        canvas.setFont("Helvetica", 11)
        canvas.drawString(50, 700, "The first line of the note stands here, and")
        canvas.drawString(50, 686.8, "the second line follows it very closely.")
        canvas.setFont("Helvetica", 14)
        canvas.drawString(400, 693.4, "Beside both")

    markdown = parse_file(drawn(draw), mode="text").markdown
    assert "The first line of the note stands here, and" in markdown
    assert "the second line follows it very closely." in markdown


def test_a_wide_paragraph_keeps_its_last_line_above_columns():
    opening = "The three pumps of the north station were run for one hour each at their rated speed, and their flow"

    def draw(canvas, _):
        put(canvas, 50, 780, opening, "Times-Roman", 11)
        put(canvas, 50, 766, "was read every five minutes.", "Times-Roman", 11)
        for x in (50, 310):
            for row in range(8):
                put(canvas, x, 735 - 14 * row, f"{TREES[row]} grows by the north station and", "Times-Roman", 11)

    assert parse_file(drawn(draw), mode="text").blocks[0].content == f"{opening} was read every five minutes."


def test_an_equations_number_is_no_column():
    blocks = parse_file((EXAMPLES / "pump-report.pdf").read_bytes(), mode="text").blocks
    assert [block.content[-3:] for block in blocks if block.type == "equation"] == ["(1)"]
    assert any("Flow and head were read" in (block.content or "") for block in blocks)
