"""Prints and saves a set's results."""

import json
from collections import Counter
from dataclasses import asdict
from pathlib import Path

from benchmarks.accuracy.confidence import SURE, table_verdicts
from benchmarks.accuracy.document_set import DocumentSet, Scores
from benchmarks.accuracy.flags import has_text_in_doubt, is_flagged, is_flagged_for_text
from benchmarks.accuracy.measuring import WORSE_BY, PeerResults, Result, worse_than
from benchmarks.accuracy.sets import SETS


def print_documents(results: list[Result], peers: dict[str, PeerResults]) -> None:
    for result, *theirs in zip(results, *(peer.by_file for peer in peers.values()), strict=True):
        flagged = [f"p{page.page_index}:{page.route_reason}" for page in result.document.pages if is_flagged(page)]
        print(f"  {result.pdf.stem:<26} {result.document.status:<8}{_listed(result.scores)}", *flagged)
        for name, scores in zip(peers, theirs, strict=True):
            if scores:
                print(f"    {name:<33}{_listed(scores)}")


def print_total(name: str, results: list[Result], peers: dict[str, PeerResults]) -> None:
    document_set = SETS[name]
    print(f"{name}: {_listed(document_set.total([result.scores for result in results]))}")
    for peer_name, peer in peers.items():
        wrong, read = sum(map(document_set.is_wrong, peer.by_file)), sum(map(bool, peer.by_file))
        print(f"  {peer_name}: {_listed(peer.total(document_set))}; {wrong} of {read} documents wrong")
    _print_flags(results)
    if document_set.deciding:
        _print_wrong(results)
    _print_calibration(document_set, results)


def print_against_baseline(name: str, results: list[Result], commit: str, baseline: list[Result]) -> None:
    total, wrong = (
        SETS[name].total([result.scores for result in baseline]),
        sum(each.wrong_while_ok for each in baseline),
    )
    print(f"  {commit}: {_listed(total)}; {wrong} wrong while ok")
    falls = [(now, worse_than(SETS[name], now, before)) for now, before in zip(results, baseline, strict=True)]
    worse = [(now, measures) for now, measures in falls if measures]
    print(f"  at least {WORSE_BY} lower than under {commit}: {len(worse)} of {len(results)} documents")
    for result, measures in worse:
        changes = (f"{measure} {old:.3f} to {new:.3f}" for measure, (old, new) in measures.items())
        print(f"    {result.pdf.stem:<26} {result.document.status:<8}{', '.join(changes)}")


def save(results: list[Result], folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    for result in results:
        (folder / f"{result.pdf.stem}.md").write_text(result.document.markdown or "")
        record = {"scores": result.scores, **asdict(result.document)}
        (folder / f"{result.pdf.stem}.json").write_text(json.dumps(record, ensure_ascii=False, indent=1, default=str))


def _print_flags(results: list[Result]) -> None:
    pages = [page for result in results for page in result.document.pages]
    flagged, for_text = sum(map(is_flagged, pages)), sum(map(is_flagged_for_text, pages))
    routes = dict(Counter(str(page.route) for page in pages))
    print(f"  pages flagged for text: {_share(for_text, len(pages))}; routes {routes}")
    print(f"  pages flagged only for an unread picture: {_share(flagged - for_text, len(pages))}")


def _print_wrong(results: list[Result]) -> None:
    wrong = [result.pdf.stem for result in results if result.wrong_while_ok]
    print(f"  wrong while ok: {len(wrong)} of {len(results)} documents", *wrong)
    unwarned = (result for result in results if result.is_wrong and not has_text_in_doubt(result.document))
    if names := [result.pdf.stem for result in unwarned if not result.wrong_while_ok]:
        print(f"  wrong, and flagged only for an unread picture: {len(names)}", *names)


def _print_calibration(document_set: DocumentSet, results: list[Result]) -> None:
    if not (verdicts := table_verdicts(document_set, results)):
        return
    sure = [verdict for verdict in verdicts if verdict.confidence >= SURE]
    others = [verdict.is_right for verdict in verdicts if verdict.confidence < SURE]
    wrong = [f"{verdict.pdf.stem}:p{verdict.page_index}" for verdict in sure if not verdict.is_right]
    line = f"  tables right at confidence {SURE} or more: {_share(len(sure) - len(wrong), len(sure))}"
    print(f"{line}; below it: {_share(sum(others), len(others))}", *(["; sure but wrong:", *wrong] if wrong else []))


def _share(count: int, whole: int) -> str:
    return f"{count} of {whole}" + (f" ({count / whole:.1%})" if whole else "")


def _listed(scores: Scores) -> str:
    return "  ".join(f"{name} {value if isinstance(value, int) else f'{value:.3f}'}" for name, value in scores.items())
