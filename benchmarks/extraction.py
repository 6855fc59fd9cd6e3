"""Accuracy and cost of `extract`, with no language model, on documents that were not among its examples."""

import argparse
import json
import time
from dataclasses import dataclass, field, replace
from pathlib import Path

from pydantic import TypeAdapter

from mineru_spark.core.options import Options
from mineru_spark.extraction.extractor import Extractor
from mineru_spark.extraction.given_rows import given_rows, rows_of_file
from mineru_spark.extraction.learned import train
from mineru_spark.extraction.page_text import StoredDocument
from mineru_spark.extraction.records import Values, values_of
from mineru_spark.extraction.schema import Schema, load_schema
from mineru_spark.extraction.typed import is_same
from mineru_spark.worker.job import Job
from mineru_spark.worker.parser import Parser

# The counts of examples for each set.
EXAMPLES = {"tv-orders": (0, 10, 200), "receipts": (0, 50), "contracts": (0, 70), "e-invoices": (0,)}
# Each count is tried on so many choices of examples, which start at evenly spaced places of the set.
SPLITS = 3
Labelled = list[tuple[str, StoredDocument, Values]]


@dataclass
class Tally:
    """Counts over the values of unseen documents. A list is one value."""

    by_field: dict[str, list[bool]] = field(default_factory=dict)
    present: list[bool] = field(default_factory=list)
    unflagged: list[bool] = field(default_factory=list)
    pages: int = 0
    seconds: float = 0.0
    seconds_to_train: float = 0.0

    def __str__(self) -> str:
        every = [each for own in self.by_field.values() for each in own]
        fields = ", ".join(f"{name} {_mean(own):.2f}" for name, own in self.by_field.items())
        return (
            f"right {_mean(every):.3f} of {len(every)} ({_mean(self.present):.3f} of those not null); "
            f"{len(self.unflagged) / len(every):.0%} need no review, of which {_mean(self.unflagged):.1%} are right; "
            f"{self.seconds / self.pages:.3f} CPU s a page; trained in {self.seconds_to_train:.0f} CPU s\n    {fields}"
        )


def labelled(folder: Path, schema: Schema, cache: Path | None) -> Labelled:
    """Each document of a set with its right values. Scans are read by OCR, and PDFs from their text layer."""
    rows = given_rows(rows_of_file(folder / "labels.jsonl"), schema)
    adapter, stored = TypeAdapter(list[StoredDocument]), cache and cache / f"{folder.name}.json"
    if stored and stored.exists():
        documents = adapter.validate_json(stored.read_bytes())
    else:
        is_pdf = rows[0].document.endswith(".pdf")
        parser, job = Parser(2), Job.of(Options.of({"mode": "text"} if is_pdf else {"pipeline": "ocr"}))
        parsed = parser.map(lambda row: parser.document_and_xml(job, (folder / row.document).read_bytes()), rows)
        documents = [StoredDocument(it.pages, it.blocks, it.cells, it.fields, xml, it.error) for it, xml in parsed]
        if stored:
            stored.parent.mkdir(parents=True, exist_ok=True)
            stored.write_bytes(adapter.dump_json(documents))
    return [(row.document, document, row.values) for row, document in zip(rows, documents, strict=True)]


def score(schema: Schema, documents: Labelled, count: int, splits: int = SPLITS) -> Tally:
    tally = Tally()
    for split in range(splits if count else 1):
        start = split * len(documents) // splits
        ordered = documents[start:] + documents[:start]
        began = time.process_time()
        extractor = Extractor(schema, train(schema, ordered[:count])[0])
        tally.seconds_to_train = max(tally.seconds_to_train, time.process_time() - began)
        for _, document, wanted in ordered[count:]:
            began = time.process_time()
            citations = extractor.extract(document)
            tally.seconds, tally.pages = tally.seconds + time.process_time() - began, tally.pages + len(document.pages)
            found = values_of(schema, {each.field: each.value for each in citations})
            flagged = {each.field.partition("[")[0] for each in citations if each.needs_review}
            for each in schema:
                is_right = is_same(found[each.name], wanted[each.name], each)
                tally.by_field.setdefault(each.name, []).append(is_right)
                tally.present += [is_right] * bool(wanted[each.name])
                tally.unflagged += [is_right] * (each.name not in flagged)
    return tally


def _mean(values: list[bool]) -> float:
    return sum(values) / max(1, len(values))


def main() -> None:
    arguments = argparse.ArgumentParser(description=__doc__)
    arguments.add_argument("corpus", type=Path, help="a folder of sets, each with labels.jsonl and schema.json")
    arguments.add_argument("--sets", nargs="+", choices=EXAMPLES, default=list(EXAMPLES))
    arguments.add_argument("--examples", type=int, nargs="+", help="these counts of examples, for every set")
    arguments.add_argument("--cache", type=Path, help="keep the parsed documents in this folder")
    given = arguments.parse_args()
    for name in given.sets:
        schema = load_schema(json.loads((given.corpus / name / "schema.json").read_text()))
        documents = labelled(given.corpus / name, schema, given.cache)
        for count in given.examples or EXAMPLES[name]:
            print(f"{name}, {count} examples: {score(schema, documents, count)}", flush=True)
        if any(document.xml for _, document, _ in documents):
            printed = [(file, replace(document, xml=[]), values) for file, document, values in documents]
            print(f"{name}, 0 examples, XML ignored: {score(schema, printed, 0)}", flush=True)


if __name__ == "__main__":
    main()
