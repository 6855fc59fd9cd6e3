"""The streams of a .doc file: its characters, their formatting, and the tables that describe them."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from functools import cache
from struct import unpack_from

from docvortex.analyzers.native.office.doc import fib, formatting, pieces, records, sprm, styles
from docvortex.analyzers.native.office.legacy.ole import BoundedOleReader

from mineru_spark.formats.office.detection import encrypted_error
from mineru_spark.formats.word.story import Look

# Codes of properties, from the specification [MS-DOC].
SYMBOL, DATA_OFFSET, _FONT = 0x6A09, 0x6A03, 0x4A4F
_FONT_TABLE, _FONT_NAME_AT = 15, 40


class File:
    """An open file. Its characters are known by their index in `text.chars`, and the file counts them by position."""

    def __init__(self, archive: BoundedOleReader) -> None:
        self.main = archive.read_stream("WordDocument")
        self.head = head = fib.parse_fib(self.main)
        if head.base.encrypted or head.base.obfuscated:
            raise encrypted_error()
        self.tables = archive.read_stream("1Table" if head.base.uses_1table else "0Table")
        self.data, self.budget = archive.read_stream("Data", required=False), records.DocBudget()
        at = head.pair(fib.FCLCB_CLX)
        self._pieces = pieces.parse_clx(self.tables, offset=at.fc, size=at.lcb, budget=self.budget)
        self.text = pieces.extract_text(
            self.main, self._pieces, total_cp=head.total_story_cp, codec="cp1252", budget=self.budget
        )
        at = head.pair(fib.FCLCB_STSHF)
        self._styles = styles.parse_stylesheet(self.tables, offset=at.fc, size=at.lcb, budget=self.budget)
        runs, paragraphs = head.pair(fib.FCLCB_BTE_CHPX), head.pair(fib.FCLCB_BTE_PAPX)
        places = {"chpx_offset": runs.fc, "chpx_size": runs.lcb}
        places |= {"papx_offset": paragraphs.fc, "papx_size": paragraphs.lcb}
        self._runs = formatting.parse_formatting_runs(self.main, self.tables, self.data, **places, budget=self.budget)
        self.fonts, self._look = dict(enumerate(_font_names(self.table(_FONT_TABLE)))), cache(self._look_of)

    def table(self, number: int) -> bytes:
        """One of the tables that the file's head lists."""
        at = self.head.pair(number)
        return self.tables[at.fc : at.fc + at.lcb]

    def positions(self, number: int, size: int) -> tuple[list[int], list[bytes]]:
        """A table that cuts text into ranges: their edges, and a record of this size for each."""
        return records.parse_plc(self.table(number), item_size=size, budget=self.budget)

    def indexes(self, story: str, start: int, end: int) -> range:
        """The characters between two positions of a story, such as "main" or "footnote"."""
        base = self.head.story_bases[story]
        return range(self.text.index_of_cp(base + start), self.text.index_of_cp(base + end))

    def runs(self, indexes: range) -> Iterator[tuple[int, str, Look]]:
        """Yields text of one look, with its first index. A control character comes alone."""
        text, start = self.text, indexes.start
        while start < indexes.stop:
            end = bisect_right(text.piece_indexes, text.piece_indexes[start], start, indexes.stop)
            run = self._runs.character_at(text.fcs[start])
            end = bisect_left(text.fcs, run.fc_end, start, end) if run else start + 1
            for part in re.finditer("[\0-\x1f]|[^\0-\x1f]+", "".join(text.chars[start:end])):
                yield start + part.start(), part[0], self.look(start + part.start())
            start = end

    def own_properties(self, index: int) -> bytes:
        run = self._runs.character_at(self.text.fcs[index])
        return (run.grpprl if run else b"") + self._pieces[self.text.piece_indexes[index]].prm

    def look(self, index: int) -> Look:
        paragraph = self._runs.paragraph_at(self.text.fcs[index])
        return self._look(self.own_properties(index), paragraph.style_id if paragraph else 0)

    def _look_of(self, own: bytes, paragraph_style: int) -> Look:
        outer, inner = self._styles.get(paragraph_style).character, self._styles.get(sprm.chpx_style_id(own)).character
        toggled = {
            name: getattr(outer, name) != getattr(inner, name) for name in ("bold", "italic", "strike", "hidden")
        }
        base = type(outer)(**toggled, superscript=inner.superscript, subscript=inner.subscript)
        found, font = sprm.apply_character_sprms(own, base, base), self.font(own)
        hidden = found.hidden or found.deleted
        return Look(found.bold, found.italic, found.strike, hidden, found.superscript, found.subscript, font)

    def font(self, own: bytes) -> str:
        """The font that these properties name, if any."""
        return self.fonts.get(properties(own).get(_FONT, -1), "")

    def paragraph(self, index: int) -> tuple[styles.ResolvedStyle, sprm.PapDelta]:
        """The style and the properties of the paragraph that this character ends."""
        run = self._runs.paragraph_at(self.text.fcs[index])
        style = self._styles.get(run.style_id if run else 0)
        found = style.paragraph.merge(run.delta) if run else style.paragraph
        return style, sprm.apply_paragraph_sprms(self._pieces[self.text.piece_indexes[index]].prm, self.data, found)


def properties(packed: bytes) -> dict[int, int]:
    """Each property's value as a number, by its code."""
    found: dict[int, int] = {}
    sprm.walk_sprms(packed, lambda code, value: found.update({code: int.from_bytes(value, "little")}))
    return found


def counted_text(data: bytes, at: int) -> tuple[str, int]:
    """A text that follows its length, and where it ends."""
    end = at + 2 + 2 * unpack_from("<H", data, at)[0]
    return data[at + 2 : end].decode("utf-16-le", "replace"), end


def _font_names(table: bytes) -> list[str]:
    names, at = [], 4
    while at < len(table):
        end = at + 1 + table[at]
        names.append(table[at + _FONT_NAME_AT : end].decode("utf-16-le", "replace").partition("\0")[0])
        at = end
    return names
