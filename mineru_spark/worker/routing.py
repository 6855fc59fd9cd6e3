"""Chooses a page's route, and gets from PDFium all that the route needs, while the page is open there."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from PIL import Image

from mineru_spark.core.errors import Code, InputError
from mineru_spark.core.options import Options
from mineru_spark.core.page_facts import Layer, Survey, SurveyDrawing, TextPage
from mineru_spark.core.pipelines import PIPELINES
from mineru_spark.core.records import Block
from mineru_spark.worker.pdf_steps import call_pdfium

_CURABLE = (Code.CRASHED, Code.TIMEOUT, Code.TOO_LARGE)


@dataclass
class Routed:
    survey: Survey
    route: str
    reason: str
    rough: bool = False
    error: InputError | None = None
    text_page: TextPage | None = None
    # For the model: the page set upright by `angle`, and the sound text to check its reading against.
    image: Image.Image | None = None
    angle: int = 0
    layer: Layer | None = None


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
        found: TextPage = self._pdfium("regions.text_page", self._drawing, self.text_blocks())
        if not found.blocks and not survey.fields:
            raise needs_model("text_layer_failed")
        return found

    def _route(self, draw: bool) -> Routed:
        routed = self._choose(self._pdfium("survey.survey", self._drawing))
        routed.rough = self._rough
        if draw and routed.route in ("vlm", "hybrid"):
            # MinerU finds out by itself that a page lies on its side.
            if routed.route == "vlm" and PIPELINES[self.options.pipeline].protocol == "doctags":
                routed.angle = self._pdfium("survey.scan_angle", self._drawing)
            pixels = self._pdfium("render.pixels", self._dpi, routed.angle, self._rough)
            routed.image = Image.new("RGB", pixels.shape[1::-1], None)
            routed.image.frombytes(pixels, "raw", "RGBX")
            routed.layer = None if routed.survey.unsound else self._pdfium("survey.layer", self._drawing)
        return routed

    def _choose(self, survey: Survey) -> Routed:
        uses_model = self.options.uses_model

        def whole(reason: str, error: InputError | None = None) -> Routed:
            if uses_model:
                return Routed(survey, "vlm", reason)
            return Routed(survey, "none", reason, error=error or needs_model(reason))

        if survey.blank:
            return Routed(survey, "none", "blank")
        if self.options.mode == "vlm":
            return whole("mode_vlm")
        # Without a model, the text of a page of mathematics is still better than nothing.
        if survey.unsound or (survey.thick_with_math and uses_model):
            return whole(survey.unsound or "inline_math")
        try:
            text_page = self.text_page(survey)
        except InputError as error:
            return whole("text_layer_failed", error)
        reason = ",".join(sorted({region.reason for region in text_page.regions})) or "sound_text_layer"
        return Routed(survey, "hybrid" if text_page.regions and uses_model else "text", reason, text_page=text_page)

    @property
    def _dpi(self) -> float:
        return self.options.dpi / 2 if self._rough else self.options.dpi

    @property
    def _drawing(self) -> SurveyDrawing:
        return SurveyDrawing(
            self.options.max_image_megapixels, self._dpi if self.options.mode == "vlm" else None, self._rough
        )

    def _pdfium(self, function: str, *args: Any) -> Any:
        return call_pdfium(self.options, function, self.pdf, self.position, *args)


def needs_model(reason: str) -> InputError:
    return InputError(Code.NEEDS_MODEL, f"The text layer cannot give this ({reason}). Parse it with mode 'auto'.")
