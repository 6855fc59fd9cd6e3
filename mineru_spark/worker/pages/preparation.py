"""Gets from the child process what a page's route needs: its picture, and the words to check a model against."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from PIL import Image

from mineru_spark.core.errors import InputError
from mineru_spark.core.labels import Reason, Route
from mineru_spark.core.options import Options
from mineru_spark.core.page_facts import Draft, Layer, PageFacts, Survey, SurveyDrawing
from mineru_spark.core.records import Block
from mineru_spark.formats.pdf import render, text_layer
from mineru_spark.formats.pdf.survey import scan_angle
from mineru_spark.worker.child_calls import in_child
from mineru_spark.worker.pages.furniture import mark_furniture
from mineru_spark.worker.pages.ocr_steps import ocr_layer
from mineru_spark.worker.pages.routing import Decision, choose_route, without_futile_doubts
from mineru_spark.worker.pages.window_text import RETRIED_ROUGHLY


@dataclass
class PreparedPage:
    """A page that has its route, with all that the route needs from the file."""

    survey: Survey
    decision: Decision
    # For the model: the page set upright by `angle`, and the sound text to check its reading against.
    image: Image.Image | None = None
    angle: int = 0
    layer: Layer | None = None
    # What OCR reads on a scan. It is compared with the model's reading, and never takes its place.
    ocr_layer: Layer | None = None


@dataclass
class PagePreparer:
    """Prepares the page at `position` in `pdf`. `facts` gives what is known of it without a model."""

    options: Options
    pdf: bytes
    position: int
    facts: Callable[[], PageFacts]
    _rough: bool = False

    def prepare(self) -> PreparedPage:
        """Has the router decide, and draws the page if a model is to see it. Raises InputError if that fails."""
        facts = self.facts()
        decision, self._rough = choose_route(facts, self.options), facts.rough
        prepared = PreparedPage(facts.survey, decision)
        if decision.route.uses_model and self.options.uses_model:
            try:
                self._draw(prepared)
            except InputError as error:
                if self._rough or error.code not in RETRIED_ROUGHLY:
                    raise
                self._rough = True
                self._draw(prepared)
        if self._rough:
            decision.reasons.append(Reason.DRAWN_ROUGHLY)
        return prepared

    def text_layer_drafts(self) -> list[Draft]:
        """Returns the text layer's blocks for a page that went to the model whole."""
        drafts = in_child(self.options, text_layer.read_text)(
            self.pdf, self.position, self._drawing, self.options.min_confidence
        )
        mark_furniture(drafts, list)
        return without_futile_doubts(drafts, self.options)

    def fill_layout(self, layout: list[Block]) -> list[Draft]:
        """Returns the text layer's words in the boxes that the model has found."""
        fill = in_child(self.options, text_layer.fill_layout)
        return without_futile_doubts(
            fill(self.pdf, self.position, self._drawing, layout, self.options.min_confidence), self.options
        )

    def judge_table(self, table: Block) -> float:
        """Returns the chance that a table which the model has read is right."""
        return in_child(self.options, text_layer.judge_table)(self.pdf, self.position, self._drawing, table)

    def _draw(self, prepared: PreparedPage) -> None:
        """Adds the page's picture, and the words that the model's reading will be checked against."""
        options, page = self.options, (self.pdf, self.position)
        if prepared.decision.route == Route.VLM and not options.registered.turns_pages_itself:
            prepared.angle = in_child(options, scan_angle)(*page, self._drawing)
        dpi = options.dpi / 2 if self._rough else options.dpi
        pixels = in_child(options, render.pixels)(*page, dpi, prepared.angle, self._rough)
        prepared.image = _image_of(pixels)
        if not prepared.survey.unsound:
            prepared.layer = in_child(options, text_layer.layer)(*page, self._drawing)
        elif options.ocr_check:
            prepared.ocr_layer = ocr_layer(options, *page, self._rough)

    @property
    def _drawing(self) -> SurveyDrawing:
        return SurveyDrawing(self.options.max_image_megapixels, self._rough)


def _image_of(pixels: np.ndarray) -> Image.Image:
    """Returns RGBX pixels as an RGB image. Only through Arrow does Pillow make one without a copy."""
    import pyarrow as pa  # here, since a file that needs no model is read sooner than this is imported

    values = pa.Array.from_buffers(pa.uint8(), pixels.size, [None, pa.py_buffer(pixels)])
    return Image.fromarrow(pa.FixedSizeListArray.from_arrays(values, 4), "RGB", pixels.shape[1::-1])
