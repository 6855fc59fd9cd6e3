"""Takes out of Markdown what the measures ignore: bold and italic marks, links' targets and backslash escapes."""

import html
import re
from collections.abc import Callable

FENCED_CODE = re.compile(r"(?ms)^[ \t]*(?P<fence>`{3,}|~{3,})[^`\n]*\n.*?^[ \t]*(?P=fence)[`~]*[ \t]*$")
_CODE_OR_FORMULA = re.compile(rf"{FENCED_CODE.pattern}|^\$\$\n.*?\n\$\$$")
# A pair of marks hugs its words and stays within a paragraph or a cell; an underscore inside a word is no mark.
_WORDS = r"(?![\s*])((?:\\.|(?!\n\n|</t[dh]>)[^\\])+?)(?<!\s)"
_EMPHASES = [re.compile(rf"(?<!\\)(\*{{1,3}}){_WORDS}\1"), re.compile(rf"(?<![\\\w])(_{{1,3}})(?!_){_WORDS}\1(?!\w)")]
_EMPHASIS_TAG = re.compile(r"(?<!\\)</?(?:b|i|strong|em)>")
_LINK = re.compile(
    r"(?<![\\!])\[((?:\\.|[^\\\[\]])*)\]\((?:<[^>\n]*>|(?:\\.|\([^()\s]*\)|[^\\()\s])*)(?: \"[^\"]*\")?\)"
)
_AUTOLINK = re.compile(r"(?<!\\)<((?:https?|mailto):[^<>\s]*)>")
_LINK_TAG = re.compile(r"(?<!\\)(?:<a\s[^>]*>|</a>)")
_HEADER_CELL = re.compile(r"(</?)th\b")
_ESCAPE = re.compile(r"\\([!-/:-@\[-`{-~])")
_PIPE_TABLE = re.compile(r"(?m)^[ \t]*\|.*\|[ \t]*\n[ \t]*\|[ \t:|-]*-[ \t:|-]*\|[ \t]*(?:\n[ \t]*\|.*\|[ \t]*)*$")


def plain(markdown: str) -> str:
    """What every measure but that of `reported` looks at. Pipe tables become HTML, and header cells plain ones."""
    return _outside_code(markdown, _plain_prose)


def without_emphasis(markdown: str) -> str:
    return _outside_code(markdown, _without_emphasis)


def _outside_code(markdown: str, change: Callable[[str], str]) -> str:
    parts, start = [], 0
    for code in _CODE_OR_FORMULA.finditer(markdown):
        parts += [change(markdown[start : code.start()]), code[0]]
        start = code.end()
    return "".join([*parts, change(markdown[start:])])


def _plain_prose(text: str) -> str:
    text = _LINK_TAG.sub("", _AUTOLINK.sub(r"\1", _LINK.sub(r"\1", text)))
    text = _PIPE_TABLE.sub(_as_html_table, _without_emphasis(text))
    return _ESCAPE.sub(r"\1", _HEADER_CELL.sub(r"\1td", text))


def _without_emphasis(text: str) -> str:
    # Twice, for italic inside bold.
    for emphasis in _EMPHASES * 2:
        text = emphasis.sub(r"\2", text)
    return _EMPHASIS_TAG.sub("", text)


def _as_html_table(pipe_table: re.Match[str]) -> str:
    header, _, *body = (re.split(r"(?<!\\)\|", line.strip()[1:-1]) for line in pipe_table[0].splitlines())
    rows = ("".join(f"<td>{html.escape(cell.strip(), False)}</td>" for cell in row) for row in (header, *body))
    return f"<table>{''.join(f'<tr>{row}</tr>' for row in rows)}</table>"
