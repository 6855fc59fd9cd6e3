"""Labels with their values, as printed on invoices and forms."""

import re
from collections.abc import Iterator, Sequence

# A longer value is a paragraph that begins with a word such as "Note".
MAX_VALUE_CHARACTERS = 120
_MAX_LABEL_WORDS = 6
# Not the colon of a time or a URL.
_COLON = re.compile(r"(?<=[^\W\d]|[.#)%])\s?(?::(?=\s|$)|：)\s*")
_LETTER = re.compile(r"[^\W\d_]")
_TOTALS = (
    r"(?:grand |sub-? ?|net |gross |invoice )?total(?: (?:due|amount|payable|to pay|ttc|ht|(?:in|ex)cl\w*\.? \w+))?"
    r"|(?:amount|balance) (?:due|paid|payable)|(?:sales )?tax|vat|gst|tva|iva|mwst\.?|ust\.?|discount|shipping"
    r"|(?:gesamt|rechnungs|netto|brutto|end)(?:betrag|summe)|(?:zwischen)?summe|gesamt|totale|totaal"
)
# What an invoice labels its sums with, often with no colon. A rate or a currency may follow.
TOTAL_LABEL = rf"(?i:(?:{_TOTALS})(?: \(?\d+(?:[.,]\d+)? ?%\)?| \([^()]{{1,12}}\))?)"
# Where a value runs straight into the next label, these are that label's first word.
_LEADING_WORD = re.compile(
    r"(?i)invoice|due|order|customer|account|payment|delivery|issue|total|grand|amount|first|last"
)


def is_label(text: str) -> bool:
    """Whether a text could label a value: a few words, not starting in lower case, and not punctuated as prose."""
    words = text.split()
    return 0 < len(words) <= _MAX_LABEL_WORDS and bool(_LETTER.search(text)) and not re.search(r"^[a-z]|[,;!]", text)


def name_of(label: str) -> str:
    """A label as a name to query by: "Total Due:" gives `total_due`."""
    return "_".join(re.findall(r"[^\W_]+", label.casefold()))


def pairs_in(phrases: Sequence[str]) -> Iterator[tuple[int, int, str, str]]:
    """Finds labelled values in a line's phrases, which are its parts between wide gaps.

    Yields the index of the label's phrase, that of the value's phrase, the label and the value.
    """
    for at, phrase in enumerate(phrases):
        for label, value in _pairs_within(phrase):
            if value:
                yield at, at, label, value
            elif phrase.rstrip(":： ").endswith(label) and at + 1 < len(phrases) and not _COLON.search(phrases[at + 1]):
                yield at, at + 1, label, phrases[at + 1]


def _pairs_within(phrase: str) -> list[tuple[str, str]]:
    """Splits a phrase such as "Date: 1 May Due: 9 May" into labels and values. The last value may be empty."""
    label, *parts = _COLON.split(phrase)
    if not parts or not is_label(label):
        return []
    pairs = []
    for part in parts[:-1]:
        words = part.split()
        first = max((at for at, word in enumerate(words) if word[0].isupper()), default=None)
        if first is None or not is_label(" ".join(words[first:])):
            return []
        first -= first > 0 and bool(_LEADING_WORD.fullmatch(words[first - 1]))
        pairs.append((label, " ".join(words[:first])))
        label = " ".join(words[first:])
    pairs.append((label, parts[-1].strip()))
    return pairs if all(len(value) <= MAX_VALUE_CHARACTERS for _, value in pairs) else []
