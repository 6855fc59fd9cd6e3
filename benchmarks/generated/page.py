"""A generated document as a page of HTML. The producers ask for columns and running lines in different words."""

from itertools import groupby

from benchmarks.generated.documents import Generated
from benchmarks.generated.look import Look
from benchmarks.generated.parts import GAP


def page_html(document: Generated, producer: str) -> str:
    look, body = document.look, _body(document, producer)
    running = f"font-family: '{look.font}'; font-size: 8pt"
    header = document.publisher if look.running_header else ""
    margin_boxes = ""
    if producer == "chromium":
        number = "counter(page)" if look.page_numbers else "none"
        margin_boxes = (
            f'@top-left {{ content: "{header}"; {running} }} @bottom-center {{ content: {number}; {running} }}'
        )
    else:
        if header:
            body = f'<div title="header"><p style="{running}; margin-bottom: 6mm">{header}</p></div>{body}'
        if look.page_numbers:
            number = '<sdfield type="PAGE" subtype="RANDOM" format="PAGE">1</sdfield>'
            body += f'<div title="footer"><p align="center" style="{running}; margin-top: 6mm">{number}</p></div>'
    style = f"@page {{ size: {look.paper}; margin: {look.margin_mm}mm; {margin_boxes} }}\n{_style(look)}"
    head = f'<meta charset="utf-8"><style>{style}</style>'
    return f'<!DOCTYPE html><html lang="en"><head>{head}</head><body>{body}</body></html>'


def _body(document: Generated, producer: str) -> str:
    columns, bands = document.look.columns, []
    for wide, parts in groupby(document.parts, lambda part: part.wide or columns == 1):
        html = "\n".join(part.html for part in parts)
        if wide:
            bands.append(html)
        elif producer == "chromium":
            bands.append(f'<div style="column-count: {columns}; column-gap: 26px">{html}</div>{GAP}')
        else:
            bands.append(f'<multicol cols="{columns}" gutter="26">{html}</multicol>{GAP}')
    return "\n".join(bands)


def _style(look: Look) -> str:
    text = f"font-family: '{look.font}'; font-size: {look.size}pt"
    spacing = "text-indent: 14pt; margin-bottom: 0pt" if look.indented else f"margin-bottom: {look.size * 0.7:.1f}pt"
    align = "justify" if look.justified else "left"
    rules = [
        f"body {{ {text}; margin: 0; print-color-adjust: exact }}",
        f"p {{ {text}; margin-top: 0pt; margin-bottom: 2pt; line-height: {look.line_percent}% }}",
        f"p.body {{ {spacing}; text-align: {align} }}",
        "p.gap { font-size: 5pt }",
        "table { border-collapse: collapse; margin-top: 8pt }",
        "tr { break-inside: avoid }",
        f"pre {{ font-family: '{look.code_font}'; font-size: {look.size - 1}pt; margin-top: 0pt; margin-bottom: 0pt }}",
    ]
    for level, step in enumerate(look.heading_steps, 1):
        rules.append(
            f"h{level} {{ font-family: '{look.heading_font}'; font-size: {look.size + step}pt; font-weight: bold; "
            f"text-align: {'center' if level == 1 and look.centred_title else 'left'}; "
            "margin-top: 12pt; margin-bottom: 5pt; page-break-after: avoid }"
        )
    return "\n".join(rules)
