"""Made-up names, amounts, dates and labels, written as one country writes them."""

from random import Random
from string import ascii_uppercase

from benchmarks.generated import words
from benchmarks.generated.business import vocabulary
from benchmarks.generated.business.parts import Pair

_DATES = {
    "en": (
        "{m:02}/{d:02}/{y}",
        "{m:02}/{d:02}/{yy}",
        "{m}/{d}/{y}",
        "{d:02}/{m:02}/{y}",
        "{y}-{m:02}-{d:02}",
        "{d} {mon} {y}",
        "{month} {d}, {y}",
        "{d:02}-{mon}-{yy}",
    ),
    "de": ("{d:02}.{m:02}.{y}", "{d:02}.{m:02}.{yy}", "{d}. {month} {y}"),
    "fr": ("{d:02}/{m:02}/{y}", "{d} {month} {y}"),
    "es": ("{d:02}/{m:02}/{y}", "{d:02}-{m:02}-{y}", "{d} de {month} de {y}"),
}
# Most labels take a code or a date.
_USUAL_KINDS = vocabulary.listed(
    "code; code; code; code; date; date; date; period; person; company; company; money; choice; choice; count; phone; "
    "mail; place; phrase"
)
_ENDINGS = {"code": ("no.", "code", "ref", "#", "ID"), "date": ("date",), "choice": ("type",), "money": ("fee",)}


class Values:
    """The source of a document's words and figures."""

    def __init__(self, random: Random, language: str) -> None:
        self.random, self.language = random, language
        self.year = random.randint(2012, 2034)
        self.currency = random.choice("$$$£€") if language == "en" else "€"
        self._date = random.choice(_DATES[language])
        forms = ("{s}{n}", "{s}{n}", "{s} {n}") if language == "en" else ("{n} {s}", "{n} {s}", "{n} EUR", "{s} {n}")
        self._money = random.choice(forms)
        self._marks = str.maketrans(",.", {"en": ",.", "fr": " ,"}.get(language, ".,"))

    def word(self, meaning: str) -> str:
        return self.random.choice(vocabulary.WORDS[meaning][self.language])

    def label(self, kind: str) -> str:
        """Some are invented, so that no list of labels can be learned by heart."""
        if self.language == "en" and kind in _ENDINGS and self.random.random() < 0.25:
            return f"{self.random.choice(words.NOUNS).capitalize()} {self.random.choice(_ENDINGS[kind])}"
        return self.random.choice(vocabulary.LABELS[kind][self.language])

    def pair(self, kind: str) -> Pair:
        return self.label(kind), self.value(kind)

    def pairs(self, count: int, *, empty: float = 0, long: float = 0) -> list[Pair]:
        """Pairs whose labels differ. The shares given have no value, or one of several lines."""
        found: dict[str, str] = {}
        while len(found) < count:
            kinds = ("address", "remark", "iban") if self.random.random() < long else _USUAL_KINDS
            label, value = self.pair(self.random.choice(kinds))
            found[label] = "" if self.random.random() < empty else value
        return list(found.items())

    def value(self, kind: str) -> str:
        """A value of one of the kinds in `vocabulary.LABELS`."""
        random = self.random
        makers = {
            "period": lambda: f"{self.date()} - {self.date()}",
            "money": lambda: self.money(random.uniform(5, 10 ** random.randint(2, 5))),
            "choice": lambda: self.word("choices"),
            "count": lambda: str(random.randint(1, 10 ** random.randint(1, 3))),
            "phone": lambda: self.filled(random.choice(("(###) ###-####", "+## ### ######", "0# ## ## ## ##"))),
            "mail": lambda: f"{random.choice(words.NOUNS)}@example.{random.choice(('com', 'org', 'net'))}",
            "place": lambda: random.choice(vocabulary.TOWNS),
            "phrase": lambda: words.caption(random) if self.language == "en" else self.word("goods"),
            "remark": self.sentence,
            "iban": lambda: self.filled(random.choice(("DE## #### #### #### #### ##", "GB## ???? #### #### #### ##"))),
            "bic": lambda: self.filled("??????#?XXX"),
            "bank": lambda: f"{self.surname()} Bank",
        }
        return (makers.get(kind) or getattr(self, kind))()

    def filled(self, pattern: str) -> str:
        """With a digit for each `#` and a capital for each `?`."""
        pools = {"#": "1234567890", "?": ascii_uppercase}
        return "".join(self.random.choice(pools.get(character, character)) for character in pattern)

    def code_pattern(self) -> str:
        patterns = "######; 1######; ####; ??-#####; ???####; ####-###; #######-#; ?#?###; ??/##/####; ?? ### ###"
        return self.random.choice(vocabulary.listed(patterns))

    def code(self) -> str:
        return self.filled(self.code_pattern())

    def date(self, month: int | None = None, day: int | None = None) -> str:
        month, day = month or self.random.randint(1, 12), day or self.random.randint(1, 28)
        name = vocabulary.WORDS["months"][self.language][month - 1]
        return self._date.format(d=day, m=month, y=self.year, yy=self.year % 100, month=name, mon=name[:3])

    def number(self, value: float, decimals: int = 2) -> str:
        return f"{value:,.{decimals}f}".translate(self._marks)

    def money(self, value: float) -> str:
        return self._money.format(s=self.currency, n=self.number(value))

    def surname(self) -> str:
        return self.random.choice(vocabulary.SURNAMES)

    def person(self) -> str:
        return f"{self.random.choice(vocabulary.FIRST_NAMES)} {self.surname()}"

    def company(self) -> str:
        trade = f" {self.word('trades')}" * (self.random.random() < 0.7)
        return f"{self.surname()}{trade} {self.word('firms')}"

    def address(self) -> str:
        random = self.random
        street = self.word("streets").format(n=random.randint(1, 990), m=random.randint(1, 60), name=self.surname())
        town = random.choice(vocabulary.TOWNS)
        pattern = random.choice(("{}, ?? #####", "{} ??# #??")) if self.language == "en" else "##### {}"
        return f"{street}\n{self.filled(pattern).format(town)}"

    def party(self) -> str:
        """A firm with its address, on three or four lines."""
        person = f"{self.person()}\n" * (self.random.random() < 0.4)
        return f"{self.company()}\n{person}{self.address()}"

    def goods(self, qualities: int = 0) -> str:
        return ", ".join([self.word("goods"), *(self.word("qualities") for _ in range(qualities))])

    def sentence(self) -> str:
        if self.language != "en":
            return self.word("terms")
        if self.random.random() < 0.7:
            return words.sentence(self.random)
        first, second = (f"{self.currency}{self.random.uniform(1, 900):.1f} million" for _ in range(2))
        account = self.random.choice(vocabulary.ACCOUNTS)
        return f"{account} came to {first} and {second} in {self.year} and {self.year - 1}, respectively."
