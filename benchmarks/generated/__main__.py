"""Prints a document for each seed through Chromium and LibreOffice, with its true Markdown beside it."""

import argparse
from pathlib import Path

from benchmarks.generated.files import seed_range, write_documents


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--seeds", type=seed_range, default="0-19")
    parser.add_argument("--prose", action="store_true", help="only headings and paragraphs, in one column")
    args = parser.parse_args()
    print(f"{len(write_documents(args.folder, args.seeds, prose=args.prose))} PDFs in {args.folder}")


if __name__ == "__main__":
    main()
