"""Trains the trees that choose a page's fields, on generated business documents and on nothing else.

Run `python -m training.fields FOLDER`. The documents are written to FOLDER, unless they are there already.
"""

import argparse
import json
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace
from html import escape
from pathlib import Path
from random import Random
from typing import Any

import numpy as np

import mineru_spark as ms
from benchmarks.generated.business.files import write_business_documents
from mineru_spark.assemble import fields
from mineru_spark.assemble.fields.page_fields import sheets_of
from mineru_spark.assemble.fields.pairs import FEATURES, Pair, line_rows, next_line, pair_rows, proposed_pairs
from mineru_spark.assemble.fields.sheet import Sheet
from mineru_spark.assemble.fields.vocabulary import is_known
from mineru_spark.assemble.passages import passages_of
from mineru_spark.assemble.values.cells import cells_of
from mineru_spark.core.labels import FormatReason
from mineru_spark.core.records import Block, Page
from mineru_spark.core.table import TableCell, table_html
from training.boosting import fit_rows

# The generator gives its harder kinds from seed 1000 on.
SEEDS = [*range(700), *range(1000, 1240)]
TARGET = Path(fields.__file__).with_name("pairs.json")
_TREES = {"pairs": 160, "lines": 80}
# Each label with its value.
Truth = list[tuple[str, str]]
# What a generated document's JSON file holds.
Labels = dict[str, Any]
_SHARE_REPLACED = 0.15
_WORDS_IN_VALUES = ("Bank", "Net", "Service", "State", "Office", "First", "Company", "Credit", "Agency", "City")
# The features that may only raise the chance of a pair, and those that may only lower it.
_DIRECTIONS = {
    **dict.fromkeys(["label known_share", "label ends_known", "label colon", "label labels_in_column", "is_mutual"], 1),
    **dict.fromkeys(["more_known", "value known_share", "value alike_in_column", "label figures_in_line"], -1),
}
_WORD = re.compile(r"[^\W\d_]{3,}")
_OTHER_VOWELS = str.maketrans("aeiouAEIOU", "oiuaeOIUAE")


def train(pages: Iterable[tuple[Page, Labels]], seed: int = 0) -> dict[str, Any]:
    """Returns the trees for "pairs" and for "lines" as plain data."""
    random, rows, right = Random(seed), defaultdict(list), defaultdict(list)
    for page, truth in (each for given in pages for each in _variants(*given, random)):
        by_block = defaultdict(list)
        for cell in (
            cells_of(passages_of([page]), page.blocks)[0] if any(each.spans is None for each in page.blocks) else ()
        ):
            by_block[cell.block_id].append(cell)
        for sheet in sheets_of(page, by_block):
            for name, examples, answers in _examples(sheet, truth):
                rows[name].append(examples.astype(np.float32))
                right[name] += answers
    fitted = {
        name: fit_rows(
            FEATURES[name],
            np.vstack(rows[name]),
            right[name],
            seed=seed,
            trees=count,
            directions=_DIRECTIONS if name == "pairs" else None,
        )
        for name, count in _TREES.items()
    }
    return {name: _without_unused_features(each) for name, each in fitted.items()}


def _variants(page: Page, labels: Labels, random: Random) -> Iterator[tuple[Page, Truth]]:
    """The page, and copies that lack what real pages may lack: labels that we know, bold type, rules, or all places."""
    truth = labels["fields"]
    yield page, truth
    share, salt = random.choice((0.15, 0.3, 0.6)), random.random()

    def changed(word: re.Match[str]) -> str:
        """Some labels' words become unknown, and some other words become figures or words of labels."""
        chance = Random(f"{salt}{word[0].lower()}")
        if is_known(word[0]):
            return word[0].translate(_OTHER_VOWELS) if chance.random() < share else word[0]
        if word[0] in of_labels or chance.random() > _SHARE_REPLACED:
            return word[0]
        return chance.choice([*_WORDS_IN_VALUES, str(chance.randrange(10**5)), f"({chance.randrange(10**5)})"])

    of_labels = {word for label, _ in truth for word in _WORD.findall(label)}
    lacks = random.choice(({}, {}, {"bold": False, "weight_changes_at": None}, {"rule_distances": None}))
    blocks = [
        replace(block, spans=[replace(span, text=_WORD.sub(changed, span.text), **lacks) for span in block.spans or ()])
        for block in page.blocks
    ]
    yield (
        replace(page, blocks=blocks),
        [(_WORD.sub(changed, label), _WORD.sub(changed, value)) for label, value in truth],
    )
    yield _without_places(page, labels, random)


def _without_places(page: Page, labels: Labels, random: Random) -> tuple[Page, Truth]:
    """The page's paragraphs, tables and forms as a Word file or a model might give them, with no boxes."""
    prose = [
        each.content for each in page.blocks if each.type in ("text", "title") and ":" not in (each.content or ":")
    ]
    values = {value for form in labels["forms"] for pair in form for value in pair if value}
    parts = [[Block(content=text)] for text in prose if not any(value in text for value in values)][:6]
    parts += [[Block(type="table", content=table)] for table in labels["tables"]]
    parts += [
        _form_blocks([(label, " ".join(value.split())) for label, value in form], random) for form in labels["forms"]
    ]
    random.shuffle(parts)
    blocks = [block for part in parts for block in part]
    for index, block in enumerate(blocks):
        block.block_index, block.block_id = index, str(index)
    return Page(0, route_reason=FormatReason.OFFICE.value, blocks=blocks), labels["fields"]


def _form_blocks(pairs: Truth, random: Random) -> list[Block]:
    """Labels and values in one of the ways that text and tables can hold them."""
    style, across = (
        random.choice(("beside", "beside", "above", "above", "lines", "lines", "apart")),
        random.choice((1, 1, 2, 3)),
    )
    colon = ":" * (random.random() < (0.4 if style in ("beside", "above") else 0.85))
    across += random.randint(1, 2) * (style == "above")
    lines = [
        [(label + colon, value) for label, value in pairs[at : at + across]] for at in range(0, len(pairs), across)
    ]
    if style == "apart":
        return [Block(content=text) for line in lines for pair in line for text in pair if text]
    if style == "lines":
        return [Block(content=" ".join(text for pair in line for text in pair if text)) for line in lines]
    bands = [list(zip(*line, strict=True)) if style == "above" else [sum(line, ())] for line in lines]
    tables = bands if style == "above" and random.random() < 0.6 else [[row for band in bands for row in band]]
    written = (table_html([TableCell(html=escape(text)) for text in row] for row in rows) for rows in tables)
    return [Block(type="table", content=each) for each in written]


def _examples(sheet: Sheet, truth: Truth) -> Iterator[tuple[str, np.ndarray, list[bool]]]:
    """The rows for each kind of trees, with which of them are right."""
    values = defaultdict(list)
    for label, value in truth:
        values[_letters(label)].append(_letters(value))

    def begins_a_value(pair: Pair) -> bool:
        read = "".join(_letters(sheet.pieces[at].text) for at in pair.lines)
        return any(value.startswith(read) for value in values[_letters(sheet.pieces[pair.label].text)])

    if not (pairs := proposed_pairs(sheet)):
        return
    answers = list(map(begins_a_value, pairs))
    yield "pairs", pair_rows(sheet, pairs), answers
    while steps := [
        (pair, at)
        for pair, is_right in zip(pairs, answers, strict=True)
        if is_right and (at := next_line(sheet, pair)) is not None
    ]:
        pairs = [Pair(pair.label, [*pair.lines, at]) for pair, at in steps]
        answers = list(map(begins_a_value, pairs))
        yield "lines", line_rows(sheet, *zip(*steps, strict=True)), answers


def _letters(text: str) -> str:
    return "".join(filter(str.isalnum, text)).casefold()


def _without_unused_features(stored: dict[str, Any]) -> dict[str, Any]:
    used = sorted({node[0] for tree in stored["trees"] for node in tree if len(node) > 1})
    trees = [[[used.index(node[0]), *node[1:]] if len(node) > 1 else node for node in tree] for tree in stored["trees"]]
    return stored | {"features": [stored["features"][at] for at in used], "trees": trees}


def _read(path: Path) -> tuple[Page, Labels]:
    (page,) = ms.parse_file(path, mode="text").pages
    assert isinstance(page, Page)
    return page, json.loads(path.with_suffix(".json").read_text())


def save(stored: dict[str, Any]) -> None:
    TARGET.write_text(json.dumps(stored, separators=(",", ":")) + "\n")


if __name__ == "__main__":
    arguments = argparse.ArgumentParser(description=__doc__)
    arguments.add_argument("folder", type=Path)
    folder = arguments.parse_args().folder
    save(train(map(_read, sorted(folder.glob("*.pdf")) or write_business_documents(folder, SEEDS))))
