"""Reads the text of an RTF file, with its sections, tables and notes."""

from dataclasses import dataclass, field, replace

from mineru_spark.formats.word.flow import CellShape, Flow
from mineru_spark.formats.word.model import BULLET, Aside, Item, Paragraph
from mineru_spark.formats.word.numbering import Counters, bullet_for
from mineru_spark.formats.word.rtf import drawings
from mineru_spark.formats.word.rtf.definitions import Definitions
from mineru_spark.formats.word.rtf.groups import Group
from mineru_spark.formats.word.story import Field, Look, Story

# Groups that hold no text of the document, or only a stand-in for older readers, and that are not marked as optional.
NOT_TEXT = {"fonttbl", "colortbl", "stylesheet", "info", "listtable", "listoverridetable", "revtbl", "filetbl", "xe"}
NOT_TEXT |= {"tc", "tcn", "nonshppict", "nonesttables", "shprslt", "ftnsep", "ftnsepc", "ftncn", "aftnsep", "aftnsepc"}
NOT_TEXT |= {"aftncn", "pn", "objdata", "objclass", "template", "private", "generator", "bkmkstart", "bkmkend"}
FURNITURE = [f"{kind}{pages}" for kind in ("header", "footer") for pages in ("", "r", "l", "f")]
_OF_CHARACTERS = {"b", "i", "strike", "striked", "v", "deleted", "mvf", "super", "sub", "f"}
_OF_PARAGRAPHS = {"s", "ls", "ilvl", "intbl", "itap", "outlinelevel"}
_NOTE_FORMATS = {"ar": "decimal", "alc": "lowerLetter", "auc": "upperLetter", "rlc": "lowerRoman", "ruc": "upperRoman"}
_NOTE_FORMATS |= {"chi": "chicago"}
# The control words in force, by name.
_State = dict[str, int]


class Document:
    """An RTF file that is being read."""

    def __init__(self, content: bytes, root: Group) -> None:
        self.content, self.root, self.defined, self.counters = content, root, Definitions(root), Counters()
        for kind, prefix in {"footnote": "ftn", "endnote": "aftn"}.items():
            level, settings = self.counters.note_levels[kind], self.defined.settings
            form = next((form for end, form in _NOTE_FORMATS.items() if f"{prefix}n{end}" in settings), level.form)
            self.counters.note_levels[kind] = replace(level, form=form, start=settings.get(f"{prefix}start", 1))

    def items(self) -> list[Item]:
        """The body's items, and the headers and footers of its sections."""
        reader = _StoryReader(self)
        reader.read(self.root, {})
        reader.end_section()
        return reader.take()

    def story(self, group: Group) -> list[Item]:
        """The items of a header, a note or a text box."""
        reader = _StoryReader(self)
        reader.read(group, {})
        return reader.take()


@dataclass
class _Row:
    """A row's definition. It holds for the rows that follow, until the next one."""

    left: int = 0
    is_header: bool = False
    # The last is still being defined.
    shapes: list[CellShape] = field(default_factory=lambda: [CellShape()])


class _StoryReader:
    """Reads one flow of text."""

    def __init__(self, document: Document) -> None:
        self.document, self.defined = document, document.defined
        self.story, self.flow, self.row = Story(), Flow(), _Row()
        self.furniture: dict[str, list[Item]] = {}
        self.has_title_page = self.is_in_row = False
        # The number that was saved with the paragraph under way, and the author of the next comment.
        self.label: str | None = None
        self.author = ""

    def read(self, group: Group, state: _State) -> None:
        state = dict(state)
        for part in group.parts:
            if isinstance(part, tuple):
                self._word(*part, state)
            elif isinstance(part, Group):
                self._group(part, state)
            else:
                text = part if isinstance(part, str) else part.decode(self.defined.font(state.get("f"))[1], "replace")
                self.story.add(text, self._look(state))

    def take(self) -> list[Item]:
        """The items, with the text that no paragraph's end has closed."""
        self.flow.add(self.story.rest(), 0)
        return self.flow.take()

    def end_section(self) -> None:
        is_shown = {"f": self.has_title_page, "l": "facingp" in self.defined.settings}
        names = (name for name in FURNITURE if name in self.furniture and is_shown.get(name[6:], True))
        self.flow.add([*self.story.rest(), *(Aside(name[:6], self.furniture[name]) for name in names)], 0)

    def _look(self, state: _State) -> Look:
        def is_on(*names: str) -> bool:
            return any(map(state.get, names))

        marks = is_on("b"), is_on("i"), is_on("strike", "striked"), is_on("v", "deleted", "mvf")
        return Look(*marks, raised=is_on("super"), lowered=is_on("sub"), font=self.defined.font(state.get("f"))[0])

    def _word(self, name: str, number: int, state: _State) -> None:
        if name in _OF_CHARACTERS or name in _OF_PARAGRAPHS:
            state[name] = number
        elif reset := {"plain": _OF_CHARACTERS, "pard": _OF_PARAGRAPHS, "nosupersub": ("super", "sub")}.get(name):
            for each in reset:
                state.pop(each, None)
        elif name == "par":
            self._end_paragraph(state, max(state.get("itap", 0), "intbl" in state or self.is_in_row))
        elif name in ("cell", "nestcell"):
            self._end_paragraph(state, depth := 1 if name == "cell" else max(2, state.get("itap", 0)), ends_cell=True)
            self.flow.end_cell(depth)
            self.is_in_row = True
        elif name in ("row", "nestrow"):
            depth, self.is_in_row = 1 if name == "row" else max(2, state.get("itap", 0)), name != "row"
            self.flow.end_row(depth, self.row.left, self.row.shapes[:-1], self.row.is_header)
        elif name == "sect":
            if not self.story.is_empty:
                self._end_paragraph(state, 0)
            self.end_section()
        elif name in ("sectd", "titlepg"):
            self.has_title_page = name == "titlepg" and number != 0
        else:
            self._define_row(name, number)

    def _define_row(self, name: str, number: int) -> None:
        row = self.row
        match name:
            case "trowd":
                self.row = _Row()
            case "trleft":
                row.left = number
            case "trhdr":
                row.is_header = True
            case "clmrg":
                row.shapes[-1].joins_left = True
            case "clvmrg":
                row.shapes[-1].joins_above = True
            case "cellx":
                row.shapes[-1].right = number
                row.shapes.append(CellShape())

    def _end_paragraph(self, state: _State, depth: int, *, ends_cell: bool = False) -> None:
        saved, self.label = self.label, None
        is_deleted = bool(state.get("deleted") or state.get("mvf"))
        if self.story.runs_on(is_deleted and not ends_cell, self._look(state).hidden):
            return
        paragraph = Paragraph.in_style(self.defined.styles.get(state.get("s", 0), ""), state.get("outlinelevel"))
        paragraph.depth = min(max(state.get("ilvl", 0), 0), 8)
        counted = self.document.counters.next_label(self.defined.lists.get(state.get("ls")), paragraph.depth)
        paragraph.label = counted if saved is None or counted == BULLET else saved
        self.flow.add(self.story.end_paragraph(paragraph), depth)

    def _group(self, group: Group, state: _State) -> None:
        name, story, encoding = group.name, self.story, self.defined.encoding
        if name == "field":
            story.fields.append(Field(self._look(state)))
            self.read(group, state)
            story.end_field()
        elif name == "formfield" and story.fields:
            story.fields[-1].value = drawings.shown_by_form_field(group, encoding)
        elif name == "fldrslt":
            story.begin_result()
            self.read(group, state)
        elif name in ("listtext", "pntext"):
            self.label = self._label(group)
        elif name in FURNITURE:
            self.furniture[name[:6] if name[6:] == "r" else name] = self.document.story(group)
        elif name == "nesttableprops":
            outer = self.row
            self.read(group, state)
            self.row = outer
        elif name == "atnauthor":
            self.author = group.text(encoding).strip()
        elif name == "upr":  # the same text twice: in a code page, and in Unicode
            self.read(group.find("ud"), state)
        elif name == "annotation":
            if not state.get("deleted"):  # older Words hide the mark of every comment
                story.attach([Aside("comment", self.document.story(group), self.author)])
        elif name in ("footnote", "mmath", "object", "pict", "shp", "shpgrp", "do"):
            if not self._look(state).hidden:
                self._anchored(group, state)
        elif name in ("fldinst", "shppict") or not (group.is_optional or name in NOT_TEXT):
            self.read(group, state)

    def _anchored(self, group: Group, state: _State) -> None:
        document, story = self.document, self.story
        if group.name == "footnote":
            kind = "endnote" if "ftnalt" in group.words() else "footnote"
            is_counted = b"\\chftn" in document.content[group.start : group.end]
            story.add_note(kind, document.counters.next_mark(kind) if is_counted else "", document.story(group))
        elif group.name not in ("mmath", "object"):
            story.attach(list(drawings.drawn(group, self.defined.encoding, document.story)))
        elif formulas := drawings.formulas(group, document.content, self.defined.encoding):
            for latex in formulas:
                story.add_formula(latex, Look())
        else:
            self.read(group.find("result" if group.name == "object" else "mmathPict"), state)

    def _label(self, group: Group) -> str:
        paragraphs = (item for item in self.document.story(group) if isinstance(item, Paragraph))
        label = "".join(span.text for each in paragraphs for span in each.spans).strip()
        is_bullet = len(label) == 1 and (label == "o" or not label.isalnum())
        return bullet_for(label) if is_bullet else label
