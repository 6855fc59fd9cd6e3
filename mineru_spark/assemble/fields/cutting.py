"""Cuts pieces where a label ends or begins within them, and joins those that a wide gap parts within a value."""

import re
from collections.abc import Iterator
from itertools import pairwise
from statistics import median

from mineru_spark.assemble.fields.pieces import Piece
from mineru_spark.assemble.fields.vocabulary import LINKING_WORDS, TOTAL_LABEL, is_known, meanings_of

MAX_LABEL_WORDS = 8
# Not the colon of a time, a ratio or a URL.
_COLON = re.compile(r"(?<=\D) ?:(?= |$)|(?<=[^\W\d_]{2}):(?=\d|[A-Z+$€£(])|(?<=[ (]\d):(?= \D|$)|(?<=\d\d):$| ?：")
_TICK = re.compile(r"\[[x ]\]|[☐☑☒]|(?<!\S)(?:[○◯□❑❏●◉⦿■]|\([x ]\))(?!\S)")
_SEPARATOR = re.compile(r"[|·•–—-]|.*[,;]")
_AMOUNT = r"(?:\S{1,4} )?[-−(]?\S{0,3}\d[\d.,'’ ]*\d\)?(?: ?[^\w\s]| [A-Z]{3}\b)?"
_TOTAL_WITH_AMOUNT = re.compile(rf"({TOTAL_LABEL.pattern}) {_AMOUNT}(?: |$)")
_CURRENCY = re.compile(r"[A-Z]{0,2}[$€£¥₹]|USD|EUR|GBP|CHF")
_NUMBER = re.compile(r"[-−(]?[\d.,'’ ]*\d\)?")
_CONNECTORS = frozenset(["-", "–", "/", "to", "bis"])
# The word before these is the end of a bank's name.
_WHOLE_LABELS = ("IBAN", "BIC", "SWIFT")
_START_OF_IBAN = re.compile(r"[A-Z]{2}\d\d(?: [A-Z\d]{4}){0,7}")
_REST_OF_IBAN = re.compile(r"(?:[A-Z\d]{4} )*[A-Z\d]{1,4}")
# In ems: the widest gap within a value, and that after a currency, which accounts set at the left of its column.
_GAP_IN_A_VALUE, _GAP_AFTER_CURRENCY = 2.5, 9


def cut_and_join(pieces: list[Piece]) -> list[Piece]:
    """The pieces with each tick, and each label that ends in a colon, as one of its own. The colons are dropped."""
    result: list[Piece] = []
    for line in _lines(pieces):
        parts: list[Piece] = []
        for piece in line:
            # A typed form may set its colons in a column.
            if piece.text[0] in ":：" and piece.text[1:2] in ("", " ") and parts:
                parts[-1].has_colon = True
                if len(piece.text) < 3:
                    continue
                piece = piece.part(2, len(piece.text))
                piece.runs_on = False
            for part in _cut(piece):
                if parts and not part.runs_on and _is_one_value(parts[-1], part):
                    parts[-1] = parts[-1].joined(part)
                else:
                    parts.append(part)
        result += parts
    return result


def inner_cut(piece: Piece) -> int | None:
    """Where a label with no colon may end within a piece, as in "Invoice no. 42", or None."""
    if piece.has_colon or not piece.text[0].isupper() or not 0 < piece.text.count(" ") < MAX_LABEL_WORDS + 2:
        return None
    if TOTAL_LABEL.fullmatch(piece.text):  # as "VAT 20%" is
        return None
    if total := _TOTAL_WITH_AMOUNT.fullmatch(piece.text):
        return total.end(1)
    words = piece.text.split(" ")
    if len(words) > 3 and piece.text[-1] == ".":  # a sentence
        return None
    count = piece.span.weight_changes_at or _words_before_a_figure(words) or _words_before_a_gap(piece)
    return len(" ".join(words[:count])) if count and count < min(len(words), MAX_LABEL_WORDS) else None


def _words_before_a_figure(words: list[str]) -> int | None:
    """How many words stand before the first that has a digit, if the last of them is a label's."""
    count = next((at for at, word in enumerate(words) if not word.isalpha() and any(map(str.isdigit, word))), 0)
    count -= count > 1 and bool(_CURRENCY.fullmatch(words[count - 1]))
    meaning = (None, *meanings_of(" ".join(words[:count])))[-1]
    # "Unit 5, Harbour Park" is an address, "Net 30" is a value, and "Address 2" is a whole label.
    is_numbered = meaning != "code" and bool(re.fullmatch(r"\d(?:/\d)?", words[count]))
    is_no_pair = is_numbered or words[count].endswith(",") or (meaning == "sum" and words[count].isdecimal())
    return count if meaning and not is_no_pair else None


def _words_before_a_gap(piece: Piece) -> int | None:
    """How many words stand before a space that is clearly wider than the piece's others, if there is one."""
    edges = piece.span.word_edges
    if piece.mirrored or len(edges) < 4:
        return None
    gaps = [(start - end) * (piece.x1 - piece.x0) / 1000 for end, start in zip(edges[1::2], edges[2::2], strict=False)]
    widest, others = max(gaps), sorted(gaps)[:-1]
    is_wide = others and widest > 1.7 * median(others) and widest > 0.5 * piece.size
    return gaps.index(widest) + 1 if is_wide else None


def _lines(pieces: list[Piece]) -> Iterator[list[Piece]]:
    """The pieces of each line, from the top and from the left."""
    line: list[Piece] = []
    for piece in sorted(pieces, key=lambda each: each.y0 + each.y1):
        if line and piece.y0 + piece.y1 - line[0].y0 - line[0].y1 > 0.7 * min(piece.size, line[0].size):
            yield sorted(line, key=lambda each: each.x0)
            line = []
        line.append(piece)
    yield sorted(line, key=lambda each: each.x0)


def _cut(piece: Piece) -> list[Piece]:
    text = piece.text
    if (not text.isascii() or "]" in text or ")" in text) and _TICK.search(text):
        cuts = [0, *(at for tick in _TICK.finditer(text) for at in tick.span()), len(text)]
        parts = [piece.part(start, end) for start, end in pairwise(cuts) if text[start:end].strip()]
        return [each for part in parts for each in _cut_at_colons(part)]
    if ":" in text or "：" in text:
        return _cut_at_colons(piece)
    # `match` spares prose a search at every letter.
    if " " in text and _TOTAL_WITH_AMOUNT.match(text) and not _TOTAL_WITH_AMOUNT.sub("", text):
        return [piece.part(*total.span()) for total in _TOTAL_WITH_AMOUNT.finditer(text)]
    return [piece]


def _cut_at_colons(piece: Piece) -> list[Piece]:
    """Cuts a text such as "Date: 1 May Due: 9 May" into its labels and values."""
    parts, start, text = [], 0, piece.text
    for colon in _COLON.finditer(text):
        if not any(map(str.isalpha, text[start : colon.start()])):
            continue
        before = piece.part(start, colon.start())
        words, at = before.text.split(" "), _start_of_label(before, follows_a_label=start > 0)
        if at is None:
            continue
        if at:
            cut = len(" ".join(words[:at]))
            value = " ".join(words[: at - bool(_SEPARATOR.fullmatch(words[at - 1]) and len(words[at - 1]) == 1)])
            parts += [before.part(0, len(value.rstrip(",;")))] if value.strip(",; ") else []
            before = before.part(cut + 1, len(before.text))
        before.has_colon, start = True, colon.end()
        parts.append(before)
    return [*parts, piece.part(start, len(text))] if text[start:].strip() else parts


def _start_of_label(piece: Piece, *, follows_a_label: bool) -> int | None:
    """The index of the word at which a label begins that ends the piece. None if no label ends it."""
    words = piece.text.split(" ")
    earliest = max(1, len(words) - 4)
    known = len(words)
    while known and (is_known(words[known - 1]) or (known < len(words) and words[known - 1] in LINKING_WORDS)):
        known -= 1
    while known < len(words) and words[known] in LINKING_WORDS:
        known += 1
    if words[-1] in _WHOLE_LABELS and follows_a_label:
        return len(words) - 1
    if not known:  # with nothing before it, the earlier label has no value
        return 0
    after_separator = [at for at in range(earliest, len(words)) if _SEPARATOR.fullmatch(words[at - 1])]
    marked = piece.span.weight_changes_at or _words_before_a_gap(piece) or max(after_separator, default=0)
    if earliest <= marked < len(words) and words[marked][0].isupper() and (follows_a_label or known < len(words)):
        return marked
    if not follows_a_label:
        follows_a_figure = known < len(words) and any(map(str.isdigit, words[known - 1])) and known > 1
        return known if follows_a_figure else 0 if len(words) <= MAX_LABEL_WORDS else None
    capitals = [at for at in range(len(words) - 4, len(words)) if at >= 0 and words[at][0].isupper()]
    return known if known < len(words) and not words[known][0].islower() else max(capitals, default=None)


def _is_one_value(left: Piece, right: Piece) -> bool:
    """Whether two neighbours on a line are an amount and its currency, the ends of a range, or parts of an IBAN."""
    gap = right.x0 - left.x1
    if gap > _GAP_AFTER_CURRENCY * left.size or left.rules[2] < gap or left.has_colon or right.has_colon:
        return False
    if len(left.text) < 4 and _CURRENCY.fullmatch(left.text):
        return bool(_NUMBER.fullmatch(right.text))
    if gap > _GAP_IN_A_VALUE * left.size:
        return False
    if left.text[-1].isdigit() and right.text.partition(" ")[0] in _CONNECTORS:
        return True
    before, _, last = left.text.rpartition(" ")
    if last in _CONNECTORS:
        return before[-1:].isdigit() and right.text[0].isdigit()
    if len(right.text) < 4 and right.text[0] in "€%EC" and gap < 1.5 * left.size and _NUMBER.fullmatch(left.text):
        return right.text == "%" or bool(_CURRENCY.fullmatch(right.text))
    return bool(_START_OF_IBAN.fullmatch(left.text) and _REST_OF_IBAN.fullmatch(right.text))
