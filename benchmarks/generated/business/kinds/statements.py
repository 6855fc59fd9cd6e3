"""Financial statements and notes: tables of figures that add up, amid prose."""

from dataclasses import dataclass, replace

from benchmarks.generated import words
from benchmarks.generated.business import vocabulary
from benchmarks.generated.business.cells import Cell, Rows, placed, table_truth
from benchmarks.generated.business.design import Design
from benchmarks.generated.business.kinds.statement_columns import Column, chosen_columns, header_rows, units_line
from benchmarks.generated.business.parts import Part, indented, one_line, space, spread, stack
from benchmarks.generated.business.ruling import STYLES, chosen_grid, plain_table, rule_cells


@dataclass
class Entry:
    """A row of a statement: an "item", a "subtotal" or a "total" with a figure for each column, or a "section"."""

    role: str
    label: str
    figures: list[float | None]
    indent: float = 0


@dataclass(frozen=True)
class Notation:
    """How a table writes its figures."""

    decimals: int
    brackets: bool
    hanging: bool
    # Where the currency's sign stands: "attached", "spaced", "apart" or "none".
    sign: str
    nothing: str
    align: str


def statement(design: Design) -> Part:
    two = design.chance(0.3)
    parts = [_title(design)]
    if design.chance(0.06):
        return stack(*parts, _in_two_columns(design), gap=design.ems(0.5, 1))
    for second in range(1 + two):
        lead_in = design.pick("", f"The {words.phrase(design.random)} was as follows{design.pick('', ' (in 000s)')}:")
        parts.append(design.prose(1, 3 if two else 6, lead_in) if design.chance(0.8) else None)
        if second and not parts[-1]:
            parts.append(design.pick(space(design.ems(1, 2)), design.heading(words.caption(design.random), 1)))
        parts.append(design.text(units_line(design), design.pick("left", "center")) if design.chance(0.1) else None)
        table = _text_table(design) if design.chance(0.1) else figures_table(design, 8 if two else 22)
        parts += [indented(table, (design.width - table.width) * design.pick(0, 0, 0.5)), _footnotes(design)]
    parts += [design.prose(1, 4) for _ in range(design.pick(0, 1, 1, 2))]
    return stack(*parts, gap=design.ems(0.3, 1.3))


def figures_table(design: Design, most_rows: int) -> Part:
    columns = chosen_columns(design)
    style = design.pick(*STYLES, "accounts", "accounts", "accounts", "stripes", "lines", "grid", "bare")
    accounts = style == "accounts" or (style in ("stripes", "header") and design.chance(0.7))
    header = [] if design.chance(0.07) else header_rows(design, columns)
    body = _body(design, columns, _entries(design, columns, most_rows), style, accounts)
    if accounts:
        for _, x, cell in placed(header):
            cell.edges += "b" * bool(x and cell.text and not cell.text.startswith("("))
    rule_cells(design, header, body, style)
    valign = design.pick("bottom", "bottom", "top", "middle")
    grid = replace(chosen_grid(design), valign=valign, broken_rules=accounts and design.chance(0.6))
    wraps = (0, *(x for x, column in enumerate(columns, 1) if column.kind == "text"))
    room, fill = design.width * design.pick(1, 1, 1, 0.8), design.pick(0, 0.7, 1, 1, 1)
    grid = grid.fitted(header + body, room, wraps=wraps, fill=fill, even=design.pick(0, 0.2, 0.5, 1))
    truth = table_truth(header, body)
    if len(columns) == 1 and not header:  # nothing tells it from a list of labels and values
        pairs = [(one_line(row[0].text), row[-1].whole) for row in body if len(row) == 2]
        truth.fields = [pair for pair in pairs if all(pair)]
    return grid.part(header + body).meaning(truth)


def _entries(design: Design, columns: list[Column], most_rows: int) -> list[Entry]:
    random = design.random
    count = (
        random.randint(1, 3) if design.chance(0.17) else random.randint(3, max(3, most_rows - 6 * design.chance(0.7)))
    )
    labels, digits = _labels(design, count), random.randint(2, 7)
    negative, missing = design.pick(0, 0.1, 0.3), design.pick(0, 0, 0.1, 0.35)

    def item(label: str, indent: float) -> Entry:
        size = 10 ** random.uniform(max(1, digits - 2.5), digits) * (-1 if design.chance(negative) else 1)
        figures = [None if design.chance(missing) else round(size * random.uniform(0.6, 1.4)) for _ in columns]
        return Entry(
            "item", label, [figures[0] or round(size), *figures[1:]] if design.chance(0.7) else figures, indent
        )

    sections = random.randint(2, 3) if count > 4 and design.chance(0.5) else 1
    indent, colon = design.pick(0, 0.8, 1.2, 2), design.pick("", ":")
    titled, subtotal = sections > 1 and design.chance(0.75), design.pick("named", "named", "blank", None)
    entries: list[Entry] = []
    for index, name in enumerate(random.sample(vocabulary.SECTIONS, sections)):
        own = labels[index * count // sections : (index + 1) * count // sections]
        items = [item(label, indent * titled) for label in own]
        entries += [Entry("section", name + colon, [])] * titled + items
        if sections > 1 and subtotal:
            label = f"Total {name.lower()}" * (subtotal == "named")
            entries.append(Entry("subtotal", label, _sums(items), design.pick(0, 2 * indent)))
    if count == 1 or design.chance(0.8):
        closing = f"Balance at December 31, {design.values.year}"
        label = design.pick("Total", "Total", "", f"Total {words.phrase(random)}", "Net amount", closing)
        entries.append(Entry("total", label, _sums([entry for entry in entries if entry.role == "item"])))
    return entries


def _labels(design: Design, count: int) -> list[str]:
    if count < 8 and design.chance(0.08):
        return [*(str(design.values.year + index) for index in range(1, count)), "Thereafter"]
    long, labels = design.pick(0, 0.15, 0.3, 0.6), []
    for label in design.random.sample(vocabulary.ACCOUNTS, count):
        label = words.caption(design.random) if design.chance(0.15) else label
        more = design.pick(1, 1, 2, 3) if design.chance(long) else 0
        labels.append(" ".join([label, *design.random.sample(vocabulary.QUALIFIERS, more)]))
    return labels


def _sums(items: list[Entry]) -> list[float | None]:
    return [sum(filter(None, column)) for column in zip(*(item.figures for item in items), strict=True)]


def _body(design: Design, columns: list[Column], entries: list[Entry], style: str, accounts: bool) -> Rows:
    align = design.pick(*["right"] * 10, "center", "left")
    notation = Notation(
        decimals=design.pick(0, 0, 0, 1, 2),
        brackets=design.chance(0.8),
        hanging=align == "right" and design.chance(0.55),
        sign=design.pick("attached", "spaced", "none", "none", *["apart"] * 3 * (align == "right")),
        nothing=design.pick("—", "—", "–", "-", "", ""),
        align=align,
    )
    bold_totals, bold_first, every_sign = design.chance(0.5), design.chance(0.15), design.chance(0.15)
    section = design.pick(Cell(), Cell(bold=True), Cell(bold=True), Cell(italic=True))
    turnover, leader = design.pick(0, 0, 1), style in ("accounts", "bare") and design.chance(0.15)
    spanning, spaced = design.chance(0.4), style in ("accounts", "bare", "header") and design.chance(0.3)
    whole = _sums([entry for entry in entries if entry.role == "item"])
    first = next(entry for entry in entries if entry.role == "item")
    rows: Rows = []
    for entry in entries:
        if entry.role == "section":
            rows += [[Cell(scale=0.6) for _ in range(len(columns) + 1)]] * bool(spaced and rows)
            label = replace(section, text=entry.label, colspan=1 + len(columns) * spanning)
            rows.append([label, *(Cell() for _ in columns if not spanning)])
            continue
        signed, summed = every_sign or entry is first or entry.role == "total", entry.role != "item"
        row = [Cell(entry.label, indent=entry.indent, turnover=turnover, leader=leader, bold=summed and bold_totals)]
        for index, column in enumerate(columns):
            cell = _cell(design, notation, columns, index, entry, whole, signed)
            cell.bold = (summed and bold_totals) or (bold_first and index == 0)
            if accounts and summed and column.kind not in ("text", "note"):
                cell.edges = "tbd" if entry.role == "total" else "t"
            row.append(cell)
        rows.append(row)
    return rows


def _cell(
    design: Design,
    notation: Notation,
    columns: list[Column],
    index: int,
    entry: Entry,
    whole: list[float | None],
    signed: bool,
) -> Cell:
    """The entry's cell in a column. `whole` has each column's total, and `signed` asks for the currency's sign."""
    kind, figures = columns[index].kind, entry.figures
    amounts = [figure or 0 for figure, column in zip(figures, columns, strict=True) if column.kind == "amount"]
    if kind in ("text", "note", "rate") and entry.role != "item":
        return Cell()
    match kind:
        case "text":
            return Cell(design.values.value(columns[index].holds))
        case "note":
            return Cell(str(design.random.randint(2, 31)) * design.chance(0.5), "center")
        case "rate":
            return _figure(design, notation, design.random.uniform(0.5, 12), 2, percent=True)
        case "share":
            share = 100 * (figures[index - 1] or 0) / (whole[index - 1] or 1)
            return _figure(design, notation, share, 1, percent=signed or notation.sign == "attached")
        case "growth":
            growth = amounts[1] and 100 * (amounts[0] - amounts[1]) / abs(amounts[1])
            return _figure(design, notation, growth, 1, percent=True)
    value = sum(amounts) if kind == "sum" else amounts[0] - amounts[1] if kind == "change" else figures[index] or 0
    cell = _figure(design, notation, value / 10**notation.decimals, notation.decimals)
    if signed and cell.text and notation.sign == "apart":
        cell.sign = design.values.currency
    elif signed and cell.text and notation.sign != "none":
        cell.text = design.values.currency + " " * (notation.sign == "spaced") + cell.text
    return cell


def _figure(design: Design, notation: Notation, value: float, decimals: int, *, percent: bool = False) -> Cell:
    if not value:
        return Cell(notation.nothing, notation.align)
    digits, after = design.values.number(abs(value), decimals), "%" * percent
    if value < 0:
        digits, after = (f"({digits}", f"){after}") if notation.brackets else (f"-{digits}", after)
    return Cell(digits, "right", hang=after) if notation.hanging else Cell(digits + after, notation.align)


def _text_table(design: Design) -> Part:
    """Such as a list of directors or of subsidiaries."""
    values = design.values
    others = ("count", "date", "place", "phrase", "remark", "choice", "money", "code")
    kinds = [design.pick("person", "company", "phrase"), *design.random.sample(others, design.random.randint(2, 4))]
    rows = [[values.value(kind) for kind in kinds] for _ in range(design.random.randint(2, 7))]
    aligns = ["right" if kind in ("count", "money") else "left" for kind in kinds]
    wraps = tuple(x for x, kind in enumerate(kinds) if kind in ("phrase", "remark", "company"))
    return plain_table(design, list(map(values.label, kinds)), aligns, rows, wraps=wraps, fill=design.pick(0, 1))


def _title(design: Design) -> Part | None:
    name = design.pick(design.pick(*vocabulary.ACCOUNTS), words.caption(design.random))
    if design.chance(0.2):
        lines = design.values.company(), f"Statement of {name.lower()}"
        return stack(*(design.heading(line, 1.15, "center") for line in lines))
    number = design.pick("", f"{design.random.randint(2, 30)}. ", f"Note {design.random.randint(2, 30)} – ")
    return design.heading(number + name, design.pick(1, 1.15, 1.4)) if design.chance(0.7) else None


def _footnotes(design: Design) -> Part | None:
    if design.chance(0.85):
        return None
    small = design.scaled(0.85)
    return stack(*(small.text(f"({n}) {design.values.sentence()}") for n in range(1, design.pick(2, 3))))


def _in_two_columns(design: Design) -> Part:
    column = design.scaled(0.85).share(0.46, 0.48)
    sides = [
        stack(column.prose(2, 5), figures_table(column, 9) if has_table else column.prose(4, 8), column.prose(), gap=7)
        for has_table in design.pick((True, False), (False, True), (True, True))
    ]
    return spread(sides, design.width)
