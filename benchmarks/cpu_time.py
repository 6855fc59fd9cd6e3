"""CPU time a page in mode "text", warm: the working tree beside an earlier commit and liteparse."""

import argparse
import re
import tempfile
from pathlib import Path

import pypdfium2 as pdfium

from benchmarks.common import sample
from benchmarks.generated.files import seed_range, write_documents
from benchmarks.trees import ROOT, export, run_module

MIXED_SETS = ("icdar2013", "readoc", "dpbench")


def cpu_seconds(reader: str, tree: Path, pdfs: list[Path]) -> float:
    return float(run_module(tree, "benchmarks.cpu_meter", reader, *(str(pdf.resolve()) for pdf in pdfs)).split()[-1])


def is_plain_prose(pdf: Path) -> bool:
    """Of a DP-Bench page: it draws nothing but text, and its true Markdown has no table or list."""
    if re.search(r"<table|^\s*(?:[-*•]|\d+[.)])\s", pdf.with_suffix(".md").read_text(), re.MULTILINE):
        return False
    return all(each.type == pdfium.raw.FPDF_PAGEOBJ_TEXT for each in pdfium.PdfDocument(pdf)[0].get_objects())


def compare(title: str, pdfs: list[Path], contenders: dict[str, tuple[str, Path]]) -> None:
    pages = sum(len(pdfium.PdfDocument(pdf)) for pdf in pdfs)
    print(f"{title}: {pages} pages in {len(pdfs)} files")
    seconds = {name: cpu_seconds(reader, tree, pdfs) for name, (reader, tree) in contenders.items()}
    for name, spent in seconds.items():
        ratio = f"   ours takes {seconds['ours'] / spent:.2f} of that" if name != "ours" and spent else ""
        print(f"  {name:<12}{1000 * spent / pages:8.1f} ms a page{ratio}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path, help=f"a folder that holds {', '.join(MIXED_SETS)}")
    parser.add_argument("--baseline", metavar="COMMIT", help="such as d75e703")
    parser.add_argument("--sample", type=int, metavar="N", help="only this many files of each set, evenly spread")
    parser.add_argument("--seeds", type=seed_range, default="0-9", help="of the generated prose")
    args = parser.parse_args()
    by_set = {name: sorted((args.corpus / name).glob("*.pdf")) for name in MIXED_SETS}
    if absent := [name for name, pdfs in by_set.items() if not pdfs]:
        parser.error(f"{args.corpus} does not hold {', '.join(absent)}")
    with tempfile.TemporaryDirectory() as scratch:
        contenders = {"ours": ("ours", ROOT), "liteparse": ("liteparse", ROOT)}
        if args.baseline:
            contenders[args.baseline] = ("ours", export(args.baseline, Path(scratch, "baseline")))
        generated = write_documents(Path(scratch, "prose"), args.seeds, prose=True)
        workloads = {
            " + ".join(MIXED_SETS): by_set.values(),
            **({"tv-orders": [orders]} if (orders := sorted(args.corpus.glob("tv-orders/*.pdf"))) else {}),
            "plain prose": [generated, list(filter(is_plain_prose, by_set["dpbench"]))],
        }
        for title, sets in workloads.items():
            compare(title, [pdf for pdfs in sets for pdf in sample(pdfs, args.sample)], contenders)


if __name__ == "__main__":
    main()
