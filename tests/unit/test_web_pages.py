"""Web pages and books are read as a browser shows them."""

import base64
import html
import io
import zipfile

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from mineru_spark.core.errors import InputError
from mineru_spark.formats.web import html_reading
from mineru_spark.formats.web.html_reading import html_page
from tests.support.finished import REQUEST, pages_of, texts_of
from tests.support.pdfs import PROSE, picture_of, text_pdf


def read(markup):
    return texts_of(html_page(markup, REQUEST))


def table(*rows):
    return "<table>{}</table>".format("".join("<tr><td>" + row.replace("|", "<td>") for row in rows))


@pytest.mark.parametrize("opening", ["<font>", "<div>", "<b><i>", "<ul><li>"])
def test_tags_that_are_never_closed_lose_nothing(opening):
    lines = [f"line{number}" for number in range(1000)]
    *texts, last = read("".join(f"{opening}{line}<br>" for line in lines) + table("a|1", "b|2") + "<p hidden>no")
    assert (" ".join(texts).replace("• ", "").split(), last) == (lines, "a|1/b|2")


@pytest.mark.parametrize("before", ["", f"<!--{'x' * 3000}<meta charset=koi8-u>-->"], ids=["early", "late"])
@pytest.mark.parametrize(
    ("label", "codec", "text"),
    [
        ("ISO-8859-1", "cp1252", "“Crème” €5"),
        ("us-ascii", "cp1252", "Größe €5"),
        ("Shift_JIS", "cp932", "①図書館"),
        ("euc-jp", "euc_jis_2004", "①図書館"),
        ("iso-2022-jp", "iso2022_jp", "図書館"),
        ("gb2312", "gbk", "朱镕基"),
        ("big5", "cp950", "中文"),
        ("ks_c_5601-1987", "cp949", "똠방각하"),
        ("windows-874", "cp874", "ไทย"),
        ("windows-1251", "cp1251", "Счёт №5"),
        ("iso-8859-1", "utf-8", "Größe €5"),
        ("utf-8", "utf-16", "Größe €5"),
        ("utf-8", "cp1252", "Größe €5"),
        ("", "cp1252", "Total £12"),
    ],
)
def test_a_page_is_decoded_as_browsers_do(label, codec, text, before):
    page = f'<html>{before}<meta http-equiv="Content-Type" content="text/html; charset={label}"><p>{text}'
    assert texts_of(pages_of(page.encode(codec), "a.html")[0]) == [text]


@pytest.mark.parametrize(
    ("markup", "texts"),
    [
        ("<div>a</div><div>b</div>c<dl><dt>d<dd>e</dl>", list("abcde")),
        ("<p>to<b>get</b>her", ["together"]),
        ('<div style="display:flex"><span>a</span><span>b</span></div>', ["a", "b"]),
        ("<ol start=3 type=a><li>x<li>y</ol>", ["c. x", "d. y"]),
        ("<form><label>Name<input value=Bo></label><input type=hidden value=no></form>", ["Name Bo"]),
        ("<select><option>a<option selected>b</select><input type=checkbox checked>Yes", ["b ☒ Yes"]),
        ("<math><mfrac><mi>a</mi><mn>2</mn></mfrac></math>", [r"$\frac{a}{2}$"]),
        ("a<math display=block><mfrac><mi>a</mi><mn>2</mn></mfrac></math>", ["a", r"\frac{a}{2}"]),
        ("<script></script><p style='opacity:0'>fades in", ["fades in"]),
        ("<style>@media (max-width:600px){p{display:none}}</style><p>wide", ["wide"]),
        ("<div style='font-size:0'><div style='font-size:14px'>column</div></div>", ["column"]),
    ],
)
def test_text_is_read_as_it_is_shown(markup, texts):
    assert read(markup) == texts


@pytest.mark.parametrize(
    "style",
    [
        *("display:none", "DISPLAY: None !important", "visibility:hidden", "opacity:0", "font-size:0px"),
        *("max-height:0;overflow:hidden", "position:absolute;left:-9999px"),
    ],
)
def test_hidden_text_stays_out(style):
    assert read(f"<p style='{style}'>no<p>yes") == ["yes"]
    assert read(f"<style><!-- @media screen {{ p.a, #b {{{style}}} }} --></style><p class=a>no<p>yes") == ["yes"]


@pytest.mark.parametrize(
    ("markup", "texts"),
    [
        (table("Sales|$|1,200|", "Loss|$|(34|)"), ["Sales|$1,200/Loss|$(34)"]),
        (table("Loss|(|34|)", "Rate||5|%"), ["Loss|(34)/Rate|5%"]),
        (table("Item|Currency|Sum", "Rope|$|5"), ["Item|Currency|Sum/Rope|$|5"]),
        (table("<h1>Receipt</h1>", table("Rope|5", "Hook|7"), "Thanks"), ["Receipt", "Rope|5/Hook|7", "Thanks"]),
        (table("Rope|5") + table("Hook|7"), ["Rope|5/Hook|7"]),
        (table("<div>a</div><div>b</div>|1", "c|2"), ["a b|1/c|2"]),
        (
            "<style>.t{display:table} .t div{display:table-row} span{display:table-cell}</style>"
            "<div class=t><div><span>Net</span><span>10</span></div><div><span>Tax</span><span>2</span></div></div>",
            ["Net|10/Tax|2"],
        ),
    ],
)
def test_tables(markup, texts):
    assert read(markup) == texts


def test_a_table_within_a_cell_keeps_its_rows():
    (grid,) = read("<table><tr><th>Part<th>Size<tr><td>Lid<td>" + table("S|4", "M|6") + "<tr><td>Box<td>9</table>")
    assert "S|4/M|6/Box" in grid


@pytest.mark.parametrize("name", ["a.xls", "a.doc", ""])
def test_html_is_told_by_its_content(name):
    saved = (
        'MIME-Version: 1.0\nContent-Type: multipart/related; boundary="B"\n\n--B\nContent-Location: file:///C:/a.htm\n'
        "Content-Transfer-Encoding: quoted-printable\nContent-Type: text/html; charset=windows-1252\n\n"
        f"<link rel=3Dstylesheet href=3Da.css><p>no</p>{table('a|=805', 'b|2')}\n"
        "--B\nContent-Location: file:///C:/a.css\nContent-Type: text/css\n\np {display:none}\n--B--\n"
    )
    for content in (table("a|€5", "b|2"), saved, saved.replace("\n", "\r\n")):
        assert [texts_of(page) for page in pages_of(content.encode(), name)] == [["a|€5/b|2"]]


def test_a_pasted_scan_is_kept_for_reading():
    picture_of(text_pdf(PROSE * 4)).save(file := io.BytesIO(), "png")
    page = html_page(f'<p>See<img src="data:image/png;base64,{base64.b64encode(file.getvalue()).decode()}">', REQUEST)
    assert list(page.scans) == [1]


def test_text_that_the_reader_loses_is_flagged(monkeypatch):
    monkeypatch.setattr(html_reading, "rows_of", lambda grid: [])
    assert "Rope 5" in html_page("<p>Order" + table("Rope|5", "Hook|7"), REQUEST).error.message


def book(**more):
    parts = {
        "mimetype": "application/epub+zip",
        "META-INF/container.xml": '<container><rootfile full-path="o/p.opf"/></container>',
        "o/p.opf": '<package><manifest><item id="a" href="a%201.xhtml"/><item id="b" href="b.xhtml"/></manifest>'
        '<spine><itemref idref="b"/><itemref idref="a"/></spine></package>',
        "o/a 1.xhtml": '<html><head><title/><link rel="stylesheet" href="s.css"/></head><p>Ebb</p><i>no</i></html>',
        "o/s.css": "i {display: none}",
    }
    with zipfile.ZipFile(file := io.BytesIO(), "w") as packed:
        for name, content in (parts | more).items():
            packed.writestr(name, content)
    return file.getvalue()


def test_a_book_has_its_chapters_in_order_and_says_what_is_missing_or_locked():
    assert list(map(texts_of, pages_of(book(**{"o/b.xhtml": "<p>Flood</p>"})))) == [["Flood"], ["Ebb"]]
    assert "b.xhtml" in pages_of(book())[0].error.message
    with pytest.raises(InputError, match="encrypted"):
        pages_of(book(**{"META-INF/encryption.xml": '<e><CipherReference URI="o/a%201.xhtml"/></e>'}))


TAGS = ["table", "tr", "td", "th", "caption", "div", "p", "ul", "ol", "li", "form", "font", "b", "h2", "pre", "br", "a"]
PIECES = [*(f"<{end}{tag}>" for tag in TAGS for end in ("", "/")), "<td colspan=2>", "<td rowspan=3>", "(", ")", "$"]
PIECES += [f"<div style=display:table{part}>" for part in ("", "-row", "-cell")] + ["<table><tr><td>", "<td>7"] * 4


@settings(max_examples=300, derandomize=True, deadline=None)
@given(st.lists(st.sampled_from(PIECES) | st.just(" kelp "), max_size=50))
def test_any_soup_of_tags_gives_each_word_once_and_no_flag(pieces):
    assert " ".join(read("".join(pieces))).count("kelp") == pieces.count(" kelp ")


def frame(markup, more=""):
    return f'<iframe {more} srcdoc="{html.escape(markup)}">No frames</iframe>'


def test_a_frame_that_the_page_holds_is_read_with_its_own_styles():
    inner = "<style>.b{display:none}</style><p class=a>Inside<p class=b>no" + table("a|1", "b|2") + frame("Deep")
    unseen = "".join(frame("no", each) for each in ("hidden", "class=a", "width=0"))
    page = html_page(f"<style>.a{{display:none}}</style>Before{frame(inner)}{unseen}<p class=b>After", REQUEST)
    assert (texts_of(page), page.error) == (["Before", "Inside", "a|1/b|2", "Deep", "After"], None)
