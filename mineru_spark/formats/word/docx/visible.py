"""The text that a docx file surely shows, taken without regard to its structure."""

from collections.abc import Iterator

from mineru_spark.core.table import Element
from mineru_spark.formats.office.elements import attributes, local_name
from mineru_spark.formats.office.package import Package
from mineru_spark.formats.word.checking import UNSURE
from mineru_spark.formats.word.docx.styles import W

_LEFT_OUT = {"del", "moveFrom", "Fallback", "rt", "oMath", "sym", "pPr", "sdtPr"}
_SPACES = {"tab", "ptab", "br", "cr", "noBreakHyphen"}


def visible_text(package: Package) -> str:
    """The body with its notes and comments, and the usual headers and footers."""
    main = package.related("", "officeDocument") or "word/document.xml"
    body, walk = package.xml(main), _Walk(package, main)
    references = [attributes(each) for each in body.iter(f"{W}headerReference", f"{W}footerReference")]
    parts = {package.target(main, each.get("id")) for each in references if each.get("type") == "default"}
    return " ".join("".join(walk.text(root)) for root in (body, *map(package.xml, sorted(parts))))


def _changes_text(properties: Element | None) -> bool:
    """Whether a run with these properties is hidden, struck out, or in a font of symbols."""
    for each in () if properties is None else properties:
        if each.tag in (f"{W}vanish", f"{W}strike", f"{W}dstrike") and each.get(f"{W}val") not in ("0", "false"):
            return True
        if each.tag == f"{W}rFonts" and any(font == "Symbol" or "dings" in font for font in each.values()):
            return True
    return False


class _Walk:
    def __init__(self, package: Package, main: str) -> None:
        styles = {each.get(f"{W}styleId"): each for each in package.xml(package.related(main, "styles"))}
        self.unsure = {key for key, style in styles.items() if _changes_text(style.find(f"{W}rPr"))}
        bases = {key: attributes(style.find(f"{W}basedOn")).get("val") for key, style in styles.items()}
        while more := {key for key, base in bases.items() if base and base in self.unsure} - self.unsure:
            self.unsure |= more
        self.asides = {
            (f"{local_name(each)}Reference", each.get(f"{W}id")): each
            for kind in ("footnotes", "endnotes", "comments")
            for each in package.xml(package.related(main, kind))
        }
        # For each field that has begun, whether its text is other than its result.
        self.fields: list[bool] = []
        # Whether the last field to begin shows something other than its saved result.
        self.silent = False

    def text(self, parent: Element) -> Iterator[str]:
        for element in parent:
            name = local_name(element)
            if name == "t":
                yield UNSURE if any(self.fields) else element.text or ""
            elif name in _SPACES:
                yield " "
            elif name == "fldChar":
                yield from self._field_mark(element)
            elif name == "instrText" and self.fields and (element.text or "").split()[:1] in (["SET"], ["ASK"]):
                self.silent = True
            elif name in _LEFT_OUT or (name == "fldSimple" and not len(element)) or self._is_unsure(name, element):
                yield UNSURE * (name != "pPr")
                for mark in element.iter(f"{W}fldChar") if name in ("r", "p") else ():
                    yield from self._field_mark(mark)
            elif (note := self.asides.pop((name, element.get(f"{W}id")), None)) is not None:
                yield from (f"{UNSURE} ", *self.text(note), f" {UNSURE}")
            elif name in ("drawing", "pict", "object"):
                yield from (f"{UNSURE} ", *self.text(element), f" {UNSURE}")
            else:
                yield from self.text(element)
                if name == "p":
                    runs_on = any(element.find(f"{W}pPr/{W}rPr/{W}{each}") is not None for each in ("del", "moveFrom"))
                    yield UNSURE if runs_on else " "

    def _field_mark(self, mark: Element) -> Iterator[str]:
        kind = mark.get(f"{W}fldCharType")
        yield UNSURE * (kind == "end" and any(self.fields))  # it had no result, and may show something else
        if kind == "begin":
            self.fields.append(True)
            self.silent = mark.find(f"{W}ffData/{W}ddList") is not None
        elif self.fields:
            self.fields[-1:] = [self.silent] if kind == "separate" else []
            self.silent = False

    def _is_unsure(self, name: str, element: Element) -> bool:
        if name == "tr":
            return element.find(f"{W}trPr/{W}del") is not None
        if name == "tc":
            merged = element.find(f"{W}tcPr/{W}vMerge")
            is_covered = merged is not None and merged.get(f"{W}val") != "restart"
            return is_covered or element.find(f"{W}tcPr/{W}cellDel") is not None
        if name in ("r", "p", "tbl"):
            style = attributes(element.find(f"{W}{name}Pr/{W}{name}Style")).get("val", "")
            return style in self.unsure or _changes_text(element.find(f"{W}rPr"))
        is_hidden = any(each.get("hidden") in ("1", "true") for each in element.iterchildren("{*}docPr", "{*}cNvPr"))
        return is_hidden or "hidden" in element.get("style", "")
