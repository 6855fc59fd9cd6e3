"""Fits the trees that tell headings from other short text.

    python -m training.headings CORPUS [--without SET] [--out FILE]

DP-Bench's and READoc's headings are those of their true Markdown. Those of ICDAR's reports and of some contracts are
model-labelled, in heading_labels.json. Orders and invoices teach what is no heading, and made-up pages fill the gaps.
"""

import argparse
import json
import re
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any
from unittest import mock

from rapidfuzz import fuzz

import mineru_spark.layout.judge
from mineru_spark.core.boosted_trees import Features
from mineru_spark.core.page_facts import SurveyDrawing
from mineru_spark.formats.pdf.opening import open_window
from mineru_spark.formats.pdf.survey import survey
from mineru_spark.formats.pdf.text_layer import read_text
from mineru_spark.layout import block_types
from mineru_spark.layout.geometry import regions_from_geometry
from mineru_spark.layout.judge.headings import heading_features
from mineru_spark.layout.parts import Region
from mineru_spark.words.parts import PageContent
from training.boosting import fit
from training.heading_pages import page_of

Example = tuple[Features, bool]
# What one example of each set counts for. Real pages with a publisher's labels count most.
WEIGHTS = {
    "dpbench": 3,
    "readoc": 1.5,
    "icdar2013": 2,
    "contracts": 1,
    "tv-orders": 0.3,
    "e-invoices": 0.5,
    "made-up": 0.4,
}
_SHIPPED = Path(mineru_spark.layout.judge.__file__).with_name("headings.json")
_SEED, _TREES, _MADE_UP_PAGES = 1, 200, 1500
_MAX_FILES, _MAX_PAGES = 40, 3
# The features that may only speak for a heading, and those that may only speak against one.
_RAISING = (
    *("contrast", "bold", "italic", "capitals", "capitalized", "underlined", "centred", "style_rarity", "number_depth"),
    *("size", "size_to_largest", "after_size_ratio", "before_size_ratio", "letters", "long_lines"),
    *("before_space", "before_is_closed", "after_characters", "after_is_table"),
)
_LOWERING = (
    *("characters", "phrases", "begins_low", "ends_in_stop", "ends_in_colon", "commas", "data", "in_margin", "beside"),
    *(
        "before_same_style",
        "before_is_entry",
        "after_same_style",
        "after_space",
        "after_missing",
        "after_is_bullet_of_item",
    ),
)


def candidates_while(read: Callable[[], object]) -> dict[Region, Features]:
    """Every region that layout would have asked the judge about during a call, with its features."""
    found: dict[Region, Features] = {}

    def record(regions: list[Region], page: PageContent) -> list[Region]:
        found.update(heading_features(regions, page))
        return []

    with mock.patch.object(block_types, "headings_among", record):
        read()
    return found


def candidates_of(pdf: Path, most_pages: int | None = None) -> dict[Region, Features]:
    """The candidates of a file's first pages, or of all. Pages without a sound text layer have none."""
    content, drawing = pdf.read_bytes(), SurveyDrawing(max_image_megapixels=200)
    pages = range(len(open_window(content)))[:most_pages]
    return candidates_while(
        lambda: [read_text(content, at, drawing) for at in pages if not survey(content, at, drawing).unsound]
    )


def _letters(text: str) -> str:
    return re.sub(r"^[IVX]+(?:[.-]\S*)? |^[A-Z]\. |\\[a-z]+|[\W\d_]", "", text).lower()


def _labelled(candidates: dict[Region, Features], headings: list[str]) -> Iterator[Example]:
    """A candidate is a heading if it is spelt almost like one. One that is only a part of one is left out."""
    wanted = list(map(_letters, headings))
    for region, features in candidates.items():
        text = _letters(region.text)
        if any(fuzz.ratio(text, each) > 95 for each in wanted):
            # A running header or a table's label may repeat a heading.
            alike = [each for each in candidates if _letters(each.text) == text]
            if region.lines[0].size >= max(each.lines[0].size for each in alike) and not re.search(r"\|", region.text):
                yield features, True
        elif not (len(text) > 6 and any(fuzz.partial_ratio(text, each) > 80 and len(each) > 12 for each in wanted)):
            yield features, False


def made_up_examples(seeds: range) -> Iterator[Example]:
    """The examples on the made-up pages of these seeds."""
    for page, words in map(page_of, seeds):
        found = candidates_while(partial(regions_from_geometry, page, []))
        yield from ((features, words.issuperset(region.words)) for region, features in found.items())


def examples_of(name: str, corpus: Path) -> Iterator[Example]:
    """The examples of one of the sets in WEIGHTS."""
    labels = json.loads(Path(__file__).with_name("heading_labels.json").read_text())
    pdfs = sorted((corpus / name).glob("*.pdf"))
    if name == "made-up":
        yield from made_up_examples(range(_MADE_UP_PAGES))
    elif name in labels:
        for stem, headings in labels[name].items():
            yield from _labelled(candidates_of(corpus / name / f"{stem}.pdf", _MAX_PAGES), headings)
    elif name in ("dpbench", "readoc"):
        for pdf in pdfs:
            truth = re.sub(r"(?s)```.*?```", "", pdf.with_suffix(".md").read_text())
            yield from _labelled(candidates_of(pdf), re.findall(r"(?m)^#+ +(.*)", truth))
    else:
        # Whether such a page's largest words are its title is not known, but nothing else on it is a heading.
        for pdf in pdfs[:: max(1, len(pdfs) // _MAX_FILES)]:
            yield from ((each, False) for each in candidates_of(pdf, 1).values() if each["size"] < 1.4)


def trained(sets: dict[str, list[Example]]) -> dict[str, Any]:
    """The trees, fitted to the examples of these sets."""
    rows = [(*example, WEIGHTS[name]) for name, examples in sets.items() for example in examples]
    features, right, weights = zip(*rows, strict=True)
    directions = dict.fromkeys(_RAISING, 1) | dict.fromkeys(_LOWERING, -1)
    return fit(features, right, seed=_SEED, trees=_TREES, weights=list(weights), directions=directions)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("corpus", type=Path, help="a folder that holds dpbench/, readoc/ and the other sets")
    parser.add_argument("--without", action="append", default=[], metavar="SET", help="a set that is to be scored")
    parser.add_argument("--out", type=Path, default=_SHIPPED, metavar="FILE", help="by default, the package's own")
    args = parser.parse_args()
    sets = {name: list(examples_of(name, args.corpus)) for name in WEIGHTS if name not in args.without}
    for name, examples in sets.items():
        print(f"{name}: {len(examples)} examples, {sum(right for _, right in examples)} of them headings")
    args.out.write_text(json.dumps(trained(sets), separators=(",", ":")) + "\n")


if __name__ == "__main__":
    main()
