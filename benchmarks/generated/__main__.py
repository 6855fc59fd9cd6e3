"""Prints a document for each seed, with its truth beside it."""

import argparse
from pathlib import Path

from benchmarks.generated.business.files import write_business_documents
from benchmarks.generated.files import seed_range, write_documents


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--seeds", type=seed_range, default="0-19")
    kinds = parser.add_mutually_exclusive_group()
    kinds.add_argument("--prose", action="store_true", help="only headings and paragraphs, in one column")
    kinds.add_argument(
        "--business",
        action="store_true",
        help="one-page statements, invoices, orders, forms and letters; seeds 1000-1999 give reports and harder orders",
    )
    args = parser.parse_args()
    if args.business:
        written = write_business_documents(args.folder, args.seeds)
    else:
        written = write_documents(args.folder, args.seeds, prose=args.prose)
    print(f"{len(written)} PDFs in {args.folder}")


if __name__ == "__main__":
    main()
