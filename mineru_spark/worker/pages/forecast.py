"""Finds the routes that pages would take in a parse, without running a model or OCR."""

from mineru_spark.core.errors import InputError
from mineru_spark.core.labels import Route
from mineru_spark.core.options import Options
from mineru_spark.core.page_facts import PageFacts
from mineru_spark.core.records import Window
from mineru_spark.formats.finished_pages import FinishedPage
from mineru_spark.worker.child_calls import window_content
from mineru_spark.worker.pages.routing import choose_route
from mineru_spark.worker.pages.section_reader import survey_facts
from mineru_spark.worker.pages.window_text import WindowText


def routes(window: Window, options: Options) -> list[Route]:
    """Returns the route of each wanted page of a window. A page that cannot be opened has the route `none`."""
    content = window_content(window.pdf, options)
    # In the mode "text", the facts are gathered without OCR.
    text = WindowText(window, options.model_copy(update={"mode": "text"}) if options.uses_ocr else options)

    def facts(index: int) -> PageFacts | FinishedPage:
        position = index - window.first_page
        if content.finished:
            return content.finished[position]
        return survey_facts(options, window.pdf, position) if options.package else text.facts(index)

    def route(index: int) -> Route:
        try:
            return choose_route(facts(index), options).route
        except InputError:
            return Route.NONE

    return [route(index) for index in window.pages]
