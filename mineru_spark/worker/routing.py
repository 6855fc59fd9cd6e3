"""Chooses a page's route, and gets from PDFium all that the route needs, while the page is open there."""

from collections.abc import Callable
from dataclasses import dataclass

from PIL import Image

from mineru_spark.core.errors import Code, InputError
from mineru_spark.core.labels import Reason, Route, written
from mineru_spark.core.options import Options
from mineru_spark.core.page_facts import Layer, Survey, SurveyDrawing, TextPage
from mineru_spark.core.records import Block
from mineru_spark.pdf import regions, render
from mineru_spark.pdf import survey as surveys
from mineru_spark.worker.pdf_steps import in_child

_CURABLE = (Code.CRASHED, Code.TIMEOUT, Code.TOO_LARGE)


@dataclass
class Routed:
    survey: Survey
    route: Route
    reasons: list[Reason]
    error: InputError | None = None
    text_page: TextPage | None = None
    # For the model: the page set upright by `angle`, and the sound text to check its reading against.
    image: Image.Image | None = None
    angle: int = 0
    layer: Layer | None = None

    @property
    def reason(self) -> str:
        return written(self.reasons)


@dataclass
class PageRouter:
    """`position` is the page's place in `pdf`. `text_blocks` is only called if the route needs it."""

    options: Options
    pdf: bytes
    position: int
    text_blocks: Callable[[], list[Block]]
    _rough: bool = False

    def route(self, *, draw: bool = True) -> Routed:
        """If PDFium crashes, hangs or runs out of memory, it gets one cheaper try."""
        try:
            return self._route(draw)
        except InputError as error:
            if error.code not in _CURABLE:
                raise
        self._rough = True
        return self._route(draw)

    def text_page(self, survey: Survey) -> TextPage:
        found = in_child(self.options, regions.text_page)(self.pdf, self.position, self._drawing, self.text_blocks())
        if not found.blocks and not survey.fields:
            raise needs_model(Reason.TEXT_LAYER_FAILED)
        return found

    def _route(self, draw: bool) -> Routed:
        routed = self._choose(in_child(self.options, surveys.survey)(self.pdf, self.position, self._drawing))
        if self._rough:
            routed.reasons.append(Reason.DRAWN_ROUGHLY)
        if draw and routed.route.uses_model:
            if routed.route == Route.VLM and not self.options.registered.turns_pages_itself:
                routed.angle = in_child(self.options, surveys.scan_angle)(self.pdf, self.position, self._drawing)
            pixels = in_child(self.options, render.pixels)(
                self.pdf, self.position, self._dpi, routed.angle, self._rough
            )
            routed.image = Image.new("RGB", pixels.shape[1::-1], None)
            routed.image.frombytes(pixels, "raw", "RGBX")
            if not routed.survey.unsound:
                routed.layer = in_child(self.options, surveys.layer)(self.pdf, self.position, self._drawing)
        return routed

    def _choose(self, survey: Survey) -> Routed:
        uses_model = self.options.uses_model

        def whole(reason: Reason, error: InputError | None = None) -> Routed:
            if uses_model:
                return Routed(survey, Route.VLM, [reason])
            return Routed(survey, Route.NONE, [reason], error=error or needs_model(reason))

        if survey.blank:
            return Routed(survey, Route.NONE, [Reason.BLANK])
        if self.options.mode == "vlm":
            return whole(Reason.MODE_VLM)
        # Without a model, the text of a page of mathematics is still better than nothing.
        if survey.unsound or (survey.thick_with_math and uses_model):
            return whole(survey.unsound or Reason.INLINE_MATH)
        try:
            text_page = self.text_page(survey)
        except InputError as error:
            return whole(Reason.TEXT_LAYER_FAILED, error)
        reasons = sorted({region.reason for region in text_page.regions}) or [Reason.SOUND_TEXT_LAYER]
        return Routed(
            survey, Route.HYBRID if text_page.regions and uses_model else Route.TEXT, reasons, text_page=text_page
        )

    @property
    def _dpi(self) -> float:
        return self.options.dpi / 2 if self._rough else self.options.dpi

    @property
    def _drawing(self) -> SurveyDrawing:
        return SurveyDrawing(
            self.options.max_image_megapixels, self._dpi if self.options.mode == "vlm" else None, self._rough
        )


def needs_model(reason: Reason) -> InputError:
    return InputError(Code.NEEDS_MODEL, f"The text layer cannot give this ({reason}). Parse it with mode 'auto'.")
