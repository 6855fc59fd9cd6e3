"""A page's text stays text, and keeps its styles, for a CommonMark parser."""

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from mineru_spark.core.labels import BlockSource
from mineru_spark.core.records import Block
from mineru_spark.core.text.inline import Span, escape_text, inline_html, inline_markdown
from tests.support.assembling import block, document, styled
from tests.support.rendering import characters, read_back

PIECES = [
    *"\\`*_~<>&[]()!#-+=|:.@/$ \n\t\r\u00a0a1é中“",
    "**",
    "~~",
    "  ",
    "    ",
    "1. ",
    "&amp;",
    "<b>",
    "]:",
    "---",
    "\n\n",
]
TEXTS = st.lists(st.sampled_from(PIECES), max_size=14).map("".join)
LINKS = st.sampled_from([None, None, "https://example.org/a", "mailto:a@example.org"])
RARELY = st.sampled_from([False, False, True])
SPANS = st.lists(st.builds(Span, TEXTS, RARELY, RARELY, RARELY, RARELY, LINKS), max_size=5)
MANY = settings(max_examples=400)


@MANY
@given(TEXTS)
@example("2*3*4")
@example("1. # x")
@example("1.      x")
@example("[a\\]b]: https://example.org\n\n![a\\]b]")
@example("a | b\n-|-")
@example("<1@example.org>")
def test_any_text_stays_text(text):
    found, elements = read_back(escape_text(text))
    assert found == characters([Span(text)])
    assert elements <= {"p", "ol", "li"}


@MANY
@given(SPANS)
def test_each_character_gets_exactly_its_style(spans):
    found, elements = read_back(inline_markdown(spans))
    assert found == characters(spans)
    assert elements <= {"p", "ol", "li"}


@given(SPANS)
def test_a_cell_keeps_its_styles(spans):
    wanted = characters([Span(each.text, each.bold, each.italic, each.struck, False, each.link) for each in spans])
    assert read_back(f"<div>{inline_html(spans)}</div>")[0] == wanted


@MANY
@given(st.sampled_from(["text", "list_item", "title", "caption"]), SPANS.filter(characters))
def test_a_block_stays_text_in_its_document(kind, spans):
    spans = [Span("• " if kind == "list_item" else "W "), *spans]
    found, elements = read_back(document([styled(kind, *spans)]).markdown)
    assert found == characters(spans[kind == "list_item" :])
    assert elements <= {"list_item": {"ul", "li"}, "title": {"h1", "h2"}}.get(kind, {"p"})


@MANY
@given(TEXTS.filter(lambda text: "$" not in text and "\\(" not in text))
def test_a_models_text_stays_text(text):
    assert read_back(document([block("text", f"W{text}")]).markdown) == (characters([Span(f"W{text}")]), {"p"})


@given(SPANS, st.integers(50, 90))
def test_a_cut_paragraph_keeps_its_styles_in_every_chunk(spans, size):
    spans = [Span("W "), *spans * 4]
    chunks = document([styled("text", *spans)], chunk_size=size).chunks
    assert [each for chunk in chunks for each in read_back(chunk.text)[0]] == characters(spans)
    assert all(len(chunk.text) <= size for chunk in chunks)


@pytest.mark.parametrize("text", ["snake_case [1] a * b 5$", "1. Name: ____", "p < 0.05, AT&T, ~5 km, C:\\dir #3"])
def test_ordinary_prose_gets_no_backslashes(text):
    assert escape_text(text) == text


def test_marks_are_merged_and_spaces_stay_outside():
    spans = [Span("a "), Span("b", bold=True), Span(" "), Span("c ", bold=True), Span("d", link="http://x.org/(1) 2")]
    assert inline_markdown(spans) == "a **b c** [d](http://x.org/%281%29%202)"


@pytest.mark.parametrize("url", ["javascript:alert(1)", "file:///notes.txt", "data:text/html,x", "/page", "http://"])
def test_only_links_to_the_web_and_to_mail_are_kept(url):
    assert inline_markdown([Span("a", link=url)]) == inline_html([Span("a", link=url)]) == "a"


def test_only_a_model_writes_mathematics():
    assert document([block("text", r"So \(a*b*c\) and 2*3")]).markdown == r"So $a*b*c$ and 2\*3"
    of_layer = Block(content="$a*b*c$", markdown=escape_text("$a*b*c$"), source=BlockSource.TEXT)
    assert document([of_layer]).markdown == r"$a\*b\*c$"
