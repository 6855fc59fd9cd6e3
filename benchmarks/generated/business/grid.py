"""Lays cells out in columns, as marks and as HTML."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from itertools import accumulate

from benchmarks.generated.business.cells import Cell, Rows, column_count, placed, spans
from benchmarks.generated.business.design import baseline, html_lines, html_paragraph, justified_line
from benchmarks.generated.business.fonts import DoesNotFit, Font
from benchmarks.generated.business.parts import Line, Mark, Part, Patch, Text, html_table, space

# A column that wraps stays this many ems wide, unless its texts are shorter.
_NARROWEST_WRAPPED = 9
_SMALLEST_TYPE = 5


@dataclass(frozen=True)
class Grid:
    """How cells are set. `fitted` finds the columns' widths, and `part` draws rows in them."""

    font: Font
    # In ems: the space on each side of a cell's text, that above and below it, and the distance between baselines.
    pad_x: float = 0.4
    pad_y: float = 0.2
    leading: float = 1.2
    valign: str = "top"
    # A cell's horizontal rules stop short of its neighbours'.
    broken_rules: bool = False
    pen: Line = field(default_factory=lambda: Line(0, 0, 0, 0))
    # Room for a producer that measures text a little differently, as a factor.
    slack: float = 1.04
    widths: tuple[float, ...] = ()

    def fitted(
        self, rows: Rows, room: float, *, wraps: tuple[int, ...] = (), fill: float = 0, even: float = 0
    ) -> "Grid":
        """With widths for these rows, in smaller type if need be.

        Headers and the columns in `wraps` may wrap. The table takes at least the share `fill` of the room. Of what
        that adds, the share `even` is dealt to all columns, and the rest goes to those that wrap.
        """
        least, most = self._needs(rows, wraps)
        if sum(least) > room:
            smaller = self.font.scaled(0.9)
            if smaller.size < max(_SMALLEST_TYPE, 0.72 * self.font.size * sum(least) / room):
                raise DoesNotFit("The table is too wide.")
            return replace(self, font=smaller).fitted(rows, room, wraps=wraps, fill=fill, even=even)
        if sum(most) > room:
            given = (room - sum(least)) / (sum(most) - sum(least))
            return replace(self, widths=tuple(a + (b - a) * given for a, b in zip(least, most, strict=True)))
        extra, even = max(0, fill * room - sum(most)), even if wraps else 1
        added = [even / len(most) + (x in wraps) * (1 - even) / max(1, len(wraps)) for x in range(len(most))]
        return replace(self, widths=tuple(width + extra * share for width, share in zip(most, added, strict=True)))

    def _needs(self, rows: Rows, wraps: tuple[int, ...]) -> tuple[list[float], list[float]]:
        """The least width of each column, and the most that it can use."""
        count, em = column_count(rows), self.font.size
        least, most, (signs, hangs) = [0.0] * count, [0.0] * count, self._margins(rows)
        for _, x, cell in sorted(placed(rows), key=lambda each: each[2].colspan):
            font, around = cell.font(self.font), (cell.indent + cell.turnover + 2 * self.pad_x) * em
            line = max(map(font.width, cell.text.split("\n")))
            word = max(map(font.width, cell.text.split()), default=0)
            if x in wraps or cell.colspan > 1:
                word = max(word, min(line, _NARROWEST_WRAPPED * em))
            elif cell.fixed and cell.valign:
                line = max(word, min(line, _NARROWEST_WRAPPED * em))
            else:
                word, around = line, around + signs[x] + hangs[x]
            for widths, needed in ((least, word), (most, line if cell.colspan == 1 else word)):
                short = (
                    needed + (self.slack - 1) * max(needed, 6 * em) + around + 0.1 - sum(widths[x : x + cell.colspan])
                )
                for column in range(x, x + cell.colspan):
                    widths[column] += max(0, short) / cell.colspan
        return least, list(map(max, least, most))

    def _margins(self, rows: Rows) -> tuple[list[float], list[float]]:
        """What each column keeps free for its signs, and for what hangs."""
        count, bold = column_count(rows), self.font.but(bold=True)
        signs, hangs = [0.0] * count, [0.0] * count
        for _, x, cell in placed(rows):
            if cell.sign:
                signs[x] = max(signs[x], bold.width(cell.sign) * self.slack + 0.3 * bold.size)
            if cell.hang:
                hangs[x] = max(hangs[x], bold.width(cell.hang) * self.slack**2)
        return signs, hangs

    def part(self, rows: Rows) -> Part:
        """The rows drawn. It has no truth yet, since a grid may be a table, a form or neither."""
        em, lefts = self.font.size, [0, *accumulate(self.widths)]
        signs, hangs = self._margins(rows)
        heights, cells = [0.0] * len(rows), []
        for y, x, cell in sorted(placed(rows), key=lambda each: each[2].rowspan):
            font = cell.font(self.font)
            inner = lefts[x + cell.colspan] - lefts[x] - (2 * self.pad_x + cell.indent + cell.turnover) * em
            lines = font.wrap(cell.text, inner)
            needed = len(lines) * font.size * self.leading + 2 * self.pad_y * em
            heights[y + cell.rowspan - 1] += max(0, needed - sum(heights[y : y + cell.rowspan]))
            cells.append((y, x, cell, lines))
        tops = [0, *accumulate(heights)]
        marks: list[Mark] = []
        for y, x, cell, lines in sorted(cells, key=lambda each: each[:2]):
            width, height = lefts[x + cell.colspan] - lefts[x], tops[y + cell.rowspan] - tops[y]
            box = Patch(lefts[x], tops[y], width, height, cell.fill or "")
            marks += [box] if cell.fill else []
            marks += self._rules(cell, box)
            marks += self._texts(cell, lines, box, 0 if cell.fixed or cell.colspan > 1 else hangs[x])
        return Part(lefts[-1], tops[-1], marks, self._html(rows, signs, hangs))

    def _texts(self, cell: Cell, lines: list[str], box: Patch, hang: float) -> Iterator[Mark]:
        font, em = cell.font(self.font), self.font.size
        pitch = font.size * self.leading
        spare = box.height - 2 * self.pad_y * em - len(lines) * pitch
        y = box.y + self.pad_y * em + spare * {"top": 0, "middle": 0.5, "bottom": 1}[cell.valign or self.valign]
        y += baseline(font, pitch)
        left, right = box.x + (self.pad_x + cell.indent) * em, box.x + box.width - self.pad_x * em - hang
        if cell.sign:
            yield Text(left, y, cell.sign, font)
        for index, line in enumerate(lines):
            width = font.width(line)
            x = {"left": left + bool(index) * cell.turnover * em, "center": (left + right - width) / 2}.get(
                cell.align, right - width
            )
            if cell.bullet and line.startswith(cell.bullet):
                yield Text(left, y + index * pitch, cell.bullet, font)
                yield Text(left + cell.turnover * em, y + index * pitch, line[len(cell.bullet) + 1 :], font)
            elif cell.align == "justify":
                yield from justified_line(line, left, y + index * pitch, font, (x - left) * (index < len(lines) - 1))
            elif cell.raised:
                yield Text(x, y + index * pitch, line, font)
                yield Text(x + width, y + index * pitch - 0.33 * em, cell.hang, font.scaled(0.65))
            elif line:
                yield Text(x, y + index * pitch, line + cell.hang, font, cell.fixed)
            if line and cell.underlined:
                yield Line(x, y + index * pitch + 0.14 * em, width, 0, 0.4)
            if line and cell.leader and index == len(lines) - 1:
                dots = cell.dot * int((right - x - width) / font.width(cell.dot) - 1)
                yield Text(right - font.width(dots), y + index * pitch, dots, font, cell.fixed)

    def _rules(self, cell: Cell, box: Patch) -> Iterator[Line]:
        inset = self.pad_x * self.font.size * 0.8 if self.broken_rules else 0
        across, bottom = box.width - 2 * inset, box.y + box.height
        strokes = {
            "t": (box.x + inset, box.y, across, 0),
            "b": (box.x + inset, bottom, across, 0),
            "d": (box.x + inset, bottom + 1.5, across, 0),
            "s": (box.x + 0.4 * self.font.size, bottom, box.width - 0.8 * self.font.size, 0),
            "l": (box.x, box.y, 0, box.height),
            "r": (box.x + box.width, box.y, 0, box.height),
        }
        return (Line(*stroke, *self.pen[4:]) for edge, stroke in strokes.items() if edge in cell.edges)

    def _html(self, rows: Rows, signs: list[float], hangs: list[float]) -> str:
        """A column becomes up to four: a spacer that breaks the rules, the signs, the texts, and what hangs."""
        pad = self.pad_x * self.font.size
        pieces = []
        for x, (width, sign, hang) in enumerate(zip(self.widths, signs, hangs, strict=True)):
            gap = pad if self.broken_rules and x else 0
            around = {"gap": gap, "sign": sign and sign + pad - gap, "hang": hang and hang + pad}
            own = {"gap": gap, "sign": around["sign"], "text": width - sum(around.values()), "hang": around["hang"]}
            pieces.append({name: points for name, points in own.items() if points})
        printed = [""] * len(rows)
        for y, x, cell in placed(rows):
            printed[y] += "".join(self._html_cells(cell, pieces[x : x + cell.colspan]))
        widths = [points for column in pieces for points in column.values()]
        return html_table(widths, "".join(f"<tr>{row}</tr>" for row in printed))

    def _html_cells(self, cell: Cell, columns: list[dict[str, float]]) -> Iterator[str]:
        font, em, own = cell.font(self.font), self.font.size, columns[0]
        fill = f"background: {cell.fill}; " if cell.fill else ""
        if "gap" in own:
            yield f'<td{spans(1, cell.rowspan)} style="{fill}">{space(1).html}</td>'
        if cell.fixed or cell.colspan > 1:
            texts, span = {"text": cell.text}, sum(map(len, columns)) - ("gap" in own)
        else:
            texts, span = {name: getattr(cell, name) for name in own if name != "gap"}, 1
        for index, (name, text) in enumerate(texts.items()):
            first, last = index == 0, index == len(texts) - 1
            left, right = first * (("gap" not in own) * self.pad_x + cell.indent) * em, last * self.pad_x * em
            # LibreOffice takes a border's room from the text, so the side that the text is not set against gives way.
            left *= cell.align == "left" or name == "sign"
            right *= cell.align == "right" and name != "hang"
            margins = f"{self.pad_y * em:.1f}pt {right:.1f}pt {self.pad_y * em:.1f}pt {left:.1f}pt"
            inner = f"<u>{html_lines(text)}</u>" if cell.underlined and text else html_lines(text)
            align = cell.align if name == "text" else "left"
            paragraph = html_paragraph(inner, font, font.size * self.leading, align, margins)
            ruled = {"top": True, "bottom": True, "left": first, "right": last}
            borders = "".join(self._border(side, cell) for side in ruled if ruled[side] and side[0] in cell.edges)
            attributes = f'{spans(span, cell.rowspan)} valign="{cell.valign or self.valign}"'
            yield f'<td{attributes} style="{fill}{borders}padding: 0pt">{paragraph}</td>'

    def _border(self, side: str, cell: Cell) -> str:
        if side == "bottom" and "d" in cell.edges:
            return f"border-bottom: 2.25pt double {self.pen.colour}; "
        return f"border-{side}: {self.pen.weight}pt {'dotted' if self.pen.dotted else 'solid'} {self.pen.colour}; "
