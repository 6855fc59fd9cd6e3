"""Plain text and Markdown files."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from mineru_spark import Options
from mineru_spark.formats.file_types import DEFAULT_EXTENSIONS, extensions_of
from mineru_spark.formats.plain_text import decode
from mineru_spark.worker.file_steps import split_file
from mineru_spark.worker.job import Job
from mineru_spark.worker.page_rows import page_pdfs, parse_page_row
from mineru_spark.worker.pages.forecast import routes
from mineru_spark.worker.parser import Parser
from tests.support.office import word_file
from tests.support.pdfs import PROSE, text_pdf

NOTES = "Größe der Kais:\n12 € für den Hafen.\n\n# No heading, and *no* <b>style</b>.\n\n\n- one\n- two\n"
REPORT = """# Harbour report

The **north** quay is [dredged](https://example.org/a), and `a*b` is code.

## Duties

- Dredge
  - North quay
- Sound

3. Third
4. Fourth

```python
if a < b:

    print("*")
```

| Quay | Depth |
|---|--:|
| North | 41.5 |
| a \\| b | **17** |

$$
\\{a_1 * b_1\\}
$$
"""


def parsed(content, name, **options):
    parser, job = Parser(8), Job.of(Options.of(options or {"mode": "text"}))
    content = content.encode() if isinstance(content, str) else content
    (document,) = parser.map(lambda _: parser.document(job, content, name=name), [None])
    return document


def test_a_text_file_gives_its_paragraphs_and_no_model_is_asked(server, model):
    document = parsed(NOTES, "a.TXT", **model, mode="vlm")
    assert [block.content for block in document.blocks] == [
        *("Größe der Kais:\n12 € für den Hafen.", "# No heading, and *no* <b>style</b>.", "- one", "- two")
    ]
    assert document.markdown.endswith("\n\n\\# No heading, and \\*no\\* \\<b>style\\</b>.\n\n- one\n- two")
    assert [(page.status, page.route, page.route_reason) for page in document.pages] == [("ok", "text", "text_file")]
    assert server.requests == []


@settings(max_examples=25, derandomize=True, deadline=None)
@given(st.lists(st.text("ab1 *_`<>[]()&#\\.-|=", max_size=8).map(str.strip).filter(bool), max_size=4))
def test_text_stays_text(lines):
    text = "\n".join(["x", *lines])
    _, paragraph, _ = MarkdownIt().enable("table").parse(parsed(text, "a.txt").markdown)
    assert {token.type for token in paragraph.children} <= {"text", "softbreak"}
    assert "".join(token.content or "\n" for token in paragraph.children) == text


def test_a_markdown_file_gives_headings_lists_code_and_cells():
    document = parsed(REPORT, "a.md")
    assert [(block.type, block.level or block.list_depth) for block in document.blocks] == [
        *(("title", 1), ("text", None), ("title", 2)),
        *(("list_item", depth) for depth in (0, 1, 0, 0, 0)),
        *(("code", None), ("table", None), ("equation", None)),
    ]
    assert document.markdown.startswith(REPORT.partition("```python")[0]) and document.title == "Harbour report"
    assert document.blocks[-3].content == 'if a < b:\n\n    print("*")'
    assert document.markdown.endswith(REPORT[REPORT.index("$$") : -1])
    cells = [(cell.text, cell.number, cell.column_header) for cell in document.cells if not cell.is_header]
    assert cells == [
        ("North", None, ["Quay"]),
        ("41.5", 41.5, ["Depth"]),
        ("a | b", None, ["Quay"]),
        ("17", 17, ["Depth"]),
    ]


def test_our_own_markdown_reads_back_as_itself():
    first = parsed(REPORT, "a.md")
    again = parsed(first.markdown, "a.md")
    assert (again.markdown, [cell.text for cell in again.cells]) == (first.markdown, [c.text for c in first.cells])


@pytest.mark.parametrize(
    ("source", "contents"),
    [
        ("---\ntitle: Tides\n---\nText.", ["title: Tides", "Text."]),
        ("A List<String> and a <title> tag.\n\nMore.", ["A List<String> and a <title> tag.", "More."]),
        ("<script>run()</script>\n\n<!-- note -->\n<div>Seen <b>here</b></div>", ["Seen here"]),
        ("![A chart](https://example.org/a.png) below", ["A chart below"]),
        ("> Quoted\n>\n> - item\n\n---\n\nEnd", ["Quoted", "• item", "End"]),
        ("".join(f"{'  ' * depth}- {depth}\n" for depth in range(12)), [f"• {depth}" for depth in range(12)]),
    ],
    ids=["front matter", "no tags", "html", "picture", "quote", "deep list"],
)
def test_markdown_loses_no_text_that_a_reader_would_see(source, contents):
    assert [block.content for block in parsed(source, "a.md").blocks] == contents


@pytest.mark.parametrize("name", ["a.txt", "a.md"])
@pytest.mark.parametrize(
    ("encoding", "line_end"), [("utf-8-sig", "\n"), ("utf-16", "\r\n"), ("cp1252", "\r\n"), ("utf-8", "\r")]
)
def test_files_as_people_save_them(name, encoding, line_end):
    text = f"{REPORT}\n{NOTES}"
    assert parsed(text.replace("\n", line_end).encode(encoding), name).markdown == parsed(text, name).markdown


@settings(derandomize=True)
@given(st.text("aé€✓…│港🎉 \n"), st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]))
def test_unicode_is_never_taken_for_another_encoding(text, encoding):
    assert decode(text.encode(encoding)) == text


@pytest.mark.parametrize(
    ("content", "code"),
    [
        (b" \r\n\r\n", "empty"),
        (bytes(range(256)), "corrupt"),
        (b"Some text\0 and more", "corrupt"),
        ("Cut short".encode("utf-16")[:-1], "corrupt"),
        ("Привет, мир! Это обычный текст о гавани.".encode("cp1251"), "corrupt"),
    ],
    ids=["blank", "binary", "NUL", "half a character", "another code page"],
)
def test_what_is_not_text_gets_an_error(content, code):
    assert [parsed(content, name).error.code for name in ("a.txt", "a.md")] == [code] * 2


def test_the_content_outranks_the_name():
    for text in ("%PDF-1.7 starts a PDF.", "It starts with %PDF-1.7 and has 1 0 obj in it."):
        assert [parsed(text, name).markdown for name in ("a.txt", "a.md")] == [text] * 2
    for pdf in (text_pdf(), b"Junk before the header\r\n" + text_pdf()):
        document = parsed(pdf, "a.txt")
        assert (document.markdown, document.pages[0].route_reason) == (" ".join(PROSE), "sound_text_layer")
    assert parsed(word_file("Text."), "a.md").pages[0].route_reason == "office"


@pytest.mark.parametrize("name", ["", "a.pdf", "txt"])
def test_text_under_no_name_or_another_is_no_document(name):
    assert parsed("Please sign in.", name).error.code == "not_pdf"


def test_the_lazy_steps_and_the_estimate_read_it_too():
    options = Options(mode="text")
    (window,) = split_file(REPORT.encode(), None, options, name="a.md").windows
    parser, job = Parser(8), Job.of(options)
    (page,) = parser.map(lambda row: parse_page_row(parser, job, row.page_pdf, 0, None), page_pdfs(window, options))
    assert (page.route_reason, page.markdown) == ("text_file", parsed(REPORT, "a.md").markdown)
    assert routes(window, options) == ["text"]


def test_a_folder_is_searched_for_them_only_when_asked():
    assert extensions_of("MD, .txt") == ("txt", "md")
    assert {"txt", "md"} < {*extensions_of("all")}
    assert not {"txt", "md"} & {*DEFAULT_EXTENSIONS}
