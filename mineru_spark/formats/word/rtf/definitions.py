"""What an RTF file defines before its text: fonts with their code pages, styles and lists."""

import codecs

from mineru_spark.core.errors import Code, InputError
from mineru_spark.formats.word.numbering import FORMAT_OF_CODE, Level, Numbering, pattern_of
from mineru_spark.formats.word.rtf.groups import Group
from mineru_spark.formats.word.symbols import is_symbol_font

_PAGE_OF_CHARSET = {0: 1252, 77: 10000, 128: 932, 129: 949, 130: 1361, 134: 936, 136: 950, 161: 1253, 162: 1254}
_PAGE_OF_CHARSET |= {163: 1258, 177: 1255, 178: 1256, 186: 1257, 204: 1251, 222: 874, 238: 1250, 254: 437, 255: 850}
_PAGE_OF_WORD = {"mac": 10000, "pc": 437, "pca": 850}
_UTF8 = 65001
_ENCODINGS = {0: "cp1252", 10000: "mac-roman", _UTF8: "utf-8"}


class Definitions:
    """Each by the number that the text refers to it by."""

    def __init__(self, root: Group) -> None:
        self.settings = root.words()
        page = next((page for word, page in _PAGE_OF_WORD.items() if word in self.settings), 1252)
        self._page = self.settings.get("ansicpg", page)
        self.encoding = _encoding(self._page)
        self._fonts = dict(map(self._font, _fonts(root.find("fonttbl"))))
        styles = (each for each in root.find("stylesheet").groups() if not each.is_optional)
        self.styles = {each.words().get("s", 0): each.text(self.encoding).strip("; ") for each in styles}
        lists = {each.words().get("listid"): each for each in root.find("listtable").find_all("list")}
        self.lists = {
            each.words().get("ls"): self._numbering(lists.get(each.words().get("listid"), Group()), each)
            for each in root.find("listoverridetable").find_all("listoverride")
        }

    def font(self, number: int | None) -> tuple[str, str]:
        """The name and the encoding of a font, or of the default one."""
        return self._fonts.get(self.settings.get("deff") if number is None else number, ("", self.encoding))

    def _font(self, font: Group) -> tuple[int | None, tuple[str, str]]:
        words, name = font.words(), font.text().strip("; ")
        page = words.get("cpg", _PAGE_OF_CHARSET.get(words.get("fcharset", 1), self._page))
        encoding = self.encoding if self._page == _UTF8 else _encoding(page)
        return words.get("f"), (name, "latin-1" if is_symbol_font(name) else encoding)

    def _numbering(self, definition: Group, override: Group) -> Numbering:
        levels, restarts = dict(enumerate(map(self._level, definition.find_all("listlevel")))), {}
        for depth, each in enumerate(override.find_all("lfolevel")):
            if (own := each.find("listlevel")).parts:
                levels[depth] = self._level(own)
            if "listoverridestartat" in each.words():
                restarts[depth] = (each.words() | own.words()).get("levelstartat", 1)
        return Numbering(definition.start, levels, restarts)

    def _level(self, level: Group) -> Level:
        words = level.words()
        font, encoding = self.font(words.get("f"))
        text = level.find("leveltext").text(encoding)  # it starts with its length
        return Level(
            pattern=pattern_of(text[1:].removesuffix(";")),
            form=FORMAT_OF_CODE.get(words.get("levelnfc", 0), "decimal"),
            start=words.get("levelstartat", 1),
            restarts_after=0 if words.get("levelnorestart") else None,
            is_legal=bool(words.get("levellegal")),
            font=font,
        )


def _fonts(table: Group) -> list[Group]:
    """The fonts may each have a group, or just follow one another."""
    fonts = list(table.groups())
    for part in table.parts:
        if isinstance(part, tuple) and part[0] == "f":
            fonts.append(Group())
        if fonts and not fonts[-1].end:
            fonts[-1].parts.append(part)
    return fonts


def _encoding(page: int) -> str:
    try:
        return codecs.lookup(_ENCODINGS.get(page, f"cp{page}")).name
    except LookupError:
        raise InputError(Code.CORRUPT, f"The RTF file is in the code page {page}, which is not known.") from None
