"""The router: decides who reads a page. Every pipeline, and the estimate, gets its routes from here."""

from dataclasses import dataclass, field, replace

from mineru_spark.core.errors import Code, InputError
from mineru_spark.core.labels import BlockSource, Reason, Route
from mineru_spark.core.options import Options
from mineru_spark.core.page_facts import Draft, PageFacts
from mineru_spark.formats.finished_pages import FinishedPage
from mineru_spark.models.protocol import protocol_for

# A reader that finds nothing on a page with less ink than this is believed.
SPECKS_INK_SHARE = 0.001
# These say that words are missing, and not that those which were read may be wrong.
_UNREAD_PICTURES = (Reason.PICTURE_OF_TEXT, Reason.LABELLED_PICTURE)
# The doubts that are about words. OCR is no better than the text layer at a table, an equation or the order.
DOUBTS_FOR_OCR = (*_UNREAD_PICTURES, Reason.BROKEN_ENCODING)


@dataclass
class Decision:
    """A page's route, and the reasons for it."""

    route: Route
    reasons: list[Reason]
    # Set if nothing at hand can read the page.
    error: InputError | None = None
    # The blocks to start from, unless a model is to read the whole page.
    drafts: list[Draft] = field(default_factory=list)


def choose_route(facts: PageFacts | FinishedPage, options: Options) -> Decision:
    """Decides a page's route from what is known of it without a model. It opens no file and asks no model."""
    if isinstance(facts, FinishedPage):
        for_scans = Route.OCR if options.uses_ocr else Route.VLM if options.uses_model else Route.TEXT
        return Decision(for_scans if facts.scans else Route.TEXT, [])  # its kind of file gives the reason
    if facts.survey.blank:
        return Decision(Route.NONE, [Reason.BLANK])
    if facts.ocr_reasons:
        return _after_ocr(facts)
    if reason := _reason_to_read_whole(facts, options):
        return _whole_page(reason, facts, options)
    if options.package:
        return Decision(Route.HYBRID, [protocol_for(options).reason])
    doubts = _doubts(facts.drafts)
    if options.uses_ocr and (for_ocr := [doubt for doubt in doubts if doubt in DOUBTS_FOR_OCR]):
        return Decision(Route.HYBRID, for_ocr)
    if Reason.DOUBTFUL_ORDER in doubts and not options.registered.gives_boxes:  # it has no layout to give
        return _whole_page(Reason.DOUBTFUL_ORDER, facts, options)
    drafts = without_futile_doubts(facts.drafts, options)
    return Decision(route_of_drafts(drafts, options), doubts or [Reason.SOUND_TEXT_LAYER], drafts=drafts)


def route_of_drafts(drafts: list[Draft], options: Options) -> Route:
    """The route of a page that starts from its text layer: hybrid if a model is to settle some of its blocks."""
    return Route.HYBRID if options.uses_model and any(draft.doubt for draft in drafts) else Route.TEXT


def without_futile_doubts(drafts: list[Draft], options: Options) -> list[Draft]:
    """Clears the doubt of a picture with labels if the model reads no labels, so that it is not asked in vain."""
    if not options.uses_model or options.registered.reads_labels:
        return drafts
    return [replace(each, doubt=None) if each.doubt == Reason.LABELLED_PICTURE else each for each in drafts]


def needs_model_error(reason: Reason, source: BlockSource = BlockSource.TEXT) -> InputError:
    """Returns the error of a page or block that is in doubt, and that no model has settled."""
    if reason in _UNREAD_PICTURES:
        return InputError(
            Code.UNREAD_PICTURE, f"A picture's words were not read ({reason}). That takes OCR or a model."
        )
    reader = "OCR" if source == BlockSource.OCR else "The text layer"
    return InputError(Code.NEEDS_MODEL, f"{reader} cannot give this ({reason}). It takes a model.")


def _reason_to_read_whole(facts: PageFacts, options: Options) -> Reason | None:
    """Why the text layer is set aside for the whole page; None if it is of use."""
    if options.mode == "vlm":
        return Reason.MODE_VLM
    if facts.survey.unsound or options.package:  # a parser package reads the text layer itself, so there are no drafts
        return facts.survey.unsound
    # Without a model, the text of a page of mathematics is still better than nothing.
    if facts.survey.thick_with_math and options.uses_model:
        return Reason.INLINE_MATH
    return None if facts.drafts else Reason.TEXT_LAYER_FAILED


def _whole_page(reason: Reason, facts: PageFacts, options: Options) -> Decision:
    """Gives the whole page to OCR or the model. With neither, the page has an error."""
    if options.uses_ocr:
        return Decision(Route.OCR, [reason])
    if options.uses_model:
        return Decision(Route.VLM, [reason])
    cause = facts.text_error if reason == Reason.TEXT_LAYER_FAILED else None
    error = InputError(Code(cause.code), cause.message) if cause else needs_model_error(reason)
    return Decision(Route.NONE, [reason], error)


def _after_ocr(facts: PageFacts) -> Decision:
    """The decision that sent the page to OCR, which its facts record, with the doubts that OCR has left."""
    route = Route.OCR if facts.is_ocr_alone else Route.HYBRID
    decision = Decision(route, [*facts.ocr_reasons, *_doubts(facts.drafts)], drafts=facts.drafts)
    if not facts.drafts and facts.survey.ink_share > SPECKS_INK_SHARE:
        decision.error = InputError(Code.NEEDS_MODEL, "OCR found no words on a page that is not blank.")
    return decision


def _doubts(drafts: list[Draft]) -> list[Reason]:
    return sorted({draft.doubt for draft in drafts if draft.doubt})
