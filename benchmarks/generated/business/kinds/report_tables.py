"""The tables of statistical reports and papers: those of figures, and those of text."""

from collections.abc import Callable
from dataclasses import replace

from benchmarks.generated import words
from benchmarks.generated.business import vocabulary
from benchmarks.generated.business.cells import Cell, Rows, placed, table_truth
from benchmarks.generated.business.design import TINTS, Design
from benchmarks.generated.business.parts import Part
from benchmarks.generated.business.ruling import STYLES, chosen_grid, header_row, rule_cells
from benchmarks.generated.business.vocabulary import listed

_MEASURES = listed(
    "Total; Number; Percent; Mean; SD; Median; N; Men; Women; Rate; Share (%); Index; Min; Max; Urban; Rural; 95% CI; "
    "Estimate; p; Change; Under 25; 25–44; 65 or over; Low; High; Score; Per 1,000 residents; Cost (EUR million)"
)
_STUBS = listed("Region; Characteristic; Variable; Group; Method; Sector; Indicator; Type of site and size")
_TOPICS = listed("Aim; Description; Finding; Measure; Comment; Example; Who is responsible; Risk; Evidence; Next steps")
# A column of figures with its padding is about this many ems wide, and the labels take about two such.
_EMS_A_COLUMN = 4.4


def figure_tables(design: Design, heights: list[float]) -> list[Part]:
    """Tables with the same columns, whose bodies have about these heights."""
    most = max(2, min(11, int(design.width / design.font.size / _EMS_A_COLUMN) - 2))
    style = design.pick(*STYLES, *["three rules"] * 6, "grid", "grid", "grid", "columns")
    labels = design.pick("years", "numbers", "names", "names", "phrases", "phrases", "long")
    header, period = _header(design, design.random.randint(1 + (most > 5), most), labels)
    count = sum(cell.colspan for cell in header[0]) - 1
    makers = _figure_makers(design, count, period)
    grid = chosen_grid(design, tight=count > 7 or design.chance(0.3))
    grid = replace(grid, valign=design.pick("top", "bottom", "middle"), pad_x=max(grid.pad_x, 0.3))
    pitch = design.font.size * (grid.leading + 2 * grid.pad_y) * (1.5 if labels == "long" else 1)
    tables = []
    for height in heights:
        own = [[replace(cell) for cell in row] for row in header]
        body = _body(design, makers, max(2, min(60, int(height / pitch))), labels, style)
        rule_cells(design, own, body, style)
        for y, _, cell in placed(own):
            if style in ("header", "three rules", "frame") and cell.colspan > 1 and y < len(own) - 1:
                cell.edges = cell.edges.replace("b", "s")
        tables.append((own, body))
    every = [row for own, body in tables for row in own + body]
    fill, even = design.pick(0, 0.7, 1, 1, 1), design.pick(0.3, 0.7, 1)
    grid = grid.fitted(every, design.width, wraps=(0,), fill=fill, even=even)
    return [grid.part(own + body).meaning(table_truth(own, body)) for own, body in tables]


def _names(design: Design, count: int) -> list[str]:
    random, year = design.random, design.values.year
    manners = [
        lambda: random.sample(_MEASURES, count),
        lambda: random.sample(_MEASURES, count),
        lambda: [str(year + index) for index in range(count)],
        lambda: [f"{year + index}–{(year + index + 1) % 100:02}" for index in range(count)],
        lambda: [f"({index + 1})" for index in range(count)],
        lambda: [f"{design.pick('Number', 'Share', 'Cost')} of {words.caption(random).lower()}" for _ in range(count)],
    ]
    return design.pick(*manners[: 6 if count < 7 else 5])()


def _header(design: Design, count: int, labels: str) -> tuple[Rows, int]:
    """One to three levels over about `count` columns, and after how many columns their names repeat."""
    look = Cell("", design.pick("right", "center", "center"), bold=design.chance(0.6), fixed=True)
    look.valign = design.pick("bottom", "bottom", "middle", "top")
    stub = {"years": "Year", "numbers": design.pick("Age", "Rank", "n", "Wave")}.get(labels, design.pick(*_STUBS))
    stub = replace(look, text=stub * design.chance(0.75), align="left")
    if count < 4 or design.chance(0.4):
        return [[stub, *(replace(look, text=name) for name in _names(design, count))]], design.pick(1, count)
    each = design.random.randint(2, min(4, count // 2))
    groups, inner = count // each, _names(design, each)
    single = [replace(look, text=name) for name in design.random.sample(_MEASURES, min(2, count % each))]
    over = replace(look, align="center", colspan=each)
    names = design.pick(_names(design, groups), [words.caption(design.random) for _ in range(groups)])
    rows = [[replace(over, text=name) for name in names], [replace(look, text=name) for name in inner * groups]]
    if design.chance(0.3):
        tops = 2 if groups == 4 else 1
        rows.insert(
            0, [replace(over, text=words.caption(design.random), colspan=each * groups // tops) for _ in range(tops)]
        )
    rows[0][:0] = [replace(cell, rowspan=len(rows)) for cell in (stub, *single)]
    return rows, each


def _figure_makers(design: Design, count: int, period: int) -> list[Callable[[], Cell]]:
    """For each column, a function that makes one of its cells."""
    random, align = design.random, design.pick("right", "right", "right", "center", "center", "left")
    separators = str.maketrans(",.", design.pick(",.", ",.", " .", " ,"))
    missing, marked, raised = design.pick(0, 0, 0.05, 0.2), design.pick(0, 0, 0.06, 0.3), design.chance(0.5)
    nothing = design.pick(("N/A",), ("—", "†"), ("..", "–"), ("n.a.", "‡"), ("",), (":", "-"))
    forms = ["{big:,}"] * 4 + ["{share:.1f}"] * 3 + listed("{share:.1f}%; {small:.2f}; {small:.3f}; {n}; ${big:,}")
    if count < 7:
        forms += listed("{share:.1f} ({error:.2f}); {n} ({share:.1f}%); {share:.1f} ± {error:.1f}; {word}")

    def maker(form: str, digits: int) -> Callable[[], Cell]:
        def cell() -> Cell:
            if design.chance(missing):
                return Cell(design.pick(*nothing), align)
            text = form.format(
                big=int(10 ** random.uniform(digits - 2, digits)),
                share=random.uniform(0, 100),
                small=random.uniform(-1, 2),
                error=random.uniform(0, 3),
                n=random.randint(0, 120),
                word=design.pick("Yes", "No", "No", "Partly"),
            )
            mark = design.pick("*", "**", "†", *(("a", "b") if raised else ("***",))) * design.chance(marked)
            return Cell(text.translate(separators), align, hang=mark, raised=raised and bool(mark))

        return cell

    makers = [maker(design.pick(*forms), random.randint(3, 7 - (count > 7))) for _ in range(period)]
    return [makers[index % period] for index in range(count)]


def _row_label(design: Design, labels: str, index: int) -> str:
    random = design.random
    match labels:
        case "years":
            return str(design.values.year - 40 + index)
        case "numbers":
            return str(index + 1)
        case "names":
            return design.pick(*vocabulary.TOWNS, *vocabulary.SURNAMES, *map(str.capitalize, words.NOUNS))
        case "long" if design.chance(0.5):
            return words.clause(random)[4:].capitalize()
    return words.caption(random) if design.chance(0.3) else words.phrase(random).capitalize()


def _body(design: Design, makers: list[Callable[[], Cell]], count: int, labels: str, style: str) -> Rows:
    """About `count` rows, in groups that a section row or some space may part."""
    open_style = style in ("bare", "header", "three rules", "frame", "columns")
    titled, spaced = count > 5 and design.chance(0.45), open_style and count > 5 and design.chance(0.5)
    errors = labels in ("names", "phrases") and open_style and design.chance(0.2)
    label = Cell(indent=design.pick(0, 0.7, 1.2) * titled, turnover=design.pick(0, 0.8))
    label.leader, label.dot = open_style and design.chance(0.3), design.pick(".", ".", " .")
    section = Cell(bold=design.chance(0.6), italic=design.chance(0.3), colspan=design.pick(1, 1 + len(makers)))
    if section.colspan > 1:
        section.align, section.fill = (
            design.pick("left", "left", "center"),
            design.pick(None, None, design.pick(*TINTS)),
        )
    rows: Rows = []
    index, size, gap = 0, design.pick(5, 0, 0), design.pick(0.5, 1)
    while len(rows) < count - 1 or not rows:
        rows += [[Cell(scale=gap) for _ in range(len(makers) + 1)]] * (spaced and bool(rows))
        if titled:
            name = replace(section, text=words.phrase(design.random).capitalize())
            rows.append([name, *(Cell() for _ in range(len(makers) + 1 - name.colspan))])
        for _ in range(max(2, min(size or design.random.randint(2, 9), (count - len(rows)) // (1 + errors)))):
            rows.append([replace(label, text=_row_label(design, labels, index)), *(make() for make in makers)])
            index += 1
            if errors:
                below = (Cell(f"({design.random.random():.2f})" * bool(c.text), c.align) for c in rows[-1][1:])
                rows.append([Cell(), *below])
    if design.chance(0.35):
        total, bold = (
            [replace(label, text=design.pick("Total", "All")), *(make() for make in makers)],
            design.chance(0.6),
        )
        rows.insert(design.pick(0, len(rows), len(rows)), [replace(cell, bold=bold) for cell in total])
    return rows


def text_table(design: Design, height: float) -> Part:
    """Cells of several lines, some with bullets. The first column's may span rows. It is at most about so high."""
    random = design.random
    count = random.randint(2, max(2, min(5, int(design.width / design.font.size / 10))))
    style = design.pick(*["grid"] * 4, "lines", "lines", "three rules", "stripes", "band", "bare", "columns")
    kinds = ["short", *(design.pick("prose", "prose", "clause", "bullets", "short", "word") for _ in range(count - 1))]
    spanning, align = count > 2 and design.chance(0.35), design.pick("left", "left", "justify")
    first = Cell(bold=design.chance(0.35), fill=design.pick(*[None] * 4, design.pick(*TINTS)))
    bullet = Cell(bullet=design.pick("•", "•", "–"), turnover=design.pick(0.8, 1.2, 1.8))
    names = [design.pick(*_STUBS), *random.sample(_TOPICS, count - 1)]
    header = [header_row(design, names, ["left"] * count)] * design.chance(0.92)
    groups = []
    for _ in range(12):
        span = design.pick(1, 2, 3) if spanning else 1
        rows = [[_text_cell(design, kind, align, bullet) for kind in kinds[1:]] for _ in range(span)]
        rows[0].insert(0, replace(first, text=words.caption(random), rowspan=span))
        groups.append(rows)
    grid = replace(chosen_grid(design), valign=design.pick("top", "top", "top", "middle"))
    if style in ("bare", "three rules", "columns", "band"):  # only space parts the rows
        grid = replace(grid, pad_y=max(grid.pad_y, design.pick(0.15, 0.3, 0.5)), valign="top")
    every = header + [row for rows in groups for row in rows]
    grid = grid.fitted(every, design.width, wraps=tuple(range(count)), fill=design.pick(0.8, 1, 1))
    body: Rows = []
    for index, rows in enumerate(groups):
        height -= grid.part(rows).height
        if index > 1 and height < 0:
            break
        body += rows
    rule_cells(design, header, body, style)
    return grid.part(header + body).meaning(table_truth(header, body))


def _text_cell(design: Design, kind: str, align: str, bullet: Cell) -> Cell:
    random = design.random
    match kind:
        case "prose":
            return Cell(" ".join(words.sentence(random) for _ in range(design.pick(1, 1, 2))), align)
        case "clause":
            return Cell(words.clause(random)[4:].capitalize() * design.chance(0.9), align)
        case "bullets":
            items = (design.pick(words.caption, words.sentence)(random) for _ in range(random.randint(1, 4)))
            return replace(bullet, text="\n".join(f"{bullet.bullet} {item}" for item in items))
        case "word":
            return Cell(design.pick("Yes", "No", "High", "Low", "N/A", str(random.randint(1, 99))))
    return Cell(words.caption(random))
