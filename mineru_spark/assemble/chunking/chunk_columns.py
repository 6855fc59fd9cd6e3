"""What follows from a chunk's text and blocks: its id, its text to embed, and whether it is complete."""

import hashlib
import re
from bisect import bisect_left
from collections import Counter
from collections.abc import Sequence

from mineru_spark.assemble.chunking.measure import Measure
from mineru_spark.core.options import digest
from mineru_spark.core.records import Chunk, Page
from mineru_spark.core.table import written_cells, written_rows

# A crop's name changes with any byte of its file.
_CROP = re.compile(r"!\[]\(images/[\w.-]+\)\n*")
# The first alternative keeps a listing of HTML as it is.
_FENCE_OR_TABLE = re.compile(r"^(`{3,}).*?^\1$|^<table>[^\n]*</table>$", re.DOTALL | re.MULTILINE)
_LEADING_HEADINGS = re.compile(r"(?:#{1,6} .*(?:\n\n|$))*")


def set_chunk_columns(chunks: list[Chunk], pages: list[Page], title: str | None, measure: Measure, size: int) -> None:
    """Sets each chunk's `chunk_id`, `text_sha256`, `text_to_embed`, `token_count` and `complete`.

    It takes away the `boxes` of a document whose pages have no layout.
    """
    has_layout = all(page.has_layout for page in pages)
    places = {block.block_id: (block.page_index, block.block_index) for page in pages for block in page.blocks}
    faults, seen = sorted(_error_positions(pages)), Counter[str]()
    for chunk in chunks:
        content = digest(chunk.heading_path, _CROP.sub("", chunk.text))
        # A text may come twice under the same headings.
        chunk.chunk_id = digest(content, seen[content]) if seen[content] else content
        seen[content] += 1
        chunk.text_sha256 = hashlib.sha256(chunk.text.encode()).hexdigest()
        body = compact_text(chunk.text)
        chunk.text_to_embed = heading_context(title, chunk.heading_path, measure, size, body) + body
        chunk.token_count = measure.count(chunk.text_to_embed) + measure.special_tokens if measure.in_tokens else None
        held = [places[each] for each in chunk.block_ids if each in places] or [(chunk.page_start, 0)]
        at = bisect_left(faults, min(held))
        chunk.complete = at == len(faults) or faults[at] > max(held)
        chunk.boxes = chunk.boxes if has_layout else None


def _error_positions(pages: list[Page]) -> list[tuple[int, int]]:
    """The page index and block index of each place where an error may have cost text.

    An error of a whole page, such as a layout that was cut off, counts for all its blocks.
    """
    faults = []
    for page, message in ((each, each.error.message) for each in pages if each.error):
        failed = [block.block_index for block in page.blocks if block.error]
        is_of_a_block = any(message.endswith(block.error.message) for block in page.blocks if block.error)
        faults += [(page.page_index, at) for at in (failed if is_of_a_block else range(len(page.blocks) or 1))]
    return faults


def heading_context(title: str | None, headings: Sequence[str], measure: Measure, size: int, body: str = "") -> str:
    """The line to embed before a chunk: the title and those headings that `body` does not open with.

    Where size is in tokens, it takes at most a third of it.
    """
    opening = _LEADING_HEADINGS.match(body)
    shown = {line.lstrip("# ") for line in opening[0].splitlines()} if opening else set()
    names = [name for name in dict.fromkeys([title, *headings]) if name]
    line = " > ".join(names)
    if measure.in_tokens:
        while measure.count(line) > size // 3:
            names = names[1:] if len(names) > 1 else [line[: len(line) * 3 // 4]]
            line = " > ".join(names)
    line = " > ".join(name for name in names if name not in shown)
    return f"{line}\n\n" if line else ""


def compact_text(markdown: str) -> str:
    """Markdown made shorter for embedding: each table's row is a plain line, and links to crops are gone."""

    def lines(found: re.Match[str]) -> str:
        if found[1]:
            return found[0]
        return "\n".join(" | ".join([cell[3] for cell in written_cells(row)]) for row in written_rows(found[0]))

    text = _CROP.sub("", markdown)
    return (_FENCE_OR_TABLE.sub(lines, text) if "<table>" in text else text).strip()
