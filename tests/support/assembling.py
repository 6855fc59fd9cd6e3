"""Documents from hand-made blocks."""

from mineru_spark import Options
from mineru_spark.assemble.document import assemble, finish_page
from mineru_spark.core.labels import BlockSource
from mineru_spark.core.records import Block, Page, Source
from mineru_spark.core.text.inline import Span, inline_markdown


def block(kind, content, top=0.5, **fields):
    return Block(type=kind, content=content, bbox=[0.1, top, 0.9, top + 0.05], **fields)


def table(*rows):
    cells = "".join("<tr>" + "".join(f"<td>{cell}</td>" for cell in row) + "</tr>" for row in rows)
    return f"<table>{cells}</table>"


def document(*pages, **options):
    finished = [finish_page(Page(index, blocks=blocks)) for index, blocks in enumerate(pages)]
    return assemble(Source("ab" * 32, len(pages), len(pages)), finished[::-1], Options(**options))


def styled(kind, *spans, **fields):
    """A block as the text layer's reader makes it."""
    spans = [Span(span) if isinstance(span, str) else span for span in spans]
    content = "".join(span.text for span in spans if not span.struck).strip()
    return block(kind, content, markdown=inline_markdown(spans), source=BlockSource.TEXT, **fields)
