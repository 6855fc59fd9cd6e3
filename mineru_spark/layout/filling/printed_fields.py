"""Finds the printed "label: value" pairs in a region, while the gaps between its phrases are still known."""

from collections.abc import Callable

from mineru_spark.core.labels import FieldKind
from mineru_spark.core.records import Block, Field
from mineru_spark.core.text.labelled import pairs_in
from mineru_spark.layout.parts import Region
from mineru_spark.words.parts import Rect, bounding_rect, frame_size, rect_in_frame


def printed_fields(
    region: Region, block: Block, page_size: tuple[float, float], box_of: Callable[[Rect], list[float]]
) -> list[Field]:
    """The fields in a text region whose Block is `block`. `box_of` converts a rectangle in points to 0..1."""
    text = block.content or ""
    if region.type not in ("text", "list_item") or not (":" in text or "：" in text):
        return []
    fields = []
    # A line's own text has its words as they were drawn, with the struck ones.
    if not any(word.struck or word.right_to_left for word in region.words):
        for line in region.lines:
            for first, last, label, value in pairs_in([phrase.text for phrase in line.phrases]):
                place = bounding_rect(line.phrases[first : last + 1])
                box = box_of(rect_in_frame(place, -region.turns, frame_size(region.turns, page_size)))
                fields.append(Field(label=label, value=value, kind=FieldKind.PRINTED, bbox=box))
    has_gaps = any(len(line.phrases) > 1 for line in region.lines)
    if fields and (has_gaps or len(fields) > max(1, len(region.lines) / 2)):
        return fields
    # A value that wraps, or a sentence whose line happens to begin like a label.
    whole = pairs_in([text])
    return [Field(label=label, value=value, kind=FieldKind.PRINTED, bbox=block.bbox) for *_, label, value in whole]
