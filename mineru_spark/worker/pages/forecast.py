"""The routes that pages would take, found as a parse finds them but with no model."""

from functools import partial

from mineru_spark.core import ready_pages
from mineru_spark.core.errors import InputError
from mineru_spark.core.labels import Route
from mineru_spark.core.options import Options
from mineru_spark.core.records import Window
from mineru_spark.worker.pages.ocr_steps import route_with_ocr
from mineru_spark.worker.pages.routing import PageRouter
from mineru_spark.worker.pages.section_reader import survey_page
from mineru_spark.worker.pages.window_text import WindowText


def routes(window: Window, options: Options) -> list[Route]:
    if ready_pages.are_ready(window.pdf):
        return [Route.TEXT] * len(window.pages)
    text = WindowText(window, options.model_copy(update={"mode": "text"}) if options.uses_ocr else options)

    def route(index: int) -> Route:
        if options.package:
            return survey_page(index, options, window.pdf, window.first_page).page.route
        router = PageRouter(options, window.pdf, index - window.first_page, partial(text.facts, index))
        try:
            if options.uses_ocr:
                return route_with_ocr(text.facts(index), options)
            return router.route(draw=False).route
        except InputError:
            return Route.NONE

    return [route(index) for index in window.pages]
