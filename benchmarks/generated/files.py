"""Writes generated documents to a folder."""

from collections.abc import Iterable
from pathlib import Path

from benchmarks.generated.documents import Generated, document, prose_document
from benchmarks.generated.page import page_html
from benchmarks.generated.producers import PRODUCERS, print_all


def seed_range(text: str) -> range:
    """From "0-19" or "7"."""
    first, _, last = text.partition("-")
    return range(int(first), int(last or first) + 1)


def write_documents(folder: Path, seeds: Iterable[int], *, prose: bool = False) -> list[Path]:
    """SEED-PRODUCER.pdf and SEED-PRODUCER.md for each seed and producer. Gives the PDFs."""
    folder.mkdir(parents=True, exist_ok=True)
    documents = {seed: (prose_document if prose else document)(seed) for seed in seeds}
    written = []
    for producer in PRODUCERS:
        for tagged in (True, False):
            batch = {seed: each for seed, each in documents.items() if each.look.tagged == tagged}
            written += _write_batch(folder, batch, producer, tagged)
    return sorted(written)


def _write_batch(folder: Path, batch: dict[int, Generated], producer: str, tagged: bool) -> list[Path]:
    paths = [folder / f"{seed:03}-{producer}.pdf" for seed in batch]
    pdfs = print_all([page_html(each, producer) for each in batch.values()], producer, tagged=tagged)
    for path, pdf, each in zip(paths, pdfs, batch.values(), strict=True):
        path.write_bytes(pdf)
        path.with_suffix(".md").write_text(each.markdown)
    return paths
