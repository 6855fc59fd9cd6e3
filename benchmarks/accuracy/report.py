"""Prints and saves a set's results."""

import json
from collections import Counter
from dataclasses import asdict
from pathlib import Path

from benchmarks.accuracy.flags import is_flagged
from benchmarks.accuracy.measuring import Result, best_of
from benchmarks.accuracy.sets import SETS, Scores


def print_documents(results: list[Result], rival: list[list[Scores]]) -> None:
    for result, *theirs in zip(results, *rival, strict=True):
        flagged = [f"p{page.page_index}:{page.route_reason}" for page in result.document.pages if is_flagged(page)]
        line = f"  {result.pdf.stem:<26} {result.document.status:<8}{_side_by_side(result.scores, best_of(theirs))}"
        print(line, *flagged)


def print_total(name: str, results: list[Result], rival: list[list[Scores]]) -> None:
    total = SETS[name].total
    ours, theirs = total([result.scores for result in results]), best_of([total(scores) for scores in rival])
    pages = [page for result in results for page in result.document.pages]
    flagged = sum(map(is_flagged, pages))
    routes = dict(Counter(str(page.route) for page in pages))
    wrong = [result.pdf.stem for result in results if result.wrong_while_ok]
    print(f"{name}: {_side_by_side(ours, theirs)}")
    print(f"  flagged: {flagged} of {len(pages)} pages, {flagged / max(1, len(pages)):.0%}; routes {routes}")
    print(f"  wrong while ok: {len(wrong)} of {len(results)} documents", *wrong, flush=True)


def save(results: list[Result], folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    for result in results:
        (folder / f"{result.pdf.stem}.md").write_text(result.document.markdown or "")
        record = {"scores": result.scores, **asdict(result.document)}
        (folder / f"{result.pdf.stem}.json").write_text(json.dumps(record, ensure_ascii=False, indent=1))


def _side_by_side(ours: Scores, theirs: Scores) -> str:
    return "  ".join(f"{name} {_figure(value)} ({_figure(theirs.get(name))})" for name, value in ours.items())


def _figure(value: float | None) -> str:
    if value is None:
        return "-"
    return str(value) if isinstance(value, int) else f"{value:.3f}"
