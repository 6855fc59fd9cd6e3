"""Reads a section of pages with a parser package, such as MinerU 4, which takes them together as a PDF."""

import asyncio
import time
from dataclasses import dataclass, field
from functools import partial

from mineru_spark.assemble.document import finish_page
from mineru_spark.core.errors import Code, InputError
from mineru_spark.core.labels import Reason, Route, Status, route_reason_of
from mineru_spark.core.options import Options
from mineru_spark.core.page_facts import PageFacts, Survey, SurveyDrawing
from mineru_spark.core.records import Block, Error, Page
from mineru_spark.engine.chat import Reply, Request
from mineru_spark.formats.pdf import split
from mineru_spark.formats.pdf.survey import survey
from mineru_spark.models.protocol import Ask, PackageProtocol, protocol_for
from mineru_spark.worker.child_calls import ChildThread, in_child
from mineru_spark.worker.pages.form_values import add_form_values
from mineru_spark.worker.pages.routing import SPECKS_INK_SHARE, choose_route


@dataclass
class SurveyedPage:
    """A page that has its route and is waiting for its blocks."""

    page: Page
    survey: Survey = field(default_factory=lambda: Survey(0, 0))
    reasons: list[Reason] = field(default_factory=lambda: [Reason.UNREADABLE])


@dataclass
class SectionReader:
    """Reads pages of the window `pdf`, which starts at `first_page`, with a parser package."""

    options: Options
    pdf: bytes
    first_page: int
    child: ChildThread
    ask: Ask

    async def read(self, indexes: list[int]) -> list[Page]:
        """Returns these pages. They are sent grouped by route, since a package treats all pages of a PDF alike."""
        started = time.monotonic()
        surveyed = [await self.child.run(_survey_page, at, self.options, self.pdf, self.first_page) for at in indexes]
        groups = ([each for each in surveyed if each.page.route == route] for route in (Route.HYBRID, Route.VLM))
        await asyncio.gather(*map(self._read_together, filter(None, groups)))
        for each in surveyed:
            each.page.route_reason, each.page.seconds = (
                route_reason_of(each.reasons),
                round(time.monotonic() - started, 3),
            )
        return [finish_page(each.page) for each in surveyed]

    async def _read_together(self, group: list[SurveyedPage]) -> None:
        """Sends pages of one route as one PDF. If that fails, each is sent again by itself."""
        protocol: PackageProtocol = protocol_for(self.options)
        first, positions = group[0].page, [each.page.page_index - self.first_page for each in group]
        try:
            pdf = await self.child.run(in_child(self.options, split.extract_pages), self.pdf, positions)
            found = await protocol.read_pages(pdf, first.route == Route.HYBRID, partial(self._ask_for, group))
            if len(found) != len(group):
                raise InputError(Code.MODEL_OUTPUT, f"The model gave {len(found)} pages for {len(group)}.")
        except InputError as error:
            if len(group) == 1:
                first.error = Error.caught(error)
            else:  # one bad page must not cost its neighbours
                await asyncio.gather(*(self._read_together([each]) for each in group))
            return
        for each, blocks in zip(group, found, strict=True):
            _fill(each.page, each.survey, blocks)

    async def _ask_for(self, group: list[SurveyedPage], request: Request) -> Reply:
        """Sends one request, and notes on the group's pages if it ran on the CPU for want of a device."""
        reply = await self.ask(request)
        if reply.cpu_fallback:
            for each in group:
                each.reasons.append(Reason.CPU_FALLBACK)
        return reply


def survey_facts(options: Options, pdf: bytes, position: int) -> PageFacts:
    """Surveys a page, which is all that the router needs for a parser package. Raises InputError if that fails."""
    return PageFacts(in_child(options, survey)(pdf, position, SurveyDrawing(options.max_image_megapixels)))


def _survey_page(index: int, options: Options, pdf: bytes, first_page: int) -> SurveyedPage:
    """Returns a page with its size and route, or with its error."""
    try:
        facts = survey_facts(options, pdf, index - first_page)
    except InputError as error:
        return SurveyedPage(Page(index, error=Error.caught(error)))
    found, decision = facts.survey, choose_route(facts, options)
    status = Status.BLANK if found.blank else Status.OK
    page = Page(index, status, route=decision.route, width=found.width, height=found.height)
    return SurveyedPage(page, found, decision.reasons)


def _fill(page: Page, found: Survey, blocks: list[Block]) -> None:
    """Gives a page its blocks and form values. With no blocks it is blank, or has an error if it has ink."""
    page.blocks, page.form_fields = blocks, found.fields
    add_form_values(page.blocks, found.fields)
    if not page.blocks and found.ink_share > SPECKS_INK_SHARE:
        page.error = Error.of(Code.MODEL_OUTPUT, "The model found nothing on a page that is not blank.")
    elif not page.blocks:
        page.status = Status.BLANK
