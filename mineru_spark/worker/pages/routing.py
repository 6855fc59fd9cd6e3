"""Chooses a page's route, and gets from PDFium all that the route needs."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace

import numpy as np
from PIL import Image

from mineru_spark.core.errors import Code, InputError
from mineru_spark.core.labels import BlockSource, Reason, Route, route_reason_of
from mineru_spark.core.options import Options
from mineru_spark.core.page_facts import Draft, Layer, PageFacts, Survey, SurveyDrawing
from mineru_spark.core.records import Block
from mineru_spark.formats.pdf import render, text_layer
from mineru_spark.formats.pdf.survey import scan_angle
from mineru_spark.worker.pages.furniture import mark_furniture
from mineru_spark.worker.pages.ocr_steps import ocr_layer
from mineru_spark.worker.pages.window_text import CURABLE
from mineru_spark.worker.pdf_steps import in_child

# A reader that finds nothing on a page with less ink than this is believed.
SPECKS_INK_SHARE = 0.001


@dataclass
class Routed:
    survey: Survey
    route: Route
    reasons: list[Reason]
    error: InputError | None = None
    drafts: list[Draft] = field(default_factory=list)
    # For the model: the page set upright by `angle`, and the sound text to check its reading against.
    image: Image.Image | None = None
    angle: int = 0
    layer: Layer | None = None
    # What OCR reads on a scan. It is compared with the model's reading, and never takes its place.
    ocr_layer: Layer | None = None

    @property
    def reason(self) -> str:
        return route_reason_of(self.reasons)


@dataclass
class PageRouter:
    """`position` is the page's place in `pdf`, and `facts` gives what is known of it without a model."""

    options: Options
    pdf: bytes
    position: int
    facts: Callable[[], PageFacts]
    _rough: bool = False

    def route(self, *, draw: bool = True) -> Routed:
        facts = self.facts()
        routed, self._rough = self._choose(facts), facts.rough
        if draw and routed.route.uses_model and self.options.uses_model:
            try:
                self._draw(routed)
            except InputError as error:
                if self._rough or error.code not in CURABLE:
                    raise
                self._rough = True
                self._draw(routed)
        if self._rough:
            routed.reasons.append(Reason.DRAWN_ROUGHLY)
        return routed

    def text_alone(self) -> list[Draft]:
        """The text layer's reading, for a page that went to the model whole."""
        drafts = in_child(self.options, text_layer.read_text)(self.pdf, self.position, self._drawing)
        mark_furniture(drafts, list)
        return self._for_this_model(drafts)

    def filled(self, layout: list[Block]) -> list[Draft]:
        fill = in_child(self.options, text_layer.fill_layout)
        return self._for_this_model(fill(self.pdf, self.position, self._drawing, layout))

    def _for_this_model(self, drafts: list[Draft]) -> list[Draft]:
        """A model that reads no labels would leave such a picture a picture, so it is not asked."""
        if not self.options.uses_model or self.options.registered.reads_labels:
            return drafts
        return [replace(each, doubt=None) if each.doubt == Reason.LABELLED_PICTURE else each for each in drafts]

    def _choose(self, facts: PageFacts) -> Routed:
        survey, uses_model = facts.survey, self.options.uses_model

        def whole(reason: Reason, error: InputError | None = None) -> Routed:
            if uses_model:
                return Routed(survey, Route.VLM, [reason])
            return Routed(survey, Route.NONE, [reason], error=error or needs_model(reason))

        if survey.blank:
            return Routed(survey, Route.NONE, [Reason.BLANK])
        if facts.ocr_reasons:
            return _read_by_ocr(facts)
        if self.options.mode == "vlm":
            return whole(Reason.MODE_VLM)
        # Without a model, the text of a page of mathematics is still better than nothing.
        if survey.unsound or (survey.thick_with_math and uses_model):
            return whole(survey.unsound or Reason.INLINE_MATH)
        if not facts.drafts:
            error = facts.text_error
            return whole(Reason.TEXT_LAYER_FAILED, InputError(Code(error.code), error.message) if error else None)
        doubts = sorted({draft.doubt for draft in facts.drafts if draft.doubt})
        if Reason.DOUBTFUL_ORDER in doubts and not self.options.registered.gives_boxes:  # it has no layout to give
            return whole(Reason.DOUBTFUL_ORDER)
        drafts = self._for_this_model(facts.drafts)
        route = Route.HYBRID if uses_model and any(draft.doubt for draft in drafts) else Route.TEXT
        return Routed(survey, route, doubts or [Reason.SOUND_TEXT_LAYER], drafts=drafts)

    def _draw(self, routed: Routed) -> None:
        options, page = self.options, (self.pdf, self.position)
        if routed.route == Route.VLM and not options.registered.turns_pages_itself:
            routed.angle = in_child(options, scan_angle)(*page, self._drawing)
        dpi = options.dpi / 2 if self._rough else options.dpi
        pixels = in_child(options, render.pixels)(*page, dpi, routed.angle, self._rough)
        routed.image = _image_of(pixels)
        if not routed.survey.unsound:
            routed.layer = in_child(options, text_layer.layer)(*page, self._drawing)
        elif options.ocr_check:
            routed.ocr_layer = ocr_layer(options, *page, self._rough)

    @property
    def _drawing(self) -> SurveyDrawing:
        return SurveyDrawing(self.options.max_image_megapixels, self._rough)


def _read_by_ocr(facts: PageFacts) -> Routed:
    reasons = [*facts.ocr_reasons, *sorted({draft.doubt for draft in facts.drafts if draft.doubt})]
    routed = Routed(facts.survey, Route.OCR if facts.is_ocr_alone else Route.HYBRID, reasons, drafts=facts.drafts)
    if not facts.drafts and facts.survey.ink_share > SPECKS_INK_SHARE:
        routed.error = InputError(Code.NEEDS_MODEL, "OCR found no words on a page that is not blank.")
    return routed


def _image_of(pixels: np.ndarray) -> Image.Image:
    """Only through Arrow does Pillow make an RGB image without a copy."""
    import pyarrow as pa  # here, since a file that needs no model is read sooner than this is imported

    values = pa.Array.from_buffers(pa.uint8(), pixels.size, [None, pa.py_buffer(pixels)])
    return Image.fromarrow(pa.FixedSizeListArray.from_arrays(values, 4), "RGB", pixels.shape[1::-1])


def needs_model(reason: Reason, source: BlockSource = BlockSource.TEXT) -> InputError:
    reader = "OCR" if source == BlockSource.OCR else "The text layer"
    return InputError(Code.NEEDS_MODEL, f"{reader} cannot give this ({reason}). It takes a model.")
