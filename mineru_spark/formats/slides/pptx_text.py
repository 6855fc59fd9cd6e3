"""Reads the text of a shape or a table in a PPTX file."""

from collections.abc import Iterator, Sequence

from docvortex.analyzers.native.office.equation.omml import oMath2Latex

from mineru_spark.core.records import Block
from mineru_spark.core.table import MAX_SPAN, Element, TableCell
from mineru_spark.core.text.exponents import raised_or_lowered
from mineru_spark.core.text.inline import Span, display_math
from mineru_spark.formats.office.elements import attribute, is_on, local_name, number
from mineru_spark.formats.office.package import Part
from mineru_spark.formats.slides import shapes
from mineru_spark.formats.styled_blocks import item_number

_BULLET_TAGS = ("{*}buNone", "{*}buChar", "{*}buBlip", "{*}buAutoNum")
_NUMBER_STYLES = {"alphaLc": "a", "alphaUc": "A", "romanLc": "i", "romanUc": "I"}


def text_blocks(body: Element, kind: str, inherited: Sequence[Element], part: Part) -> Iterator[Block]:
    """Yields a text's paragraphs as blocks of this type. `inherited` has the list styles of its layout and master."""
    if kind == "title":
        yield from shapes.paragraph(kind, shapes.on_lines([spans_of(each, part) for each in body.iterfind("{*}p")]))
        return
    for paragraph, marker, depth in _with_markers(body, inherited):
        spans = spans_of(paragraph, part)
        if paragraph.find(".//{*}oMathPara") is not None and len(filled := [s for s in spans if s.text.strip()]) == 1:
            latex = filled[0].text.strip("$")
            yield Block(type="equation", content=latex, markdown=display_math(latex))
        else:
            yield from shapes.paragraph(kind, spans, marker, depth)


def table(element: Element, part: Part) -> list[shapes.Item]:
    """Returns the block of a table. The file also lists the cells that a merged one covers."""
    rows = [
        [
            _cell(cell, part)
            for cell in row.iterfind("{*}tc")
            if not (is_on(attribute(cell, "hMerge")) or is_on(attribute(cell, "vMerge")))
        ]
        for row in element.iterfind("{*}tr")
    ]
    return shapes.table(rows, is_on(attribute(element.find("{*}tblPr"), "firstRow")))


def spans_of(paragraph: Element, part: Part) -> list[Span]:
    """Returns a paragraph's text with its styles and links. A formula is LaTeX between dollar signs."""
    spans = []
    for run in paragraph:
        if local_name(run) == "br":
            spans.append(Span("\n"))
        elif local_name(run) in ("r", "fld"):
            spans.append(_span(run, part))
        else:
            spans += [Span(f"${str(oMath2Latex(formula)).strip()}$") for formula in run.iter("{*}oMath")]
    return spans


def _span(run: Element, part: Part) -> Span:
    text = (run.findtext("{*}t") or "").replace("_x000B_", "\n").replace("\t", " ")
    if (style := run.find("{*}rPr")) is None:
        return Span(text)
    if baseline := number(style, "baseline"):
        text = raised_or_lowered(text, raised=baseline > 0)
    is_struck = style.get("strike", "noStrike") != "noStrike"
    return Span(
        text,
        is_on(attribute(style, "b")),
        is_on(attribute(style, "i")),
        is_struck,
        link=part.address(style.find("{*}hlinkClick")),
    )


def _cell(cell: Element, part: Part) -> TableCell[Span]:
    down, across = (min(max(1, number(cell, name)), MAX_SPAN) for name in ("rowSpan", "gridSpan"))
    lines = []
    for body in cell.iterfind("{*}txBody"):
        for paragraph, marker, _ in _with_markers(body, ()):
            lines.append([Span(marker), *spans_of(paragraph, part)])
    return TableCell(0, 0, down, across, words=shapes.on_lines(lines))


def _with_markers(body: Element, inherited: Sequence[Element]) -> Iterator[tuple[Element, str, int]]:
    """Yields each paragraph that has text, with its bullet or number and its depth."""
    styles = [*body.iterfind("{*}lstStyle"), *inherited]
    # By depth: the style and first number of the running list, and how many items it has had.
    running: dict[int, tuple[tuple[str, int], int]] = {}
    for paragraph in body.iterfind("{*}p"):
        if not "".join(paragraph.itertext()).strip():
            continue
        own = paragraph.find("{*}pPr")
        depth = min(max(0, number(own, "lvl")), 8)
        levels = (own, *(style.find(f"{{*}}lvl{depth + 1}pPr") for style in styles))
        bullet = next((each for level in levels if level is not None for each in level.iter(*_BULLET_TAGS)), None)
        before = running.get(depth)
        running = {level: counted for level, counted in running.items() if level < depth}
        if bullet is None or local_name(bullet) != "buAutoNum":
            yield paragraph, "" if bullet is None or local_name(bullet) == "buNone" else "• ", depth
            continue
        style, start = scheme = bullet.get("type", ""), number(bullet, "startAt") or 1
        count = before[1] if before and before[0] == scheme else 0
        running[depth] = scheme, count + 1
        label = item_number(start + count, _NUMBER_STYLES.get(style[:7], "1"))
        yield paragraph, f"{'(' * style.endswith('Both')}{label}{')' if 'Paren' in style else '.'} ", depth
