"""Styles, nested lists and code in a document, its chunks, its export and its preview."""

import json

from hypothesis import given
from hypothesis import strategies as st

from mineru_spark import Options
from mineru_spark.assemble.document import assemble
from mineru_spark.assemble.exports.mineru_folders import document_files
from mineru_spark.assemble.exports.preview import page_preview
from mineru_spark.core.records import Source
from mineru_spark.core.text.inline import Span
from tests.support.assembling import block, document, styled, table
from tests.support.rendering import PARSER

LINK = "https://example.org/a"


def item(text, depth):
    return styled("list_item", text, list_depth=depth)


def depths(markdown):
    return [token.level // 2 for token in PARSER.parse(markdown) if token.type == "list_item_open"]


def test_lists_nest_tightly_under_any_marker():
    items = [("• a", 0), ("• b", 1), ("10. c", 0), ("• d", 1), ("(a) e", 2), ("11. f", 0), ("• 1. g", 1)]
    markdown = document([item(*each) for each in items]).markdown
    assert markdown == "- a\n  - b\n\n10. c\n    - d\n      - (a) e\n11. f\n    - 1\\. g"


@given(st.lists(st.tuples(st.sampled_from(["•", "1.", "2)", "10.", "a)"]), st.integers(0, 4)), min_size=1, max_size=30))
def test_an_item_lies_under_the_items_that_are_there(items):
    built = document([item(f"{marker} word", depth) for marker, depth in items], chunk_size=60)
    above, wanted = [], []
    for _, depth in items:
        above = [*(each for each in above if each < depth), depth]
        wanted.append(len(above) - 1)
    assert depths(built.markdown) == wanted
    assert sum(len(depths(chunk.text)) for chunk in built.chunks) == len(items)
    assert all(len(chunk.text) <= 60 for chunk in built.chunks)


def test_a_models_list_in_one_block_stays_a_list():
    assert document([block("text", "- one\n- # two")]).markdown == "- one\n- \\# two"


def test_a_word_broken_by_a_page_keeps_its_style():
    first = styled("text", "The channel is dredged every ", Span("au-", bold=True))
    assert document([first], [styled("text", Span("tumn", bold=True), ".")]).markdown.endswith("every **autumn**.")


def test_code_that_carries_on_is_one_fence_and_each_chunk_has_its_own():
    lines = [f"  # line {number}" for number in range(20)]
    built = document([block("code", "\n".join(lines[:9]))], [block("code", "\n".join(lines[9:]))], chunk_size=80)
    assert built.markdown == "\n".join(["```", *lines, "```"])
    fences = [token for chunk in built.chunks for token in PARSER.parse(chunk.text)]
    assert [line for fence in fences for line in fence.content.splitlines()] == lines
    assert document([block("code", "a", 0.2), block("code", "b")]).markdown.count("```") == 4


def test_every_block_with_content_gets_markdown_and_assembling_again_changes_nothing():
    blocks = [block("text", "2*3"), block("code", "x"), block("equation", "y"), block("table", table([1]))]
    built = document([*blocks, block("image", None)])
    assert [each.markdown for each in built.blocks] == ["2\\*3", "```\nx\n```", "$$\ny\n$$", table([1]), None]
    assert assemble(Source("ab" * 32, 1, 1), built.pages, Options()).markdown == built.markdown


def test_a_models_table_keeps_its_header_cells_and_nothing_else():
    content = f'<table><tr><th>A</th></tr><tr><td><a href="{LINK}">b</a></td></tr></table>'
    assert document([block("table", content)]).markdown == "<table><tr><th>A</th></tr><tr><td>b</td></tr></table>"


def test_the_preview_shows_styles_and_the_content_list_has_none():
    rich = f'<table><tr><th><a href="{LINK}">A</a></th></tr><tr><td><del>1</del> 2</td></tr></table>'
    built = document([styled("text", Span("gone", struck=True)), block("table", table("A", "2"), markdown=rich)])
    assert built.markdown == f"~~gone~~\n\n{rich}"
    shown = page_preview("name", built.pages[0], b"jpeg").html
    assert "<s>gone</s>" in shown and f'<th><a href="{LINK}"' in shown
    _, files = document_files("a", built.markdown, built.pages, "2.5")
    assert [entry["table_body"] for entry in json.loads(files["a_content_list.json"])] == [table("A", "2")]
