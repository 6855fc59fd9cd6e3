"""Strikes, links, letters that look like bullets, and Thai marks, as several producers write them."""

import re

import pytest
from pypdf.generic import ByteStringObject
from reportlab.pdfbase.pdfmetrics import stringWidth

from tests.support.kinds import annotated, embedded, font_file, printed, put, put_lines, read, text_of, under_body
from tests.support.pdfs import changed, drawn
from tests.support.running import parse_file

URL = "https://example.org/a"
LONG = (
    "the list of all the growers who sell their fruit at the market by the old stone bridge on every Saturday morning"
)
THAI = [
    "ผู้ใหญ่บ้านแจ้งว่าน้ำป่าท่วมที่ลุ่ม ทั้งนี้ให้ผู้ที่อยู่ใกล้ฝั่งเตรียมพร้อม",
    "ปู่ซื้อกุ้งและน้ำปั่น ที่ร้านก๋วยเตี๋ยว ราคา 120 บาท",
    "สิทธิ์ของผู้กู้ตามกฎหมาย คำสั่งที่ ๕ กำหนดให้ทำซ้ำ ญี่ปุ่น ฟื้นฟู",
]
THAI_FONTS = ["Noto Sans Thai", "Noto Serif Thai", "Noto Looped Thai"]


def grid(*cells):
    rows = "<tr><td>Item</td><td>Terms</td></tr>" + "".join(f"<tr><td>Fee</td><td>{each}</td></tr>" for each in cells)
    return f"<table border=1 cellpadding=4 style='border-collapse:collapse'>{rows}</table>"


# Each page's HTML, and what its Markdown must hold.
PAGES = {
    "struck, no space": ("Pay within <s>ninety</s><u>thirty</u> days.", "within ~~ninety~~thirty days."),
    "struck digits": ("It costs $<s>450</s>520, or 1<s>2</s>5 a day.", "$~~450~~520, or 1~~2~~5 a day."),
    "struck in red": (
        "Ends in <font color=red><s>May</s></font><font color=blue><u>June</u></font>.",
        "in ~~May~~June.",
    ),
    "struck, then a stop": ("It is void <s>at once</s>, <s>or</s> if <s>late</s>.", "~~at once~~, ~~or~~ if ~~late~~."),
    "struck and underlined": ("Ask <u><s>the agent</s></u> us first.", "Ask ~~the agent~~ us first."),
    "struck small": ("<font size=1>Held for <s>six</s>two weeks.</font>", "for ~~six~~two weeks."),
    "struck over lines": (f"Read <s>{LONG}</s>nothing else.", f"Read ~~{LONG}~~nothing else."),
    "struck in a cell": (grid("<s>12.50</s>14.00", "<s>none</s> 3"), "<td><del>12.50</del>14.00</td>"),
    "link over lines": (f"See <a href={URL}>{LONG}</a>, please.", f"See [{LONG}]({URL}), please."),
    "link in a word": (
        f"Use the web<a href={URL}>shop</a>s (<a href={URL}2>map</a>).",
        f"web[shop]({URL})s ([map]({URL}2)).",
    ),
    "links side by side": (
        f"By <a href={URL}>bus</a>/<a href={URL}2>tram</a> only.",
        f"[bus]({URL})/[tram]({URL}2) only",
    ),
    "link in a heading": (f"<h1>The <a href={URL}>fair</a></h1><p>{LONG}.</p>", f"# The [fair]({URL})"),
    "link in a list": (f"<ul><li><a href={URL}>Apples</a></li><li>Pears</li></ul>", f"- [Apples]({URL})\n- Pears"),
    "link in a cell": (grid(f"<a href={URL}>rates</a>", "none"), f'<td><a href="{URL}">rates</a></td>'),
    "link in code": (f"<p>{LONG}.</p><p>Call <a href={URL}><code>sow()</code></a> now.</p>", f"[`sow()`]({URL}) now."),
    "odd link": (f"A <a href='{URL}?q=1&amp;r=%C3%A9#top'>query</a>.", f"[query]({URL}?q=1&r=%C3%A9#top)."),
    "mail link": ("Write to <a href=mailto:ann@example.org>Ann</a>.", "[Ann](mailto:ann@example.org)."),
    "section signs": ("<p>§ 7 Dogs stay outside.</p><p>§ 8 Cats may enter.</p>", "§ 7 Dogs stay outside.\n\n§ 8 Cats"),
    "an article": ("Hoje vimos<br>o barco e também<br>o rio.", "o barco e também o rio."),
    **{
        f"{font} {style}": ("".join(f"<p style=\"font-family:'{font}';{style}\">{each}</p>" for each in THAI), THAI)
        for font, style in zip(
            THAI_FONTS * 2,
            ["", "font-size:9pt", "font-size:16pt", "font-weight:bold", "font-style:italic", "letter-spacing:.4pt"],
            strict=True,
        )
    },
}


@pytest.fixture(scope="module", params=[("chromium", True), ("chromium", False), ("libreoffice", False)], ids=str)
def document(request):
    for font in THAI_FONTS:
        font_file(font)
    intro = "<p style='page-break-before:{}'>{}</p>"
    pages = (
        intro.format("always" if number else "auto", "Quite another page. " * (1 + number % 4)) + f"<div>{html}</div>"
        for number, (html, _) in enumerate(PAGES.values())
    )
    pdf = printed(f"<style>@page{{margin:4cm 2cm}}</style><body>{''.join(pages)}</body>", *request.param)
    return parse_file(pdf, mode="text")


@pytest.mark.parametrize("kind", PAGES)
def test_a_printed_page(document, kind):
    index, expected = list(PAGES).index(kind), PAGES[kind][1]
    page = document.pages[index]
    assert page.status == "ok"
    if expected is THAI:
        assert text_of(document, index).endswith(" ".join(THAI))
    else:
        assert expected in page.markdown


def test_a_line_that_only_points_at_a_word_or_runs_past_it_strikes_nothing():
    def draw(canvas):
        put(canvas, 200, 640, "Orchard")
        canvas.line(120, 643, 212, 643)
        put(canvas, 200, 600, "Meadow")
        canvas.line(120, 603, 320, 603)

    assert "~~" not in parse_file(under_body(draw), mode="text").markdown


def test_one_annotation_with_an_area_on_each_line():
    lines = ["Growers may find it in the list", "of markets, or ask the clerk."]
    pdf = drawn(lambda canvas, _: put_lines(canvas, lines, font=embedded("Vera"), size=10, leading=12))
    x = [72 + stringWidth(text, "Vera", 10) for text in ("Growers may find it in ", lines[0], "of markets")]
    areas = [(x[0], 717, x[1], 729), (72, 705, x[2], 717)]
    corners = [value for x0, y0, x1, y1 in areas for value in (x0, y1, x1, y1, x0, y0, x1, y0)]
    pdf = annotated(pdf, "Link", [72, 705, x[1], 729], QuadPoints=corners, A={"S": "/URI", "URI": URL})
    assert read(pdf).markdown == f"Growers may find it in [the list of markets]({URL}), or ask the clerk."


def linked(target, margin=0):
    """A page with a link over "our list", whose area is `margin` too wide at each end."""
    pdf = under_body(lambda canvas: put(canvas, 72, 640, "Please see our list, then order."))
    return annotated(pdf, "Link", [129.5 - margin, 636, 161.9 + margin, 652], A={"S": "/URI", "URI": target})


@pytest.mark.parametrize("margin", [-3.5, 0, 2])
@pytest.mark.parametrize("rotation", [0, 90, 180, 270])
def test_a_roughly_drawn_link_on_a_rotated_page(rotation, margin):
    pdf = changed(linked(URL, margin), lambda writer: writer.pages[0].rotate(rotation))
    assert f"Please see [our list]({URL}), then order." in read(pdf).markdown


@pytest.mark.parametrize(
    ("written", "target"),
    [
        *((f"{URL}/é".encode(encoding), f"{URL}/%C3%A9") for encoding in ("utf-8", "latin-1")),
        (f"\ufeff{URL}/é".encode("utf-16-be"), f"{URL}/%C3%A9"),
        (f" {URL} (b)\0".encode(), f"{URL}%20%28b%29"),
        (b"www.example.org/a", "http://www.example.org/a"),
    ],
)
def test_an_oddly_written_target(written, target):
    assert f"[our list]({target})" in read(linked(ByteStringObject(written))).markdown


@pytest.mark.parametrize(
    ("sign", "font", "indent", "is_bullet"),
    [
        ("o", "Courier", 18, True),
        ("o", "Courier", 10, True),
        ("o", "Helvetica", 18, True),
        ("o", "Helvetica", 9.2, True),
        ("§", "Times-Roman", 18, True),
        ("§", "Helvetica", 9.2, False),
    ],
)
def test_a_letter_is_a_bullet_only_where_it_is_set_as_one(sign, font, indent, is_bullet):
    items = ["Prune the trees", "Mend the wall"]

    def draw(canvas):
        for number, item in enumerate(items):
            put(canvas, 90, 640 - 24 * number, sign, font)
            put(canvas, 90 + indent, 640 - 24 * number, item)

    markdown = read(under_body(draw)).markdown
    assert re.findall(r"(?m)^(\S) (.*)$", markdown) == [("-" if is_bullet else sign, item) for item in items]


def test_a_section_sign_before_a_tab_and_a_number_stays():
    def draw(canvas):
        put(canvas, 72, 640, "§")
        put(canvas, 86, 640, "12 The gate is shut at dusk.")

    assert read(under_body(draw)).markdown.endswith("\n\n§ 12 The gate is shut at dusk.")


@pytest.mark.parametrize("font", THAI_FONTS[:2])
def test_thai_that_is_drawn_without_shaping(font):
    lines = [THAI[0], THAI[2]]
    assert text_of(read(drawn(lambda c, _: put_lines(c, lines, font=embedded(font), leading=40)))) == " ".join(lines)


@pytest.mark.parametrize("drawn_as", ["น\u0e4d\u0e49า", "น\u0e49\u0e4dา", "น\u0e49ำ"])
def test_thai_sara_am_is_one_letter_however_it_is_drawn(drawn_as):
    pdf = drawn(lambda canvas, _: put(canvas, 72, 700, f"ชาวสวนรด{drawn_as}ต้นไม้", embedded(THAI_FONTS[0])))
    assert text_of(read(pdf)) == "ชาวสวนรดน้ำต้นไม้"
