"""Accuracy on whichever sets the corpus folder has, and on generated documents, with liteparse's in brackets."""

import argparse
import tempfile
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path

from benchmarks.accuracy import report, scans
from benchmarks.accuracy.measuring import liteparse_scores, our_results, seconds_to_parse
from benchmarks.accuracy.sets import SCATTERED_LABELS, SETS, pdfs_of
from benchmarks.common import argument_parser, model_options, sample
from benchmarks.generated.files import seed_range, write_documents


def measure(name: str, folder: Path, args: argparse.Namespace) -> None:
    pdfs = sample(pdfs_of(folder), args.sample)
    results = our_results(SETS[name], folder, pdfs, mode=args.mode, **model_options(args))
    rival = liteparse_scores(SETS[name], folder, pdfs)
    if args.each:
        report.print_documents(results, rival)
    report.print_total(name, results, rival)
    if args.keep:
        report.save(results, args.keep / f"{name}-{args.mode}")
    if (folder / SCATTERED_LABELS).exists() and not args.sample:
        print(f"  {SCATTERED_LABELS}: {seconds_to_parse(folder / SCATTERED_LABELS):.2f} s", flush=True)


def measure_scans(name: str, folder: Path, args: argparse.Namespace) -> None:
    pdfs = sample(pdfs_of(folder), args.sample)
    with ProcessPoolExecutor() as pool:
        results = list(pool.map(partial(scans.our_result, name, folder, args.ocr_engine), pdfs))
        if args.each:
            report.print_documents(results, [])
        report.print_total(name, results, [])
        # Plain text has no cells to score.
        for engine in scans.PLAIN_ENGINES if name != "icdar2013" else ():
            scores = SETS[name].total(list(pool.map(partial(scans.plain_scores, name, folder, engine), pdfs)))
            print(
                f"  ({engine}:", *(f"{measure} {score:.3f}" for measure, score in scores.items()), end=")\n", flush=True
            )
    if args.keep:
        report.save(results, args.keep / f"{name}-scans")


def main() -> None:
    parser = argument_parser(__doc__)
    parser.add_argument("--mode", default="auto")
    parser.add_argument("--sets", nargs="+", choices=SETS, help="default: all that are there")
    parser.add_argument("--sample", type=int, metavar="N", help="only this many documents of each set, evenly spread")
    parser.add_argument("--seeds", type=seed_range, help="print the set `generated` afresh from these, such as 100-119")
    parser.add_argument("--scans", action="store_true", help="make scans of the files, and read them by OCR")
    parser.add_argument("--ocr-engine", default="rapidocr")
    parser.add_argument("--each", action="store_true", help="a line for each document")
    parser.add_argument("--keep", type=Path, metavar="FOLDER", help="save each document's result and Markdown here")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        folders = {name: args.corpus / name for name in SETS if (args.corpus / name).is_dir()}
        if args.seeds:
            folders["generated"] = Path(scratch)
        names = args.sets or list(folders)
        if absent := [name for name in names or SETS if name not in folders]:
            parser.error(f"{args.corpus} does not hold {', '.join(absent)}. The set `generated` comes from --seeds.")
        if args.seeds and "generated" in names:
            write_documents(folders["generated"], args.seeds)
        print(f"Our score, then {'each plain engine' if args.scans else 'liteparse'}'s in brackets.")
        for name in names:
            (measure_scans if args.scans else measure)(name, folders[name], args)


if __name__ == "__main__":
    main()
