"""Headings, paragraphs, lists and code: each as HTML to print and as the Markdown that it should be read as."""

from dataclasses import dataclass, replace
from html import escape
from random import Random

from benchmarks.generated import words

# Space around tables, listings and bands of columns, whose own margins LibreOffice ignores or repeats.
GAP = '<p class="gap">&nbsp;</p>'


@dataclass(frozen=True)
class Part:
    html: str
    markdown: str
    # It runs across all the columns.
    wide: bool = False


def heading(text: str, level: int) -> Part:
    return Part(f"<h{level}>{text}</h{level}>", f"{'#' * level} {text}", wide=level == 1)


def paragraph(random: Random, *, styled: bool = True) -> Part:
    sentences = [
        _styled_sentence(random) if styled and random.random() < 0.2 else (words.sentence(random),) * 2
        for _ in range(random.randint(2, 7))
    ]
    html, markdown = map(" ".join, zip(*sentences, strict=True))
    return Part(f'<p class="body">{html}</p>', markdown)


def _styled_sentence(random: Random) -> tuple[str, str]:
    text, url = words.phrase(random), f"https://example.org/{random.choice(words.NOUNS)}"
    styles = [
        (f"<b>{text}</b>", f"**{text}**"),
        (f"<i>{text}</i>", f"*{text}*"),
        (f'<a href="{url}">{text}</a>', f"[{text}]({url})"),
    ]
    html, markdown = random.choice(styles)
    rest = words.clause(random)
    return f"For the {html} alone, {rest}.", f"For the {markdown} alone, {rest}."


def nested_list(random: Random, *, wide: bool) -> Part:
    """LibreOffice gives a list one kind of marker at each depth."""
    return replace(_list(random, [random.random() < 0.4 for _ in range(3)]), wide=wide)


def _list(random: Random, numbered_by_depth: list[bool]) -> Part:
    numbered, *deeper = numbered_by_depth
    items, lines = [], []
    for number in range(1, random.randint(2, 2 + len(deeper)) + 1):
        text = words.sentence(random) if random.random() < 0.4 else words.caption(random)
        marker = f"{number}. " if numbered else "- "
        inner = _list(random, deeper) if deeper and random.random() < 0.3 else Part("", "")
        items.append(f"<li>{text}{inner.html}</li>")
        lines += [marker + text, *(" " * len(marker) + line for line in inner.markdown.splitlines())]
    tag = "ol" if numbered else "ul"
    return Part(f"<{tag}>{''.join(items)}</{tag}>", "\n".join(lines))


def code(random: Random, *, wide: bool) -> Part:
    """Its lines are short enough for one of two columns."""
    first, second, third = random.sample(words.NOUNS, 3)
    number = random.randint(2, 900)
    listings = (
        f"# count each {second}\ndef {first}(rows):\n    total = 0\n    for row in rows:\n"
        f"        if row.size < {number}:\n            total += 1\n\n    return total",
        f"{first}:\n  limit: {number}\n  {second}:\n    - {third}\n    - {first}\n  enabled: true",
        f"$ mkdir {first}\n$ cp *.csv {second}/\n$ head -n {number} {third}.txt",
    )
    listing = random.choice(listings)
    return Part(f"{GAP}<pre>{escape(listing)}</pre>{GAP}", f"```\n{listing}\n```", wide)
