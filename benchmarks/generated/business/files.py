"""Writes business documents to a folder, each with its truth.

Beside X.pdf, X.md is its Markdown, and X.json has three lists:

- `tables`: each table as HTML. One of the class "nested" holds small tables whose columns are not the outer ones. Each
  printed line is a row of it, and only the order of the cells within a row is beyond dispute.
- `forms`: each block of labels and values, as its [label, value] pairs. Such a block is as right read as a table as it
  is read as lines. A value that was left blank is "".
- `fields`: every [label, value] pair on the page that has a value, totals included. A label has no colon.
"""

import json
from collections.abc import Iterable
from pathlib import Path

from benchmarks.generated.business.documents import BusinessDocument, business_document
from benchmarks.generated.business.printing import drawn, printed
from benchmarks.generated.producers import PRODUCERS


def write_business_documents(folder: Path, seeds: Iterable[int]) -> list[Path]:
    """SEED-KIND-PRODUCER.pdf for each seed, with its .md and .json. Gives the PDFs."""
    folder.mkdir(parents=True, exist_ok=True)
    written, waiting = [], {producer: [] for producer in PRODUCERS}
    for document in map(business_document, seeds):
        if document.producer in waiting:
            waiting[document.producer].append(document)
        else:
            written.append(_write(folder, document, drawn(document)))
    for producer, batch in waiting.items():
        written += [_write(folder, *each) for each in zip(batch, printed(batch, producer), strict=True)]
    return sorted(written)


def _write(folder: Path, document: BusinessDocument, pdf: bytes) -> Path:
    path, truth = folder / f"{document.name}.pdf", document.part.truth
    path.write_bytes(pdf)
    path.with_suffix(".md").write_text("\n\n".join(truth.markdown) + "\n")
    lists = {"tables": truth.tables, "forms": truth.forms, "fields": truth.fields}
    path.with_suffix(".json").write_text(json.dumps(lists, ensure_ascii=False))
    return path
