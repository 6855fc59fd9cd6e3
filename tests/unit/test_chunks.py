"""Chunks that stay put, and what is embedded of them."""

import hashlib
from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st
from tokenizers import Tokenizer, models, pre_tokenizers, processors

from mineru_spark import Options, UsageError
from mineru_spark.assemble.document import assemble, finish_page
from mineru_spark.core.errors import Code
from mineru_spark.core.records import Error, Page, Source
from mineru_spark.core.text.inline import Span
from tests.support.assembling import block, document, styled, table

FAULT = Error.of(Code.NEEDS_MODEL, "Unread.")
WORDS = " ".join(f"w{number}" for number in range(200))


def contract(fee="10", preamble="Agreed."):
    clauses = [(f"Clause {number}", f"The fee is {fee if number == 3 else 5}.") for number in range(6)]
    sections = [each for name, text in clauses for each in (block("title", name), block("text", text))]
    return [block("title", "Contract", top=0.1), block("text", preamble), *sections]


@pytest.fixture(scope="module")
def tokenizer(tmp_path_factory):
    """Like a model's own, it cuts every text short and adds two tokens."""
    made = Tokenizer(models.WordLevel({"?": 0, "[": 1}, unk_token="?"))
    made.pre_tokenizer = pre_tokenizers.Whitespace()
    made.post_processor = processors.TemplateProcessing("[ $A [", special_tokens=[("[", 1)])
    made.enable_truncation(8)
    folder = tmp_path_factory.mktemp("tokenizer")
    made.save(str(folder / "tokenizer.json"))
    made.no_truncation()
    return folder, lambda text: len(made.encode(text))


def test_an_id_changes_only_with_its_chunks_text_and_headings():
    before, after = document(contract(), chunk_size=200), document(contract("11", WORDS), chunk_size=200)
    kept = {chunk.chunk_id for chunk in before.chunks} & {chunk.chunk_id for chunk in after.chunks}
    assert [chunk.heading_path[-1] for chunk in after.chunks if chunk.chunk_id in kept] == [
        f"Clause {n}" for n in (0, 1, 2, 4, 5)
    ]
    twice = document([block("text", "Same words, as they were before.") for _ in range(2)], chunk_size=50).chunks
    assert len({chunk.chunk_id for chunk in twice}) == 2
    assert {chunk.text_sha256 for chunk in twice} == {hashlib.sha256(twice[0].text.encode()).hexdigest()}


def test_only_a_block_that_is_unchanged_and_in_its_place_keeps_its_id():
    before, pages = document(contract()), [finish_page(Page(0, blocks=contract("11")))]
    after = assemble(Source("cd" * 32, 1, 1), pages, Options(), before.blocks)
    assert [each.content for each in after.blocks if each.block_id.startswith("cd")] == ["The fee is 11."]


def test_the_text_to_embed_has_the_headings_and_a_compact_table():
    listing = "<table><tr><td>kept</td></tr></table>"
    blocks = [*contract()[:3], block("table", table(("Quay", "Depth"), ("A &amp; B", "4"))), block("code", listing)]
    chunk = document(blocks).chunks[-1]
    assert chunk.text_to_embed == f"Contract\n\n## Clause 0\n\nQuay | Depth\nA & B | 4\n\n```\n{listing}\n```"
    assert (
        document([*contract()[:3], block("text", WORDS)], chunk_size=400)
        .chunks[-1]
        .text_to_embed.startswith("Contract > Clause 0\n\nw")
    )
    assert chunk.token_count is None


@pytest.mark.parametrize("overlap", [0, 12])
def test_a_limit_in_tokens_holds_for_all_that_is_embedded(tokenizer, overlap):
    folder, count = tokenizer
    blocks = [
        *contract()[:3],
        block("text", WORDS),
        block("title", WORDS[:150]),
        block("table", table(*[("a", "1")] * 20)),
    ]
    chunks = document(blocks, chunk_size=90, chunk_tokenizer=folder, chunk_overlap=overlap).chunks
    assert all(count(chunk.text_to_embed) == chunk.token_count <= 90 for chunk in chunks)
    assert max(chunk.token_count for chunk in chunks) > 70
    assert set(WORDS.split()) <= {word for chunk in chunks for word in chunk.text.split()}
    with pytest.raises(UsageError, match="cannot be loaded"):
        document(blocks, chunk_tokenizer=folder / "missing")


@given(st.integers(60, 300), st.integers(10, 30), st.booleans())
def test_an_overlap_repeats_whole_words_within_the_limit(size, overlap, bold):
    text = styled("text", Span(WORDS, bold=True)) if bold else block("text", WORDS)
    *chunks, last = document(
        [text, block("title", "Next"), block("text", "End.")], chunk_size=size, chunk_overlap=overlap
    ).chunks
    assert last.text == "## Next\n\nEnd." and all(len(chunk.text) <= size for chunk in chunks)
    for before, after in pairwise(chunks):
        earlier, later = (chunk.text.replace("*", "").split(" ") for chunk in (before, after))
        repeated = earlier[earlier.index(later[0]) :]
        assert later[: len(repeated)] == repeated and len(" ".join(repeated)) <= overlap
        assert after.text.startswith("**") == after.text.endswith("**") == bold and after.text.count("**") % 2 == 0


def test_a_chunk_that_holds_or_spans_a_fault_is_not_complete():
    def complete(*pages):
        finished = [
            finish_page(Page(at, blocks=each or [], error=None if each else FAULT)) for at, each in enumerate(pages)
        ]
        return [
            chunk.complete for chunk in assemble(Source("ab" * 32, len(pages), len(pages)), finished, Options()).chunks
        ]

    def section(*more):
        return [block("title", "Part"), block("text", "Words."), *more]

    assert complete(section(), None, None, [block("text", "More."), *section()]) == [False, True]
    assert complete(section(), None, section()) == [True, True]
    assert complete(section(block("equation", None, error=FAULT), block("text", "So.")) + section()) == [False, True]
    assert complete(section() + section(block("text", "Cut", error=FAULT))) == [True, False]


LINES = "\n".join(f"a{number} --> b{number}" for number in range(40))


@given(st.integers(50, 300), st.sampled_from(["code", "table", "image", "equation"]))
def test_no_fence_is_left_open(size, kind):
    content = {"table": f"<pre>{LINES}</pre>", "image": f"```mermaid\n{LINES}\n```"}.get(kind, LINES)
    chunks = document([block("caption", "Listing 1"), block(kind, content)], chunk_size=size, images=True).chunks
    marks = [[line for line in chunk.text.splitlines() if line.startswith(("```", "$$"))] for chunk in chunks]
    assert len(chunks) > 1 and all(len(each) % 2 == 0 for each in marks)
    assert (
        all(len(chunk.text) <= size for chunk in chunks) and "".join(chunk.text for chunk in chunks).count("a3") == 11
    )
