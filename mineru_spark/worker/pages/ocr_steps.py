"""Puts OCR in a model's place: for a whole page, or for the regions that the text layer cannot give."""

from collections.abc import Callable
from dataclasses import replace
from importlib.util import find_spec
from typing import Any

from mineru_spark.core.errors import EngineError, InputError
from mineru_spark.core.labels import Reason, Route
from mineru_spark.core.options import Options
from mineru_spark.core.page_facts import Draft, Layer, OcrSettings, PageFacts
from mineru_spark.core.records import FIGURE_TYPES
from mineru_spark.formats.pdf import ocr
from mineru_spark.words.ocr import tesseract
from mineru_spark.worker.child_calls import in_child
from mineru_spark.worker.pages.routing import DOUBTS_FOR_OCR, choose_route

_DEFAULT_LANGUAGE = "eng"


def check_installed(options: Options) -> None:
    """Raises EngineError if the OCR engine, or one of its languages, is missing."""
    if not (find_spec("rapidocr") and find_spec("openvino")):
        raise EngineError("OCR needs the extra 'ocr'. Install this package with it, on every executor.")
    if options.ocr_engine == "tesseract":
        tesseract.check_languages(options.ocr_languages or _DEFAULT_LANGUAGE)


def with_ocr(facts: PageFacts, options: Options, pdf: bytes, position: int) -> PageFacts:
    """Returns the facts with OCR's reading of whatever the router gives to OCR: the page, some regions or nothing.

    Raises InputError if OCR fails on a whole page. A region on which it fails keeps its doubt.
    """

    def run(function: Callable[..., list[Draft]], *box: Any) -> list[Draft]:
        return in_child(options, function)(pdf, position, _settings(options, facts.rough), *box)

    decision = choose_route(facts, options)
    if decision.route == Route.OCR:
        return replace(facts, drafts=run(ocr.read), ocr_reasons=decision.reasons, is_ocr_alone=True)
    if decision.route == Route.HYBRID:
        drafts = [each for draft in facts.drafts for each in _read_region(draft, run)]
        return replace(facts, drafts=drafts, ocr_reasons=decision.reasons)
    return facts


def ocr_layer(options: Options, pdf: bytes, position: int, rough: bool) -> Layer | None:
    """Returns the words that OCR reads on a page; None if it fails, which leaves the model's reading unchecked."""
    try:
        return in_child(options, ocr.layer)(pdf, position, _settings(options, rough))
    except InputError:
        return None


def _settings(options: Options, rough: bool) -> OcrSettings:
    check_installed(options)
    return OcrSettings(options.ocr_engine, options.ocr_languages or _DEFAULT_LANGUAGE, rough, options.min_confidence)


def _read_region(draft: Draft, run: Callable[..., list[Draft]]) -> list[Draft]:
    """Returns OCR's blocks for a draft whose words are in doubt, and otherwise the draft itself."""
    block = draft.block
    if draft.doubt not in DOUBTS_FOR_OCR:
        return [draft]
    try:
        found = run(ocr.read_labels if draft.doubt == Reason.LABELLED_PICTURE else ocr.read, block.bbox)
    except InputError:
        return [draft]
    if not any(each.block.content for each in found):
        is_only_a_picture = draft.doubt == Reason.LABELLED_PICTURE
        return [replace(draft, doubt=None) if is_only_a_picture else draft]
    for each in found:
        each.in_margin = draft.in_margin
        # By itself a line has nothing to stand out from, so the text layer knows its kind better.
        if len(found) == 1 and each.block.type == "text" and block.type not in (*FIGURE_TYPES, "table", "code"):
            each.block = replace(each.block, type=block.type, level=block.level, font_size=block.font_size)
    is_now_text = block.type in FIGURE_TYPES and not any(each.block.type in FIGURE_TYPES for each in found)
    return [Draft(replace(block, content=None)), *found] if is_now_text else found
