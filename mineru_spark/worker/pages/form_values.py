"""Puts the values of form fields beside their labels."""

from mineru_spark.core.boxes import gap
from mineru_spark.core.labels import BlockSource
from mineru_spark.core.reading_order import position_for
from mineru_spark.core.records import Block, Field


def add_form_values(blocks: list[Block], fields: list[Field]) -> None:
    """Adds each filled field to the blocks, as "label: value", unless it has been read there already."""
    for field in (each for each in fields if each.value or each.checked):
        label = field.label
        text = f"[x] {label}" if field.checked else f"{label}: {field.value}".removeprefix(": ")
        near = [block for block in blocks if block.content and gap(block.bbox, field.bbox) < 0.3]
        if any(_comparable(text) in _comparable(block.content) for block in near):  # the model has read it
            continue
        labels = [block for block in near if block.type == "text" and _comparable(block.content) == _comparable(label)]
        if labels:
            nearest = min(labels, key=lambda block: gap(block.bbox, field.bbox))
            nearest.content, nearest.markdown = text, None
        else:
            value = Block(bbox=field.bbox, content=text, source=BlockSource.TEXT)
            blocks.insert(position_for(value, blocks), value)


def _comparable(text: str | None) -> str:
    """Returns the text without spaces, colons and underscores, for comparison."""
    return "".join(character for character in text or "" if character not in " \n:：_")
