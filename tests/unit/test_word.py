"""Word, RTF and OpenDocument texts are read as they are shown, and flagged where they are not."""

import io
import re
import shutil
import subprocess
import zipfile

import pptx
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pptx.chart.data import CategoryChartData

from mineru_spark.core.errors import InputError
from mineru_spark.formats import finished_pages
from mineru_spark.formats.reader import FileLimits, SplitRequest
from mineru_spark.formats.word import reading, story
from mineru_spark.formats.word.numbering import written
from tests.support.pdfs import PROSE, picture_of, text_pdf
from tests.support.running import parse_file
from tests.support.word import BY, cell, contract, docx, field, item, level, paragraph, picture, run, table

KINDS = ("docx", "odt", "rtf", "doc")
REQUEST = SplitRequest(None, None, FileLimits(1000, 100), keeps_pictures=False, wants_windows=True)
CONTRACT = [
    ("title", "Terms of hire"),
    *(("list_item", each) for each in ("1. Services", "1.1 Storage", "1.2 Refusals", "(a) plants", "(b) fuel")),
    ("text", "Größe Ω 東京 firm at 10⁵"),
    *(("list_item", each) for each in ("2. Payment", "2.1 Rent", "7. Annexes")),
    ("text", "Rate 12[1] holds[i]"),
    ("text", "Deposit 350 in pounds"),
    ("comment", "Too high?"),
    *(("text", each) for each in ("In a control", "Reference RB-4471 by Rail", "☒ Crane", "☐ Barge", "✔ Checked")),
    *(("text", each) for each in ("See the rules", "Boxed warning")),
    (
        "table",
        '<table><tr><td colspan="3">Plan</td></tr><tr><td rowspan="3">Site</td><td>Survey</td><td>4</td></tr>'
        '<tr><td>Digging</td><td>12</td></tr><tr><td colspan="2">Gate</td></tr></table>',
    ),
    ("text", "Last words"),
    ("page_footnote", "[1] Net of tax."),
    ("page_footnote", "[i] Until May."),
    ("header", "Harbour Ltd"),
    ("footer", "Registered in Leith"),
]


def pages_of(content, kind=None):
    windows = reading.split(content, kind or reading.identify(content, ""), REQUEST).windows
    return [page for window in windows for page in finished_pages.unpack(window.pdf)]


def texts(content):
    """The blocks' texts of a file that is not flagged."""
    pages = pages_of(content)
    assert not any(page.error for page in pages)
    return [block.content for page in pages for block in page.blocks]


def rtf(body):
    fonts = r"{\fonttbl{\f0\fcharset0 Arial;}{\f1\fcharset204 Arial Cyr;}{\f2\fcharset2 Symbol;}{\f3\fcharset128 A;}}"
    return rf"{{\rtf1\ansi\ansicpg1252\deff0{fonts}{body}}}".encode("latin-1")


def odt(body, styles="", files=None):
    spaces = " ".join(
        f'xmlns:{each}="urn:oasis:names:tc:opendocument:xmlns:{each.replace("draw", "drawing")}:1.0"'
        for each in ("office", "text", "style", "table", "draw", "form")
    )
    inner = f"<office:styles>{styles}</office:styles><office:body><office:text>{body}</office:text></office:body>"
    with zipfile.ZipFile(file := io.BytesIO(), "w") as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.text")
        for name in ("content.xml", "styles.xml"):
            archive.writestr(name, f'<office:a {spaces} xmlns:xlink="http://www.w3.org/1999/xlink">{inner}</office:a>')
        for name, content in (files or {}).items():
            archive.writestr(name, content)
    return file.getvalue()


@pytest.fixture(scope="module")
def saved(tmp_path_factory):
    """Gives one of three docx files, as it is or as LibreOffice saves it in another format."""
    folder = tmp_path_factory.mktemp("word")
    picture_of(text_pdf(PROSE * 4)).save(scan := io.BytesIO(), "png")
    scanned = docx(paragraph("See below.") + paragraph(picture("a.png")), {"a.png": scan.getvalue()})
    fields = docx(paragraph("As ", field("ADDIN CITE code", "Smith"), " says"))
    for name, content in {"contract": contract(), "scan": scanned, "fields": fields}.items():
        (folder / f"{name}.docx").write_bytes(content)

    def get(name, kind):
        if not (path := folder / f"{name}.{kind}").exists():
            if not shutil.which("soffice"):
                pytest.skip("LibreOffice is not installed.")
            command = ["soffice", f"-env:UserInstallation={(folder / 'profile').as_uri()}", "--headless"]
            command += ["--convert-to", kind, *folder.glob("*.docx")]
            subprocess.run(command, cwd=folder, check=True, capture_output=True)
        return path.read_bytes()

    return get


@pytest.mark.parametrize("kind", KINDS)
def test_one_contract_reads_the_same_in_every_format(saved, kind):
    parsed = parse_file(saved("contract", kind), mode="text")
    expected = CONTRACT
    if kind == "rtf" and b"\\fftype1" not in saved("contract", kind):  # some LibreOffices leave the ticks out
        assert "whether a check box is ticked" in parsed.error.message
        expected = [(each, text.lstrip("☒☐ ")) for each, text in CONTRACT]
    else:
        assert parsed.status == "ok"
    assert [(block.type, block.content) for block in parsed.blocks] == expected
    for part in ("[the rules](https://example.com/a)", "**firm**", "Comment by Ann: Too high?", "[1] Net of tax."):
        assert part in parsed.markdown


@pytest.mark.parametrize("kind", KINDS)
def test_a_pasted_scan_is_kept_to_be_read_as_a_scan(saved, kind):
    (page,) = pages_of(saved("scan", kind))
    assert ([block.type for block in page.blocks], list(page.scans)) == (["text", "image"], [1])


@pytest.mark.parametrize("kind", KINDS)
def test_a_field_shows_its_result_and_not_its_instruction(saved, kind):
    assert texts(saved("fields", kind)) == ["As Smith says"]


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("lost", ["Boxed", "Until", "Digging", "high", "RB"])
def test_words_that_a_reader_loses_are_named(saved, monkeypatch, kind, lost):
    add = story.Story.add
    monkeypatch.setattr(story.Story, "add", lambda self, text, look: add(self, text.replace(lost, ""), look))
    assert pages_of(saved("contract", kind))[0].error.message.endswith(f"not read: {lost}")


@pytest.mark.parametrize("kind", KINDS)
@settings(max_examples=25, derandomize=True, deadline=None)
@given(changes=st.lists(st.tuples(st.floats(0, 1, exclude_max=True), st.integers(0, 255)), min_size=1, max_size=30))
def test_a_damaged_file_is_read_or_refused(saved, kind, changes):
    content = bytearray(saved("contract", kind))
    for place, byte in changes:
        content[max(8, int(place * len(content)))] = byte
    try:
        if reading.identify(bytes(content), "") == kind:
            assert pages_of(bytes(content), kind)
    except InputError as error:
        assert error.code in ("corrupt", "too_large", "encrypted", "empty", "missing_text")


_MATH = "<m:oMath><m:f><m:num><m:r><m:t>a</m:t></m:r></m:num><m:den><m:r><m:t>b</m:t></m:r></m:den></m:f></m:oMath>"
_TICKED = '<w:sdtPr><w14:checkbox><w14:checked w14:val="1"/></w14:checkbox></w:sdtPr>'
_ROWS = r"\trowd\cellx1000\cellx2000"
_LIST = r"{\*\listtable{\list{\listlevel\levelnfc1\levelstartat4{\leveltext\'02\'00);}}\listid5}}"
_NUMBERS = '<text:list-level-style-number text:level="1" style:num-format="A" style:num-suffix=")"/>'
_OUTLINE = "".join(
    f'<text:outline-level-style text:level="{each}" style:num-format="1" text:display-levels="{each}"/>'
    for each in (1, 2)
)
_CASES = {
    "formulas": (docx(paragraph(_MATH) + paragraph("So ", _MATH)), [r"\frac{a}{b}", r"So $\frac{a}{b}$"]),
    "a ticked control": (docx(paragraph(f"<w:sdt>{_TICKED}<w:sdtContent>{run('x')}</w:sdtContent></w:sdt>")), ["☒"]),
    "a deleted end of a paragraph": (
        docx(paragraph("to", layout=f"<w:rPr><w:del {BY}/></w:rPr>") + paragraph("gether")),
        ["together"],
    ),
    "a deleted row": (
        docx(table([f"<w:trPr><w:del {BY}/></w:trPr>", "old"], ["new"])),
        ["<table><tr><td>new</td></tr></table>"],
    ),
    "a table in a frame": (docx(table([table(["a", "b"])])), ["<table><tr><td>a</td><td>b</td></tr></table>"]),
    "an included file": (docx('<w:altChunk r:id="a.rtf"/>', {"a.rtf": rtf("Merged in")}), ["Merged in"]),
    "rtf code pages": (
        rtf(r"\'80 {\f1\'c4\'e0} {\f3\'95\'5c} {\f2 m}m \u-10179?\u-8704?{\uc0\u233 a}"),
        ["€ Да 表 μm 😀éa"],
    ),
    "rtf changes": (rtf(r"a {\mvf gone }{\v no }{\deleted old\par }\v off\plain {\mvt here}\par"), ["a here"]),
    "rtf boxes": (
        rtf(
            "".join(
                rf"{{\field{{\*\fldinst{{ FORMCHECKBOX {{\*\formfield{{\fftype1{each}}}}}}}}}{{\fldrslt}}}}"
                for each in (r"\ffres1\ffdefres0", r"\ffres25\ffdefres0", r"\ffres25\ffdefres1")
            )
        ),
        ["☒☐☒"],
    ),
    "rtf rows defined last": (
        rtf(rf"{_ROWS}\pard\intbl a\par b\cell c\cell{{{_ROWS}\row}}\pard after\par"),
        ["<table><tr><td>a b</td><td>c</td></tr></table>", "after"],
    ),
    "rtf numbers not saved": (
        rtf(_LIST + r"{\*\listoverridetable{\listoverride\listid5\ls1}}\ls1 a\par b\par"),
        ["IV) a", "V) b"],
    ),
    "rtf of WordPad": (rtf(r"{\pntext\f2\'b7\tab}{\*\pn\pnlvlblt{\pntxtb\'b7}}a\par") + b"\r\n\0", ["• a"]),
    "rtf comment with a hidden mark": (rtf(r"a{\v{\*\atnauthor A}\chatn{\*\annotation\plain why}}\par"), ["a", "why"]),
    "rtf formula": (rtf(r"{\mmath{\*\moMath{\mf{\mnum{\mr a}}{\mden{\mr b}}}}}\par"), [r"\frac{a}{b}"]),
    "odt hidden": (
        odt(
            '<text:section text:display="none"><text:p>a</text:p></text:section>'
            '<text:p>b<text:hidden-paragraph text:is-hidden="true"/></text:p>'
            '<text:p>c<text:hidden-text text:is-hidden="true">d</text:hidden-text></text:p>'
        ),
        ["c"],
    ),
    "odt deletion in place": (
        odt(
            '<text:tracked-changes><text:changed-region text:id="c"><text:deletion/></text:changed-region>'
            '</text:tracked-changes><text:p>a <text:change-start text:change-id="c"/>old'
            '<text:change-end text:change-id="c"/>new</text:p>'
        ),
        ["a new"],
    ),
    "odt numbers": (
        odt(
            '<text:h text:outline-level="1">a</text:h><text:h text:outline-level="2">b</text:h>'
            + "".join(
                f'<text:list text:style-name="L" {more}><text:list-item><text:p>c</text:p></text:list-item></text:list>'
                for more in ("", 'text:continue-numbering="true"', "")
            ),
            f'<text:outline-style>{_OUTLINE}</text:outline-style><text:list-style style:name="L">{_NUMBERS}'
            "</text:list-style>",
        ),
        ["1 a", "1.1 b", "A) c", "B) c", "A) c"],
    ),
    "odt controls": (
        odt(
            '<office:forms><form:form><form:checkbox form:id="a" form:label="Paid" form:current-state="checked"/>'
            '<form:text form:id="b" form:current-value="May"/></form:form></office:forms>'
            '<text:p><draw:control draw:control="a"/>in<draw:control draw:control="b"/></text:p>'
        ),
        ["☒ Paid in May"],
    ),
    "odt formula": (
        odt(
            '<text:p><draw:frame><draw:object xlink:href="./O 1"/></draw:frame></text:p>',
            files={"O 1/content.xml": '<math xmlns="m"><mfrac><mi>a</mi><mi>b</mi></mfrac></math>'},
        ),
        [r"\frac{a}{b}"],
    ),
}


@pytest.mark.parametrize("case", _CASES)
def test_it_is_read_as_it_is_shown(case):
    content, expected = _CASES[case]
    assert texts(content) == expected


def test_a_chart_gives_its_title_and_its_values():
    values, slides = CategoryChartData(), pptx.Presentation()
    values.categories = ["May", "June"]
    values.add_series("Sold", [4, 7])
    chart = slides.slides.add_slide(slides.slide_layouts[6]).shapes.add_chart(51, 0, 0, 9, 9, values).chart
    chart.chart_title.text_frame.text = "Sales"
    drawing = '<w:r><w:drawing><c:chart xmlns:c="c" r:id="c.xml"/></w:drawing></w:r>'
    title, cells = texts(docx(paragraph(drawing), {"c.xml": chart.part.blob}))
    assert (title, re.findall(r">(\w+)<", cells)) == ("Sales", ["Sold", "May", "4", "June", "7"])


def test_a_hidden_text_box_of_a_doc_file_stays_out(saved):
    shown = saved("contract", "doc")
    # The property with a shape's flags gets the two bits that hide it.
    hidden, count = re.subn(rb"(?s)(\x0a\xf0\x08\0\0\0.{10}\x0b\xf0.{4}).{6}", b"\\1\xbf\x03\x02\0\x02\0", shown)
    assert count and [each for each in texts(shown) if each != "Boxed warning"] == texts(hidden) != texts(shown)


def test_an_included_saved_page_is_read():
    page = b"MIME-Version: 1.0\nFrom: a@example.com\nContent-Type: text/html; charset=koi8-r\n\n<p>\xe4\xc1</p>"
    assert texts(docx('<w:altChunk r:id="a.mht"/>', {"a.mht": page})) == ["Да"]


def test_a_field_that_never_ends_is_flagged():
    content = docx(paragraph("a") + paragraph('<w:r><w:fldChar w:fldCharType="begin"/></w:r>', "swallowed"))
    assert "a field that never ends" in pages_of(content)[0].error.message


_REPEATED = '<table:table-cell table:number-columns-repeated="9999999"><text:p>a</text:p></table:table-cell>'


@pytest.mark.parametrize(
    "content",
    [
        rtf("{" * 5000 + "a" + "}" * 5000),
        rtf(r"\itap99999999 a\par"),
        odt(f"<table:table><table:table-row>{_REPEATED}</table:table-row></table:table>"),
        docx(table([cell("a", '<w:gridSpan w:val="2"/>')] * 2000, *[["a"]] * 1500)),
    ],
    ids=["groups", "tables", "repeats", "cells"],
)
def test_a_file_past_a_limit_is_refused(content):
    with pytest.raises(InputError) as raised:
        pages_of(content)
    assert raised.value.code == "too_large"


def test_numbers_are_written_as_word_writes_them():
    forms = ("lowerLetter", "upperRoman", "ordinal", "ordinalText", "decimalZero")
    assert [written(28, each) for each in forms] == ["bb", "XXVIII", "28th", "Twenty-eighth", "28"]


@settings(max_examples=30, derandomize=True)
@given(st.lists(st.integers(0, 2), min_size=1, max_size=12))
def test_clauses_count_on_and_start_again_below_a_new_one(steps):
    counts, depths, expected = [], [], []
    for step in steps:
        depths.append(depth := min(step, len(counts)))
        counts = [*counts[:depth], [*counts, 0][depth] + 1]
        expected.append(f"{'.'.join(map(str, counts))} a")
    levels = "".join(level(depth, "decimal", "%1.%2.%3"[: 3 * depth + 2]) for depth in range(3))
    lists = f'<w:abstractNum w:abstractNumId="0">{levels}</w:abstractNum>'
    lists += '<w:num w:numId="1"><w:abstractNumId w:val="0"/></w:num>'
    assert texts(docx("".join(item("a", depth) for depth in depths), numbering=lists)) == expected


@settings(max_examples=40, derandomize=True)
@given(st.lists(st.tuples(st.text("ab1 é-", min_size=1), st.booleans()), max_size=8))
def test_hidden_runs_are_left_out_anywhere_and_raise_no_flag(runs):
    runs = [("x", False), *runs]
    files = [
        docx(paragraph(*(run(text, "<w:vanish/>" * hidden) for text, hidden in runs))),
        rtf("".join(rf"\v{hidden:d} {text}" for text, hidden in runs)),
        odt(
            "<text:p>{}</text:p>".format(
                "".join(f'<text:span text:style-name="{hidden}">{text}</text:span>' for text, hidden in runs)
            ),
            '<style:style style:name="True" style:family="text"><style:text-properties text:display="none"/>'
            "</style:style>",
        ),
    ]
    shown = " ".join("".join(text for text, hidden in runs if not hidden).split())
    assert list(map(texts, files)) == [[shown]] * 3
