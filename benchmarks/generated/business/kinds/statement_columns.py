"""The columns of a financial table, and the rows of headers above them."""

from dataclasses import dataclass, replace
from itertools import groupby

from benchmarks.generated.business import vocabulary
from benchmarks.generated.business.cells import Cell, Rows
from benchmarks.generated.business.design import Design


@dataclass(frozen=True)
class Column:
    """A column right of the labels."""

    name: str
    # "amount", "rate", "note" or "text", or one that follows from the amounts: "sum", "change", "growth" or "share".
    kind: str = "amount"
    # The header that it shares with its neighbours.
    group: str = ""
    # The kind of value in a column of text.
    holds: str = ""


def chosen_columns(design: Design) -> list[Column]:
    """From one to eight."""
    columns = design.pick(_years, _years, _years, _changes, _groups, _measures, _measures)(design)
    if len(columns) < 5 and design.chance(0.12):
        columns.insert(0, Column(design.pick("Note", "Notes"), "note"))
    elif len(columns) < 5 and design.chance(0.14):
        holds = design.pick("date", "phrase", "place", "choice", "remark")
        text = Column(design.values.label(holds), "text", holds=holds)
        columns.insert(design.pick(0, 0, len(columns)), text)
    return columns


def units_line(design: Design) -> str:
    sign = design.values.currency
    return design.pick(
        "(in thousands)", "(In millions)", f"({sign} in thousands, except per share data)", "(unaudited)"
    )


def header_rows(design: Design, columns: list[Column]) -> Rows:
    look = Cell("", design.pick("right", "right", "center"), bold=design.chance(0.75), valign="bottom", fixed=True)
    look.scale = design.pick(1, 1, 0.9)
    stub = design.pick("", "", "", "", units_line(design), design.pick("Description", "Segment", "Fiscal year"))
    blank, sparse = replace(look, align="left"), design.chance(0.35)
    rows = [[replace(blank, text=stub), *(replace(look, text=column.name) for column in columns)]]
    if any(column.group for column in columns):
        runs = [(group, len(list(run))) for group, run in groupby(column.group for column in columns)]
        rows.insert(0, [replace(blank), *(cell for run in runs for cell in _over(design, look, *run, sparse))])
        if len(runs) > 1 and design.chance(0.15):
            rows.insert(0, [replace(blank), *_over(design, look, _period(design), len(columns), sparse)])
        elif stub and design.chance(0.3):
            rows[0][0] = replace(rows[1].pop(0), rowspan=2)
    if design.chance(0.18):
        unit = design.values.currency + design.pick("m", "'000", "000", " million", "")
        units = {"note": "", "text": "", "rate": "%", "share": "%", "growth": "%"}
        rows.append([replace(blank), *(replace(look, text=units.get(column.kind, unit)) for column in columns)])
    elif not stub and design.chance(0.2):
        quiet = replace(look, bold=design.chance(0.4), italic=design.chance(0.3))
        line = [replace(blank), *_over(design, quiet, units_line(design), len(columns), sparse)]
        rows.insert(design.pick(0, len(rows), len(rows)), line)
    return rows


def _over(design: Design, look: Cell, text: str, count: int, sparse: bool) -> list[Cell]:
    """A header that is meant for several columns. A sparse one is set in only one of them, mostly the first."""
    if text and not sparse:
        return [replace(look, text=text, colspan=count, align="center")]
    place = design.pick(0, 0, 0, count // 2)
    return [replace(look, text=text * (index == place)) for index in range(count)]


def _period(design: Design) -> str:
    day = design.pick("December 31,", "June 30,", "31 March", "September 30")
    return design.pick(f"Year ended {day}", f"Years Ended {day}", f"As of {day}", day, "Fiscal year", "Group")


def _year_names(design: Design, count: int) -> list[str]:
    form = design.pick("{}", "{}", "{}", "{}", "FY{}", "December 31, {}", "30 June {}", "Year ended March 31, {}")
    return [form.format(design.values.year - index) for index in range(count)][:: design.pick(1, 1, 1, -1)]


def _years(design: Design) -> list[Column]:
    names = _year_names(design, design.pick(1, 2, 2, 2, 2, 3, 3, 3, 4, 5))
    group = _period(design) if len(names[0]) < 7 and design.chance(0.6) else ""
    return [Column(name, group=group) for name in names]


def _changes(design: Design) -> list[Column]:
    period, change = design.pick("", _period(design)), design.pick("", "Change", "Increase (decrease)")
    names = design.pick(("Amount", "Percent"), (design.values.currency, "%")) if change else ("Change", "% change")
    derived = [Column(names[0], "change", change), Column(names[1], "growth", change)]
    years = [Column(name, group=period) for name in _year_names(design, 2)]
    return years + derived[design.pick(0, 0, 1) :]


def _groups(design: Design) -> list[Column]:
    count = design.pick(2, 2, 2, 3, 4)
    if design.chance(0.4):
        inner = (("Amount", "amount"), design.pick(("% of total", "share"), ("%", "share"), ("Rate", "rate")))
        return [Column(name, kind, year) for year in _year_names(design, count) for name, kind in inner]
    if design.chance(0.4):
        names = design.random.sample(vocabulary.MEASURES, design.pick(2, 3))
        return [Column(name, group=year) for year in _year_names(design, 2) for name in names]
    groups = (
        ["Three months ended", "Nine months ended"] if count == 2 else design.random.sample(vocabulary.TOWNS, count)
    )
    return [Column(str(design.values.year - back), group=group) for group in groups for back in (0, 1)]


def _measures(design: Design) -> list[Column]:
    group = design.pick("", "", "Payments due by period", f"As at {design.values.date()}")
    names = design.random.sample(vocabulary.MEASURES, design.pick(1, 2, 3, 3, 4, 4, 5, 7))
    columns = [Column(name, group=group) for name in names]
    if len(columns) > 1 and design.chance(0.6):
        columns.insert(design.pick(0, len(columns), len(columns)), Column("Total", "sum", group))
    elif design.chance(0.3):
        columns.append(Column("Effective interest rate", "rate"))
    return columns
