"""Gathers running text into paragraphs, and shows of each field what Word shows."""

import re
from dataclasses import dataclass, field, replace
from itertools import groupby

from mineru_spark.core.text.exponents import raised_or_lowered
from mineru_spark.core.text.inline import Span
from mineru_spark.formats.word.model import Aside, Item, Paragraph, Unread
from mineru_spark.formats.word.symbols import shown_in_font

_UNPRINTED = re.compile("[\0-\x08\x0b-\x1f\xad\u200b\ufeff]")
_LINK = re.compile(r'\s*HYPERLINK\s+"?([^"\s\\][^"]*?)"?(?:\s+\\l\s+"([^"]*)")?\s*(?:\s\\.*)?', re.I | re.S)
_SYMBOL = re.compile(r'\s*SYMBOL\s+(0x[0-9a-f]{1,4}|[1-9]\d{0,4})\b(?:.*\\f\s*"([^"]*)")?', re.I | re.S)
_BUTTON = re.compile(r"\s*(?:MACRO|GOTO)BUTTON\s+\S+\s(.*)", re.I | re.S)
_COUNTER = re.compile(r"\s*(LISTNUM|AUTONUM\w*)", re.I)
# These keep a value for other fields, and show nothing themselves.
_SILENT = re.compile(r"\s*(?:SET|ASK)\s", re.I)
_NOT_CHOSEN = 25


def box(is_ticked: bool) -> str:
    return "☒" if is_ticked else "☐"


def form_value(kind: int, chosen: int | None, default: int, entries: list[str]) -> str | None:
    """What a form field of RTF or .doc shows: one of kind 1 is a check box, and of kind 2 a drop-down."""
    chosen = default if chosen in (None, _NOT_CHOSEN) else chosen
    return {1: box(bool(chosen)), 2: dict(enumerate(entries)).get(chosen or 0, "")}.get(kind)


@dataclass(frozen=True)
class Look:
    """How a run of text is shown. Deleted text counts as hidden."""

    bold: bool = False
    italic: bool = False
    struck: bool = False
    hidden: bool = False
    raised: bool = False
    lowered: bool = False
    font: str = ""
    link: str | None = None


@dataclass
class Field:
    """A field that has begun: first comes its instruction, and then the result that was saved with it."""

    look: Look
    # What a check box or a drop-down shows, whatever result was saved.
    value: str | None = None
    instruction: str = ""
    in_result: bool = False
    has_result: bool = False
    link: str | None = None


@dataclass
class Story:
    """One flow of text, such as the body, a note or a text box. Its fields may run over several paragraphs."""

    fields: list[Field] = field(default_factory=list)
    _runs: list[tuple[str, Look]] = field(default_factory=list)
    _formulas: list[str] = field(default_factory=list)
    _before: list[Item] = field(default_factory=list)
    _after: list[Item] = field(default_factory=list)

    @property
    def is_shown(self) -> bool:
        """False within a field's instruction."""
        return all(each.in_result for each in self.fields)

    @property
    def is_empty(self) -> bool:
        """Whether the paragraph under way has nothing in it yet."""
        return not (self._before or self._after or any(text.strip() for text, _ in self._runs))

    def runs_on(self, end_is_deleted: bool, end_is_hidden: bool) -> bool:
        """Whether the paragraph under way has no end of its own, and so no number, and is part of the next."""
        return end_is_deleted or (self.is_empty and (end_is_hidden or not self.is_shown))

    def rest(self) -> list[Item]:
        """Returns what no paragraph's end has closed."""
        return [] if self.is_empty else self.end_paragraph(Paragraph())

    def unended_field(self) -> list[Item]:
        """At the story's end: says so if a field's instruction has swallowed the rest of the text."""
        return [] if self.is_shown else [Unread("the text after a field that never ends")]

    def add(self, text: str, look: Look) -> None:
        """Adds text to the paragraph under way, or to the instruction of a field."""
        for each in reversed(self.fields):
            if not each.in_result:
                each.instruction += text
                return
            if each.value is not None:
                return
            each.has_result |= bool(text)
            look = replace(look, link=each.link) if each.link else look
        if not look.hidden:
            self._runs.append((shown_in_font(text, look.font), look))

    def add_formula(self, latex: str, look: Look) -> None:
        if latex.strip() and self.is_shown and not look.hidden:
            self._formulas.append(latex.strip())
            self.add(f"${latex.strip()}$", Look())

    def add_note(self, kind: str, mark: str, items: list[Item]) -> None:
        """Adds a note and its mark. Brackets keep the mark from being read as part of a number before it."""
        label = f"[{mark}]" if mark else ""
        self.add(label, Look())
        self.attach([Aside(kind, items, label)])

    def attach(self, items: list[Item]) -> None:
        """Adds what is anchored in the paragraph. It comes first only if it stands before all of the text."""
        if self.is_shown:
            is_first = not any(text.strip() for text, _ in self._runs)
            for item in items:
                (self._before if is_first and not isinstance(item, Aside) else self._after).append(item)

    def begin_result(self) -> None:
        if self.fields:
            last = self.fields[-1]
            last.in_result = True
            if link := _LINK.fullmatch(last.instruction):
                last.link = "#".join(filter(None, link.groups()))
            elif _SILENT.match(last.instruction):
                last.value = ""

    def end_field(self) -> None:
        """Ends the innermost field, and adds what it shows if that was not saved as its result."""
        if not self.fields or (last := self.fields.pop()).has_result:
            return
        if last.value is not None:
            self.add(last.value, replace(last.look, font=""))
        elif symbol := _SYMBOL.match(last.instruction):
            self.add(chr(int(symbol[1], 0)), replace(last.look, font=symbol[2] or last.look.font))
        elif button := _BUTTON.match(last.instruction):
            self.add(button[1].strip(), last.look)
        elif last.instruction.strip() == "FORMCHECKBOX" and not last.look.hidden:
            self.attach([Unread("whether a check box is ticked, which the file does not say")])
        elif (counter := _COUNTER.match(last.instruction)) and not last.look.hidden:
            self.attach([Unread(f"the number that a {counter[1]} field shows")])

    def end_paragraph(self, paragraph: Paragraph) -> list[Item]:
        """Gives the text so far to `paragraph`, and returns that with what is anchored in it."""
        runs = groupby(self._runs, lambda run: run[1])
        paragraph.spans = [_span("".join(text for text, _ in group), look) for look, group in runs]
        text = "".join(span.text for span in paragraph.spans)
        only_formulas = self._formulas and "".join(text.split()) == "".join(f"${'$$'.join(self._formulas)}$".split())
        if only_formulas and paragraph.type == "text" and not paragraph.label:
            paragraph = Paragraph([Span("\n".join(self._formulas))], "equation")
        items = [*self._before, paragraph, *self._after]
        self._runs, self._formulas, self._before, self._after = [], [], [], []
        return items


def whole_characters(text: str) -> str:
    """Joins the two halves in which RTF gives a character beyond 16 bits."""
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")


def _span(text: str, look: Look) -> Span:
    text = _UNPRINTED.sub("", whole_characters(text)).replace("\u2011", "-")
    if look.raised or look.lowered:
        text = raised_or_lowered(text, raised=look.raised)
    return Span(text, look.bold, look.italic, look.struck, link=look.link)
