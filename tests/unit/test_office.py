"""What holds for all Office files and web pages."""

import io
import shutil
import subprocess
import zipfile

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from msoffcrypto.format.ooxml import OOXMLFile

import mineru_spark as ms
from mineru_spark.assemble.block_text import spans_of
from mineru_spark.formats.file_types import DEFAULT_EXTENSIONS, extensions_of
from tests.support.office import deck, word_file, workbook
from tests.support.pdfs import PROSE
from tests.support.running import parse_file

BODY = f"""<h1>Harbour report</h1><p>{" ".join(PROSE)}</p><h2>Duties</h2>
<ul><li>Dredge<ul><li>North quay</li><li>South quay</li></ul></li><li>Sound</li></ul><p>Then, in this order:</p>
<ol><li>Größe &amp; 2*3*4</li><li>Second</li></ol><h3>Depths</h3><table border=1>
<thead><tr><th>Quay</th><th>Spring</th><th>Autumn</th></tr></thead><tr><td>North</td><td>41.5</td><td>38.2</td></tr>
<tr><td>South</td><td colspan=2>17.0</td></tr></table>"""
LAST_PAGE = '<h2 style="page-break-before: always">End</h2><p>Last words.</p>'


def archive(entries):
    with zipfile.ZipFile(file := io.BytesIO(), "w", zipfile.ZIP_DEFLATED, compresslevel=1) as packed:
        for name, content in entries.items():
            packed.writestr(name, content)
    return file.getvalue()


def structure(document):
    kinds = ("title", "list_item", "table")
    return [(each.type, each.level, each.list_depth, each.markdown) for each in document.blocks if each.type in kinds]


@pytest.mark.skipif(not shutil.which("soffice"), reason="LibreOffice is not installed.")
@pytest.mark.parametrize("more", ["", "<h1>Annex</h1><p>None.</p>"], ids=["one top heading", "two"])
def test_one_document_in_five_formats_has_the_same_headings_lists_and_cells(tmp_path, more):
    def convert(*arguments):
        command = ["soffice", f"-env:UserInstallation={(tmp_path / 'profile').as_uri()}", "--headless", *arguments]
        subprocess.run(command, cwd=tmp_path, check=True, capture_output=True)

    (tmp_path / "a.htm").write_text(f'<html><meta charset="utf-8"><body>{BODY}{LAST_PAGE}{more}</body></html>')
    convert("--infilter=HTML (StarWriter)", "--convert-to", "odt:writer8", "a.htm")
    for kind in ("docx", "rtf", "html", "pdf"):
        convert("--convert-to", kind, "a.odt")
    pdf, *others = (
        parse_file((tmp_path / f"a.{kind}").read_bytes(), mode="text") for kind in ("pdf", "odt", "docx", "rtf", "html")
    )
    assert len(structure(pdf)) == 11 + bool(more) and "## End\n\nLast words." in pdf.markdown
    assert [structure(each) for each in others] == [structure(pdf)] * 4


def test_a_slide_or_a_sheet_is_a_page_and_no_model_is_asked(server, model):
    slides = parse_file(deck("One", None, *map(str, range(20))), **model, mode="vlm", page_range="1-2, 22")
    assert [(page.status, page.route_reason) for page in slides.pages] == [
        (each, "office") for each in ("ok", "blank", "ok")
    ]
    assert (slides.page_count, slides.markdown, server.requests) == (
        22,
        "# One\n\n- About One\n\n## 19\n\n- About 19",
        [],
    )
    rows = [["Item", "Price"], ["<b>Rope</b>", 12.5]]
    sheets = parse_file(workbook(May=rows, June=rows), mode="text")
    table = "<table><tr><th>Item</th><th>Price</th></tr><tr><td>&lt;b&gt;Rope&lt;/b&gt;</td><td>12.5</td></tr></table>"
    assert [page.markdown for page in sheets.pages] == [f"## May\n\n{table}", f"## June\n\n{table}"]
    assert parse_file(deck("a", "b"), mode="text", max_document_pages=1).error.code == "too_large"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_a_web_page_is_read_whole_and_nothing_is_fetched(server, encoding):
    declared = '<meta charset="windows-1252">' if encoding == "cp1252" else ""
    page = f"""<html><head>{declared}<title>Port</title><link rel=stylesheet href="{server.url}/a.css"></head><body>
    <div>Größe der Kais</div><main><p>{" ".join(PROSE * 3)}</p><img src="{server.url}/a.png"></main>
    <script>document.write("run")</script><footer>Total: 12 €</footer></body></html>"""
    parsed = parse_file(page.encode(encoding), mode="text")
    assert parsed.markdown == f"Größe der Kais\n\n{' '.join(PROSE * 3)}\n\nTotal: 12 €"
    assert (parsed.title, server.paths) == ("Port", [])


def test_a_web_page_in_a_pdfs_place_is_still_no_pdf(tmp_path):
    for name in ("a.pdf", "a.html"):
        (tmp_path / name).write_text("<html><body><p>Please sign in.</p></body></html>")
    assert ms.parse_file(tmp_path / "a.pdf").error.code == "not_pdf"
    assert ms.parse_file(tmp_path / "a.html").markdown == "Please sign in."
    assert parse_file(b"<html><body><h1>404 Not Found</h1></body></html>", mode="text").error.code == "not_pdf"


def encrypted(content):
    OOXMLFile(io.BytesIO(content)).encrypt("secret", file := io.BytesIO())
    return file.getvalue()


_LOCKED = """<m:manifest xmlns:m="urn:oasis:names:tc:opendocument:xmlns:manifest:1.0">
<m:file-entry m:full-path="content.xml"><m:encryption-data/></m:file-entry></m:manifest>"""
_ODT = {"mimetype": "application/vnd.oasis.opendocument.text", "content.xml": "\x01\x02"}


@pytest.mark.parametrize(
    ("content", "code"),
    [
        (word_file(), "empty"),
        (workbook(Sheet=[]), "empty"),
        (word_file("Text")[:5000], "corrupt"),
        (archive(_ODT), "corrupt"),
        (rb"{\rtf1\ansi Some text {\b that", "corrupt"),
        (encrypted(word_file("Text")), "encrypted"),
        (archive({**_ODT, "META-INF/manifest.xml": _LOCKED}), "encrypted"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_office_file_gets_its_code(content, code):
    parsed = parse_file(content, mode="text")
    assert (parsed.status, parsed.error.code) == ("failed", code)


def test_an_archive_that_unpacks_too_far_is_refused_unread():
    bomb = archive({"[Content_Types].xml": bytes(513 << 20)})
    error = parse_file(bomb, mode="text", page_memory_mb=400).error
    assert (error.code, "unpacks to 513 MB" in error.message) == ("too_large", True)


@settings(max_examples=25)
@given(st.text("ab1 *_`<>[]()&#\\.-", min_size=1).map(lambda text: " ".join(f"x{text}".split())))
def test_an_office_files_text_stays_text(text):
    (block,) = parse_file(word_file(text), mode="text").blocks
    assert (block.content, "".join(span.text for span in spans_of(block.markdown))) == (text, text)


def test_file_types_as_people_type_them():
    assert extensions_of(None) == DEFAULT_EXTENSIONS and "epub" in extensions_of("ALL")
    assert extensions_of(".PDF, *.docx") == extensions_of(["pdf", "docx"]) == ("pdf", "docx")
    with pytest.raises(ms.UsageError, match="'all', or some of"):
        extensions_of("pages")
