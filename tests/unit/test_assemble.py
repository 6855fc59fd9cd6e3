import re

import pytest
from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from mineru_spark import LedgerError, Options
from mineru_spark.assemble.document import assemble
from mineru_spark.assemble.exports.mineru_folders import folder_name, shared_names
from mineru_spark.assemble.exports.preview import page_preview
from mineru_spark.core.records import Block, Page, Source
from tests.support.assembling import block, document, table


def test_headings_get_levels_and_paths():
    titles = [block("title", "Report", 0.1), block("title", "1 Aim"), block("title", "1.1 Scope")]
    built = document([*titles, block("text", "Body.")], [block("title", "2 Method"), block("text", "More.")])
    assert built.markdown == "# Report\n\n## 1 Aim\n\n### 1.1 Scope\n\nBody.\n\n## 2 Method\n\nMore."
    assert [each.heading_path for each in built.blocks if each.type == "text"] == [
        ["Report", "1 Aim", "1.1 Scope"],
        ["Report", "2 Method"],
    ]
    assert built.title == "Report"


def test_a_paragraph_is_joined_past_furniture_and_its_fragments_stay():
    first = [block("text", "The channel is dredged every au-"), block("page_number", "1", 0.9)]
    built = document(first, [block("header", "Harbour", 0.0), block("text", "tumn."), block("text", "next one.", 0.6)])
    assert built.markdown == "The channel is dredged every autumn.\n\nnext one."
    assert [each.continues_previous for each in built.blocks] == [False, False, False, True, False]
    assert built.pages[1].markdown == "tumn.\n\nnext one."


def test_a_finished_sentence_or_a_lost_page_ends_a_paragraph():
    assert "\n\n" in document([block("text", "The channel is dredged each year.")], [block("text", "sand")]).markdown
    assert "\n\n" in document([block("text", "The channel is dredged in each")], [], [block("text", "sand")]).markdown


@pytest.mark.parametrize("header_again", [[], [("Port", "Depth")]])
def test_a_table_is_joined_under_one_header(header_again):
    first = [block("table", table(("Port", "Depth"), ("A", 1)))]
    built = document(first, [block("table", table(*header_again, ("A", 1), ("B", 2)))])
    assert built.markdown == table(("Port", "Depth"), ("A", 1), ("A", 1), ("B", 2))
    assert len(built.blocks) == 2


@pytest.mark.parametrize(
    "second",
    [
        [block("table", table(("Ship", "Tons"), ("C", 3)))],
        [block("table", table(("B", 2, 3)))],
        [block("caption", "Table 2: Others", 0.44), block("table", table(("B", 2)))],
    ],
)
def test_another_table_is_not_joined(second):
    assert document([block("table", table(("Port", "Depth"), ("A", 1)))], second).markdown.count("<table>") == 2


def test_captions_lists_equations_and_figures():
    blocks = [
        block("image", None, 0.1),
        Block(type="list", bbox=[0.1, 0.3, 0.9, 0.5]),
        block("text", "• One", 0.3),
        block("text", r"Two \(x\)", 0.4),
        block("equation", "E = mc^2", 0.6),
        block("caption", "Figure 1", 0.16),
    ]
    built = document(blocks, images=True)
    assert built.markdown == f"![]({built.blocks[0].image_path})\n\nFigure 1\n\n- One\n- Two $x$\n\n$$\nE = mc^2\n$$"
    assert (built.blocks[-1].type, built.blocks[-1].parent_index) == ("image_caption", 0)


MARKUP = ["<script>", "<img src=x onerror=y>", "![a](b)", "[a](b)", "# ", "\n", "$", "\\", "`", "```", "<!--", "x"]


@given(
    st.sampled_from(["text", "list_item", "equation", "code", "table", "image", "caption"]),
    st.lists(st.sampled_from(MARKUP), max_size=8).map("".join),
)
def test_a_pages_text_never_becomes_a_tag_or_a_link(kind, text):
    content = table([text]) if kind == "table" else text
    rendered = MarkdownIt().render(document([block(kind, content)]).markdown)
    assert not re.search(r"<(script|a |img [^>]|!--)", rendered)


def test_the_preview_keeps_html_as_text():
    built = document([block("text", "<script>alert(1)</script>")])
    shown = page_preview("<b>name</b>", built.pages[0], b"jpeg")._repr_html_()
    assert "&lt;script&gt;alert(1)" in shown and "&lt;b&gt;name" in shown and "<script>" not in shown


def test_a_missing_or_repeated_page_is_refused():
    for pages in ([Page(0)], [Page(0), Page(0)]):
        with pytest.raises(LedgerError):
            assemble(Source("ab", 2, 2), pages, Options())


def test_a_long_table_is_chunked_by_rows_under_its_header():
    header, rows = ("Port", "Depth"), [(f"P{n}", n) for n in range(40)]
    built = document([block("table", table(header, *rows[:20]))], [block("table", table(*rows[20:]))], chunk_size=300)
    assert all(chunk.text.startswith(table(header)[:-8]) and len(chunk.text) <= 300 for chunk in built.chunks)
    assert re.findall(r"P\d+", "".join(chunk.text for chunk in built.chunks)) == [name for name, _ in rows]
    assert [(chunk.page_start, chunk.page_end) for chunk in (built.chunks[0], built.chunks[-1])] == [(0, 0), (1, 1)]


WORDS = st.text("abc .", min_size=1, max_size=400).filter(str.strip).map(lambda text: f"W{text}.")


@given(st.lists(st.tuples(st.sampled_from(["title", "text", "text"]), WORDS), min_size=1), st.integers(50, 500))
def test_chunks_keep_all_text_within_the_limit_and_cite_every_block(contents, size):
    built = document([block(kind, text) for kind, text in contents], chunk_size=size)
    assert "".join("".join(chunk.text for chunk in built.chunks).split()) == "".join(built.markdown.split())
    assert all(len(chunk.text) <= size for chunk in built.chunks)
    paths = {each.block_id: each.heading_path for each in built.blocks if each.type == "text"}
    assert all(paths[cited] == chunk.heading_path for chunk in built.chunks for cited in paths.keys() & chunk.block_ids)
    assert {cited for chunk in built.chunks for cited in chunk.block_ids} == {each.block_id for each in built.blocks}


@given(st.sets(st.lists(st.sampled_from(["/", "..", "a", "A", ".pdf", "\\", "\0", "é" * 99]), max_size=6).map("".join)))
def test_folder_names_are_distinct_single_components(ids):
    names = [folder_name(each, shared_names(ids)) for each in ids]
    assert len({name.casefold() for name in names}) == len(ids)
    assert all(re.fullmatch(r"[^./\\\0][^/\\\0]*", name) and len(name.encode()) < 200 for name in names)
