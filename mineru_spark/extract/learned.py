"""All that examples taught about a schema, as data, and the training that makes it."""

from collections.abc import Iterable
from dataclasses import dataclass, field

from mineru_spark.extract.page_text import DocumentText, StoredDocument
from mineru_spark.extract.pools import Pools
from mineru_spark.extract.ranking import Ranker
from mineru_spark.extract.records import Values
from mineru_spark.extract.schema import Schema

# Raise this when values are found better, so that the next run learns and extracts again.
EXTRACTOR_VERSION = 1


@dataclass
class Learned:
    """It is stored as JSON. With nothing in it, the schema's own words decide."""

    rankers: dict[str, Ranker] = field(default_factory=dict)
    # For each field: how many examples have it, and how many of them were got right when they were left out.
    checked: dict[str, tuple[int, int]] = field(default_factory=dict)


@dataclass
class NotFound:
    """A value of an example that its document does not print."""

    content_sha256: str
    field: str
    value: str


def train(schema: Schema, examples: Iterable[tuple[str, StoredDocument, Values]]) -> tuple[Learned, list[NotFound]]:
    """Learns from documents with their hashes and right values. A field that an example lacks is unknown there."""
    # scipy is slow to load, and tasks only apply what was learned.
    from mineru_spark.extract.learning import Example, learn

    read = [(sha256, Pools(DocumentText(document)), values) for sha256, document, values in examples]
    learned, not_found = Learned(), []
    for wanted in schema:
        known = [(sha256, pools, values[wanted.name]) for sha256, pools, values in read if wanted.name in values]
        if not known or wanted.items:
            continue
        own = [Example.of(pools.of(wanted), value, wanted) for _, pools, value in known]
        learned.rankers[wanted.name], are_right = learn(wanted, own)
        learned.checked[wanted.name] = len(are_right), sum(are_right)
        for (sha256, _, _), example in zip(known, own, strict=True):
            not_found += [NotFound(sha256, wanted.name, value) for value in example.missing]
    return learned, not_found
