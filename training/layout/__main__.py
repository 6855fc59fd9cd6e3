"""Trains the layout's judge on generated documents and on the corpus's labelled sets, and writes it as JSON."""

import argparse
import json
import tempfile
from collections.abc import Callable, Iterable
from concurrent.futures import ProcessPoolExecutor
from dataclasses import fields
from functools import partial
from pathlib import Path

from benchmarks.generated.business.files import write_business_documents
from benchmarks.generated.files import write_documents
from mineru_spark.core.boosted_trees import BoostedTrees
from mineru_spark.layout.judge import judge
from training.layout.examples import (
    NEVER,
    Example,
    LabelledPage,
    labelled_pages,
    line_examples,
    table_examples,
    text_examples,
)
from training.layout.fitting import REAL_SETS, fitted

# The benchmarks and the tests use other seeds.
_BUSINESS_SEEDS, _REPORT_SEEDS = range(1500), range(20)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path, help=f"a folder that holds {', '.join(REAL_SETS)}")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument(
        "--held-out", type=Path, metavar="FOLDER", help="also write without-SET/judge.json for each set"
    )
    parser.add_argument("--cache", type=Path, metavar="FOLDER", help="keep the generated files and the pages' words")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        examples = all_examples(args.corpus, args.cache or Path(scratch), args.seed)
    targets = {Path(judge.__file__).with_suffix(".json"): ""}
    if args.held_out:
        targets |= {args.held_out / f"without-{name}" / "judge.json": name for name in REAL_SETS}
    kept = ({name: each for name, each in examples.items() if name != left_out} for left_out in targets.values())
    for file, stored in zip(targets, map(partial(fitted, seed=args.seed), kept), strict=True):
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(json.dumps(stored, separators=(",", ":")) + "\n")
        print("Wrote", file)


def all_examples(corpus: Path, cache: Path, seed: int) -> dict[str, list[Example]]:
    """Each set's examples.

    Later questions are about what earlier answers led to. Those answers come from a judge that has seen only generated
    documents, so that a real set can be left out afterwards and leave no trace.
    """
    if not (cache / "generated").is_dir():
        write_business_documents(cache / "generated", _BUSINESS_SEEDS)
        write_documents(cache / "generated", _REPORT_SEEDS)
    folders = {"generated": cache / "generated"} | {name: corpus / name for name in REAL_SETS}
    examples: dict[str, list[Example]] = {name: [] for name in folders}
    trees = dict.fromkeys((each.name for each in fields(judge.Judge)), NEVER)
    with ProcessPoolExecutor() as pool:
        for stage in (line_examples, table_examples, text_examples):
            make = stage if stage is line_examples else partial(stage, judge=judge.Judge(**trees))
            for name, folder in folders.items():
                by_file = pool.map(partial(_of_document, make, cache, seed), sorted(folder.glob("*.pdf")), chunksize=25)
                examples[name] += (found := [each for some in by_file for each in some])
                if name == "generated" and stage is not text_examples:
                    trees |= {question: BoostedTrees(each) for question, each in fitted({name: found}, seed).items()}
    return examples


def _of_document(make: Callable[[LabelledPage], Iterable[Example]], cache: Path, seed: int, pdf: Path) -> list[Example]:
    return [each for page in labelled_pages(pdf, cache, seed) for each in make(page)]


if __name__ == "__main__":
    main()
