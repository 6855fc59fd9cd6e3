"""Parses RTF into its tree of groups, control words and text."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import TypeAlias

from mineru_spark.core.errors import Code, InputError
from mineru_spark.formats.word.story import whole_characters

_TOKEN = re.compile(
    rb"\\(?P<word>[a-zA-Z]+)(?P<number>-?[0-9]{1,10})? ?|\\'(?P<byte>[0-9a-fA-F]{2})"
    rb"|\\(?P<sign>.)|(?P<text>[^\\{}]+)|[{}]",
    re.DOTALL,
)
_CHARACTERS = {
    **{"tab": "\t", "line": "\n", "page": "\n", "column": "\n", "emdash": "—", "endash": "–", "bullet": "•"},
    **{"lquote": "‘", "rquote": "’", "ldblquote": "“", "rdblquote": "”", "zwj": "\u200d", "zwnj": "\u200c"},
    **{"emspace": " ", "enspace": " ", "qmspace": " ", "~": "\xa0", "_": "-", "-": ""},
    **dict.fromkeys(["pmartabql", "pmartabqc", "pmartabqr", "pindtabql", "pindtabqc", "pindtabqr"], "\t"),
}
# A control word and its number, which is 1 where none is given.
Word: TypeAlias = tuple[str, int]


@dataclass(slots=True)
class Group:
    """What stands between two braces. Text is a `str`, or a `bytearray` in the code page of its font."""

    start: int = 0
    end: int = 0
    # Whether a reader that does not know its name is to pass over it.
    is_optional: bool = False
    parts: list["Group | Word | bytearray | str"] = field(default_factory=list)
    binary: bytes = b""

    @property
    def name(self) -> str:
        """Its first control word, which may say what it holds."""
        return self.parts[0][0] if self.parts and isinstance(self.parts[0], tuple) else ""

    def words(self) -> dict[str, int]:
        return dict(part for part in self.parts if isinstance(part, tuple))

    def groups(self) -> Iterator["Group"]:
        return (part for part in self.parts if isinstance(part, Group))

    def find_all(self, name: str) -> Iterator["Group"]:
        """The nearest groups of this name, at any depth."""
        for group in self.groups():
            yield from [group] if group.name == name else group.find_all(name)

    def find(self, name: str) -> "Group":
        """The first group of this name, or else an empty one."""
        return next(self.find_all(name), Group())

    def text(self, encoding: str = "latin-1") -> str:
        """Its own text, without that of the groups within it."""
        parts = (part.decode(encoding, "replace") if isinstance(part, bytearray) else part for part in self.parts)
        return whole_characters("".join(part for part in parts if isinstance(part, str)))


def parse(content: bytes) -> Group:
    """The file's outermost group. Raises InputError if that never ends."""
    at, end = content.index(b"{") + 1, content.rfind(b"}") + 1
    # Each open group, with the number of characters that follow a \u there, for readers without Unicode.
    stack, stand_ins, to_skip = [Group()], [1], 0
    while token := _TOKEN.match(content, at, end):
        at, group = token.end(), stack[-1]
        name = (token["word"] or token["sign"] or b"").decode("latin-1")
        if token[0] == b"{":
            stack.append(Group(token.start()))
            stand_ins.append(stand_ins[-1])
            group.parts.append(stack[-1])
            to_skip = 0
        elif token[0] == b"}":
            group.end, to_skip = at, 0
            if len(stack) > 1:  # else it is the last brace, or one too many
                del stack[-1], stand_ins[-1]
        elif name in ("", "\\", "{", "}"):
            text = bytes.fromhex(token["byte"].decode()) if token["byte"] else token["sign"] or token["text"]
            text = text if token["byte"] else text.translate(None, b"\r\n\0")
            text, to_skip = text[to_skip:], max(0, to_skip - len(text))
            if group.parts and isinstance(group.parts[-1], bytearray):
                group.parts[-1] += text
            elif text:
                group.parts.append(bytearray(text))
        else:
            number, to_skip = int(token["number"] or 1), 0
            if name == "u":
                group.parts.append(chr(number % 0x10000 if number < 0 else min(number, 0x10FFFF)))
                to_skip = stand_ins[-1]
            elif name == "uc":
                stand_ins[-1] = max(0, number)
            elif name == "bin":
                group.binary = content[at : (at := at + max(0, number))]
            elif name == "*":
                group.is_optional |= not group.parts
            else:
                group.parts.append(_CHARACTERS.get(name, ("par" if name in "\r\n" else name, number)))
    if not stack[0].end:
        raise InputError(Code.CORRUPT, "The RTF file is cut short.")
    return stack[0]
