"""Fits the chance that an OCR engine has read a word right, and prints how well it is calibrated.

    python -m training.ocr_words rapidocr

It needs fontconfig with the Liberation, DejaVu and Noto fonts, and takes about five minutes.
"""

import argparse
import json
import re
import unicodedata
from difflib import SequenceMatcher
from enum import IntEnum
from importlib import import_module
from importlib.resources import files
from itertools import chain, pairwise
from pathlib import Path
from typing import Any

import numpy as np

from mineru_spark.core.boosted_trees import BoostedTrees, Features
from mineru_spark.formats.pdf.ocr_reading import DPI, ENGINES
from mineru_spark.words.ocr.chances import UNREAD, chances_of, features_of, is_judged
from mineru_spark.words.ocr.typography import words_of
from mineru_spark.words.parts import Word
from training.boosting import fit
from training.scans import Scan, mixed_scripts, scan, till_roll

_TREES = 90
_RISING = ("confidence", "lowest", "second_lowest", "mean", "is_english")
_DIRECTIONS = dict.fromkeys(_RISING, 1) | dict.fromkeys(("mixed_scripts", "inner_capitals", "spare_width"), -1)
_SAME_SHAPE, _LATIN = str.maketrans("oil", "011"), re.compile("[a-zß-ž]")
_OTHER_SCRIPT = re.compile("[\\u0370-\\u0e7f]")
_LEVELS = (0, 0.2, 0.5, 0.8, 0.95, 1.01)
# Log odds that are added to what the trees learn, since other scripts and bad print are commoner in these scans than
# in real ones. They were chosen on every other receipt of the corpus, where without them a third as many words of the
# names and addresses were wrong as expected. Tesseract was not measured there.
_REAL_SCANS = {"rapidocr": {"known_script": 1.5, "read_right": 1.7}, "tesseract": {"known_script": 1.5}}


class Verdict(IntEnum):
    """How a word was read, from best to worst."""

    RIGHT = 0
    SLIP = 1
    WRONG = 2
    OTHER_SCRIPT = 3


Example = tuple[Features, Verdict]


def examples_of(page: Scan, engine: str) -> list[list[Example]]:
    """The words that the engine reads in a scan, in groups of three lines, which stand for blocks."""
    scale = DPI / 72
    read = import_module(f"mineru_spark.words.ocr.{ENGINES[engine]}").read_lines(page.grey, "eng")
    lines = words_of(read, page.grey, scale)
    words = [word for line in lines for word in line]
    features = dict(zip(words, features_of(lines), strict=True))
    middles = np.array([middle for middle, _ in page.lines]) / scale
    blocks: dict[int, list[Example]] = {}
    for at, (_, truth) in enumerate(page.lines):
        found = [word for word in words if abs(middles - (word.y0 + word.y1) / 2).argmin() == at]
        found.sort(key=lambda word: word.x0)
        for word, verdict in zip(found, verdicts(found, truth), strict=True):
            if is_judged(word):
                blocks.setdefault(at // 3, []).append((features[word], verdict))
    return list(blocks.values())


def verdicts(words: list[Word], truth: str) -> list[Verdict]:
    """How each word of a line was read. A wrong or lost digit makes it wrong, and so do two such letters.

    One is a slip, which a person sees past, and counts as right. Case, spaces and punctuation outside
    numbers do not count, nor does the difference between 0 and O or 1, I and l.
    """
    texts = [_significant(word.text) for word in words]
    owners = [at for at, text in enumerate(texts) for _ in text]
    found, read, true = [Verdict.RIGHT] * len(words), "".join(texts), "".join(map(_significant, truth.split()))
    alike = (text.translate(_SAME_SHAPE) for text in (read, true))
    for change, start, stop, first, last in SequenceMatcher(None, *alike, autojunk=False).get_opcodes():
        if change != "equal":
            beside = sorted(owners[max(0, start - 1) : start + 1], key=lambda each: words[each].confidence or 0)
            verdict = Verdict.OTHER_SCRIPT if _OTHER_SCRIPT.search(true[first:last]) else Verdict.WRONG
            is_slip = stop - start < 2 and _LATIN.fullmatch(true[first:last] or read[start:stop])
            for at in set(owners[start:stop] or beside[:1]):
                found[at] = Verdict.SLIP if is_slip and not found[at] else max(found[at], verdict)
    return found


def _significant(text: str) -> str:
    return "".join(re.findall(rf"[^\W_]|{UNREAD}|(?<=\d)[.,](?=\d)", unicodedata.normalize("NFKC", text).casefold()))


def _fitted(blocks: list[list[Example]], seed: int) -> dict[str, dict[str, Any]]:
    """The two sets of trees that `chances_of` takes, as plain data."""
    examples = [example for block in blocks for example in block]

    def trees(among: list[Example], worst: Verdict) -> dict[str, Any]:
        features, passed = [each for each, _ in among], [verdict <= worst for _, verdict in among]
        return fit(features, passed, seed=seed, trees=_TREES, directions=_DIRECTIONS)

    known = [each for each in examples if each[1] != Verdict.OTHER_SCRIPT]
    return {"known_script": trees(examples, Verdict.WRONG), "read_right": trees(known, Verdict.SLIP)}


def _print_calibration(name: str, chances: np.ndarray, right: np.ndarray) -> None:
    for low, high in pairwise(_LEVELS):
        if (inside := (low <= chances) & (chances < high)).any():
            said, found = chances[inside].mean(), right[inside].mean()
            print(f"{name} from {low}: {inside.sum()}, with a mean chance of {said:.3f}; {found:.3f} are right")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("engine", choices=ENGINES)
    parser.add_argument("--scans", type=int, default=100)
    parser.add_argument("--seed", type=int, default=0)
    given = parser.parse_args()
    seeds = range(given.seed * given.scans, (given.seed + 1) * given.scans)
    pages = chain(map(scan, seeds), map(till_roll, seeds[::2]), map(mixed_scripts, seeds[::8]))
    scans = [examples_of(page, given.engine) for page in pages]
    # Every fourth scan is judged by trees that have not seen it. The trees that are shipped learn from all.
    fitted = _fitted([block for at, each in enumerate(scans) if at % 4 for block in each], given.seed)
    trees = {name: BoostedTrees(each) for name, each in fitted.items()}
    unseen = [block for each in scans[::4] for block in each]
    chances = [chances_of([features for features, _ in block], trees) for block in unseen]
    right = [[verdict <= Verdict.SLIP for _, verdict in block] for block in unseen]
    _print_calibration("Words", np.concatenate(chances), np.concatenate(right))
    _print_calibration("Blocks", np.array(list(map(np.prod, chances))), np.array(list(map(all, right))))
    stored = _fitted([block for each in scans for block in each], given.seed)
    for name, odds in _REAL_SCANS[given.engine].items():
        stored[name]["bias"] = round(stored[name]["bias"] + odds, 5)
    target = Path(str(files("mineru_spark.words.ocr") / f"{given.engine}.json"))
    target.write_text(json.dumps(stored, separators=(",", ":")) + "\n")


if __name__ == "__main__":
    main()
