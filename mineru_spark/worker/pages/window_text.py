"""Reads a window's pages without a model. A page is read once, whether for itself or as a neighbour."""

import copy
import re
from collections import defaultdict
from collections.abc import Container, Iterator, Sequence
from dataclasses import replace
from functools import partial

from mineru_spark.core.errors import Code, InputError
from mineru_spark.core.options import Options
from mineru_spark.core.page_facts import Draft, PageFacts, SurveyDrawing
from mineru_spark.core.records import Bookmark, Error, Window
from mineru_spark.core.sections import section_of
from mineru_spark.core.text.inline import escape_text
from mineru_spark.core.text.span_parts import split_spans
from mineru_spark.formats.pdf.survey import survey
from mineru_spark.formats.pdf.text_layer import read_text
from mineru_spark.worker.child_calls import in_child
from mineru_spark.worker.cpu_time import child_cost
from mineru_spark.worker.pages.furniture import mark_furniture
from mineru_spark.worker.pages.ocr_steps import with_ocr

# After these faults a page is tried once more, with a cheaper drawing.
RETRIED_ROUGHLY = (Code.CRASHED, Code.TIMEOUT, Code.TOO_LARGE)
_BOLD_LEAD = re.compile(r"\*\*([^*]+)\*\* ")
_NUMBERING = re.compile(r"^\s*(?:[\d.]+|[A-Z][\d.]*|[IVX]+\.?)\s+")


def read_facts(options: Options, pdf: bytes, position: int, *, with_text: bool, rough: bool = False) -> PageFacts:
    """Surveys a page and, `with_text`, reads its text layer. After a crash or a limit, it gets one cheaper try."""
    drawing = SurveyDrawing(options.max_image_megapixels, rough)
    try:
        facts = PageFacts(in_child(options, survey)(pdf, position, drawing), rough)
    except InputError as error:
        if rough or error.code not in RETRIED_ROUGHLY:
            raise
        return read_facts(options, pdf, position, with_text=with_text, rough=True)
    if with_text and not facts.survey.blank and not facts.survey.unsound:
        try:
            facts.drafts = in_child(options, read_text)(pdf, position, drawing, options.min_confidence)
        except InputError as error:
            facts.text_error = Error.caught(error)
    return facts


class WindowText:
    """The facts of a window's pages, with the running headers and headings that neighbours and bookmarks show."""

    def __init__(self, window: Window, options: Options) -> None:
        self._window, self._options = window, options
        self._read: dict[int, PageFacts | InputError] = {}
        self._cpu_seconds: defaultdict[int, float] = defaultdict(float)

    def facts(self, page_index: int) -> PageFacts:
        """Returns a page's facts. Raises InputError if the page cannot be read."""
        if self._options.mode == "vlm" and self._options.uses_model:
            return read_facts(self._options, self._window.pdf, page_index - self._window.first_page, with_text=False)
        section = section_of(page_index, self._window.page_count)
        self._read = {index: each for index, each in self._read.items() if index in section}
        if isinstance(found := self._read_once(page_index), InputError):
            raise found
        # Its neighbours must see it as it was read.
        facts = copy.copy(found)
        facts.drafts = [replace(each, block=copy.copy(each.block)) for each in found.drafts]
        mark_furniture(facts.drafts, partial(self._neighbours, page_index, section))
        apply_bookmarks(facts.drafts, [each for each in self._window.bookmarks if each.page_index == page_index])
        return facts

    def cpu_seconds(self, indexes: Sequence[int]) -> list[float]:
        """Returns what each of these pages cost the child, with a share for those read only as neighbours."""
        shared = sum(seconds for index, seconds in self._cpu_seconds.items() if index not in indexes)
        return [self._cpu_seconds[index] + shared / len(indexes) for index in indexes]

    def _neighbours(self, page_index: int, section: range) -> Iterator[tuple[int, list[Draft]]]:
        """Yields the section's other pages, nearest first, each as its distance and its drafts."""
        for index in sorted(section, key=lambda each: abs(each - page_index))[1:]:
            if isinstance(found := self._read_once(index), PageFacts):
                yield index - page_index, found.drafts

    def _read_once(self, page_index: int) -> PageFacts | InputError:
        """Returns a page's facts or its error, before its neighbours are considered. It reads the page only once."""
        if page_index not in self._read:
            position = page_index - self._window.first_page
            options, pdf = self._options, self._window.pdf
            with child_cost() as cost:
                try:
                    facts = read_facts(options, pdf, position, with_text=options.mode != "vlm")
                    self._read[page_index] = with_ocr(facts, options, pdf, position) if options.uses_ocr else facts
                except InputError as error:
                    self._read[page_index] = error
            self._cpu_seconds[page_index] += cost.seconds
        return self._read[page_index]


def apply_bookmarks(drafts: list[Draft], bookmarks: list[Bookmark]) -> None:
    """Makes a heading of each block whose words are just those of one of the page's bookmarks."""
    depths = {_key(each.title): each.depth for each in reversed(bookmarks)}
    if not depths:
        return
    drafts[:] = [part for draft in drafts for part in _split_run_in_heading(draft, depths)]
    for draft in drafts:
        block = draft.block
        if block.type in ("title", "text", "list_item") and (title := _key(block.content or "")) and title in depths:
            if block.type != "title":
                block.type, block.list_depth, block.markdown = "title", None, escape_text(block.content or "")
            block.level, block.font_size = block.level or depths.pop(title) + 1, draft.font_size


def _split_run_in_heading(draft: Draft, titles: Container[str]) -> list[Draft]:
    """Splits off a paragraph's bold opening words as a block of their own, if they are a bookmark's title."""
    block = draft.block
    lead = _BOLD_LEAD.match(block.markdown or "")
    if not (block.type == "text" and lead and _key(lead[1]) in titles and (block.content or "").startswith(lead[1])):
        return [draft]
    heading = replace(block, content=lead[1], markdown=escape_text(lead[1]))
    rest = replace(block, content=(block.content or "")[len(lead[1]) :].strip(), markdown=lead.string[lead.end() :])
    heading.spans, rest.spans = split_spans(block.spans or [], len(lead[1]))
    return [replace(draft, block=heading, doubt=None), replace(draft, block=rest)]


def _key(title: str) -> str:
    """Returns a title's letters and digits in lower case, without its numbering, for comparison."""
    return "".join(filter(str.isalnum, _NUMBERING.sub("", title))).casefold()
