"""Makes pages of words whose headings are known, in many more styles than the corpus has.

Nothing is printed: the words get their boxes here, so a thousand pages take seconds. They are reports, chapters,
contracts, slides, statements and letters, each with the short lines that look like headings and are none.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from random import Random

from benchmarks.generated import words as made_up
from mineru_spark.layout.lines import body_size
from mineru_spark.words.parts import ASCENT, DESCENT, Graphics, PageContent, Rule, Word

_NAMED_HEADINGS = ("Introduction", "Summary", "References", "Abstract", "Conclusion", "Methods", "Scope", "Background")
_LABELS = ("Bill to", "Date", "Account", "Subject", "Attention", "Terms", "Total due", "Reference", "Remit address")


@dataclass(frozen=True)
class _Style:
    """How a paragraph is set. The spaces above and below it are in its own size."""

    size: float
    font: str = "body"
    bold: bool = False
    italic: bool = False
    case: Callable[[str], str] = str
    centred: bool = False
    underlined: bool = False
    above: float = 0.0
    below: float = 0.7


class _Page:
    """Sets paragraphs one below the other, and keeps the words of those that are headings."""

    def __init__(self, random: Random, size: tuple[float, float], em: float) -> None:
        self.random, self.size = random, size
        self.words: list[Word] = []
        self.heading_words: set[Word] = set()
        self.graphics = Graphics()
        self.left = random.uniform(30, 90)
        self.right, self.y = size[0] - self.left, random.uniform(45, 100)
        self.leading = random.choice((1.15, 1.2, 1.25, 1.4, 1.5))
        self.body = _Style(em, below=random.choice((0.4, 0.7, 1.0, 1.2)))

    @property
    def is_full(self) -> bool:
        return self.y > self.size[1] - 90

    def put(self, text: str, style: _Style, *, is_heading: bool = False, indent: float = 0) -> None:
        """Sets a paragraph, in which "\\n" begins a line and a tab leaves a wide gap."""
        self.y += style.above * style.size
        letter = style.size * (0.62 if style.case is str.upper else 0.48)
        for line in _wrapped(style.case(text), int((self.right - self.left - indent) / letter)):
            if self.y > self.size[1] - 60:
                return
            width = letter * len(line.replace("\t", "    "))
            x = start = (self.left + self.right - width) / 2 if style.centred else self.left + indent
            self.y += style.size
            for phrase in line.split("\t"):
                for part in phrase.split():
                    x = self._add_word(part, x, letter, style, is_heading) + 0.7 * letter
                x += 3 * letter
            if style.underlined:
                self.graphics.horizontal_rules.append(Rule(self.y + 0.15 * style.size, start, self.words[-1].x1, True))
            self.y += (self.leading - 1) * style.size
        self.y += style.below * style.size

    def _add_word(self, text: str, x: float, letter: float, style: _Style, is_heading: bool) -> float:
        box = x, self.y - ASCENT * style.size, x + letter * len(text), self.y + DESCENT * style.size
        word = Word(text, *box, self.y, style.size, len(self.words), bold=style.bold, italic=style.italic)
        word.font = f"{style.font}-{style.bold}-{style.italic}"
        self.words.append(word)
        if is_heading:
            self.heading_words.add(word)
        return word.x1

    def maybe(self, chance: float) -> bool:
        return self.random.random() < chance


def _wrapped(text: str, width: int) -> list[str]:
    lines = []
    for given in text.split("\n"):
        lines.append("")
        for part in given.split(" "):
            if lines[-1] and len(lines[-1]) + len(part) >= width:
                lines.append("")
            lines[-1] = f"{lines[-1]} {part}".strip(" ")
    return lines


def page_of(seed: int) -> tuple[PageContent, set[Word]]:
    """A seed's page, and those of its words that are in headings."""
    random = Random(seed)
    kind = random.choice((*[_report] * 5, _contract, _slide, _slide, _letter, _statement, _cover, _contents))
    if kind is _slide:
        page = _Page(random, (720, 405), random.choice((8, 10, 12, 16)))
    else:
        page = _Page(random, random.choice(((595, 842), (612, 792), (440, 660))), random.choice((9, 10, 11, 12)))
    _running_lines(page)
    kind(page)
    if page.maybe(0.1):  # as OCR reads it
        for word in page.words:
            word.font, word.italic = "", False
    return PageContent(page.size, page.words, page.graphics, body_size(page.words)), page.heading_words


def _heading_style(page: _Page, *scales: float) -> _Style:
    """A style that differs from the body's in at least one way."""
    random, scale = page.random, page.random.choice(scales)
    style = _Style(
        round(page.body.size * scale, 1),
        font=random.choice(("body", "display")),
        bold=page.maybe(0.6),
        italic=page.maybe(0.12),
        case=random.choice((str, str, str.title, str.title, str.upper)),
        centred=page.maybe(0.2),
        above=max(0, random.uniform(-0.3, 1.3)),
        below=max(0, random.uniform(-0.3, 1.3)),
    )
    stands_out = scale > 1.08 or style.bold or (scale == 1 and (style.italic or style.font != "body"))
    return style if stands_out else replace(style, case=str.upper, above=1)


def _title(page: _Page) -> str:
    random, caption = page.random, made_up.caption(page.random)
    return random.choice(
        (
            *[caption] * 4,
            random.choice(_NAMED_HEADINGS),
            random.choice(made_up.NOUNS).capitalize(),
            f"{caption} and the {made_up.phrase(random)}",
            f"{caption}: {made_up.caption(random)}",
            f"{random.choice(('How to run', 'If you are', 'Setting up', 'Use of'))} a {random.choice(made_up.NOUNS)}",
            f"Why does the {made_up.phrase(random)} matter?",
            f"{caption}{random.choice((' in 2019', ' (2001-2010)', ', costs and risks'))}",
        )
    )


def _number(page: _Page, kind: int) -> str:
    a, b, c = (page.random.randint(1, 9) for _ in range(3))
    roman = ("I", "II", "IV", "VI")[a % 4]
    numbers = (f"{a}", f"{a}.", f"{a}.{b}", f"{a}.{b}.", f"{a}.{b}.{c}", f"{roman}.", f"Chapter {a}", f"Step {a}:")
    numbers += (f"0{a} -", f"{a}.", f"{a}.{b}")
    return numbers[kind] + page.random.choice("  \t") if kind < len(numbers) else ""


def _prose(page: _Page, most: int = 6) -> str:
    return " ".join(made_up.sentence(page.random) for _ in range(page.random.randint(1, most)))


def _running_lines(page: _Page) -> None:
    """A running header and footer, each with or without the page's number."""
    random, top = page.random, page.y
    style = _Style(page.body.size * random.choice((0.75, 0.8, 0.9, 1, 1, 1.15)), random.choice(("body", "display")))
    style = replace(style, bold=page.maybe(0.25), italic=page.maybe(0.2), case=random.choice((str.title, str.upper)))
    number, size = str(random.randint(1, 300)), page.size
    page.size = size[0], size[1] + 100
    for y in (random.uniform(15, top - 32), size[1] - 45):
        if page.maybe(0.5):
            page.y, caption = y, made_up.caption(random)
            is_plain = (style.size < page.body.size or style.italic) and not style.bold
            text = random.choice((f"{number} | {caption}", f"{caption}{chr(9) * 6}{number}", f"Page {number} of 310"))
            text = f"{number[:2]} {caption}" if is_plain and page.maybe(0.3) else text
            page.put(caption if is_plain and page.maybe(0.5) else text, replace(style, centred=page.maybe(0.3)))
    page.size, page.y = size, top


def _list(page: _Page) -> None:
    random, style = page.random, replace(page.body, below=page.random.choice((0, 0.2, 0.5)))
    wordiness, nesting = random.choice((0, 0.5, 1)), random.choice((0, 0, 0.7))
    outer, inner = (random.choice(("{}.", "•")) for _ in range(2))

    def item(marker: str, indent: float, sentence_chance: float) -> None:
        text = made_up.sentence(random) if page.maybe(sentence_chance) else made_up.caption(random)
        page.put(f"{marker} {text}", style, indent=indent)

    page.y += random.choice((0, 0, 2)) * style.size
    for at in range(1, random.randint(3, 6)):
        item(outer.format(at), 12, wordiness / (1 + 2 * nesting))
        for below in range(1, 3) if page.maybe(nesting) else ():
            item(inner.format(below), 36, wordiness)
    page.y += 0.6 * style.size


def _picture(page: _Page) -> None:
    height = page.random.uniform(60, 160)
    page.graphics.pictures.append((page.left, page.y + 3, page.right, min(page.y + height, page.size[1] - 62)))
    page.y += height + 8


def _table(page: _Page) -> None:
    random = page.random
    page.put("Name\tCount\tShare", replace(page.body, bold=page.maybe(0.7), below=0.3))
    for _ in range(random.randint(3, 8)):
        cells = random.choice(("Pear", "Plum", "Lime")), random.randint(10000, 99999), random.randint(10000, 99999)
        page.put("\t".join(map(str, cells)), replace(page.body, below=0.3))
    page.y += page.body.size


def _lookalike(page: _Page) -> None:
    """A short paragraph that is no heading: a lead-in, a warning, a quotation, a credit or a picture's caption."""
    random, body = page.random, page.body
    small = replace(body, size=0.85 * body.size, italic=page.maybe(0.4), bold=page.maybe(0.2), centred=page.maybe(0.4))
    match random.randrange(10):
        case 0:
            page.put(f"{made_up.sentence(random)[:-1]}:", replace(body, bold=page.maybe(0.1)))
            _list(page)
        case 1:
            page.put(made_up.sentence(random), replace(body, bold=True, italic=page.maybe(0.3)))
        case 2:
            page.put(f"“{made_up.sentence(random)}”", replace(body, size=1.4 * body.size, italic=page.maybe(0.5)))
            page.put(f"{made_up.name(random)} {made_up.name(random)}, {made_up.phrase(random)}", small)
        case 3 | 4:
            _picture(page)
            page.put(made_up.caption(random) + random.choice(("", ".", " (2020)")), small)
        case 5:
            page.put(f"{random.choice(_LABELS)}: {made_up.date(random)}", replace(body, bold=page.maybe(0.5)))
        case 6:
            page.put(f"T{made_up.clause(random)[1:]}.", body)
        case 7:
            page.put(random.choice(("It follows that", "In the same way we get", "Then")), replace(body, below=1))
            page.put(f"n = {random.randint(2, 99)} m", replace(body, centred=True, below=1))
        case _:
            _list(page)


def _report(page: _Page) -> None:
    random = page.random
    ranks = [(_heading_style(page, 1.15, 1.25, 1.4, 1.6, 2), random.randrange(22))]
    ranks += [(_heading_style(page, 0.9, 1, 1, 1, 1.1, 1.2), random.randrange(22))] * 2
    if page.maybe(0.25):  # a leaflet's panel, or one column
        page.right = page.left + 22 * page.body.size
    if page.maybe(0.3):
        page.put(
            _title(page), replace(_heading_style(page, 1.1, 1.4, 1.8, 2.5), below=random.uniform(1, 4)), is_heading=True
        )
        if page.maybe(0.3):
            _byline(page)
    if page.maybe(0.15):  # nothing but its place and its wording tells
        ranks = [(replace(page.body, above=0.5, case=random.choice((str, str.title))), 21)]
        if not page.heading_words:
            page.put(made_up.caption(random), replace(ranks[0][0], below=random.uniform(1, 2)), is_heading=True)
    ending, listed = random.choice(("", "", "", "", "", "", ":", ".")), random.choice((0.1, 0.1, 0.9))
    ending = "" if ranks[-1][0].size <= page.body.size and not ranks[-1][0].bold else ending
    density, end = random.choice((0.1, 0.3, 0.6)), random.choice((0.5, 1, 1)) * page.size[1]
    while not page.is_full and page.y < end:
        if page.maybe(density):
            for style, numbering in ranks[:2] if page.maybe(0.2) else [random.choice(ranks)]:
                page.put(_number(page, numbering) + _title(page) + ending, style, is_heading=True)
            if page.maybe(0.1):  # such as a formula or a command
                page.put(f"n = {random.randint(2, 99)} m", replace(page.body, centred=page.maybe(0.5)))
            if page.maybe(listed):
                random.choice((_list, _list, _picture, _table))(page)
                continue
        page.put(_prose(page) if page.maybe(0.85) else f"See the {made_up.phrase(random)}.", page.body)
        if page.maybe(0.3):
            _lookalike(page)


def _byline(page: _Page) -> None:
    """Authors, where they work, and a date."""
    random = page.random
    style = _Style(page.body.size * random.choice((1, 1.1, 1.2, 1.4)), bold=page.maybe(0.3), centred=page.maybe(0.6))
    page.put(", ".join(f"{made_up.name(random)} {made_up.name(random)}" for _ in range(random.randint(2, 4))), style)
    page.put(
        f"{made_up.name(random)} Institute, Port {made_up.name(random)}", replace(page.body, centred=style.centred)
    )
    page.put(random.choice(("June 2023", "March 4, 2021", made_up.date(random))), replace(style, above=1))


def _contract(page: _Page) -> None:
    random, body = page.random, page.body
    style = replace(body, bold=page.maybe(0.5), underlined=page.maybe(0.4), case=random.choice((str.title, str.upper)))
    if page.maybe(0.5):
        title = replace(style, case=str.upper, centred=True, underlined=False)
        terms = ", ".join(random.sample(made_up.NOUNS, random.randint(1, 3)))
        page.put(f"{terms} and {made_up.phrase(random)} agreement", title, is_heading=True)
        page.put(_prose(page), body)
    stop, number = random.choice(("", ".")), random.randint(1, 9)
    while not page.is_full:
        number += 1
        if page.maybe(0.5):
            page.put(f"{number}. {made_up.caption(random)}{stop}", style, is_heading=True)
            page.put(random.choice(("", "(a) ", f"{number}.1 ")) + _prose(page), body)
        else:
            page.put(f"{number}. {_prose(page, 3)}", body)
        for letter in "bc" if page.maybe(0.3) else "":
            page.put(f"({letter}) {made_up.clause(random)}{random.choice(('; or', ';', '.'))}", body, indent=20)
    if page.maybe(0.3):
        page.words[:] = [word for word in page.words if word.base < 0.6 * page.size[1]]
        page.y = 0.62 * page.size[1]
        for _ in range(2):
            page.put(f"{made_up.name(random)} Holdings, Inc.", replace(style, underlined=False, above=1))
            page.put(f"By: {made_up.name(random)}\nTitle: Director\nDate: {made_up.date(random)}", body)


def _slide(page: _Page) -> None:
    random = page.random
    page.y, title = random.uniform(20, 50), _heading_style(page, 1.3, 1.4, 1.6, 2, 2.5, 3)
    if page.maybe(0.5) and title.size > 1.8 * page.body.size:  # the name of the talk's part
        page.put(made_up.caption(random), replace(title, size=0.62 * title.size, bold=False, above=0, below=0.5))
    page.put(_title(page), replace(title, above=0, below=1), is_heading=True)
    if page.maybe(0.3):  # so few words that the title's size passes for the body's
        for noun in random.sample(made_up.NOUNS, random.randint(2, 4)):
            page.put(f"• {noun.capitalize()}", page.body)
        return
    sub = _heading_style(page, 1, 1.2)
    for _ in range(random.randint(1, 3)):
        if page.maybe(0.3) and not page.is_full:
            page.put(made_up.caption(random), sub, is_heading=True)
        _list(page) if page.maybe(0.8) else page.put(_prose(page, 2), page.body)


def _letter(page: _Page) -> None:
    random, body = page.random, page.body
    loud = replace(body, size=body.size * random.choice((1, 1, 1.1, 1.25)), bold=page.maybe(0.6))
    loud = replace(loud, case=random.choice((str, str, str.upper)))
    if page.maybe(0.4):
        particulars = random.choice(("", "", f" no. {random.randint(1000, 99999)} of {made_up.date(random)}"))
        title = random.choice(("Invoice", "Order", "Statement")) + particulars
        page.put(title, _heading_style(page, 1.5, 1.7, 2), is_heading=True)
    for _ in range(random.randint(1, 3)):
        street = f"{random.randint(1, 999)} {made_up.name(random)} Road"
        lines = [f"{made_up.name(random)} Ltd", street, f"Port {made_up.name(random)}, {random.randint(10000, 99999)}"]
        page.put(f"{random.choice(_LABELS)}:", replace(body, bold=True, below=0.2))
        page.put("\n".join(lines), random.choice((loud, body)))
        if page.maybe(0.3):
            page.put(_prose(page, 3), replace(body, above=random.uniform(0, 2)))
    page.put(random.choice(("December 20, 2013", "4 May 2021", made_up.date(random))), loud)
    page.put(random.choice((f"Dear {made_up.name(random)}", "Ladies and Gentlemen")) + random.choice(",:"), body)
    for _ in range(random.randint(0, 3)):
        page.put(_prose(page, 4), body)
    page.put(f"Total due\t{made_up.figure(random, 'money')}", loud)
    page.put("Yours sincerely,", body)
    page.put(f"{made_up.name(random)} {made_up.name(random)}", replace(loud, above=2, below=0))
    page.put(made_up.phrase(random).title(), body)


def _statement(page: _Page) -> None:
    """Tables with a heading each, and hardly any prose."""
    for _ in range(page.random.randint(1, 3)):
        style = replace(_heading_style(page, 1.1, 1.2, 1.4), bold=True)
        page.put(page.random.choice((str, str.title))(made_up.caption(page.random)), style, is_heading=True)
        if page.maybe(0.5):
            page.put("(In thousands, unaudited)", replace(page.body, italic=page.maybe(0.5), centred=style.centred))
        _table(page)


def _cover(page: _Page) -> None:
    page.y += page.random.uniform(0, 200)
    page.put(_title(page), replace(_heading_style(page, 1.8, 2.5, 3.5), below=2), is_heading=True)
    _byline(page)
    page.y += 80
    page.put(_prose(page, 2), page.body)


def _contents(page: _Page) -> None:
    random = page.random
    title = random.choice(("Contents", "Table of Contents", "List of figures", "Inhalt"))
    if page.maybe(0.8):
        page.put(title, replace(_heading_style(page, 1, 1.2, 1.5, 2.2), below=random.uniform(1, 5)), is_heading=True)
    part, part_share = _heading_style(page, 1, 1.2), random.choice((0, 0.25))
    style = replace(page.body, bold=page.maybe(0.3), below=random.choice((0, 0.5)))
    for number in sorted(random.sample(range(1, 200), random.randint(5, 20))):
        if page.maybe(part_share):
            page.put(random.choice(("", f"Part {number % 9 + 1}. ")) + made_up.caption(random), part)
        page.put(f"{made_up.caption(random)} ............ {number}", style)
