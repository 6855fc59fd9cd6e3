"""Scripts that are not set from left to right, or not a letter at a time."""

import pytest
from reportlab.pdfbase import pdfmetrics
from reportlab.pdfbase.cidfonts import UnicodeCIDFont

from benchmarks.generated.producers import PRODUCERS
from tests.support.kinds import font_file, printed, put, read, text_of
from tests.support.pdfs import drawn
from tests.support.running import parse_file

# The font, the direction and the text of each page.
PAGES = {
    "hebrew": ("Noto Sans Hebrew", "rtl", "הגן פתוח לקהל בכל ימות השבוע והכניסה אליו חופשית."),
    "hebrew numbers": ("DejaVu Sans", "rtl", "בשנת 2019 נמכרו 4,730 ארגזים במחיר 12.5 שקלים לארגז."),
    "hebrew latin": ("Liberation Serif", "rtl", "יש לשלוח את הטופס דרך Green Farm Portal עד סוף החודש."),
    "hebrew brackets": ("DejaVu Sans", "rtl", "העצים (תפוח ואגס) נשתלו בחלקה [הצפונית] לפני החורף."),
    "hebrew wrapped": ("DejaVu Sans", "rtl", " ".join(f"בשורה {n} גדלים עצי זית ותאנה רבים." for n in range(11, 17))),
    "hebrew in english": ("DejaVu Sans", "ltr", "The sign at the gate says ברוכים הבאים to every visitor."),
    "arabic": ("Noto Naskh Arabic", "rtl", "لا يجوز قطف الأزهار إلا بإذن من الإدارة خلال الأسبوع"),
    "arabic numbers": ("DejaVu Sans", "rtl", "باع المزارع 375 صندوقا في عام ٢٠١٨ بسعر 9.25 دينار."),
    "arabic latin brackets": ("DejaVu Sans", "rtl", "أرسل الطلب (قبل يوم الخميس) في ملف Excel إلى المكتب."),
    "devanagari": ("Noto Sans Devanagari", "ltr", "किसान प्रतिदिन बगीचे में पौधों को पानी देते हैं और वर्षा की प्रतीक्षा करते हैं"),
    "thai": ("Noto Sans Thai", "ltr", "ชาวสวนรดน้ำต้นไม้ทุกเช้า และเก็บผลไม้ที่สุกแล้วไปขายที่ตลาด"),
}


@pytest.fixture(scope="module", params=PRODUCERS)
def document(request):
    html = ""
    for number, (font, direction, text) in enumerate(PAGES.values()):
        font_file(font)
        style = f"font-family:'{font}';font-size:13pt;page-break-before:{'always' if number else 'auto'}"
        html += f'<p dir="{direction}" style="{style}">{text}</p>'
    return parse_file(printed(f"<style>@page{{margin:4cm 2cm}}</style><body>{html}</body>", request.param), mode="text")


@pytest.mark.parametrize("kind", PAGES)
def test_a_page_is_read_as_it_was_typed(document, kind):
    index = list(PAGES).index(kind)
    assert (text_of(document, index), document.pages[index].status) == (PAGES[kind][2], "ok")


@pytest.mark.parametrize("vertical_font", [True, False])
def test_vertical_columns_are_read_from_the_right(vertical_font):
    columns = [
        "春になると果樹園の木々は白い花をつけ",
        "農家の人たちは毎朝早くから畑に出て枝",
        "の様子を確かめます。秋には赤い実がな",
        "り町の市場へ運ばれます。",
    ]
    face = "HeiseiMin-W3" if vertical_font else "HeiseiKakuGo-W5"
    pdfmetrics.registerFont(UnicodeCIDFont(face, isVertical=vertical_font))

    def draw(canvas, _):
        # From the left, so that the file's own order is no help.
        for number, column in reversed(list(enumerate(columns))):
            for row, piece in enumerate([column] if vertical_font else column):
                put(canvas, 480 - 24 * number, 720 - 14 * row, piece, face, 14)

    assert read(drawn(draw)).markdown == "".join(columns)
