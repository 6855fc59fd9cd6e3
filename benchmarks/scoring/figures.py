"""Which numbers two readings of one page disagree about."""

import html
import re
import unicodedata
from collections import Counter
from collections.abc import Iterable

from benchmarks.scoring.markup import plain
from mineru_spark.core.records import Block

_NUMBER = r"\d+(?:[.,]\d+)*"
_MINUS = "[-−–]"
# After a word or a figure, a dash is a hyphen or a range.
_NEGATIVE = re.compile(rf"(?<![^\s(=]){_MINUS}({_NUMBER})")
_AFTER_A_DASH = re.compile(rf"{_MINUS}\s*({_NUMBER})")
_SCRIPT = re.compile(r"[⁰¹²³⁴⁵⁶⁷⁸⁹]+|[₀-₉]+|[¼-¾⅐-⅞]")
_SCRIPT_TAG = re.compile(r"</?su[bp]>")
_TAG = re.compile(r"</?(?:table|thead|tbody|tr|t[dh]|br|pre|del|s|u|code)\b[^>]*>")
# Stands where a raised or lowered figure begins or ends.
_SEAM = "\x00"


def text_of(blocks: Iterable[Block]) -> str:
    """Struck words are only in a block's Markdown. A table's cells stay apart."""
    texts = []
    for block in blocks:
        text = plain(block.markdown) if block.markdown else block.content or ""
        texts.append(html.unescape(_TAG.sub(" ", text)) if block.markdown or text.startswith("<") else text)
    return "\n".join(texts)


def differences(ours: str, theirs: str) -> tuple[Counter[str], Counter[str]]:
    """The numbers that only we have, and those that only the other reading has."""
    ours, theirs = _with_seams(ours), _with_seams(theirs)
    our_numbers, their_numbers = _numbers(ours), _numbers(theirs)
    extra, lacking = our_numbers - their_numbers, their_numbers - our_numbers
    # The other reading runs a footnote mark into the figure beside it, where we rightly keep them apart.
    for run in re.findall(rf"[\d{_SEAM}]+(?:[.,][\d{_SEAM}]+)*", ours):
        apart, together = _numbers(run), _numbers(run.replace(_SEAM, ""))
        if _SEAM in run and apart - together <= extra and together - apart <= lacking:
            extra, lacking = extra - (apart - together), lacking - (together - apart)
    return extra + _signs_only_in(ours, theirs), lacking + _signs_only_in(theirs, ours)


def _with_seams(text: str) -> str:
    """NFKC alone would make 2019¹ into 20191."""
    return unicodedata.normalize("NFKC", _SCRIPT.sub(rf"{_SEAM}\g<0>{_SEAM}", _SCRIPT_TAG.sub(_SEAM, text)))


def _numbers(text: str) -> Counter[str]:
    return Counter(re.findall(_NUMBER, text))


def _signs_only_in(text: str, other: str) -> Counter[str]:
    """Negative numbers that the other has with no dash before them. The space after a dash does not matter."""
    unsigned = Counter(_NEGATIVE.findall(text)) - Counter(_AFTER_A_DASH.findall(other.replace(_SEAM, "")))
    return Counter(f"-{number}" for number in (unsigned & _numbers(other)).elements())
