"""A sheet as the reader of any kind of workbook gives it: its filled cells, and what hides, joins or covers them."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from typing import NamedTuple

from mineru_spark.core.errors import Code, InputError
from mineru_spark.core.text.inline import Span
from mineru_spark.formats.sheets.formatting.codes import NumberFormat

# Twice what 200,000 rows of ten columns have. So many are read within `page_timeout`, and take 2 GB as rows of `cells`.
MAX_CELLS = 4_000_000
# Cells may share one text, so a small file can hold far more than it unpacks to.
MAX_CHARACTERS = 200_000_000
# No spreadsheet has more.
MAX_COLUMNS = 16_384
# A chart of more points is read as its titles alone. Nobody reads them off it, and the sheet has them.
MOST_CHART_ROWS = 1000
# What stands before the caption of a check box or an option button: without a tick, and with one.
TICKS = ("☐ ", "☒ ")
_CONTROL = re.compile("[\0-\x09\x0b-\x1f\x7f\ud800-\udfff\ufffe\uffff]")

# A row's and a column's index, from 0.
Place = tuple[int, int]
# A filled cell: its column, the text that it shows, and its stored value as `core.stored_values` notes it.
Shown = tuple[int, str, str]


class Area(NamedTuple):
    """A range of cells, with its last row and column."""

    top: int
    left: int
    bottom: int
    right: int


class CellStyle(NamedTuple):
    """How a cell shows what it stores."""

    format: NumberFormat
    is_bold: bool = False
    is_struck: bool = False


class Budget:
    """Counts cells and their characters, and raises InputError past the limits."""

    def __init__(self) -> None:
        self._cells = self._characters = 0

    def spend(self, cells: int, characters: int = 0) -> None:
        self._cells += cells
        self._characters += characters
        if self._cells > MAX_CELLS:
            raise InputError(Code.TOO_LARGE, f"The file has over {MAX_CELLS:,} cells, which is the limit. Split it.")
        if self._characters > MAX_CHARACTERS:
            raise InputError(Code.TOO_LARGE, f"Its cells hold over {MAX_CHARACTERS:,} characters, which is the limit.")


@dataclass(slots=True)
class SheetRow:
    """A row's filled cells. Their texts and their values are each one string with tabs, which takes far less memory."""

    index: int
    columns: tuple[int, ...]
    texts: str
    values: str
    is_bold: bool = False

    @classmethod
    def of(cls, index: int, cells: Sequence[Shown], is_bold: bool = False) -> "SheetRow":
        columns, texts, values = zip(*cells, strict=True)
        return cls(index, _shared(columns), "\t".join(texts), "\t".join(values), is_bold)

    @property
    def cells(self) -> list[Shown]:
        return list(zip(self.columns, self.texts.split("\t"), self.values.split("\t"), strict=True))


@dataclass
class Drawing:
    """Something that lies over the cells, from `row` on: a text, a picture, a formula, or a chart with its values."""

    row: int
    # Its paragraphs, or a picture's description.
    texts: list[str] = field(default_factory=list)
    kind: str = "text"
    picture: bytes | None = None
    table: "Sheet | None" = None


@dataclass
class Sheet:
    """One sheet. `budget` is that of its whole file."""

    name: str
    budget: Budget
    rows: list[SheetRow] = field(default_factory=list)
    hidden_rows: set[int] = field(default_factory=set)
    hidden_columns: set[int] = field(default_factory=set)
    merges: list[Area] = field(default_factory=list)
    # The cells with a link or with styled words.
    styled: dict[Place, list[Span]] = field(default_factory=dict)
    links: dict[Place, str] = field(default_factory=dict)
    comments: dict[Place, str] = field(default_factory=dict)
    # The formulas that were saved without their result.
    unsaved: set[Place] = field(default_factory=set)
    drawings: list[Drawing] = field(default_factory=list)
    # Texts that are left out on purpose, so that the check for missing words does not ask for them.
    left_out: list[str] = field(default_factory=list)
    # The decimal sign to take for a number in a text, where no other number shows one.
    decimal_sign: str | None = None

    def add_row(self, index: int, cells: Sequence[Shown], is_bold: bool = False) -> None:
        """Adds a row's cells, from the left. Those that show only white space are dropped."""
        if filled := [(column, text, value) for column, raw, value in cells if (text := tidy(raw))]:
            self.rows.append(row := SheetRow.of(index, filled, is_bold))
            self.budget.spend(len(filled), len(row.texts))

    def shown(self, place: Place, content: float | str | list[Span], style: CellStyle) -> Shown:
        """The cell that shows a stored number or text in this style."""
        if isinstance(content, float):
            text, value = style.format.show(content)
        else:
            stored = content if isinstance(content, str) else self.styled_text(place, content)
            text, value = style.format.show_text(stored), ""
            if text != stored:
                self.left_out.append(stored)
        if style.is_struck and not isinstance(content, list):
            self.styled[place] = [Span(text, struck=True)]
        return place[1], text, value

    def styled_text(self, place: Place, spans: list[Span]) -> str:
        """Notes a cell's styled words, and returns its text."""
        if any(span.is_marked or span.link for span in spans):
            self.styled[place] = spans
        return "".join(span.text for span in spans)


def tidy(text: str) -> str:
    """A text with single spaces, no empty line and no control character."""
    if text.isprintable() and "  " not in text:
        return text.strip()
    return "\n".join(filter(None, (" ".join(line.split()) for line in _CONTROL.sub(" ", text).split("\n"))))


@lru_cache(maxsize=4096)
def column_of(letters: str) -> int:
    """The index of a column such as "AB"."""
    return column_of(letters[:-1]) * 26 + 26 + ord(letters[-1].upper()) - ord("A") if letters else -1


def area_of(reference: str) -> Area | None:
    """The range that "B2" or "$B$2:$C$9" names. None for anything else."""
    found = re.fullmatch(r"([A-Za-z]{1,3})(\d{1,9})(?::([A-Za-z]{1,3})(\d{1,9}))?", reference.replace("$", ""))
    if not found:
        return None
    return Area(int(found[2]) - 1, column_of(found[1]), int(found[4] or found[2]) - 1, column_of(found[3] or found[1]))


def name_of(place: Place) -> str:
    """A cell's name, such as "B2"."""
    letters, rest = "", place[1] + 1
    while rest:
        rest, letter = divmod(rest - 1, 26)
        letters = chr(ord("A") + letter) + letters
    return f"{letters}{place[0] + 1}"


@lru_cache(maxsize=1024)
def _shared(columns: tuple[int, ...]) -> tuple[int, ...]:
    """One tuple for all the rows that fill the same columns."""
    return columns
