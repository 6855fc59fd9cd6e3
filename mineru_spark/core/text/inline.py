"""Styled text as inline CommonMark, or as HTML for a table's cell. A page's text stays text."""

import html
import re
import string
import unicodedata
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import groupby
from urllib.parse import quote

NUMBER_MARKER = re.compile(r"[0-9]{1,3}[.)][ \t]+(?=\S)")

_MAY_BE_MARKUP = re.compile(r"[\\`*_~<&\]]")
# Text may meet a mark at either end, so only a space that is really there makes a character harmless.
_INLINE_MARKUP = re.compile(
    r"""
    (?=[\\`*_~<&(]) (?:                                               # most characters need no more than this look
      \\(?=[!-/:-@\[-`{-~\n]|\Z)                                      # an escape or a hard break
    | `
    | (?<![ \n])\* | \*(?![ \n])                                      # but not a * b
    | (?P<harmless> (?<=[^\W_])_+(?=[^\W_]) | (?<=[ \n])_+(?=[ \n]))  # snake_case, or a form's blank
    | _
    | \A~ | ~\Z | (?<=~)~ | ~(?=~|[^~]*[^~\s]~)                       # GitHub strikes between single tildes too
    | <(?=[A-Za-z/!?]|[^\s<>]*(?:@|\Z))                               # a tag or an autolink
    | &(?=\#?\w+;)
    | (?<=\])\(
    )
    """,
    re.VERBOSE,
)
# What opens a heading, a quote, a list, a rule, a table's delimiter row, display mathematics or a link's definition.
_OPENS_A_BLOCK = r"""
      (?= \#{1,6}(?:\s|$) | > | [-+*](?:\s|$) | [-=_:| \t]+$ | \$\$$ | \[(?:[^\]\\]|\\.)*\]: )
    | [0-9]{1,9}(?=[.)](?:\s|$))
"""
_FIRST_LINE = re.compile(_OPENS_A_BLOCK, re.VERBOSE | re.MULTILINE | re.DOTALL)
_LATER_LINE = re.compile(rf"\n(?:{_OPENS_A_BLOCK})", _FIRST_LINE.flags)
_KEPT_LINK = re.compile(r"(?:https?://|mailto:)\S", re.IGNORECASE | re.ASCII)
_ENTITY = re.compile(r"&(?=#?\w+;)")


@dataclass(slots=True)
class Span:
    """A run of text in one style."""

    text: str
    bold: bool = False
    italic: bool = False
    struck: bool = False
    code: bool = False
    link: str | None = None

    @property
    def is_marked(self) -> bool:
        """Whether it has any style. A link does not count."""
        return self.bold or self.italic or self.struck or self.code


def inline_markdown(spans: Sequence[Span]) -> str:
    """Writes spans as one paragraph of Markdown. A number in front, as in "1. ", is left as a list's marker."""
    if not any(span.is_marked or span.link for span in spans):
        return escape_text("".join([span.text for span in spans]))
    markdown = " "
    for link, group in groupby(_runs([Span(" "), *spans, Span(" ")]), lambda run: run.link):
        text = _marked(list(group), in_link=bool(link))
        if link:
            # "![" would open an image.
            markdown = f"{markdown[:-1]}\\!" if markdown.endswith("!") else markdown
            text = "[{}]({})".format(text, _ENTITY.sub(r"\\&", link))
        markdown += text
    return escape_line_starts(markdown.strip())


def inline_html(spans: Sequence[Span]) -> str:
    """Writes spans as the HTML of a table's cell.

    Code is not marked, since a whole table in a typewriter's font is seldom code.
    """
    if not any(span.is_marked or span.link for span in spans):
        return html.escape(tidy_lines("".join([span.text for span in spans])).strip(), quote=False).replace(
            "\n", "<br>"
        )
    parts = []
    for link, group in groupby(_runs(replace(span, code=False) for span in spans), lambda run: run.link):
        text = "".join(_tagged(html.escape(run.text, quote=False), run) for run in group)
        parts.append(f'<a href="{html.escape(link)}">{text}</a>' if link else text)
    return "".join(parts).strip().replace("\n", "<br>")


def escape_text(text: str) -> str:
    """Plain text as one paragraph, as `inline_markdown` writes it."""
    return escape_line_starts(escape_inline(f" {tidy_lines(text).strip()} ")[1:-1])


def escape_inline(text: str) -> str:
    """Escapes Markdown's inline marks in part of a paragraph, whatever stands before and after it."""
    if not _MAY_BE_MARKUP.search(text):
        return text
    return _INLINE_MARKUP.sub(lambda match: match["harmless"] or f"\\{match[0]}", text)


def escape_line_starts(markdown: str, *, keep_number: bool = True) -> str:
    """Keep inline Markdown from opening a block. Doing it twice changes nothing."""
    marker = NUMBER_MARKER.match(markdown) if keep_number else None
    # Five spaces after the marker would open a block of code.
    number, markdown = (f"{marker[0].rstrip()} ", markdown[marker.end() :]) if marker else ("", markdown)
    if opening := _FIRST_LINE.match(markdown):
        markdown = f"{opening[0]}\\{markdown[opening.end() :]}"
    return number + (_LATER_LINE.sub(r"\g<0>\\", markdown) if "\n" in markdown else markdown)


def tidy_lines(text: str) -> str:
    """Removes blank lines, which would end a paragraph, and spaces at a line's end, which would break it."""
    if "\n" not in text and "\r" not in text:
        return text
    first, *middle, last = re.split(r"[\r\n]", text)
    return "\n".join([first.rstrip(), *filter(None, map(str.strip, middle)), last.lstrip()])


def without_markup(latex: str) -> str:
    """Adds spaces to LaTeX where a renderer without mathematics would see a tag or a link. LaTeX ignores them."""
    return re.sub(r"<(?=[A-Za-z/!?])|\](?=\()", r"\g<0> ", latex)


def display_math(latex: str) -> str:
    """Writes a formula between lines of $$, so that nothing in it ends the block early. Empty if it is blank."""
    lines = "\n".join(filter(str.strip, re.sub(r"\$(?=\$)", "$ ", without_markup(latex)).splitlines()))
    return f"$$\n{lines}\n$$" if lines else ""


def safe_link(url: str | None) -> str | None:
    """The URL with nothing left in it that could end a link or an attribute; None if it is not of the web or mail."""
    if not url or not _KEPT_LINK.match(url := url.strip()):
        return None
    return quote(url, safe="%/:?#@!&*+,;=~", errors="replace")


def _runs(spans: Iterable[Span]) -> list[Span]:
    """Merges neighbouring spans of one style. Spaces between two styles become a span without a style."""
    runs: list[Span] = []
    spaces = ""
    for span in spans:
        words = span.text.strip()
        if not words:
            spaces += span.text
            continue
        before, _, after = span.text.partition(words)
        run = Span(words, span.bold, span.italic, span.struck, span.code, safe_link(span.link))
        if spaces := spaces + before:
            last = runs[-1] if runs else Span("")
            shared = run if _style(last) == _style(run) else Span("", link=run.link if last.link == run.link else None)
            _extend(runs, replace(shared, text=spaces))
        _extend(runs, run)
        spaces = after
    if spaces:
        _extend(runs, Span(spaces))
    for run in runs:
        run.text = tidy_lines(run.text)
    return runs


def _extend(runs: list[Span], run: Span) -> None:
    if runs and _style(runs[-1]) == _style(run):
        runs[-1].text += run.text
    else:
        runs.append(run)


def _style(span: Span) -> tuple[object, ...]:
    return span.bold, span.italic, span.struck, span.code, span.link


def _marked(runs: list[Span], *, in_link: bool) -> str:
    """Writes runs with Markdown's marks where CommonMark is sure to read them, and with HTML tags elsewhere."""
    parts = []
    # Past either end stands a link's bracket, and a marked neighbour that touches this run is written with tags.
    edge = Span("[")
    for before, run, after in zip([edge, *runs], runs, [*runs[1:], edge], strict=False):
        text = escape_inline(run.text)
        if in_link:
            text = re.sub(r"[\[\]]", r"\\\g<0>", text)
        if run.is_marked:
            inner = _code(run.text) if run.code else text
            stars = "*" * (2 * run.bold + run.italic)
            inner, mark = (f"{stars}{inner}{stars}", "~~") if run.struck else (inner, stars)
            holds = not mark or (
                _flanks(inner[0], before.text[-1]) and (after.is_marked or _flanks(inner[-1], after.text[0]))
            )
            # Nothing is escaped inside backticks, and "]:" there could end the label of a link's definition.
            holds = holds and not before.is_marked and not (run.code and "]:" in run.text)
            text = f"{mark}{inner}{mark}" if holds else _tagged(text, run)
        parts.append(text)
    return "".join(parts)


def _flanks(inside: str, outside: str) -> bool:
    """Whether CommonMark reads a mark between these characters.

    It does not with punctuation inside and a letter outside.
    """
    if outside in " \n" or outside in string.punctuation or unicodedata.category(outside)[0] == "P":
        return True
    return unicodedata.category(inside)[0] not in "PS"


def _code(text: str) -> str:
    """Writes a code span, with more backticks around the text than are in it."""
    ticks = "`" * (1 + max(map(len, re.findall("`+", text)), default=0))
    padding = " " if "`" in text else ""
    return "".join([ticks, padding, text.replace("\n", " "), padding, ticks])


def _tagged(text: str, run: Span) -> str:
    """Puts the HTML tags of a run's styles around the text."""
    for tag, wanted in (("code", run.code), ("i", run.italic), ("b", run.bold), ("del", run.struck)):
        text = f"<{tag}>{text}</{tag}>" if wanted else text
    return text
