"""CPU seconds for a scanned page, warm and without Spark: OCR beside a model."""

import os
import tempfile
from pathlib import Path

import psutil

from benchmarks.accuracy.scans import scanned
from benchmarks.common import argument_parser, evenly, model_options
from benchmarks.cpu_time import compare
from benchmarks.parsing import parse_all
from benchmarks.speed import workloads
from benchmarks.trees import ROOT, export


def cpu_seconds() -> float:
    """Of this process and all below it, with the children that have ended."""
    ours = psutil.Process(os.getpid())
    return sum(sum(each.cpu_times()[:4]) for each in [ours, *ours.children(recursive=True)])


def main() -> None:
    parser = argument_parser(__doc__)
    parser.add_argument("--pages", type=int, default=4)
    parser.add_argument("--only", help="one contender's name, such as ocr")
    parser.add_argument("--baseline", metavar="COMMIT", help="time only OCR, beside this commit's")
    args = parser.parse_args()
    contenders = {
        "ocr": {"pipeline": "ocr"},
        "ocr, with Tesseract": {"pipeline": "ocr", "ocr_engine": "tesseract"},
        args.pipeline: model_options(args),
    }
    with tempfile.TemporaryDirectory() as scratch:
        (note,) = workloads.notes(Path(scratch, "warm-up"), 1).iterdir()
        sources = [note, *evenly(sorted((args.corpus / "dpbench").glob("*.pdf")), args.pages)]
        warm_up, *scans = files = [Path(scratch, source.name) for source in sources]
        for source, file in zip(sources, files, strict=True):
            file.write_bytes(scanned(source.read_bytes(), source.name))
        if args.baseline:
            trees = {"ours": ("ocr", ROOT), args.baseline: ("ocr", export(args.baseline, Path(scratch, "baseline")))}
            return compare("scans", scans, trees)
        for name in [args.only] if args.only else contenders:
            options = contenders[name]
            list(parse_all([warm_up], **options))
            before = cpu_seconds()
            failed = sum(document.markdown is None for document in parse_all(scans, **options))
            print(f"{name:<24}{(cpu_seconds() - before) / len(scans):7.2f} s a page; {failed} failed", flush=True)


if __name__ == "__main__":
    main()
