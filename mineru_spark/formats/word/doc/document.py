"""Reads the text of a .doc file, with its sections, tables and notes."""

from collections import defaultdict
from dataclasses import replace
from itertools import pairwise
from struct import unpack_from

from docvortex.analyzers.native.office.doc import fib, images
from docvortex.analyzers.native.office.doc.doc_converter import _read_object_pool_charts
from docvortex.analyzers.native.office.equation.mtef import read_object_pool_equations
from docvortex.analyzers.native.office.legacy.ole import BoundedOleReader

from mineru_spark.formats.word import embedded
from mineru_spark.formats.word.doc import records
from mineru_spark.formats.word.doc.file import DATA_OFFSET, SYMBOL, File, properties
from mineru_spark.formats.word.flow import CellShape, Flow
from mineru_spark.formats.word.model import Aside, Item, Paragraph, Picture
from mineru_spark.formats.word.numbering import FORMAT_OF_CODE, Counters
from mineru_spark.formats.word.story import Field, Look, Story

_FIELD_START, _FIELD_RESULT, _FIELD_END = "\x13\x14\x15"
_OBJECT, _NOTE_MARK, _COMMENT_MARK, _CELL_END, _SECTION_END = "\x01\x02\x05\x07\x0c"
_SIGNS = {"\t": "\t", "\x0b": "\n", "\x0c": "\n", "\x0e": "\n", "\x1e": "-"}
# Codes of properties, from the specification [MS-DOC]. Each kind of note has its first number and its format.
_IS_DELETED, _IS_FORM_DATA, _HAS_TITLE_PAGE = 0x0800, 0x0806, 0x300A
_NOTE_NUMBERS = {"footnote": (0x503F, 0x5040), "endnote": (0x5041, 0x5042)}
# The texts that each section has, in the file's order. Six separators of notes come before them.
_FURNITURE = [(kind, pages) for kind in ("header", "footer") for pages in ("even", "odd")]
_FURNITURE += [("header", "first"), ("footer", "first")]


class Document:
    """A .doc file that is being read."""

    def __init__(self, archive: BoundedOleReader) -> None:
        self.file = file = File(archive)
        self._equations, self._charts = read_object_pool_equations(archive), _read_object_pool_charts(archive)
        self._lists, self._counters, self._store = records.lists(file), Counters(), images.ImageStore()
        self._anchored: dict[int, list[records.Anchored | Picture]] = defaultdict(list)
        shapes, drawing = file.head.pair(fib.FCLCB_SHAPE_MAIN), file.head.pair(fib.FCLCB_DGG_INFO)
        places = {"shape_plc_offset": shapes.fc, "shape_plc_size": shapes.lcb}
        places |= {"drawing_offset": drawing.fc, "drawing_size": drawing.lcb}
        for each in images.floating_pictures(
            file.tables, word_document=file.main, **places, store=self._store, budget=file.budget
        ):
            self._anchored[file.text.index_of_cp(each.cp)].append(Picture(each.payload.data))
        for index, text in records.anchored_texts(file):
            self._anchored[index].append(text)

    def sections(self) -> list[list[Item]]:
        """The items of each section."""
        file, end, sections, story = self.file, self.file.head.ccp_text, [], Story()
        edges, layouts = file.positions(fib.FCLCB_SECTION, 12)
        texts = list(pairwise(file.positions(fib.FCLCB_HEADER, 0)[0]))
        furniture: dict[tuple[str, str], list[Item]] = {}
        for number, (start, stop) in enumerate(pairwise([0, *edges[1:-1], end])):
            layout = self._layout(layouts[number]) if layouts else {}
            for kind, (first, form) in _NOTE_NUMBERS.items():
                level = self._counters.note_levels[kind]
                named = FORMAT_OF_CODE.get(layout.get(form, -1), level.form)
                self._counters.note_levels[kind] = replace(level, start=layout.get(first, 1), form=named)
            items = self._items(file.indexes("main", start, min(stop, end)), story)
            for key, (left, right) in zip(_FURNITURE, texts[6 * (number + 1) :], strict=False):
                if left < right:  # else it is that of the section before
                    furniture[key] = self._items(file.indexes("header", left, right), Story())
            is_shown = {"odd": 1, "first": layout.get(_HAS_TITLE_PAGE), "even": sum(file.table(fib.FCLCB_DOP)[:1]) & 1}
            sections.append(
                [*items, *(Aside(kind, each) for (kind, pages), each in furniture.items() if is_shown[pages])]
            )
        sections[-1] += story.unended_field()
        return sections

    def _layout(self, section: bytes) -> dict[int, int]:
        at, main = unpack_from("<i", section, 2)[0], self.file.main
        return properties(main[at + 2 : at + 2 + unpack_from("<H", main, at)[0]]) if at > 0 else {}

    def _items(self, indexes: range, story: Story) -> list[Item]:
        file, flow = self.file, Flow()
        for index, text, look in file.runs(indexes):
            # Older Words hide the mark of every comment.
            is_shown = not self._is_deleted(index) if text == _COMMENT_MARK else not look.hidden
            for at in sorted(self._anchored.keys() & range(index, index + len(text))) if is_shown else ():
                for each in self._anchored.pop(at, ()):
                    self._attach(each, story, is_counted=text == _NOTE_MARK)
            if text in ("\r", _CELL_END) or (text == _SECTION_END and index == indexes[-1] and not story.is_empty):
                self._end_paragraph(index, story, flow)
            elif text < " ":
                self._control(index, story, look)
            elif symbol := properties(file.own_properties(index)).get(SYMBOL):
                story.add(chr(symbol >> 16) * len(text), replace(look, font=file.fonts.get(symbol & 0xFFFF, "")))
            else:
                story.add(text, look)
        flow.add(story.rest(), 0)
        return flow.take()

    def _attach(self, anchored: records.Anchored | Picture, story: Story, *, is_counted: bool) -> None:
        if isinstance(anchored, Picture):
            story.attach([anchored])
            return
        kind, items = anchored.kind, self._items(anchored.indexes, Story())
        if kind.endswith("note"):
            story.add_note(kind, self._counters.next_mark(kind) if is_counted else "", items)
        else:
            story.attach(items if kind == "box" else [Aside(kind, items, anchored.author)])

    def _control(self, index: int, story: Story, look: Look) -> None:
        character, own = self.file.text.chars[index], properties(self.file.own_properties(index))
        place = own.get(DATA_OFFSET)
        if character == _FIELD_START:
            story.fields.append(Field(look))
        elif character == _FIELD_END:
            story.end_field()
        elif character == _FIELD_RESULT and story.fields:
            story.begin_result()
            if place in self._equations or place in self._charts:  # either takes the place of its picture
                story.add_formula(self._equations.get(place, ""), look)
                story.attach(
                    [embedded.values(self._charts[place])] if place in self._charts and not look.hidden else []
                )
                story.fields[-1].value = ""
        elif character != _OBJECT or place is None:
            story.add(_SIGNS.get(character, ""), look)
        elif own.get(_IS_FORM_DATA):
            if story.fields and story.fields[-1].instruction.strip().startswith("FORM"):
                story.fields[-1].value = records.shown_by_form_field(self.file.data, place)
        elif not look.hidden and all(each.value is None for each in story.fields):
            found = images.inline_picture(self.file.data, offset=place, store=self._store, budget=self.file.budget)
            story.attach([Picture(found.data)] if found else [])

    def _is_deleted(self, index: int) -> bool:
        return bool(properties(self.file.own_properties(index)).get(_IS_DELETED, 0) & 1)

    def _end_paragraph(self, index: int, story: Story, flow: Flow) -> None:
        style, found = self.file.paragraph(index)
        ends_cell = self.file.text.chars[index] == _CELL_END or bool(found.inner_cell)
        depth = max(found.table_depth or 0, bool(found.in_table or ends_cell))
        if found.inner_row or (found.row_mark and ends_cell):
            cells = found.table.cells if found.table else ()
            shapes = [CellShape(each.right, each.horizontal_continue, each.vertical_continue) for each in cells]
            flow.end_row(
                depth, found.table.boundaries[0] if cells else 0, shapes, bool(found.table and found.table.header)
            )
            return
        if not story.runs_on(self._is_deleted(index) and not ends_cell, self.file.look(index).hidden):
            outline = found.outline_level if isinstance(found.outline_level, int) else style.heading_level
            paragraph = Paragraph.in_style(style.name, outline - 1 if outline else None)
            paragraph.depth = found.ilvl or 0
            paragraph.label = self._counters.next_label(self._lists.get(found.ilfo), paragraph.depth)
            flow.add(story.end_paragraph(paragraph), depth)
        if ends_cell:
            flow.end_cell(depth)
