"""What a piece's text alone says about being a label or a value."""

import re
from functools import lru_cache
from typing import NamedTuple

from mineru_spark.assemble.fields.vocabulary import TOTAL_LABEL, meanings_of

# A text's form is one of these.
WORDS, MIXED, WHOLE_NUMBER, AMOUNT, DATE = range(5)
# More of a text says no more about it.
_CHARACTERS_LOOKED_AT = 130
_FORMS = re.compile(
    r"(\(?-?\d{1,3}\)?)"
    r"|(?=.*(?:[$€£¥%]|[.,]\d\d\b|\d[., ]\d{3}\b))((?:(?:USD|EUR|GBP|CHF|[ACN][A-Z]D) )?"
    r"[-−+($€£¥ ]*\d{1,3}(?:[., ']?\d{3})*(?:[.,]\d{1,4})?"
    r"[-)%$€£ ]*(?:[A-Z]{2,3})?)"
    r"|((?:\d{1,4}[-/.]\d\d?[-/.]\d{2,4}|\d\d?\.?[ -](?:de )?[^\W\d]{3,10}\.?[ -](?:de )?\d{2,4}"
    r"|[^\W\d]{3,9}\.? \d\d?, \d{4})\b.{0,24})"
)
_POSTAL = re.compile(r"\b\d{4,5} [^\W\d]{3}|\b[A-Z]{2} \d{5}\b|\b[A-Z]{1,2}\d\w? \d[A-Z]{2}\b")


class Traits(NamedTuple):
    """Measurements of a text. Shares run from 0 to 1."""

    form: int
    characters: int
    words: int
    digit_share: float
    capital_share: float
    # The share of its words that begin in lower case, which is high in prose.
    lower_word_share: float = 0
    starts_lower: bool = False
    starts_with_digit: bool = False
    ends_with_stop: bool = False
    ends_open: bool = False
    has_comma: bool = False
    has_postcode: bool = False
    # These say how far its words are those of labels.
    known_share: float = 0
    ends_known: bool = False
    names_date: bool = False
    names_code: bool = False
    names_party: bool = False
    names_sum: bool = False
    names_column: bool = False
    is_total: bool = False


@lru_cache(maxsize=8192)
def _traits(text: str) -> Traits:
    words, digits, found = text.split(" "), sum(map(str.isdigit, text)), _FORMS.fullmatch(text)
    if found and found.lastindex:
        form = (WHOLE_NUMBER, AMOUNT, DATE)[found.lastindex - 1]
        return Traits(form, len(text), len(words), digits / len(text), 0, starts_with_digit=text[0].isdigit())
    meanings = meanings_of(text)
    return Traits(
        form=MIXED if digits else WORDS,
        characters=len(text),
        words=len(words),
        digit_share=digits / len(text),
        capital_share=sum(map(str.isupper, text)) / len(text),
        lower_word_share=sum(word[:1].islower() for word in words) / len(words),
        starts_lower=text[0].islower(),
        starts_with_digit=text[0].isdigit(),
        ends_with_stop=text[-1] in ".!?",
        ends_open=text[-1] in ",;&-/",
        has_comma=", " in text,
        has_postcode=bool(digits > 1 and _POSTAL.search(text)),
        known_share=sum(map(bool, meanings)) / max(1, len(meanings) + sum(word.isdecimal() for word in words)),
        ends_known=any(meanings[-1:]),
        names_date="date" in meanings,
        names_code="code" in meanings,
        names_party="party" in meanings,
        names_sum="sum" in meanings,
        names_column="column" in meanings,
        is_total=bool(TOTAL_LABEL.fullmatch(text)),
    )


def traits_of(text: str) -> Traits:
    return _traits(text[:_CHARACTERS_LOOKED_AT])
