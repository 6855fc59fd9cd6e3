"""Accuracy on whichever sets the corpus folder has, and on generated documents, beside other readers'."""

import argparse
import sys
import tempfile
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path

from benchmarks import trees
from benchmarks.accuracy import confidence, plot, report, scans
from benchmarks.accuracy.measuring import (
    PeerResults,
    Result,
    our_results,
    peer_results,
    result_of,
    seconds_to_parse,
    with_options,
)
from benchmarks.accuracy.readers import Cache, kept_documents
from benchmarks.accuracy.sets import SCATTERED_LABELS, SETS, pdfs_of
from benchmarks.common import argument_parser, model_options, sample
from benchmarks.generated.business.files import write_business_documents
from benchmarks.generated.files import seed_range, write_documents
from mineru_spark.core.options import Options

_WRITERS = {"generated": write_documents, "business": write_business_documents}


def measure(name: str, folder: Path, args: argparse.Namespace, scratch: Path) -> plot.Curve | None:
    """Prints a set's results, and gives its part of the plot if one is asked for."""
    document_set, cache = SETS[name], Cache(args.cache, name)
    pdfs = sample(pdfs_of(folder, document_set.pattern), args.sample)
    judge = args.judges and args.judges / f"without-{name}"
    tree = trees.with_judge(judge, scratch / judge.stem) if judge and judge.exists() else None
    results = our_results(document_set, folder, pdfs, tree, mode=args.mode, **model_options(args))
    peers = peer_results(document_set, folder, pdfs, cache, args.pymupdf_python)
    if args.each:
        report.print_documents(results, peers)
    report.print_total(name, results, peers)
    if args.judges:
        print(f"  judge: {judge if tree else 'the one that is shipped'}")
    if args.baseline:
        report.print_against_baseline(name, results, args.baseline, _baseline(name, folder, pdfs, args, scratch))
    if args.keep:
        report.save(results, args.keep / f"{name}-{args.mode}")
    if (folder / SCATTERED_LABELS).exists() and not args.sample:
        print(f"  {SCATTERED_LABELS}: {seconds_to_parse(folder / SCATTERED_LABELS):.2f} s")
    if args.plot and document_set.is_table_right:
        return _curve(name, our_results(document_set, folder, pdfs, tree, mode="text", min_confidence=0), peers)
    return None


def _baseline(name: str, folder: Path, pdfs: list[Path], args: argparse.Namespace, scratch: Path) -> list[Result]:
    commit = trees.commit_id(args.baseline)
    tree = scratch / commit if (scratch / commit).exists() else trees.export(commit, scratch / commit)
    reader = commit if args.mode == "text" else f"{commit}-{args.mode}-{args.pipeline}"
    files = with_options(SETS[name], pdfs, {"mode": args.mode, **model_options(args)})
    documents = kept_documents(files, tree, reader, Cache(args.cache, name))
    return [result_of(SETS[name], folder, *each) for each in zip(pdfs, documents, strict=True)]


def _curve(name: str, unflagged: list[Result], peers: dict[str, PeerResults]) -> plot.Curve:
    wrong = {peer: sum(map(SETS[name].is_wrong, each.by_file)) / len(unflagged) for peer, each in peers.items()}
    by_default = confidence.shares_at(Options.of({}).min_confidence, unflagged)
    return plot.Curve(f"{name}, {len(unflagged)} files", confidence.sweep(unflagged), by_default, wrong)


def measure_scans(name: str, folder: Path, args: argparse.Namespace) -> None:
    pdfs = sample(pdfs_of(folder), args.sample)
    with ProcessPoolExecutor() as pool:
        results = list(pool.map(partial(scans.our_result, name, folder, args.ocr_engine), pdfs))
        plain = {
            engine: PeerResults([list(pool.map(partial(scans.plain_scores, name, folder, engine), pdfs))])
            for engine in (scans.PLAIN_ENGINES if SETS[name].scores_text else ())
        }
    if args.each:
        report.print_documents(results, plain)
    report.print_total(name, results, plain)
    if args.keep:
        report.save(results, args.keep / f"{name}-scans")


def _parser() -> argparse.ArgumentParser:
    parser = argument_parser(__doc__)
    add = parser.add_argument
    add("--mode", default="auto")
    add("--sets", nargs="+", choices=SETS, help="default: all that are there")
    add("--sample", type=int, metavar="N", help="only this many documents of each set, evenly spread")
    add("--seeds", type=seed_range, help="print the sets `generated` and `business` afresh from these, such as 100-119")
    add("--scans", action="store_true", help="make scans of the files, and read them by OCR")
    add("--ocr-engine", default="rapidocr", help="for --scans")
    add("--each", action="store_true", help="a line for each document")
    add("--keep", type=Path, metavar="FOLDER", help="save each document's result and Markdown here")
    add("--baseline", metavar="COMMIT", help="list the documents that score lower than under this commit")
    add("--pymupdf-python", type=Path, metavar="PATH", help="the Python of an environment that has pymupdf4llm")
    add("--cache", type=Path, metavar="FOLDER", help="keep the peers' and the baseline's readings here")
    add(
        "--judges",
        type=Path,
        metavar="FOLDER",
        help="read each SET with the judge's files in without-SET/, if that is here",
    )
    add("--plot", type=Path, metavar="FILE", help="draw the share flagged against the share wrong, as .svg or .png")
    return parser


def main() -> None:
    parser = _parser()
    args = parser.parse_args()
    if args.scans and (args.baseline or args.judges or args.plot):
        parser.error("--scans goes with none of --baseline, --judges and --plot.")
    if args.judges and not args.judges.is_dir():
        parser.error(f"{args.judges} is not a folder.")
    sys.stdout.reconfigure(line_buffering=True)
    with tempfile.TemporaryDirectory() as scratch:
        folders = {name: args.corpus / name for name in SETS if (args.corpus / name).is_dir()}
        folders |= {name: Path(scratch, name) for name in _WRITERS if args.seeds}
        names = args.sets or [name for name in folders if not args.scans or name in scans.USUAL_SETS]
        if absent := [name for name in names or SETS if name not in folders]:
            parser.error(f"{args.corpus} does not hold {', '.join(absent)}. The generated sets come from --seeds.")
        curves = []
        for name in names:
            if args.seeds and name in _WRITERS:
                _WRITERS[name](folders[name], args.seeds)
            if args.scans:
                measure_scans(name, folders[name], args)
            elif curve := measure(name, folders[name], args, Path(scratch)):
                curves.append(curve)
        if curves:
            plot.draw(curves, args.plot)


if __name__ == "__main__":
    main()
