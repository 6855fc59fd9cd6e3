"""Lists the `ok` pages whose numbers differ from those that poppler's pdftotext reads.

Each is a page to look at, not a verdict: poppler also reads text that nobody sees, and misses the values of forms.
"""

import argparse
import subprocess
from collections import Counter
from pathlib import Path

from benchmarks.common import sample
from benchmarks.parsing import parse_all
from benchmarks.scoring.figures import differences, text_of
from mineru_spark.core.labels import Status


def poppler_pages(pdf: Path) -> list[str]:
    """Without -layout it would drop the hyphen at a line's end, and make 2010-11 into 201011."""
    command = ["pdftotext", "-q", "-layout", "-cropbox", "-enc", "UTF-8", str(pdf.absolute()), "-"]
    return subprocess.run(command, capture_output=True, check=False).stdout.decode(errors="replace").split("\f")[:-1]


def listed(numbers: Counter[str], most: int) -> str:
    shown = [number if count == 1 else f"{number}(x{count})" for number, count in numbers.items()]
    return " ".join(shown[:most]) + (f" and {len(shown) - most} more" if len(shown) > most else "")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("paths", type=Path, nargs="+", help="PDFs, or folders to search for them")
    parser.add_argument("--sample", type=int, metavar="N", help="only this many files, evenly spread")
    parser.add_argument("--show", type=int, default=12, metavar="N", help="most numbers to list on a line")
    args = parser.parse_args()
    found = [pdf for path in args.paths for pdf in (sorted(path.rglob("*.pdf")) if path.is_dir() else [path])]
    pdfs = sample(found, args.sample)
    checked = differing = 0
    for pdf, document in zip(pdfs, parse_all(pdfs, mode="text"), strict=True):
        theirs = dict(enumerate(poppler_pages(pdf)))
        for index in (page.page_index for page in document.pages if page.status == Status.OK):
            ours = text_of(block for block in document.blocks if block.page_index == index)
            extra, lacking = differences(ours, theirs.get(index, ""))
            checked += 1
            if extra or lacking:
                differing += 1
                print(f"{pdf.parent.name}/{pdf.name} p{index}")
                for side, numbers in (("only ours", extra), ("only poppler's", lacking)):
                    if numbers:
                        print(f"  {side}: {listed(numbers, args.show)}", flush=True)
    print(f"{differing} of {checked} ok pages differ, in {len(pdfs)} files.")


if __name__ == "__main__":
    main()
